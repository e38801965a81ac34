// Weighted data as the solvers take them.
#ifndef GPDERIV_DATA_SERIES_H_
#define GPDERIV_DATA_SERIES_H_

#include "kernels/kernel.h"
#include "support/matrix.h"

namespace gpderiv {

// The monomials of (x - centre) / span up to a degree; -1 has none.
struct Trend {
  int degree = -1;
  Frame frame;

  Index size() const {
    const Index inputs = frame.span.size();
    if (degree < 1) return degree + 1;
    return degree == 1 ? 1 + inputs : (inputs + 1) * (inputs + 2) / 2;
  }
  // A column for each site.
  Matrix at(const Sites& sites) const;
};

// What a reduction set aside. It enters the likelihood as white noise would.
struct Remainder {
  Matrix gram;  // Weighted cross-products of the rows of `values`.
  double rows = 0;
  double log_det = 0;
};

// Point i has white noise of variance known[i] + white / weight[i]. With one
// input, x is sorted.
struct Series {
  Matrix x;       // Inputs by points.
  Matrix values;  // The adjust columns and then y, by points.
  Vector weight;  // Empty for ones.
  Vector known;   // Empty for zeros.
  Trend trend;
  Remainder remainder;
  // The weights hold the whole noise model, so white is 1 and nothing else.
  bool frozen = false;

  Index size() const { return x.cols(); }
  // Solvers treat the trend, the adjust terms and y alike, in that order.
  Index columns() const { return trend.size() + values.rows(); }
  double rows() const { return static_cast<double>(size()) + remainder.rows; }
  double weight_at(Index i) const { return weight.size() > 0 ? weight[i] : 1; }
  double known_at(Index i) const { return known.size() > 0 ? known[i] : 0; }
  // Points by columns.
  Matrix design(Index first, Index count) const;
};

}  // namespace gpderiv

#endif  // GPDERIV_DATA_SERIES_H_
