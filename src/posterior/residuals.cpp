// With P = V^-1 - V^-1 X (X'V^-1 X)^-1 X'V^-1, row i misses its prediction from
// the other rows by (P y)_i / P_ii, so nothing is refitted.
#include "posterior/residuals.h"

#include "posterior/assembly.h"
#include "support/algebra.h"

namespace gpderiv {
namespace {

Residuals from_rows(const Solver& solver, const Component& component,
                    const Series& series) {
  const Hyper hyper{component.hyper.variance, component.hyper.lengthscale,
                    component.noise};
  const Precision precision = solver.precision(series, hyper);
  const Index p = component.coefficients.size();
  Vector weights = Vector::Ones(p + 1);
  weights.head(p) = -component.coefficients;
  const Vector absorbed =
      outer(precision.solved.leftCols(p), component.root.transpose())
          .rowwise()
          .squaredNorm();
  // A row that alone sets a coefficient cannot be predicted without it.
  const Vector left = precision.diagonal - absorbed;
  const Vector loo = times(precision.solved, weights).cwiseQuotient(left);
  return {
      (left.array() > 1e-12 * precision.diagonal.array()).select(loo, kMissing),
      times(precision.innovations, weights)};
}

// For rows too many to factorise. With noise covariance R and the posterior's
// mean m and covariance C, P y = R^-1 (y - m) and P = R^-1 - R^-1 C R^-1.
Residuals from_moments(const Posterior& posterior,
                       const std::vector<Engine>& engines,
                       const Component& component, const Series& series) {
  const Index terms = series.values.rows() - 1;
  Posterior standardised = posterior;
  standardised.standard = {Vector::Zero(posterior.standard.offset.size()), 1};
  const Moments moments =
      site_moments(standardised, engines, {component},
                   {Sites::values_at(series.x), series.values.topRows(terms)});
  Series misfit = series;
  misfit.values = series.values.bottomRows(1) - moments.means;
  misfit.trend.degree = 0;
  const Precision noise =
      Engine().solver->precision(misfit, {0, Point(), component.noise});
  const Vector left =
      noise.diagonal - noise.solved.col(0).cwiseAbs2().cwiseProduct(
                           moments.variances.transpose());
  return {noise.solved.col(1).cwiseQuotient(left), noise.innovations.col(1)};
}

}  // namespace

Residuals residuals(const Posterior& posterior,
                    const std::vector<Engine>& engines,
                    const Component& component, const Sample& sample) {
  const Solver& solver = *engines[component.kernel].solver;
  const bool reduced =
      posterior.supports[component.support]->size() < sample.series.size();
  constexpr Index kCheap = 300;
  Residuals result =
      !solver.linear() && reduced && sample.series.size() > kCheap
          ? from_moments(posterior, engines, component, sample.series)
          : from_rows(solver, component, sample.series);
  result.loo *= posterior.standard.unit;
  return result;
}

}  // namespace gpderiv
