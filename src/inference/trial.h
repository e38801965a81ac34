// One way of adapting the model to the rows, searched with the leading kernel.
#ifndef GPDERIV_INFERENCE_TRIAL_H_
#define GPDERIV_INFERENCE_TRIAL_H_

#include <array>
#include <memory>
#include <optional>

#include "inference/population.h"
#include "inference/search.h"
#include "model/adaptation.h"
#include "posterior/residuals.h"

namespace gpderiv {

// What all the trials of a fit share.
struct Task {
  const Rows& rows;
  const Model& model;
  std::vector<Engine> engines;
  // Site::relief of each sorted row; empty for Gaussian data.
  Vector relief;

  double relief_at(Index row) const {
    return relief.size() > 0 ? relief[row] : 0;
  }
  // Sorted anew each time, so that a long series is held only once.
  Series sorted() const;
};

inline Component as_component(const Evaluation& at) {
  return {0, 0, 1, kInfinity, at.hyper, at.coefficients, at.root};
}

class Trial {
 public:
  // A `guide` is a trial of a similar adaptation, whose modes spare some of the
  // search. `sorted` is the task's.
  Trial(const Task& task, Adaptation adaptation, Series sorted,
        const Trial* guide = nullptr, Effort effort = Effort::kFull);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  const Series& series() const { return sample->series; }
  Index row_of(Index point) const {
    return points.empty() ? point : points[point];
  }
  // The first point at or after a sorted row.
  Index point_of(Index row) const {
    return points.empty()
               ? row
               : std::lower_bound(points.begin(), points.end(), row) -
                     points.begin();
  }
  // Each point against the others, at the best mode.
  const LeftOut& left_out() const { return left_out_at(search.best()); }
  // The same at the best mode that has no warp, which could take up a step or
  // noise that grows.
  const LeftOut& left_out_unwarped() const {
    return search.best().mode.at.hyper.warp
               ? left_out_at(search.best_unwarped())
               : left_out();
  }
  void forget_scores() {
    pooled_scores_ = {};
    search.forget_scores();
  }
  // The mean of y, or the slope of f, at the sorted rows; in the user's units.
  Smoothed expected(const Series& rows) const;
  Smoothed rate(const Series& rows) const;
  // What a row has beside its mean, at a mode.
  Noise row_noise(const Search::Best& at) const {
    return population ? Noise{population->nodes()->pooling->spread.white}
                      : at.mode.at.hyper.noise;
  }
  std::shared_ptr<const Members> members() const {
    return population ? population->members() : nullptr;
  }
  // Of the fitted points, in the user's units.
  double log_evidence() const;

  Adaptation adaptation;
  std::optional<Variation> variation;
  // If y is rounded so coarsely that neighbours often tie, the least change in
  // it that the rounding cannot explain, in the user's units; otherwise 0.
  double grain = 0;
  std::vector<Index> points;             // Those fitted; empty for all.
  Series outliers;                       // In the user's units.
  std::optional<Population> population;  // If the rows are subjects'.
  std::shared_ptr<const Sample> sample;
  Context context;
  Search search;

 private:
  std::shared_ptr<const Sample> prepare(const Task& task, Series sorted,
                                        const Trial* guide, Effort effort);
  const LeftOut& left_out_at(const Search::Best& at) const;

  // Of subjects' rows, without a warp and with one.
  mutable std::array<std::optional<LeftOut>, 2> pooled_scores_;
};

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_TRIAL_H_
