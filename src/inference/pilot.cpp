#include "inference/pilot.h"

#include "posterior/assembly.h"
#include "solvers/stretches.h"
#include "support/algebra.h"
#include "support/workers.h"

namespace gpderiv {

namespace {

// Of the rows' adjust terms, in their units.
Vector adjust_coefficients(const Series& support, const Mode& mode,
                           const Series& rows) {
  const Index terms = rows.values.rows() - 1;
  const Absorbed* absorbed = support.absorbed.get();
  if (!absorbed) return mode.at.coefficients.tail(terms);
  return (absorbed->mean - rows.standard.offset.tail(terms)) /
             rows.standard.unit +
         times(absorbed->loadings(),
               mode.at.coefficients.segment(rows.trend.size(),
                                            absorbed->basis.rows()));
}

// `residuals(first, end)` are what the curve and the adjust terms leave.
template <class Residuals>
LeftOut judge_by_noise(const Series& rows, const Noise& noise,
                       const Residuals& residuals) {
  const Index n = rows.size();
  if (noise.count == 0) {
    const bool alike = rows.weight.size() == 0 && rows.known.size() == 0;
    LeftOut result{
        residuals(0, n),
        row_precisions(rows, noise.white, 0, alike ? 1 : n).array().rsqrt()};
    for (Index i = 0; i < n; ++i) result.scores[i] /= result.sd(i);
    return result;
  }
  LeftOut result{Vector(n), Vector(n), Vector(n)};
  const std::vector<Stretch> parts = stretches(rows, noise);
  for_each_task(parts.size(), true, [&](std::size_t k) {
    const Stretch& part = parts[k];
    Series rest = rows.slice(part.from, part.to);
    rest.values = residuals(part.from, part.to).transpose();
    rest.trend = {-1, rows.trend.frame};
    const LeftOut own = leave_out(*noise_solver(), rest, {0, Point(), noise},
                                  Vector(), Matrix());
    for (Vector LeftOut::*each :
         {&LeftOut::scores, &LeftOut::sds, &LeftOut::whitened}) {
      (result.*each).segment(part.first, part.count()) =
          (own.*each).segment(part.margin(), part.count());
    }
  });
  return result;
}

// Many terms take up a part of each row, which is its leverage among them.
// `variance` is that of the remainder.
void allow_for_terms(const Absorbed& absorbed, double variance,
                     const Series& rows, LeftOut& result) {
  if (result.sds.size() == 1)
    result.sds = Vector::Constant(rows.size(), result.sds[0]);
  if (result.whitened.size() == 0) result.whitened = result.scores;
  for_each_range(rows.size(), kChunkRows, true, [&](Index first, Index end) {
    const Matrix whitened = times_sparse(
        absorbed.whitener,
        rows.values.block(0, first, absorbed.mean.size(), end - first));
    for (Index i = first; i < end; ++i) {
      const double left = 1 - variance * whitened.col(i - first).squaredNorm() /
                                  square(result.sds[i]);
      const double factor =
          left > kLeastFreedom ? 1 / std::sqrt(left) : kMissing;
      result.scores[i] *= factor;
      result.sds[i] *= factor;
      result.whitened[i] *= std::isnan(factor) ? 0 : factor;
    }
  });
}

}  // namespace

Pilot::Pilot(const Candidate& candidate, const Mode& mode,
             const Standard& standard) {
  constexpr double kCellsPerDf = 12;
  const Series& rows = *candidate.support(mode);
  const Frame& frame = rows.trend.frame;
  const auto cells = static_cast<Index>(kCellsPerDf * finest_df(mode));
  const double step = frame.span[0] / static_cast<double>(cells);
  first_ = frame.centre[0] - frame.span[0] / 2;
  rate_ = 1 / step;
  const Sites sites =
      Sites::values_at(Vector::LinSpaced(cells + 5, first_ - 2 * step,
                                         first_ + frame.span[0] + 2 * step)
                           .transpose());
  const Vector values =
      (curve_mean(*candidate.engine().solver, rows, mode.at.hyper,
                  mode.at.coefficients, sites) -
       times(rows.trend.at(sites).transpose(),
             standard.offset.head(rows.trend.size()))) /
      standard.unit;
  // Coefficients of B-splines that reproduce cubics, and then their pieces.
  const Index count = cells + 3;
  const Vector coefficients =
      (8 * values.segment(1, count) - values.head(count) - values.tail(count)) /
      6;
  Eigen::Matrix4d powers;
  powers << 1, 4, 1, 0, -3, 0, 3, 0, 3, -6, 3, 0, -1, 3, -3, 1;
  pieces_.resize(4, cells);
  for (Index cell = 0; cell < cells; ++cell) {
    pieces_.col(cell) = powers * coefficients.segment<4>(cell) / 6;
  }
}

Series Pilot::residuals(Series rows) const {
  for (Index i = 0; i < rows.size(); ++i) rows.y()[i] -= (*this)(rows.x(0, i));
  rows.trend = {0, rows.trend.frame};
  return rows;
}

bool pilot_serves(const Candidate& candidate, const Mode& mode,
                  const Series& rows, double tol) {
  const Series& support = *candidate.support(mode);
  const Index columns = support.absorbed ? 1 : rows.values.rows();
  return rows.x.rows() == 1 && rows.trend.size() == rows.trend.monomials() &&
         !rows.pooling && support.size() < rows.size() &&
         finest_df(mode) + static_cast<double>(columns) < tol * rows.rows();
}

LeftOut leave_out_support(const Candidate& candidate, const Mode& mode) {
  const Series& nodes = *candidate.support(mode);
  return leave_out(*candidate.engine().solver, nodes,
                   as_solved(mode.at.hyper, nodes), mode.at.coefficients,
                   mode.at.root);
}

// The information on a step is that of the nearest node.
LeftOut leave_out_by_pilot(const Candidate& candidate, const Mode& mode,
                           const Series& rows) {
  const Series& nodes = *candidate.support(mode);
  const Pilot pilot(candidate, mode, rows.standard);
  const Vector coefficients = adjust_coefficients(nodes, mode, rows);
  const Index terms = coefficients.size();
  const Noise& noise = mode.at.hyper.noise;
  LeftOut result = judge_by_noise(rows, noise, [&](Index first, Index end) {
    Vector left(end - first);
    for (Index i = first; i < end; ++i) {
      left[i - first] = rows.values(terms, i) - pilot(rows.x(0, i));
      if (terms > 0)
        left[i - first] -= rows.values.col(i).head(terms).dot(coefficients);
    }
    return left;
  });
  if (nodes.absorbed)
    allow_for_terms(*nodes.absorbed, nodes.remainder_variance(noise.white),
                    rows, result);

  const Vector information =
      leave_out_support(candidate, mode).step_information;

  double sum = 0;
  Index node = nodes.size() - 1;
  for (Index i = rows.size() - 1; i >= 0 && information.size() > 0; --i) {
    if (!std::isnan(result.scores[i])) sum += result.scores[i] / result.sd(i);
    while (node > 1 && nodes.x(0, node - 1) >= rows.x(0, i)) --node;
    result.consider_step(rows, i, sum, information[node]);
  }
  return result;
}

}  // namespace gpderiv
