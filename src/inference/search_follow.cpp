// The second half of a search: the other kernels follow the leader, on data
// that its noise may have let be folded.
#include <cmath>
#include <tuple>
#include <utility>

#include "inference/fold.h"
#include "inference/kernel_order.h"
#include "inference/readings.h"
#include "inference/search.h"
#include "support/workers.h"

namespace gpderiv {

// Smoother kernels gain nothing from a warp, and cost much more.
void Search::enter_warped(std::size_t noise) {
  constexpr double kSmoothest = 5;
  const Group& group = groups_[noise];
  for (std::size_t k = 0; k < engines_.size(); ++k) {
    if (!engines_[k].solver->linear()) continue;
    auto candidate = &engines_[k] == &leader_
                         ? std::make_unique<Candidate>(*group.warped.candidate)
                         : std::make_unique<Candidate>(
                               context_, engines_[k], *group.term,
                               group.warped.candidate->data(),
                               group.warped.candidate->space().warp());
    if (!can_warp(*candidate) ||
        (candidate->modes.empty() &&
         engines_[k].kernel->smoothness() > kSmoothest))
      continue;
    entries.push_back(
        {k, noise, std::move(candidate),
         std::log(group.prior * group.warped.prior),
         group.warped.candidate->data().folded ? *group.doubt : kInfinity});
  }
}

// Finds whether a group's noise is settled and, if folding it serves, moves the
// leader to the folded data.
void Search::reduce_noise(Group& group) const {
  // In log evidence: a mode this far behind has no weight.
  constexpr double kBehind = 10;
  const Model& model = context_.model;
  const Candidate& leader = *group.leader;
  std::vector<const Mode*> relevant;
  for (const Mode& mode : leader.modes) {
    // One of another reading may yet be taken, if the best noise is smooth.
    if (mode.log_evidence > leader.log_evidence() - kBehind &&
        (mode.admitted || noise_period(likeliest()->mode) > 0))
      relevant.push_back(&mode);
  }
  group.doubt = 0;
  for (const Mode* mode : relevant) {
    if (mode->admitted)
      group.doubt = std::max(*group.doubt,
                             noise_doubt(context_, leader, *mode,
                                         bandwidth(context_.scales, *mode)));
  }
  // Empirical Bayes has no way to carry doubt about a noise that it holds.
  if (!is_settled(*group.doubt) ||
      (!model.bayes && *group.doubt > square(kWellKnown)) ||
      relevant.size() != 1 || !model.lambda.free() ||
      !(folding_error(context_.scales, *relevant[0]) < model.tol)) {
    return;
  }
  const Series& rows = pyramid_->exact();
  const Mode& mode = *relevant[0];
  // Folded noise cannot be raised to the least that a solver needs.
  const Hyper& hyper = mode.at.hyper;
  const auto needs_more = [&](const Engine& engine) {
    constexpr double kRoom = 100;
    return kRoom * engine.solver->noise_floor(context_.scales.weight) *
               hyper.variance >
           hyper.noise.variance_at(1, context_.scales.least_known);
  };
  if (std::any_of(engines_.begin(), engines_.end(), needs_more)) return;
  // Under correlated noise, a jump is not smooth.
  const bool correlated = hyper.noise.count > 0;
  if (rows.pooling ||
      (correlated && rows.trend.size() > rows.trend.monomials()))
    return;
  const std::optional<Pilot> pilot =
      correlated ? std::make_optional<Pilot>(leader, mode, rows.standard)
                 : std::nullopt;
  const std::optional<Data> data =
      fold(context_, rows, mode.at, pilot ? &*pilot : nullptr);
  if (!data) return;
  auto folded =
      std::make_unique<Candidate>(context_, leader_, *group.term, *data);
  folded->haste = leader.haste;
  folded->follow(leader);
  admit(*folded);
  if (folded->log_evidence() == -kInfinity) return;
  // The folded data must give the leader the evidence that the rows did.
  folded->add_log_volume(leader.log_evidence() - folded->log_evidence());
  group.unfolded = std::exchange(group.leader, std::move(folded));
}

void Search::enter(std::size_t noise) {
  Group& group = groups_[noise];
  if (!group.doubt) reduce_noise(group);
  const Candidate& leader = *group.leader;
  for (std::size_t k = 0; k < engines_.size(); ++k) {
    const double odds =
        group.prior * (is_bare(engines_[k]) ? kBareTrendOdds : 1);
    entries.push_back(
        {k, noise,
         &engines_[k] == &leader_
             ? std::make_unique<Candidate>(leader)
             : std::make_unique<Candidate>(context_, engines_[k], *group.term,
                                           leader.data()),
         context_.model.bayes ? std::log(odds) : 0, *group.doubt});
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
    if (group.warped.candidate) enter_warped(noise);
    if (!group.warped.candidate ||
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
      candidate.follow(*groups_[entries[i].noise].warped.candidate);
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
