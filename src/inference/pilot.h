// A mode's posterior mean at many points, cheaply.
#ifndef GPDERIV_INFERENCE_PILOT_H_
#define GPDERIV_INFERENCE_PILOT_H_

#include "inference/candidate.h"
#include "posterior/residuals.h"

namespace gpderiv {

// A cubic spline through values that are dense beside the curve's bandwidth, in
// the units of `standard`. The curve must have no jump.
class Pilot {
 public:
  Pilot(const Candidate& candidate, const Mode& mode, const Standard& standard);

  double operator()(double x) const {
    const double position = std::max((x - first_) * rate_, 0.0);
    const Index cell =
        std::min(static_cast<Index>(position), pieces_.cols() - 1);
    const double t = position - static_cast<double>(cell);
    const double* c = &pieces_(0, cell);
    return c[0] + t * c[1] + t * t * (c[2] + t * c[3]);
  }

  // The rows less this curve, with a constant for their trend.
  Series residuals(Series rows) const;

 private:
  double first_;
  double rate_;
  Eigen::Matrix4Xd pieces_;
};

// Whether a mode was fitted to a reduction of so many rows, for each of its
// degrees of freedom, that one row hardly moves its curve.
bool pilot_serves(const Candidate& candidate, const Mode& mode,
                  const Series& rows, double tol);

// Then a row need be judged only against the noise in the others' residuals.
LeftOut leave_out_by_pilot(const Candidate& candidate, const Mode& mode,
                           const Series& rows);

// Of the points that the mode was fitted to.
LeftOut leave_out_support(const Candidate& candidate, const Mode& mode);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_PILOT_H_
