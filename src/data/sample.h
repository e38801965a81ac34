// The user's rows, sorted and standardised.
#ifndef GPDERIV_DATA_SAMPLE_H_
#define GPDERIV_DATA_SAMPLE_H_

#include <cstdint>
#include <vector>

#include "data/series.h"

namespace gpderiv {

// A view of the caller's arrays; matrices are stored by columns.
struct Rows {
  Index count = 0;
  Index inputs = 1;
  Index terms = 0;
  const double* x = nullptr;
  const double* y = nullptr;
  const double* se = nullptr;
  const double* adjust = nullptr;
};

// The core fits (y - X offset) / unit. Coefficients have a flat prior, so this
// changes nothing but the rounding errors.
struct Standard {
  Vector offset;
  double unit = 1;
};

// What priors and starting values are measured against, in the core's units.
struct Scales {
  // The variance of y about the trend: the unit makes it 1.
  static constexpr double kTotal = 1;
  double rough = kTotal / 10;  // The variance of y about its neighbours.
  double known = 0;            // The mean square of se.
  double least_known = 0;
  double distinct = 0;  // Values of x, near ties counted once.
  Point extent;         // The range of x, less far outliers.
  double spacing = 0;   // The mean gap within it.
  double short_gap = 0;
};

struct Sample {
  Series series;
  Standard standard;
  double log_det_design = 0;  // log|X'X|
  // The sum of squares of y's rounding errors. Counted as noise, it keeps the
  // likelihood of an exact line finite.
  double rounding = 0;
  // The row of each point, if asked for; empty when they were in order.
  std::vector<std::uint32_t> rows;
};

Frame frame_of(const Rows& rows);
Sample prepare(const Rows& rows, int degree, bool keep_rows);
Scales measure(const Series& series);

}  // namespace gpderiv

#endif  // GPDERIV_DATA_SAMPLE_H_
