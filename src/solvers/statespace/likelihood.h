// The likelihood's terms, summed over the filter's innovations, and if wanted
// the backward pass that follows.
#ifndef GPDERIV_SOLVERS_STATESPACE_LIKELIHOOD_H_
#define GPDERIV_SOLVERS_STATESPACE_LIKELIHOOD_H_

#include <optional>
#include <vector>

#include "solvers/statespace/backward.h"
#include "support/algebra.h"

namespace gpderiv::statespace {

struct LikelihoodTask {
  const Problem& problem;
  Whitened* results;
  int count;
  Wanted wanted = {};
  // For gradients: gives C for a lane.
  std::function<Matrix(int)> contrasts = {};
};

// The upper triangle of a sum of cross-products.
struct LaneGram {
  explicit LaneGram(Index columns)
      : columns(columns), entries(columns * (columns + 1) / 2, 0) {}

  // Of a row whose entries from `count` on are zero.
  GPDERIV_INLINE void add(const Lanes* row, Index count, const Lanes& weight) {
    Lanes* entry = entries.data();
    for (Index j = 0; j < count; ++j) {
      const Lanes scaled = row[j] * weight;
      for (Index i = 0; i <= j; ++i) *entry++ += scaled * row[i];
    }
  }

  Matrix matrix(int lane) const {
    Matrix result(columns, columns);
    const Lanes* entry = entries.data();
    for (Index j = 0; j < columns; ++j) {
      for (Index i = 0; i <= j; ++i)
        result(i, j) = result(j, i) = (*entry++)[lane];
    }
    return result;
  }

  Index columns;
  std::vector<Lanes> entries;
};

template <class Size>
class Likelihood {
 public:
  explicit Likelihood(const LikelihoodTask& task)
      : task_(task),
        filter_(task.problem, kInfinity),
        blocked_(filter_.columns > kManyColumns ? task.count : 0,
                 BlockedGram()),
        gram_(blocked_.empty() ? filter_.columns : 0) {}

  // Going back needs a record of each point. Only the last segment's is made on
  // the way out; the others are walked again from a saved filter.
  GPDERIV_INLINE void run() {
    const Index points = task_.problem.series.size();
    const bool returns = task_.wanted.gradients || task_.wanted.precision;
    const Index segment =
        returns ? std::max<Index>(kTapeEntries / (filter_.columns + 8), 64)
                : points + 1;
    const Index last = std::max<Index>(points - 1, 0) / segment;
    std::optional<Backward<Size>> backward;
    if (returns) {
      backward.emplace(task_.problem, task_.wanted,
                       std::min(segment, points) + filter_.size.order);
    }
    std::vector<Filter<Size, false>> saved;
    for (Index pass = 0; pass <= 2 * last; ++pass) {
      const Index index = pass <= last ? pass : 2 * last - pass;
      if (pass < last) saved.push_back(filter_);
      if (pass > last) filter_ = saved[index];
      summing_ = pass <= last;
      recorder_ = returns && pass >= last ? &*backward : nullptr;
      filter_.advance(kInfinity, index < last ? (index + 1) * segment : -1,
                      *this);
      for (int lane = 0; pass == last && lane < task_.count; ++lane) {
        report(lane);
        if (task_.contrasts) {
          backward->set_contrasts(lane, task_.contrasts(lane));
        }
      }
      if (recorder_) recorder_->rewind();
    }
    if (returns) backward->finish();
  }

  GPDERIV_INLINE void see(const Filter<Size, false>& filter,
                          const Observation& seen) {
    if (recorder_) recorder_->record(filter, seen);
    if (!summing_) return;
    determinant_.multiply(filter.factor.variance);
    for (int lane = 0; lane < static_cast<int>(blocked_.size()); ++lane) {
      const double root = std::sqrt(filter.factor.precision[lane]);
      double* row = blocked_[lane].next_row(filter.columns);
      for (Index j = 0; j < filter.columns; ++j)
        row[j] = root * filter.innovations[j][lane];
    }
    gram_.add(filter.innovations.data(), gram_.columns,
              filter.factor.precision);
  }

 private:
  // Sets the length of a segment, whose record then takes a few megabytes.
  static constexpr Index kTapeEntries = 32768;

  void report(int lane) {
    Whitened& result = task_.results[lane];
    result.log_det = determinant_.log(lane) - filter_.diffuse.log(lane);
    result.gram = blocked_.empty() ? gram_.matrix(lane)
                                   : blocked_[lane].take(filter_.columns);
  }

  const LikelihoodTask& task_;
  Filter<Size, false> filter_;
  std::vector<BlockedGram> blocked_;  // For each lane, if columns are many.
  LaneGram gram_;
  LogProduct determinant_;
  Backward<Size>* recorder_ = nullptr;
  bool summing_ = true;
};

}  // namespace gpderiv::statespace

#endif  // GPDERIV_SOLVERS_STATESPACE_LIKELIHOOD_H_
