// Each point against all the others.
#ifndef GPDERIV_POSTERIOR_RESIDUALS_H_
#define GPDERIV_POSTERIOR_RESIDUALS_H_

#include <vector>

#include "posterior/posterior.h"

namespace gpderiv {

// By an approximate leverage, a row that keeps less of its variance than this
// cannot be told from one that a term of its own fits.
inline constexpr double kLeastFreedom = 1e-3;

// In the core's units.
struct LeftOut {
  // The least-squares size of a step is sum / information.
  struct Step {
    double at = kMissing;
    double sum = 0;
    double information = 0;
  };

  // A point's miss over its sd; NaN if nothing can predict it.
  Vector scores;
  Vector sds;  // One for each point, or one for all.
  // Against the points before it; empty if that is `scores`.
  Vector whitened = {};
  Vector step_information = {};
  Step step = {};  // The most significant.

  double sd(Index i) const { return sds[sds.size() > 1 ? i : 0]; }
  const Vector& innovations() const {
    return whitened.size() > 0 ? whitened : scores;
  }
  // Of a step just before point i.
  void consider_step(const Series& series, Index i, double sum,
                     double information) {
    if (square(sum) * step.information >= square(step.sum) * information) {
      take_step(series, i, sum, information);
    }
  }

 private:
  void take_step(const Series& series, Index i, double sum, double information);
};

// The generalised least-squares coefficients, and the root of their covariance.
std::pair<Vector, Matrix> regress(const Solver& solver, const Series& series,
                                  const Hyper& hyper);

LeftOut leave_out(const Solver& solver, const Series& series,
                  const Hyper& hyper, const Vector& coefficients,
                  const Matrix& root);

// One component's posterior of what rows would be without their own noise, in
// the user's units. With `members`, the rows are subjects'.
Smoothed expected_rows(const Solver& solver, const Series& support,
                       const Component& component, const Series& rows,
                       const std::shared_ptr<const Members>& members);

// Of subjects' fitted rows, from what is expected of them.
LeftOut leave_out_pooled(const Series& support, const Series& rows,
                         const Smoothed& expected);

// In the order of x; `loo` is in the user's units.
struct Residuals {
  Vector loo;
  Vector whitened;
};

// `rows` are those that the posterior was fitted to, sorted.
Residuals residuals(const Posterior& posterior,
                    const std::vector<Engine>& engines,
                    const Component& component, Series rows);

}  // namespace gpderiv

#endif  // GPDERIV_POSTERIOR_RESIDUALS_H_
