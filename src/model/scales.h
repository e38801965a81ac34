// What priors, limits and starting values are measured against, in the core's
// units.
#ifndef GPDERIV_MODEL_SCALES_H_
#define GPDERIV_MODEL_SCALES_H_

#include <algorithm>
#include <cmath>
#include <vector>

#include "support/matrix.h"

namespace gpderiv {

struct Scales {
  // The variance of y about the trend: the unit makes it 1.
  static constexpr double kTotal = 1;

  double unit = 1;  // Of y.
  double rows = 0;
  double weight = 0;  // Of all the rows, where that is more than their number.

  double distinct = 0;  // Values of x, near ties counted once.
  Point span;           // The range of x.
  Point extent;         // The same, less far outliers.
  double spacing = 0;   // The mean gap within the extent.
  double short_gap = 0;
  double known = 0;  // The mean square of se.
  double least_known = 0;
  // What the priors take it to be.
  double prior_known = 0;
  // A robust variance of y about the line through the points 1, 2, 4, ...
  // places to either side.
  std::vector<double> scatter{kTotal / 10};
  double cutoff = kMissing;  // The model's.
  // Whether the points are nodes, whose noise is only what subjects share.
  bool pooled = false;

  // The longest period that smooth noise may have. Whatever comes round fewer
  // than about six times in the record is too slow to be told from the curve.
  double slowest_noise() const {
    return std::isnan(cutoff) ? extent[0] / 6 : cutoff;
  }

  // The longest time scale of smooth noise, and the shortest of a slow curve.
  double fast_limit() const { return slowest_noise() / 5; }

  // The part of the scatter, for points about `lag` apart, that the known
  // errors leave to be explained.
  double unexplained(double lag = 0) const {
    const double octave = lag > spacing ? std::log2(lag / spacing) : 0;
    const double all = scatter[std::min(
        static_cast<std::size_t>(std::lround(octave)), scatter.size() - 1)];
    return std::min(std::max(all - known, all / 10), 2 * kTotal);
  }
};

}  // namespace gpderiv

#endif  // GPDERIV_MODEL_SCALES_H_
