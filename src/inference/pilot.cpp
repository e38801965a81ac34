#include "inference/pilot.h"

#include "posterior/assembly.h"
#include "support/algebra.h"

namespace gpderiv {

Pilot::Pilot(const Candidate& candidate, const Mode& mode) {
  constexpr double kCellsPerDf = 12;
  const Series& rows = *candidate.support(mode);
  const Frame& frame = rows.trend.frame;
  const auto cells = static_cast<Index>(kCellsPerDf * (mode.df + 2));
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

}  // namespace gpderiv
