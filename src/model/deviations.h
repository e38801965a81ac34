// How a subject departs from its population's curve: by a level, a slope and a
// smooth part. The last is a Matern 7/2 process, cut to the first harmonics of
// a period somewhat longer than the record. Its clock runs faster where the
// visits are closer, since that is where people expect change. Two shapes in it
// have variances of their own: more of the population's change (size), and the
// same change sooner (timing).
#ifndef GPDERIV_MODEL_DEVIATIONS_H_
#define GPDERIV_MODEL_DEVIATIONS_H_

#include <memory>

#include "model/sites.h"
#include "model/warp.h"

namespace gpderiv {

// The hyperparameters that subjects share. All but two are variances.
struct Spread {
  double level;        // In the middle of the range.
  double slope;        // Of the rise over the whole range.
  double correlation;  // Between those two.
  double variance;     // Of the smooth part.
  double lengthscale;  // As a share of the range, on the clock.
  double size;
  double timing;
  double white;  // Each row's own noise.

  Spread times(double factor) const {
    return {level * factor, slope * factor, correlation,     variance * factor,
            lengthscale,    size * factor,  timing * factor, white * factor};
  }
};

class Deviations {
 public:
  // `shapes` has the coefficients of size and of timing in its columns.
  Deviations(const Frame& frame, Warp clock, Matrix shapes);
  // For these sorted x, of so many subjects. Its shapes are zero.
  static Deviations for_design(const Frame& frame, const double* x, Index count,
                               Index subjects);
  // With the shapes of a curve that has about these values, of these
  // precisions, at sorted x.
  Deviations shaped_like(const Vector& x, const Vector& values,
                         const Vector& precisions) const;

  const Warp& clock() const { return clock_; }
  const Matrix& shapes() const { return shapes_; }
  Index size() const { return shapes_.rows(); }
  // The basis, or a derivative of it.
  Vector at(double x, int order) const;
  // The lower triangular root of the coefficients' prior covariance.
  Matrix root(const Spread& spread) const;

 private:
  Index harmonics() const { return size() / 2 - 1; }

  double centre_;
  double span_;
  Warp clock_;
  Matrix shapes_;
  double frequency_;  // Of the first harmonic, on the clock.
};

}  // namespace gpderiv

#endif  // GPDERIV_MODEL_DEVIATIONS_H_
