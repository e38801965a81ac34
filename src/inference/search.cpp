#include "inference/search.h"

#include <cmath>
#include <tuple>
#include <utility>

#include "inference/fold.h"
#include "inference/readings.h"
#include "support/workers.h"

namespace gpderiv {
namespace {

// The prior weight of the bare trend, beside 1 for each kernel.
#define kBareTrendOdds KNOB("BARE", 0.1)
// A cutoff this many times a period makes that period noise, and one this many
// times shorter makes it the curve.
constexpr double kClearOf = 4;

// The sizes of warp that are tried, and the window for the best of them.
const std::array<double, 3> kWarpSizes{KNOB("T1", 0.35), KNOB("T2", 0.7),
                                       KNOB("T3", 1.3)};
const Window kWarpOverPlain{KNOB("WPW", 1.5), 4 * KNOB("WPW", 1.5)};
// The coarsest bins that show a warp.
constexpr int kWarpLevel = 5;

bool can_warp(const Candidate& candidate) {
  const std::optional<Markov> markov = candidate.engine().kernel->markov();
  return candidate.engine().solver->linear() && markov->damped &&
         candidate.space().has_lengthscale();
}

bool is_bare(const Engine& engine) { return engine.spec.family == "none"; }

// Roughest first, and otherwise in an order that the user's does not affect.
auto precedence(const Engine& engine) {
  const KernelSpec& spec = engine.spec;
  std::vector<double> numbers{spec.variance.lower, -spec.variance.upper};
  for (const Limits& each : spec.lengthscale) {
    numbers.insert(numbers.begin(), {each.lower, -each.upper});
  }
  for (const double each : spec.shape)
    numbers.push_back(std::fmin(each, kInfinity));
  return std::make_tuple(!engine.solver->linear(), engine.kernel->smoothness(),
                         spec.family, numbers);
}

}  // namespace

Search::Search(const Context& context, const std::vector<Engine>& engines,
               const std::shared_ptr<const Series>& series,
               const Variation* variation, const Search* guide)
    : context_(context),
      engines_(engines),
      leader_(choose_leader()),
      pyramid_(std::make_shared<Pyramid>(series, context.scales,
                                         context.model.tol > 0)) {
  for (const std::string& name : context.model.noises) {
    groups_.push_back({NoiseTerms::make(name, context.scales)});
  }
  // A user who says that the noise is white has chosen the reading.
  reading_matters_ = groups_.size() > 1 || !term(0).is_white();
  for (const Rank rank :
       {Rank::kIndependent, Rank::kCorrelated, Rank::kShaped}) {
    lead(rank, guide);
  }
  if (variation) try_warps(*variation);
  choose_reading();
  require_likelihood(best_ != nullptr);
}

double Search::Group::log_evidence() const {
  if (!leader) return -kInfinity;
  return log_add(
      leader->log_evidence(),
      warped ? warped->log_evidence() + std::log(warp_prior) : -kInfinity);
}

bool Search::reads_fast() const {
  return fast_ ||
         is_fast(context_.scales, *leader_.kernel, best_mode_->at.setting);
}

void Search::weigh() {
  const std::vector<double> priors = noise_priors(showings());
  double highest = -kInfinity;
  log_evidence_ = -kInfinity;
  best_ = nullptr;
  for (std::size_t k = 0; k < groups_.size(); ++k) {
    const Group& group = groups_[k];
    groups_[k].prior = priors[k];
    if (!(priors[k] > 0)) continue;
    log_evidence_ =
        log_add(log_evidence_, std::log(priors[k]) + group.log_evidence());
    for (const Candidate* candidate :
         {group.leader.get(), group.warped.get()}) {
      if (candidate == nullptr) continue;
      const double prior =
          priors[k] * (candidate->space().warp() ? group.warp_prior : 1);
      for (const Mode& mode : candidate->modes) {
        if (!mode.admitted || std::log(prior) + mode.log_evidence <= highest)
          continue;
        highest = std::log(prior) + mode.log_evidence;
        best_ = candidate;
        best_mode_ = &mode;
      }
    }
  }
}

// A sharp feature may have passed for correlated noise, so a warp is tried with
// white noise as well as with the best.
void Search::try_warps(const Variation& variation) {
  weigh();
  std::vector<Group*> chosen;
  for (Group& group : groups_) {
    if (group.leader && !group.leader->modes.empty() &&
        can_warp(*group.leader) &&
        (group.leader.get() == best_ || group.term->is_white())) {
      chosen.push_back(&group);
    }
  }
  const double bar = best_ ? best_->log_evidence() : -kInfinity;
  for_each_task(chosen.size(), true,
                [&](std::size_t i) { try_warp(variation, *chosen[i], bar); });
}

// Ever stronger warps, each from the last, for as long as they gain.
void Search::try_warp(const Variation& variation, Group& group, double bar) {
  const double plain = std::max(group.leader->log_evidence(), bar);
  const Candidate* last = group.leader.get();
  const Mode* start = last == best_ ? best_mode_ : &last->modes.front();
  for (const double size : kWarpSizes) {
    Data data = group.leader->data();
    data.scan_level = std::max(data.scan_level, kWarpLevel);
    auto next = std::make_unique<Candidate>(context_, leader_, *group.term,
                                            data, variation.warp_prior(size));
    next->bend(*last, *start,
               group.warped ? last->log_evidence() : plain - KNOB("WBAR", 0));
    admit(*next);
    if (!(next->log_evidence() >
          (group.warped ? last->log_evidence() : plain - 1)))
      break;
    group.warped = std::move(next);
    last = group.warped.get();
    start = &last->modes.front();
  }
  if (!group.warped) return;
  group.warp_prior =
      KNOB("WPO", 1) *
      kWarpOverPlain(last->log_evidence() - group.leader->log_evidence());
  if (group.warp_prior == 0) group.warped.reset();
}

// Noise is learnt from every row, which only a Markov kernel can afford. So
// one stands in if the model has none, unless there is nothing to learn.
const Engine& Search::choose_leader() {
  const Engine& first = *std::min_element(
      engines_.begin(), engines_.end(), [](const Engine& a, const Engine& b) {
        return precedence(a) < precedence(b);
      });
  const Model& model = context_.model;
  const bool plain =
      model.noises.size() == 1 && context_.scales.known == 0 &&
      NoiseTerms::make(model.noises[0], context_.scales)->is_white();
  const Point& span = context_.scales.span;
  if (first.solver->linear() || span.size() > 1 || plain) return first;
  return stand_in_.emplace(KernelSpec{"matern", {2.5}, {}, {}},
                           Frame{span, span, span}, SolverChoice::kAuto,
                           model.tol == 0);
}

std::vector<Showing> Search::showings() const {
  std::vector<Showing> result;
  for (const Group& group : groups_) {
    result.push_back({group.term->standing()});
    if (!group.leader || group.leader->modes.empty()) continue;
    result.back().log_evidence = group.log_evidence();
    result.back().df = group.leader->modes.front().df;
  }
  return result;
}

void Search::admit(Candidate& candidate) const {
  for (Mode& mode : candidate.modes) {
    mode.admitted = !reading_matters_ ||
                    !curve_is_noise(context_.scales, candidate, mode, fast_);
  }
}

// Searches the noise models of one rank, but for those that cannot have weight.
void Search::lead(Rank rank, const Search* guide) {
  const std::vector<Showing> plainer = showings();
  std::vector<std::size_t> chosen;
  for (std::size_t noise = 0; noise < groups_.size(); ++noise) {
    const Standing& standing = plainer[noise].standing;
    const bool spared =
        guide && rank == Rank::kShaped && guide->groups_[noise].prior == 0;
    if (standing.rank == rank && !spared &&
        log_evidence_bar(plainer, standing) < kInfinity) {
      chosen.push_back(noise);
    }
  }
  for_each_task(chosen.size(), leader_.solver->linear(), [&](std::size_t i) {
    Group& group = groups_[chosen[i]];
    const double bar = log_evidence_bar(plainer, group.term->standing());
    if (screen_ && !screen_->may_gain(context_.model.noises[chosen[i]],
                                      bar - white_evidence_)) {
      return;
    }
    const bool bins_serve = rank == Rank::kIndependent ||
                            (screen_ && !screen_->correlated_within_bins());
    group.leader = std::make_unique<Candidate>(
        context_, leader_, *group.term,
        Data{pyramid_, bins_serve ? pyramid_->start() : Pyramid::kExact});
    const Group* guiding = guide ? &guide->groups_[chosen[i]] : nullptr;
    if (guiding && guiding->prior > 0 && rank != Rank::kIndependent &&
        guide->pyramid_->exact().trend.steps == pyramid_->exact().trend.steps) {
      group.leader->follow(*guiding->leader);
    }
    if (group.leader->modes.empty())
      group.leader->search(context_.model.tol > 0 ? bar : -kInfinity);
    admit(*group.leader);
  });
  if (rank != Rank::kIndependent || chosen.empty() || groups_.size() == 1)
    return;
  const Group& white = groups_[chosen.front()];
  white_evidence_ = white.leader->log_evidence();
  if (white_evidence_ > -kInfinity) {
    screen_.emplace(context_, *white.leader, *white.term);
  }
}

// If the best account of the data has smooth or oscillating noise that is
// really a signal, such noise is ruled out and the curve must follow it.
void Search::choose_reading() {
  weigh();
  if (best_ == nullptr) {
    // Only fast curves were found, so there is no choice to make.
    reading_matters_ = false;
  } else if (groups_.size() > 1) {
    fast_ = noise_is_signal(context_, *best_, *best_mode_);
    other_cutoff =
        noise_period(*best_mode_) * (fast_ ? kClearOf : 1 / kClearOf);
  }
  if (reading_matters_ && !fast_) return;
  for (Group& group : groups_) {
    if (!group.leader || group.leader->modes.empty()) continue;
    admit(*group.leader);
    if (fast_ && noise_period(group.leader->modes.front()) > 0) {
      group.leader.reset();
      group.warped.reset();
    }
  }
  weigh();
}

// Smoother kernels gain nothing from a warp, and cost much more.
void Search::enter_warped(std::size_t noise) {
  constexpr double kSmoothest = 5;
  const Group& group = groups_[noise];
  for (std::size_t k = 0; k < engines_.size(); ++k) {
    if (!engines_[k].solver->linear()) continue;
    auto candidate =
        &engines_[k] == &leader_
            ? std::make_unique<Candidate>(*group.warped)
            : std::make_unique<Candidate>(context_, engines_[k], *group.term,
                                          group.warped->data(),
                                          group.warped->space().warp());
    if (!can_warp(*candidate) ||
        (candidate->modes.empty() &&
         engines_[k].kernel->smoothness() > kSmoothest))
      continue;
    entries.push_back({k, noise, std::move(candidate),
                       std::log(group.prior * group.warp_prior), false});
  }
}

// Enters every kernel with one model of the noise, on folded data if they
// serve.
void Search::enter(std::size_t noise) {
  const Model& model = context_.model;
  Group& group = groups_[noise];
  const Candidate& leader = *group.leader;
  std::vector<const Mode*> relevant;
  for (const Mode& mode : leader.modes) {
    if (mode.admitted && mode.log_evidence > leader.log_evidence() - 10) {
      relevant.push_back(&mode);
    }
  }
  const bool settled =
      std::all_of(relevant.begin(), relevant.end(), [&](const Mode* mode) {
        return noise_is_settled(context_, leader, *mode);
      });
  std::optional<Data> folded;
  if (settled && relevant.size() == 1 && model.lambda.free() &&
      folding_error(context_.scales, *relevant[0]) <
          model.tol * KNOB("FOLD", 0.5)) {
    folded = fold(context_, leader, *relevant[0]);
  }
  if (folded) {
    // The folded data must give the leader the evidence that the rows did.
    Candidate probe(context_, leader_, *group.term, *folded);
    probe.follow(leader);
    folded->log_volume = leader.log_evidence() - probe.log_evidence();
    if (!std::isfinite(folded->log_volume)) folded.reset();
  }
  for (std::size_t k = 0; k < engines_.size(); ++k) {
    const double odds =
        group.prior * (is_bare(engines_[k]) ? kBareTrendOdds : 1);
    entries.push_back(
        {k, noise,
         &engines_[k] == &leader_ && !folded
             ? std::make_unique<Candidate>(leader)
             : std::make_unique<Candidate>(context_, engines_[k], *group.term,
                                           folded.value_or(leader.data())),
         model.bayes ? std::log(odds) : 0, settled});
  }
}

// Under white noise a scan is cheap and needs no guess, so each kernel makes
// its own. The dearest go first, which shares the work more evenly.
void Search::follow() {
  // A warp that leads by this much leaves the other kernels no chance without
  // one.
  constexpr double kOutOfReach = 25;
  for (std::size_t noise = 0; noise < groups_.size(); ++noise) {
    const Group& group = groups_[noise];
    if (!(group.prior > 0)) continue;
    if (group.warped) enter_warped(noise);
    if (!group.warped ||
        group.leader->log_evidence() > group.log_evidence() - kOutOfReach)
      enter(noise);
  }
  const auto cost = [](const Entry& entry) {
    const Engine& engine = entry.candidate->engine();
    return std::make_tuple(!is_bare(engine), entry.noise, precedence(engine));
  };
  std::stable_sort(
      entries.begin(), entries.end(),
      [&](const Entry& a, const Entry& b) { return cost(a) > cost(b); });
  for_each_task(entries.size(), all_linear(engines_), [&](std::size_t i) {
    Candidate& candidate = *entries[i].candidate;
    if (!candidate.modes.empty()) return;
    if (candidate.space().warp()) {
      candidate.follow(*groups_[entries[i].noise].warped);
    } else if (term(entries[i].noise).is_white()) {
      candidate.search();
    } else {
      candidate.follow(*groups_[entries[i].noise].leader);
    }
    admit(candidate);
  });
  keep_one_reading();
  add_progress(0.7);
}

void Search::keep_one_reading() {
  const Mode* anchor = nullptr;
  double best = -kInfinity;
  for (const Entry& entry : entries) {
    for (const Mode& mode : entry.candidate->modes) {
      if (!mode.admitted || entry.log_prior + mode.log_evidence <= best)
        continue;
      best = entry.log_prior + mode.log_evidence;
      anchor = &mode;
    }
  }
  for (Entry& entry : entries) {
    for (Mode& mode : entry.candidate->modes) {
      if (anchor == nullptr) mode.admitted = true;
      if (anchor && reading_matters_ && !same_reading(mode, *anchor))
        mode.admitted = false;
    }
  }
}

}  // namespace gpderiv
