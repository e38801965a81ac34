// The prior of a log factor that varies along x, as the speed of a warp and the
// scale of the noise do: Brownian motion, cut to its first cosines. A warp may
// also speed up at features far narrower than those.
#ifndef GPDERIV_MODEL_VARIATION_H_
#define GPDERIV_MODEL_VARIATION_H_

#include <cmath>
#include <memory>
#include <vector>

#include "model/warp.h"

namespace gpderiv {

// Spline coefficients are mean + basis z, for standard normal z.
struct WarpPrior {
  std::shared_ptr<const Splines> splines;
  Vector mean;
  Matrix basis;
  double size;
};

struct Feature {
  double at;
  double width;  // As a normal density's sd.
};

inline double top_speed(const Warp& warp) {
  return std::exp(warp.log_speeds().maxCoeff());
}
double mean_speed(const Warp& warp);

// The place that each spline coefficient mostly speaks for.
Vector coefficient_places(const Splines& splines);

class Variation {
 public:
  static constexpr Index kCosines = 16;

  // For sorted x. The knots are closer where the points are, and at features.
  Variation(const double* x, Index count, const std::vector<Feature>& features);

  const std::shared_ptr<const Splines>& splines() const { return splines_; }
  Index features() const { return local_.cols() / 3; }
  // Coefficients by cosines, for a factor whose log has an sd of 1.3.
  const Matrix& cosines() const { return cosines_; }
  // People sample most densely where they expect change, so the prior follows
  // the design. `size` multiplies the cosines.
  WarpPrior warp_prior(double size) const;

 private:
  std::shared_ptr<const Splines> splines_;
  Matrix cosines_;
  Vector mean_;
  Matrix local_;  // The columns of the design and of the features.
};

}  // namespace gpderiv

#endif  // GPDERIV_MODEL_VARIATION_H_
