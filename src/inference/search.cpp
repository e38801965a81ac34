#include "inference/search.h"

#include <cmath>
#include <utility>

#include "inference/fold.h"
#include "inference/kernel_order.h"
#include "inference/readings.h"
#include "support/workers.h"

namespace gpderiv {
namespace {

// A cutoff this many times a period makes that period noise, and one this many
// times shorter makes it the curve.
constexpr double kClearOf = 4;

}  // namespace

Search::Search(const Context& context, const std::vector<Engine>& engines,
               const std::shared_ptr<const Series>& series,
               const Variation* variation, const Search* guide, bool rough)
    : context_(context),
      engines_(engines),
      leader_(choose_leader(series->trend.frame)),
      pyramid_(std::make_shared<Pyramid>(series, context.scales,
                                         context.model.tol > 0)) {
  for (const std::string& name : context.model.noises) {
    groups_.push_back({NoiseTerms::make(name, context.scales)});
  }
  // A user who says that the noise is white has chosen the reading.
  reading_matters_ = groups_.size() > 1 || !term(0).is_white();
  if (!plain_correlation_serves(guide)) {
    for (const Rank rank :
         {Rank::kIndependent, Rank::kCorrelated, Rank::kShaped}) {
      lead(rank, guide);
      if (rough && screen_) break;
    }
  }
  weigh();
  for (Group& group : groups_) {
    if (group.prior > 0) reduce_noise(group);
  }
  weigh();
  if (variation && !stand_in_ && !is_saturated()) try_warps(*variation);
  choose_reading();
  require_likelihood(best_ != nullptr);
}

double Search::Group::log_evidence() const {
  if (!leader) return -kInfinity;
  return log_add(leader->log_evidence(),
                 warped.candidate
                     ? warped.candidate->log_evidence() + std::log(warped.prior)
                     : -kInfinity);
}

Search::Best Search::best_unwarped() const {
  const Candidate* best = nullptr;
  for (const Group& group : groups_) {
    if (group.leader && !group.leader->modes.empty() &&
        (!best ||
         group.leader->modes[0].log_evidence > best->modes[0].log_evidence)) {
      best = group.leader.get();
    }
  }
  return {*best, best->modes[0]};
}

// The leader stands for every kernel, but cannot show how plain a straight line
// is.
double Search::log_evidence() const {
  constexpr double kNearlyStraight = 2;
  const auto bare = std::find_if(engines_.begin(), engines_.end(), is_bare);
  const auto group = std::find_if(
      groups_.begin(), groups_.end(),
      [&](const Group& each) { return each.leader.get() == best_; });
  if (bare == engines_.end() || group == groups_.end() ||
      best_mode_->df > kNearlyStraight)
    return log_evidence_;
  Candidate straight(context_, *bare, *group->term, best_->data());
  straight.follow(*best_);
  const double odds =
      group->prior * kBareTrendOdds / static_cast<double>(engines_.size() - 1);
  return log_add(log_evidence_, std::log(odds) + straight.log_evidence());
}

double Search::average(
    const std::function<double(const Noise&)>& function) const {
  double sum = 0;
  for (const Group& group : groups_) {
    if (!(group.prior > 0)) continue;
    const Candidate& candidate =
        group.warped.candidate ? *group.warped.candidate : *group.leader;
    sum += group.prior * std::exp(group.log_evidence() - log_evidence_) *
           function(candidate.modes.front().at.hyper.noise);
  }
  return sum;
}

// A warp may take up as many points by following noise that grows, which a
// varying scale of the noise would then explain better.
bool Search::is_saturated() const {
  return best_ != nullptr && !best_->space().warp() &&
         (groups_.size() > 1 || !term(0).is_white()) &&
         best_mode_->df > context_.scales.rows / 2 && reads_fast();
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
         {group.leader.get(), group.warped.candidate.get()}) {
      if (candidate == nullptr) continue;
      const double prior =
          priors[k] * (candidate->space().warp() ? group.warped.prior : 1);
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
  std::vector<Group*> chosen;
  for (Group& group : groups_) {
    if (group.leader && !group.leader->modes.empty() &&
        can_warp(*group.leader) &&
        (group.leader.get() == best_ || group.term->is_white())) {
      chosen.push_back(&group);
    }
  }
  const double bar = best_ ? best_->log_evidence() : -kInfinity;
  for_each_task(chosen.size(), true, [&](std::size_t i) {
    const Candidate& plain = *chosen[i]->leader;
    Warped& warped = chosen[i]->warped;
    warped =
        search_warps(context_, variation, plain,
                     &plain == best_ ? *best_mode_ : plain.modes.front(), bar);
    // A warp that is too quick for the fold needs the rows.
    if (warped.candidate && chosen[i]->unfolded &&
        folding_error(context_.scales, warped.candidate->modes.front()) >
            context_.model.tol) {
      const Candidate& rows = *chosen[i]->unfolded;
      warped = search_warps(context_, variation, rows, rows.modes.front(), bar);
    }
    if (warped.candidate) admit(*warped.candidate);
  });
}

// Noise is learnt from every row, which only a Markov kernel can afford. So
// one stands in if the model has none, unless there is nothing to learn.
const Engine& Search::choose_leader(const Frame& frame) {
  const Engine& first = *std::min_element(
      engines_.begin(), engines_.end(), [](const Engine& a, const Engine& b) {
        return precedence(a) < precedence(b);
      });
  const Model& model = context_.model;
  const bool plain =
      model.noises.size() == 1 && context_.scales.known == 0 &&
      NoiseTerms::make(model.noises[0], context_.scales)->is_white();
  if (first.solver->linear() || frame.span.size() > 1 || plain) return first;
  const KernelSpec matern{"matern", {2.5}, {}, {}};
  return stand_in_.emplace(first.kernel->markov() ? first.spec : matern, frame,
                           SolverChoice::kAuto, model.tol == 0);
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

// Where correlation is this well determined, another model could have weight
// only by mending a misfit that the whitened residuals would show. So the first
// correlated model is tried with a slow curve, and if it fits, it stands alone.
bool Search::plain_correlation_serves(const Search* guide) {
  constexpr double kOverwhelming = 15;
  // A false alarm costs only time, so the bar is low. It rises with the
  // evidence that a rival must make up.
  constexpr double kMisfit = 1.3;
  // A longer memory, over the extent, could be a wander or a part of the curve.
  constexpr double kShortMemory = 1. / 300;
  const auto group =
      std::find_if(groups_.begin(), groups_.end(), [](const Group& each) {
        return each.term->standing().rank == Rank::kCorrelated;
      });
  if (context_.model.tol == 0 || group == groups_.end() ||
      (guide && !guide->checked))
    return false;
  const double score = pyramid_->serial_score();
  if (score < kOverwhelming || score == kInfinity) return false;
  auto candidate = std::make_unique<Candidate>(context_, leader_, *group->term,
                                               Data{pyramid_, Pyramid::kExact});
  candidate->search_slow();
  if (candidate->modes.empty()) return false;
  const Evaluation& at = candidate->modes.front().at;
  if (is_fast(context_.scales, *leader_.kernel, at.setting) ||
      at.hyper.noise.blocks[0].timescale >
          kShortMemory * context_.scales.extent[0]) {
    return false;
  }
  checked = leave_out(*leader_.solver, pyramid_->exact(), at.hyper,
                      at.coefficients, at.root);
  if (misfit_score(checked->whitened) >
      kMisfit * (1 + std::log(score / kOverwhelming))) {
    checked.reset();
    return false;
  }
  group->leader = std::move(candidate);
  return true;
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
      group.leader->search(context_.model.tol > 0 ? bar : -kInfinity, white_);
    admit(*group.leader);
  });
  if (rank != Rank::kIndependent || chosen.empty() || groups_.size() == 1)
    return;
  const Group& white = groups_[chosen.front()];
  white_ = white.leader.get();
  white_evidence_ = white_->log_evidence();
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
    // One block cannot hold both a cycle and the noise that comes with it.
    for (const Group& group : groups_) {
      if (!(noise_period(*best_mode_) > 0) || !group.leader ||
          group.leader->modes.empty())
        continue;
      fast_ = fast_ || is_plain_cycle(context_.scales, *group.leader,
                                      group.leader->modes.front());
    }
    other_cutoff =
        noise_period(*best_mode_) * (fast_ ? kClearOf : 1 / kClearOf);
  }
  if (reading_matters_ && !fast_) return;
  for (Group& group : groups_) {
    if (!group.leader || group.leader->modes.empty()) continue;
    admit(*group.leader);
    if (fast_ && noise_period(group.leader->modes.front()) > 0) {
      group.leader.reset();
      group.warped = {};
    }
  }
  weigh();
}

}  // namespace gpderiv
