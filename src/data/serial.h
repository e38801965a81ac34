// A score test for whatever varies faster than the bins: correlated noise, or a
// signal that a coarse reduction would hide.
#ifndef GPDERIV_DATA_SERIAL_H_
#define GPDERIV_DATA_SERIAL_H_

#include "data/series.h"

namespace gpderiv {

// A standard normal score under white noise, for the residuals from cubics in
// bins of `width`. `response` weighs the rows of `values`. It is the largest
// over time scales from the spacing up to `longest`, or 0.
double largest_serial_score(const Series& series, double width,
                            const Vector& response, double spacing,
                            double longest);

}  // namespace gpderiv

#endif  // GPDERIV_DATA_SERIAL_H_
