// The likelihood's terms, summed over the filter's innovations.
#ifndef GPDERIV_SOLVERS_STATESPACE_LIKELIHOOD_H_
#define GPDERIV_SOLVERS_STATESPACE_LIKELIHOOD_H_

#include <vector>

#include "solvers/statespace/filter.h"

namespace gpderiv::statespace {

struct LikelihoodTask {
  const Problem& problem;
  Whitened* results;
  int count;
};

template <class Size>
class Likelihood {
 public:
  explicit Likelihood(const LikelihoodTask& task)
      : task_(task),
        filter_(task.problem, kInfinity),
        gram_(filter_.columns * (filter_.columns + 1) / 2, 0) {}

  GPDERIV_INLINE void run() {
    filter_.advance(kInfinity, *this);
    for (int lane = 0; lane < task_.count; ++lane) report(lane);
  }

  GPDERIV_INLINE void see(const Filter<Size, false>& filter,
                          const Sighting& sighting) {
    determinant_.multiply(filter.factor.variance);
    Lanes* entry = gram_.data();
    for (Index j = 0; j < filter.columns; ++j) {
      const Lanes scaled = sighting.innovations[j] * filter.factor.precision;
      for (Index i = 0; i <= j; ++i) {
        *entry++ += scaled * sighting.innovations[i];
      }
    }
  }

 private:
  void report(int lane) const {
    Whitened& result = task_.results[lane];
    result.log_det = determinant_.log(lane) - filter_.diffuse.log(lane);
    result.gram.resize(filter_.columns, filter_.columns);
    const Lanes* entry = gram_.data();
    for (Index j = 0; j < filter_.columns; ++j) {
      for (Index i = 0; i <= j; ++i) {
        result.gram(i, j) = result.gram(j, i) = (*entry++)[lane];
      }
    }
  }

  const LikelihoodTask& task_;
  Filter<Size, false> filter_;
  std::vector<Lanes> gram_;
  LogProduct determinant_;
};

}  // namespace gpderiv::statespace

#endif  // GPDERIV_SOLVERS_STATESPACE_LIKELIHOOD_H_
