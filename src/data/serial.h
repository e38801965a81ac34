// A score test for whatever varies faster than the bins: correlated noise, or a
// signal that a coarse reduction would hide.
#ifndef GPDERIV_DATA_SERIAL_H_
#define GPDERIV_DATA_SERIAL_H_

#include "data/series.h"

namespace gpderiv {

struct SerialScores {
  // Standard normal scores under white noise, the largest over time scales.
  double positive = 0;
  double either = 0;
};

// Of the residuals from cubics in bins of `width`. `response` weighs the rows
// of `values`; time scales run from the spacing up to `longest`.
SerialScores serial_scores(const Series& series, double width,
                           const Vector& response, double spacing,
                           double longest);

}  // namespace gpderiv

#endif  // GPDERIV_DATA_SERIAL_H_
