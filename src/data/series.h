// Weighted data as the solvers take them.
#ifndef GPDERIV_DATA_SERIES_H_
#define GPDERIV_DATA_SERIES_H_

#include <algorithm>
#include <memory>
#include <vector>

#include "model/trend.h"

namespace gpderiv {

// What a reduction set aside. It enters the likelihood as white noise would.
struct Remainder {
  Matrix gram;  // Weighted cross-products of the rows of `values`.
  double rows = 0;
  double log_det = 0;
};

// The core fits (y - X offset) / unit. Coefficients have a flat prior, so this
// changes nothing but the rounding errors.
struct Standard {
  Vector offset;
  double unit = 1;
};

struct Absorbed;
struct Pooling;

// Columns are taken this many points at a time, to stay in the cache.
inline constexpr Index kChunkRows = 512;

// Point i has white noise of variance known[i] + white / weight[i]. With one
// input, x is sorted.
struct Series {
  Matrix x;       // Inputs by points.
  Matrix values;  // The adjust columns and then y, by points.
  Vector weight;  // Empty for ones.
  Vector known;   // Empty for zeros.
  Vector scale;   // Of the noise; empty for ones. `weight` allows for it.
  Trend trend;
  Standard standard;
  Remainder remainder;
  // The weights hold the whole noise model, so white is 1 and nothing else.
  bool folded = false;
  // Of each point, counted from 0; empty unless the points are subjects' rows.
  std::vector<Index> subject = {};
  // Set if the points are nodes that stand for such rows. The first `latent`
  // rows of `values` then carry the subjects' deviations.
  std::shared_ptr<const Pooling> pooling = {};
  Index latent = 0;
  // Set if the adjust columns are fewer that stand for many.
  std::shared_ptr<const Absorbed> absorbed = {};

  Index size() const { return x.cols(); }
  // Solvers treat the trend, the adjust terms and y alike, in that order.
  Index columns() const { return trend.size() + values.rows(); }
  double rows() const { return static_cast<double>(size()) + remainder.rows; }
  // The variance of the noise that the remainder has, where white is `white`.
  double remainder_variance(double white) const {
    return folded || pooling ? 1 : white;
  }
  double weight_at(Index i) const { return weight.size() > 0 ? weight[i] : 1; }
  double known_at(Index i) const { return known.size() > 0 ? known[i] : 0; }
  double scale_at(Index i) const { return scale.size() > 0 ? scale[i] : 1; }
  // The first point at or after a place, or size(). It needs one input.
  Index point_at(double place) const {
    return std::lower_bound(x.data(), x.data() + size(), place) - x.data();
  }
  auto y() { return values.row(values.rows() - 1); }
  auto y() const { return values.row(values.rows() - 1); }
  // Points by columns.
  Matrix design(Index first, Index count) const;
  // Z'W Z for those columns; no weights are ones.
  Matrix cross_products(const Vector& weights) const;
  // The points from `first` up to `end`.
  Series slice(Index first, Index end) const;
  // The chosen points, in that order.
  Series subset(const std::vector<Index>& chosen) const;
};

}  // namespace gpderiv

#endif  // GPDERIV_DATA_SERIES_H_
