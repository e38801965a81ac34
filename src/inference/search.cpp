#include "inference/search.h"

#include <cmath>
#include <utility>

#include "inference/fold.h"
#include "inference/kernel_order.h"
#include "inference/readings.h"
#include "support/workers.h"

namespace gpderiv {
namespace {

// The gain at which a climb is near enough to its peak to weigh a proposal.
constexpr double kGlancingHaste = 0.05;

}  // namespace

Search::Search(const Context& context, const std::vector<Engine>& engines,
               const std::shared_ptr<const Series>& series,
               const Variation* variation, const Search* guide, Effort effort)
    : context_(context),
      engines_(engines),
      leader_(choose_leader(series->trend.frame)),
      pyramid_(std::make_shared<Pyramid>(series, context.scales,
                                         context.model.tol > 0)),
      features_(variation ? variation->features() : 0) {
  for (const std::string& name : context.model.noises) {
    groups_.push_back({NoiseTerms::make(name, context.scales)});
  }
  // A user who says that the noise is white has chosen the reading.
  reading_matters_ = groups_.size() > 1 || !term(0).is_white();
  const bool tracking =
      effort == Effort::kGlancing || effort == Effort::kTracking;
  const double haste = effort == Effort::kGlancing ? kGlancingHaste : 0;
  lead_apart(guide, tracking);
  if (tracking) track(*guide, haste);
  weigh();
  if (!tracking || best_ == nullptr) lead_all(effort == Effort::kRough);
  weigh();
  for (Group& group : groups_) {
    if (group.prior > 0 && !group.doubt) reduce_noise(group);
  }
  weigh();
  if (variation && !stand_in_ && !is_saturated())
    try_warps(*variation, guide, tracking, haste);
  choose_reading();
  require_likelihood(context.model, best_ != nullptr);
}

double Search::Group::log_evidence() const {
  if (!leader) return -kInfinity;
  return log_add(leader->log_evidence(),
                 warped.candidate
                     ? warped.candidate->log_evidence() + std::log(warped.prior)
                     : -kInfinity);
}

std::optional<Search::Best> Search::likeliest() const {
  const Candidate* best = nullptr;
  for (const Group& group : groups_) {
    if (group.leader && !group.leader->modes.empty() &&
        (!best ||
         group.leader->modes[0].log_evidence > best->modes[0].log_evidence)) {
      best = group.leader.get();
    }
  }
  if (best == nullptr) return {};
  return Best{*best, best->modes[0]};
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
  straight.haste = kGlancingHaste;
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
void Search::try_warps(const Variation& variation, const Search* guide,
                       bool tracking, double haste) {
  // A guide's warps are of no use once there is a feature more.
  if (guide && guide->features_ != features_) guide = nullptr;
  std::vector<Group*> chosen;
  for (Group& group : groups_) {
    if (group.leader && !group.leader->modes.empty() &&
        can_warp(*group.leader) &&
        (group.leader.get() == best_ || group.term->is_white() ||
         (guide && guide->groups_[&group - groups_.data()].warped.candidate))) {
      chosen.push_back(&group);
    }
  }
  const double bar = best_ ? best_->log_evidence() : -kInfinity;
  for_each_task(chosen.size(), true, [&](std::size_t i) {
    const Candidate& plain = *chosen[i]->leader;
    Warped& warped = chosen[i]->warped;
    const Warped* before =
        guide ? &guide->groups_[chosen[i] - groups_.data()].warped : nullptr;
    if (before && !before->candidate) {
      if (tracking) return;
      before = nullptr;
    }
    warped = search_warps(context_, variation, plain,
                          &plain == best_ ? *best_mode_ : plain.modes.front(),
                          bar, before, haste);
    // A warp that is too quick for the fold needs the rows.
    const auto error = [&](const Mode& mode) {
      return std::max(folding_error(context_.scales, mode),
                      plain.error_at(mode.at.hyper, Pyramid::kExact));
    };
    if (warped.candidate && plain.data().folded &&
        error(warped.candidate->modes.front()) > context_.model.tol) {
      Candidate rows(context_, leader_, plain.term(),
                     Data{pyramid_, Pyramid::kExact});
      rows.track(chosen[i]->on_rows());
      if (!rows.modes.empty())
        warped = search_warps(context_, variation, rows, rows.modes.front(),
                              bar, &warped, haste);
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

// If the best account of the data has smooth or oscillating noise that is
// really a signal, such noise is ruled out and the curve must follow it.
void Search::choose_reading() {
  weigh();
  if (best_ == nullptr) {
    // Only fast curves were found, so there is no choice to make.
    reading_matters_ = false;
  } else if (groups_.size() > 1 && !fast_) {
    fast_ = noise_is_signal(context_, *best_, *best_mode_);
    // One block cannot hold both a cycle and the noise that comes with it.
    for (const Group& group : groups_) {
      if (!(noise_period(*best_mode_) > 0) || !group.leader ||
          group.leader->modes.empty())
        continue;
      fast_ = fast_ || plain_cycle_period(context_.scales, *group.leader,
                                          group.leader->modes.front()) > 0;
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
  if (best_ != nullptr || !reading_matters_) return;
  // The noise that was ruled out may be all that had been searched.
  lead(Rank::kIndependent);
  lead(Rank::kCorrelated);
  choose_reading();
}

}  // namespace gpderiv
