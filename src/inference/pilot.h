// A mode's posterior mean at many points, cheaply.
#ifndef GPDERIV_INFERENCE_PILOT_H_
#define GPDERIV_INFERENCE_PILOT_H_

#include "inference/candidate.h"

namespace gpderiv {

// A cubic spline through values that are dense beside the curve's bandwidth, in
// the core's units. The curve must have no warp and no jump.
class Pilot {
 public:
  Pilot(const Candidate& candidate, const Mode& mode);

  double operator()(double x) const {
    const double position = std::max((x - first_) * rate_, 0.0);
    const Index cell =
        std::min(static_cast<Index>(position), pieces_.cols() - 1);
    const double t = position - static_cast<double>(cell);
    const double* c = &pieces_(0, cell);
    return c[0] + t * c[1] + t * t * (c[2] + t * c[3]);
  }

 private:
  double first_;
  double rate_;
  Eigen::Matrix4Xd pieces_;
};

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_PILOT_H_
