// The prior of a log factor that varies along x, as the speed of a warp and the
// scale of the noise do: Brownian motion, cut to its first cosines.
#ifndef GPDERIV_MODEL_VARIATION_H_
#define GPDERIV_MODEL_VARIATION_H_

#include <cmath>
#include <memory>

#include "model/warp.h"

namespace gpderiv {

// Spline coefficients are mean + basis z, for standard normal z.
struct WarpPrior {
  std::shared_ptr<const Splines> splines;
  Vector mean;
  Matrix basis;
  double size;
};

inline double top_speed(const Warp& warp) {
  return std::exp(warp.log_speeds().maxCoeff());
}
inline double mean_speed(const Warp& warp) {
  const Vector& knots = warp.splines().knots();
  const Index cells = warp.splines().cells();
  return (warp.at(knots[cells], cells - 1) - knots[0]) /
         (knots[cells] - knots[0]);
}

class Variation {
 public:
  static constexpr Index kCells = 64;
  static constexpr Index kCosines = 16;

  // For sorted x. The knots are closer where the points are.
  Variation(const double* x, Index count);

  const std::shared_ptr<const Splines>& splines() const { return splines_; }
  // Coefficients by cosines, for a factor whose log has an sd of 1.3.
  static const Matrix& cosines();
  // People sample most densely where they expect change, so the prior follows
  // the design. `size` multiplies the cosines.
  WarpPrior warp_prior(double size) const;

 private:
  std::shared_ptr<const Splines> splines_;
  Vector log_density_;
};

}  // namespace gpderiv

#endif  // GPDERIV_MODEL_VARIATION_H_
