// With P = V^-1 - V^-1 X (X'V^-1 X)^-1 X'V^-1, row i misses its prediction from
// the other rows by (P y)_i / P_ii, with variance 1 / P_ii, so nothing is
// refitted. Likewise a further column s has the coefficient s'P y / s'P s.
#include "posterior/residuals.h"

#include <algorithm>

#include "data/working.h"
#include "posterior/assembly.h"
#include "support/algebra.h"
#include "support/workers.h"

namespace gpderiv {
namespace {

// What a solver's smooth() gives at the nodes, with their shared noise. That is
// all of the data there but the known errors.
Smoothed smooth_with_shared_noise(const Solver& solver, const Series& support,
                                  const Hyper& hyper) {
  const Precision precision = solver.precision(support, hyper, true);
  return {support.design(0, support.size()) -
              support.known.asDiagonal() * precision.solved,
          support.known -
              support.known.cwiseAbs2().cwiseProduct(precision.diagonal)};
}

// For rows too many to factorise. With noise covariance R and the posterior's
// mean m and covariance C, P y = R^-1 (y - m) and P = R^-1 - R^-1 C R^-1.
Residuals from_moments(const Solver& solver, const Series& support,
                       const Component& component, Series rows) {
  const Smoothed fitted = expected_rows(solver, support, component, rows, {});
  const double unit = support.standard.unit;
  rows.values = Matrix((rows.y() - fitted.means.transpose()) / unit);
  rows.known /= square(unit);
  rows.trend = {0, rows.trend.frame};
  const Precision noise = noise_solver()->precision(
      rows, {0, Point(), component.hyper.noise}, true);
  const Vector left =
      noise.diagonal -
      noise.solved.col(0).cwiseAbs2().cwiseProduct(fitted.variance) /
          square(unit);
  return {(left.array() > kLeastFreedom * noise.diagonal.array())
              .select(unit * noise.solved.col(1).cwiseQuotient(left), kMissing),
          noise.innovations.col(1)};
}

Residuals of_fitted_rows(const Solver& solver, const Series& support,
                         const Component& component, Series rows,
                         const std::shared_ptr<const Members>& members) {
  if (members) {
    standardise_as(standard_of_rows(support), rows);
    const LeftOut found = leave_out_pooled(
        support, rows,
        expected_rows(solver, support, component, rows, members));
    return {support.standard.unit * found.scores.cwiseProduct(found.sds),
            found.scores};
  }
  // A dense factorisation of this many rows takes a few milliseconds.
  constexpr Index kCheap = 300;
  if (support.absorbed ||
      (!solver.linear() && rows.size() > std::max(support.size(), kCheap))) {
    return from_moments(solver, support, component, std::move(rows));
  }
  standardise_as(support.standard, rows);
  const LeftOut found = leave_out(solver, rows, component.hyper,
                                  component.coefficients, component.root);
  return {support.standard.unit * found.scores.cwiseProduct(found.sds),
          found.whitened};
}

}  // namespace

// A step has a few points on each side before the next jump; fewer are
// outliers.
void LeftOut::take_step(const Series& series, Index i, double sum,
                        double information) {
  constexpr Index kLeastPoints = 4;
  if (i < kLeastPoints || i + kLeastPoints > series.size() ||
      !(information > 0))
    return;
  const double* x = &series.x(0, i);
  const double at = x[-1] + (x[0] - x[-1]) / 2;
  if (at > x[-1] &&
      !series.trend.parts(x[-kLeastPoints], x[kLeastPoints - 1])) {
    step = {at, sum, information};
  }
}

std::pair<Vector, Matrix> regress(const Solver& solver, const Series& series,
                                  const Hyper& hyper) {
  Matrix gram = solver.whiten(series, {hyper}).front().gram;
  if (series.pooling) {
    const Index rows = series.values.rows();
    gram.bottomRightCorner(rows, rows) += series.remainder.gram;
  }
  const Index p = gram.rows() - 1;
  Matrix lower = gram.topLeftCorner(p, p);
  factorise(lower);
  const Matrix root = inverse_root(lower);
  return {times(root, times(root.transpose(), gram.col(p).head(p))), root};
}

LeftOut leave_out(const Solver& solver, const Series& series,
                  const Hyper& hyper, const Vector& coefficients,
                  const Matrix& root) {
  // A column or row that the coefficients leave less of than this is theirs.
  constexpr double kLeastShare = 1e-9;
  Precision precision = solver.precision(series, hyper, true);
  const Index p = coefficients.size();
  Vector weights = Vector::Ones(p + 1);
  weights.head(p) = -coefficients;
  LeftOut result{
      times(precision.solved, weights), std::move(precision.diagonal),
      times(precision.innovations, weights), std::move(precision.steps)};
  precision.innovations = Matrix();
  // Each row's share in the coefficients, which is as wide as they are many.
  constexpr Index kRowsAtOnce = 1024;
  Matrix shares;
  Vector step_absorbed = Vector::Zero(p);
  double sum = 0;
  for (Index i = series.size() - 1; i >= 0; --i) {
    const Index first = i - i % kRowsAtOnce;
    if (i + 1 == series.size() || i + 1 == first + kRowsAtOnce) {
      checkpoint();
      shares = outer(root.transpose(),
                     precision.solved.block(first, 0, i + 1 - first, p));
    }
    const auto absorbed = shares.col(i - first);
    if (result.step_information.size() > 0) {
      sum += result.scores[i];
      step_absorbed += absorbed;
      double& information = result.step_information[i];
      const double left = information - step_absorbed.squaredNorm();
      information = left > 1e3 * kLeastShare * information ? left : 0;
      result.consider_step(series, i, sum, information);
    }
    const double left = result.sds[i] - absorbed.squaredNorm();
    result.sds[i] = left > kLeastShare / 1e3 * result.sds[i]
                        ? 1 / std::sqrt(left)
                        : kMissing;
    result.scores[i] *= result.sds[i];
  }
  return result;
}

// Subjects go a few at a time, since each row needs every latent column.
Smoothed expected_rows(const Solver& solver, const Series& support,
                       const Component& component, const Series& rows,
                       const std::shared_ptr<const Members>& members) {
  constexpr Index kRowsAtOnce = 2048;
  const auto query_of = [&](const Series& some) {
    return Query{Sites::values_at(some.x),
                 some.values.topRows(some.values.rows() - 1), some.subject,
                 members};
  };
  const auto of_curve = [&](const Query& query) {
    return curve_moments(solver, support, component.hyper,
                         component.coefficients, component.root, query);
  };
  if (!members) return of_curve(query_of(rows));
  const bool shares =
      component.hyper.noise.variance_at(1, 0) > 0 && support.pooling->shared;
  const Smoothed at_nodes =
      shares ? smooth_with_shared_noise(solver, support, component.hyper)
             : Smoothed();
  const auto with_shared_noise = [&](const Query& query) {
    Smoothed own{Matrix(query.size(), support.columns()), Vector(query.size())};
    for (Index k = 0; k < query.size(); ++k) {
      const Index node = support.pooling->nodes.at(query.sites.x(0, k)).first;
      own.means.row(k) = at_nodes.means.row(node);
      own.variance[k] = at_nodes.variance[node];
    }
    return Assembly(support, query)
        .moments(component.coefficients, component.root, own);
  };
  const std::vector<Index> order = order_by_subject(rows);
  Smoothed result{Vector(rows.size()), Vector(rows.size())};
  for_each_range(rows.size(), kRowsAtOnce, solver.linear(),
                 [&](Index first, Index end) {
                   const std::vector<Index> chosen(order.begin() + first,
                                                   order.begin() + end);
                   const Query query = query_of(rows.subset(chosen));
                   const Smoothed part =
                       shares ? with_shared_noise(query) : of_curve(query);
                   for (Index k = 0; k < query.size(); ++k) {
                     result.means(chosen[k]) = part.means(k);
                     result.variance[chosen[k]] = part.variance[k];
                   }
                 });
  return result;
}

// A row of own variance s, whose expected value has the variance v, has
// (P y)_i = miss / s and P_ii = (s - v) / s^2.
LeftOut leave_out_pooled(const Series& support, const Series& rows,
                         const Smoothed& expected) {
  const Standard& standard = rows.standard;
  const Vector precisions =
      row_precisions(rows, support.pooling->spread.white, 0, rows.size());
  const Vector removed =
      times(rows.design(0, rows.size()).leftCols(rows.columns() - 1),
            standard.offset);
  LeftOut result{Vector(rows.size()), Vector(rows.size())};
  for (Index i = 0; i < rows.size(); ++i) {
    const double miss =
        rows.y()[i] - (expected.means(i) - removed[i]) / standard.unit;
    const double left =
        1 - precisions[i] * expected.variance[i] / square(standard.unit);
    result.sds[i] =
        left > 1e-9 ? 1 / std::sqrt(precisions[i] * left) : kMissing;
    result.scores[i] = miss * precisions[i] * result.sds[i];
  }
  return result;
}

// A row that was not fitted is judged against the curve alone.
Residuals residuals(const Posterior& posterior,
                    const std::vector<Engine>& engines,
                    const Component& component, Series rows) {
  const Series& support = posterior.support(component);
  const Solver& solver = *engines[component.kernel].solver;
  const std::shared_ptr<const Members>& members = posterior.members;
  adapt_rows(posterior.adaptation, rows);
  rows.trend = support.trend;
  const std::vector<Index> points =
      fitted_points(posterior.adaptation, rows.size());
  if (points.empty())
    return of_fitted_rows(solver, support, component, std::move(rows), members);
  const Residuals fitted =
      of_fitted_rows(solver, support, component, rows.subset(points), members);
  Residuals result{
      rows.y().transpose() -
          expected_rows(solver, support, component, rows, members).means,
      Vector::Constant(rows.size(), kMissing)};
  for (Index k = 0; k < fitted.loo.size(); ++k) {
    result.loo[points[k]] = fitted.loo[k];
    result.whitened[points[k]] = fitted.whitened[k];
  }
  return result;
}

}  // namespace gpderiv
