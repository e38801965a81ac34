// The restricted likelihood of a surface near some hyperparameters, from its
// analytic gradient and average information.
#ifndef GPDERIV_SOLVERS_CHOLESKY_SLOPE_H_
#define GPDERIV_SOLVERS_CHOLESKY_SLOPE_H_

#include "solvers/solver.h"

namespace gpderiv::cholesky {

// Derivatives in the logs of the variance, the white noise and each
// length-scale. With P = V^-1 - V^-1 X (X'V^-1 X)^-1 X'V^-1 and a = P y:
struct Slope {
  Vector log_det;    // tr(P V_i)
  Vector rss;        // -a'V_i a
  Matrix curvature;  // a'V_i P V_j a

  // `root` and `coefficients` are those of the generalised least squares fit.
  // The kernel must be stationary and the noise white.
  Slope(const Kernel& kernel, const Series& series, const Hyper& hyper,
        const Matrix& root, const Vector& coefficients);

  static Vector coordinates(const Hyper& hyper);
};

}  // namespace gpderiv::cholesky

#endif  // GPDERIV_SOLVERS_CHOLESKY_SLOPE_H_
