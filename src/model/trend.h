// The terms of f whose coefficients have a flat prior.
#ifndef GPDERIV_MODEL_TREND_H_
#define GPDERIV_MODEL_TREND_H_

#include <algorithm>
#include <vector>

#include "model/sites.h"

namespace gpderiv {

// The monomials of (x - centre) / span up to a degree; -1 has none. With one
// input, a term that is 1 from each step on follows them, and then a polynomial
// from each break on. At a break the Gaussian process starts afresh too.
struct Trend {
  int degree = -1;
  Frame frame;
  std::vector<double> steps = {};
  std::vector<double> breaks = {};  // Sorted.

  Index monomials() const {
    const Index inputs = frame.span.size();
    if (degree < 1) return degree + 1;
    return degree == 1 ? 1 + inputs : (inputs + 1) * (inputs + 2) / 2;
  }
  Index size() const {
    return monomials() + static_cast<Index>(steps.size()) +
           static_cast<Index>(breaks.size()) * (std::max(degree, 0) + 1);
  }
  // The power of each input (rows) in each monomial.
  Eigen::MatrixXi powers() const;
  // A column for each site.
  Matrix at(const Sites& sites) const;

  // With one input, calls put(value) for each term's derivative at x.
  template <class Put>
  void for_each_term(double x, int order, const Put& put) const {
    const double rate = 1 / frame.span[0];
    const double factor = monomial(rate, order);
    for (int k = 0; k <= degree; ++k) {
      put(factor * monomial((x - frame.centre[0]) * rate, k, order));
    }
    for (const double at : steps) put(x >= at && order == 0 ? 1.0 : 0.0);
    for (const double at : breaks) {
      for (int k = 0; k <= std::max(degree, 0); ++k) {
        put(x >= at ? factor * monomial((x - at) * rate, k, order) : 0);
      }
    }
  }

  // How many breaks lie at or before x.
  Index segment(double x) const {
    return std::upper_bound(breaks.begin(), breaks.end(), x) - breaks.begin();
  }
  // Whether a step or a break parts two places.
  bool parts(double left, double right) const {
    const auto between = [&](double at) { return left < at && at <= right; };
    return std::any_of(steps.begin(), steps.end(), between) ||
           segment(left) != segment(right);
  }
};

}  // namespace gpderiv

#endif  // GPDERIV_MODEL_TREND_H_
