// The first half of a search: the leading kernel with each model of the noise.
#include <algorithm>
#include <cmath>
#include <utility>

#include "inference/long_series.h"
#include "inference/pilot.h"
#include "inference/readings.h"
#include "inference/search.h"
#include "support/workers.h"

namespace gpderiv {

const LeftOut& Search::left_out(const Best& at, const Series& rows) const {
  const Evaluation& found = at.mode.at;
  for (const auto& [value, known] : scores_) {
    if (value == found.value && known.scores.size() == rows.size())
      return known;
  }
  if (scores_.size() > 1) scores_.pop_front();
  const Solver& solver = *at.candidate.engine().solver;
  const auto exactly = [&] {
    const auto [coefficients, root] =
        at.candidate.support(at.mode)->absorbed
            ? regress(solver, rows, found.hyper)
            : std::pair(found.coefficients, found.root);
    return leave_out(solver, rows, found.hyper, coefficients, root);
  };
  return scores_
      .emplace_back(
          found.value,
          pilot_serves(at.candidate, at.mode, rows, context_.model.tol)
              ? leave_out_by_pilot(at.candidate, at.mode, rows)
              : exactly())
      .second;
}

// A score z gives correlated noise the log odds z^2 / 2, less a penalty for its
// parameters that grows as log(rows). Below this score they cannot reach its
// window.
bool Search::is_white_within_bins() const {
  return white_ != nullptr &&
         pyramid_->serial_score() <
             std::sqrt(
                 std::max(1.2 * std::log(context_.scales.rows / 300), 0.3));
}

// Where bins hold the curve, their nodes show its frequencies, and the rows are
// needed only if something varies within the bins.
Sketch Search::sketch_about(const Best& at) const {
  const Series& rows = pyramid_->exact();
  const Evaluation& found = at.mode.at;
  const auto sketch = [&](const Vector& slow, const Vector& fast) {
    return Sketch(rows, context_.scales, *leader_.kernel, found.hyper,
                  found.log_likelihood, slow, fast);
  };
  if (found.hyper.noise.count == 0 && is_white_within_bins() &&
      !at.candidate.support(at.mode)->absorbed) {
    const Series& nodes =
        *pyramid_->at(std::max(at.mode.level, pyramid_->start()) + 1).series;
    if (nodes.size() < rows.size()) {
      return sketch(leave_out(*leader_.solver, nodes, found.hyper,
                              found.coefficients, found.root)
                        .whitened,
                    Vector());
    }
  }
  return sketch(pilot_serves(at.candidate, at.mode, rows, context_.model.tol)
                    ? leave_out_support(at.candidate, at.mode).whitened
                    : Vector(),
                left_out(at, rows).innovations());
}

// Bins cannot reduce rows that have known errors or correlated noise, until
// that noise is known. Where correlation is overwhelming, white noise would
// need a curve through every swing, which is dear to find and has no chance.
void Search::lead_apart(const Search* guide, bool tracking) {
  constexpr double kOverwhelming = 15;
  if (context_.model.tol == 0 || features_ > 0) return;
  auto group = groups_.begin();
  if (term(0).is_white() && context_.scales.known == 0) {
    group = std::find_if(group, groups_.end(), [](const Group& each) {
      return each.term->share_prior().has_value();
    });
    if (group == groups_.end()) return;
    const double score = pyramid_->serial_score();
    if (score < kOverwhelming || score == kInfinity) return;
  }
  ApartGuide known;
  if (const Group* before =
          guide ? &guide->groups_[group - groups_.begin()] : nullptr;
      before && before->leader && before->apart.candidate) {
    known = {before->leader.get(), before->apart.candidate.get(), tracking};
  }
  FittedApart found =
      fit_apart(context_, leader_, *group->term, pyramid_->exact(), known);
  if (!found.curve || is_fast(context_.scales, *leader_.kernel,
                              found.curve->modes.front().at.setting))
    return;
  group->leader = std::move(found.curve);
  group->apart = std::move(found.noise);
  group->doubt = found.noise_doubt;
  overwhelming_ = group != groups_.begin();
}

// A plain cycle is the curve, whatever noise could mimic it.
void Search::look_for_cycle() {
  weigh();
  if (best_ == nullptr || groups_.size() == 1) return;
  other_cutoff =
      kClearOf * plain_cycle_period(context_.scales, *best_, *best_mode_);
  fast_ = other_cutoff > 0;
}

std::unique_ptr<Candidate> Search::search(const Group& group,
                                          const Sketch* sketch) const {
  const Standing standing = group.term->standing();
  const double bar = context_.model.tol > 0
                         ? log_evidence_bar(showings(), standing)
                         : -kInfinity;
  const bool bins_serve =
      standing.rank == Rank::kIndependent || is_white_within_bins();
  auto leader = std::make_unique<Candidate>(
      context_, leader_, *group.term,
      Data{pyramid_, bins_serve ? pyramid_->start() : Pyramid::kExact});
  leader->search(bar, white_, sketch);
  admit(*leader);
  return leader;
}

// Each starts from a sketch about the best model yet.
void Search::lead_together(const std::vector<Group*>& chosen) {
  const std::optional<Best> best = likeliest();
  if (best && !chosen.empty() && context_.model.tol > 0 &&
      Sketch::serves(pyramid_->exact()) && best->mode.at.value != anchor_) {
    anchor_ = best->mode.at.value;
    sketch_.emplace(sketch_about(*best));
  }
  std::vector<std::unique_ptr<Candidate>> found(chosen.size());
  for_each_task(chosen.size(), leader_.solver->linear(), [&](std::size_t i) {
    found[i] = search(*chosen[i], best && sketch_ ? &*sketch_ : nullptr);
  });
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    chosen[i]->leader = std::move(found[i]);
    if (chosen[i]->term->is_white()) white_ = chosen[i]->leader.get();
  }
}

// Searches the noise models of one rank, but for those that cannot have weight.
// Plain ones go in turn, since the first often rules out the rest.
void Search::lead(Rank rank) {
  if (rank == Rank::kIndependent && overwhelming_) return;
  std::vector<Group*> chosen;
  for (Group& group : groups_) {
    const Standing standing = group.term->standing();
    if (standing.rank != rank || group.leader ||
        (fast_ && group.term->can_mimic_cycle()) ||
        log_evidence_bar(showings(), standing) == kInfinity)
      continue;
    chosen.push_back(&group);
    if (rank != Rank::kShaped) lead_together(std::exchange(chosen, {}));
  }
  lead_together(chosen);
}

// A fit apart looks only for a slow curve. If it leaves something that other
// noise explains better, that may be the curve's, so the search starts again.
void Search::lead_all(bool rough) {
  lead(Rank::kIndependent);
  weigh();
  if (rough && best_ != nullptr) return;
  lead(Rank::kCorrelated);
  look_for_cycle();
  lead(Rank::kShaped);
  if (!overwhelming_ || !(noise_period(likeliest()->mode) > 0)) return;
  overwhelming_ = false;
  for (Group& group : groups_) group = {std::move(group.term)};
  lead_all(rough);
}

// Outliers, steps and features can change white noise's curve altogether, so
// that is searched for afresh unless it was far behind. A step may have passed
// for any correlated noise, and a warp may have hidden it.
void Search::track(const Search& guide, double haste) {
  constexpr double kFarBehind = 50;
  const Series& rows = pyramid_->exact();
  const Series& before = guide.pyramid_->exact();
  const bool jumps = rows.trend.steps != before.trend.steps;
  fast_ = guide.fast_;
  if (fast_) other_cutoff = guide.other_cutoff;
  const bool white_is_near =
      guide.groups_[0].log_evidence() > guide.log_evidence_ - kFarBehind;
  const bool changed = jumps || rows.size() != before.size();
  // A feature is tried with white noise, and by itself changes no unwarped fit.
  const bool featured = features_ != guide.features_;
  if (changed && (featured || white_is_near)) lead(Rank::kIndependent);
  for_each_task(groups_.size(), leader_.solver->linear(), [&](std::size_t k) {
    Group& group = groups_[k];
    const Group& guiding = guide.groups_[k];
    const bool wanted = guiding.prior > 0 ||
                        (featured && guiding.leader && group.term->is_white());
    if (group.leader || !wanted || (k == 0 && overwhelming_)) return;
    group.leader = std::make_unique<Candidate>(
        context_, leader_, *group.term,
        Data{pyramid_, guiding.on_rows().data().scan_level});
    group.leader->haste = haste;
    group.leader->track(guiding.on_rows());
    admit(*group.leader);
  });
  if (featured) lead(Rank::kIndependent);
  if (jumps || (guide.best_->space().warp() && (changed || !featured)))
    lead(Rank::kCorrelated);
}

}  // namespace gpderiv
