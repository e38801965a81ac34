#include "inference/pilot.h"

#include "posterior/assembly.h"
#include "support/algebra.h"

namespace gpderiv {

Pilot::Pilot(const Candidate& candidate, const Mode& mode) {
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
             rows.standard.offset.head(rows.trend.size()))) /
      rows.standard.unit;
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

Series Pilot::residuals(const Series& rows) const {
  Series result = rows;
  for (Index i = 0; i < rows.size(); ++i)
    result.y()[i] -= (*this)(rows.x(0, i));
  result.trend = {0, rows.trend.frame};
  return result;
}

bool pilot_serves(const Candidate& candidate, const Mode& mode,
                  const Series& rows, double tol) {
  return rows.x.rows() == 1 && rows.trend.size() == rows.trend.monomials() &&
         !rows.pooling && candidate.support(mode)->size() < rows.size() &&
         finest_df(mode) + static_cast<double>(rows.values.rows()) <
             tol * rows.rows();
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
  const Pilot pilot(candidate, mode);
  const Index terms = rows.values.rows() - 1;
  Vector residuals = Vector::NullaryExpr(rows.size(), [&](Index i) {
    return rows.values(terms, i) - pilot(rows.x(0, i));
  });
  if (terms > 0) {
    residuals -= times(mode.at.coefficients.tail(terms).transpose(),
                       rows.values.topRows(terms))
                     .transpose();
  }
  const Noise& noise = mode.at.hyper.noise;
  LeftOut result;
  if (noise.count > 0) {
    const Series rest{
        rows.x,     residuals.transpose(),  rows.weight, rows.known,
        rows.scale, {-1, rows.trend.frame}, {},          {}};
    result = leave_out(*noise_solver(), rest, {0, Point(), noise}, Vector(),
                       Matrix());
  } else {
    const bool alike = rows.weight.size() == 0 && rows.known.size() == 0;
    result.sds = row_precisions(rows, noise.white, 0, alike ? 1 : rows.size())
                     .array()
                     .rsqrt();
    result.scores = std::move(residuals);
    for (Index i = 0; i < rows.size(); ++i) result.scores[i] /= result.sd(i);
  }
  const Series& nodes = *candidate.support(mode);
  const Vector information =
      leave_out_support(candidate, mode).step_information;
  result.step = {};
  double sum = 0;
  Index node = nodes.size() - 1;
  for (Index i = rows.size() - 1; i >= 0 && information.size() > 0; --i) {
    sum += result.scores[i] / result.sd(i);
    while (node > 1 && nodes.x(0, node - 1) >= rows.x(0, i)) --node;
    result.consider_step(rows, i, sum, information[node]);
  }
  return result;
}

}  // namespace gpderiv
