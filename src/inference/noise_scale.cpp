// A cell with m degrees of freedom and sum of squares q has the log-likelihood
// -m l - q exp(-2 l) / 2 in its log scale l. With l a normal mix of cosines,
// the evidence is Laplace's.
#include "inference/noise_scale.h"

#include <cmath>

#include "inference/outliers.h"
#include "support/algebra.h"

namespace gpderiv {
namespace {

constexpr double kVaryingOdds = 0.1;

struct Cells {
  Vector dof;
  Vector squares;

  double log_likelihood(const Vector& l) const {
    return -(dof.array() * l.array() +
             squares.array() * (-2 * l.array()).exp() / 2)
                .sum();
  }
};

// A cell's value, from the two splines that are highest in it.
Matrix at_cells(const Matrix& coefficients) {
  return (coefficients.middleRows(1, coefficients.rows() - 3) +
          coefficients.middleRows(2, coefficients.rows() - 3)) /
         2;
}

// A point whose error is mostly known, or mostly the curve's, tells little.
Cells tally(const Task& task, const Trial& trial, const Vector& present,
            bool unwarped) {
  const Series& series = trial.series();
  const LeftOut& left_out =
      unwarped ? trial.left_out_unwarped() : trial.left_out();
  const Noise noise = trial.row_noise(unwarped ? trial.search.best_unwarped()
                                               : trial.search.best());
  const Vector& knots = trial.variation->splines()->knots();
  const bool exact = left_out.sds.size() > 1;
  const std::vector<Outlier> outliers = weigh_outliers(task, trial);
  Cells cells{0 * present, 0 * present};
  Index i = 0;
  for (Index cell = 0; cell < present.size(); ++cell) {
    const Index end = cell + 1 < present.size()
                          ? series.point_at(knots[cell + 1])
                          : series.size();
    if (!exact) {
      cells.dof[cell] = static_cast<double>(end - i);
      cells.squares[cell] = left_out.scores.segment(i, end - i).squaredNorm();
    }
    for (; exact && i < end; ++i) {
      const double scale = series.scale_at(i);
      const double own = noise.variance_at(scale, 0) - noise.variance_at(0, 0);
      const double share = std::min(own / square(left_out.sd(i)), 1.0);
      if (!(share > 0) || std::isnan(left_out.scores[i])) continue;
      const double relief = task.relief_at(trial.row_of(i));
      cells.dof[cell] += square(share);
      cells.squares[cell] +=
          share * (share + square(left_out.scores[i]) - relief - 1);
    }
    i = end;
  }
  // Rows that were set aside may only be noisy. Each counts, but for no more
  // than a row that is barely an outlier.
  constexpr double kMostSquare = 10;
  for (Index k = 0; present.isZero() && k < static_cast<Index>(outliers.size());
       ++k) {
    const Index cell =
        trial.variation->splines()->cell_of(trial.outliers.x(0, k));
    const double squared = square(outliers[k].size / outliers[k].sd);
    if (squared > 4 * kMostSquare) continue;
    cells.dof[cell] += 1;
    cells.squares[cell] += std::min(squared, kMostSquare);
  }
  cells.squares = cells.squares.cwiseMax(1e-3 * cells.dof).array() *
                  (2 * present.array()).exp();
  return cells;
}

struct Fitted {
  Vector coordinates;
  double log_likelihood;
  double log_prior;
};

// By Fisher scoring. The first coordinate is the level, which has a flat prior.
Fitted fit_cosines(const Cells& cells, const Matrix& basis) {
  const Index k = basis.cols();
  Matrix information = outer(basis.transpose() * (2 * cells.dof).asDiagonal(),
                             basis.transpose());
  information.diagonal().tail(k - 1).array() += 1;
  const double level_information = information(0, 0);
  factorise(information);
  const Matrix root = inverse_root(information);
  Vector z =
      Vector::Unit(k, 0) * std::log(cells.squares.sum() / cells.dof.sum()) / 2;
  for (int steps = 0; steps < 60; ++steps) {
    const Vector l = basis.lazyProduct(z);
    Vector slope = basis.transpose().lazyProduct(
        (cells.squares.array() * (-2 * l.array()).exp() - cells.dof.array())
            .matrix());
    slope.tail(k - 1) -= z.tail(k - 1);
    const Vector whitened = root.transpose().lazyProduct(slope);
    const Vector step = root.lazyProduct(whitened);
    z +=
        step / std::max(1.0, 2 * basis.lazyProduct(step).cwiseAbs().maxCoeff());
    if (whitened.squaredNorm() < 1e-3) break;
  }
  return {z, cells.log_likelihood(basis.lazyProduct(z)),
          std::log(level_information) / 2 - log_det_of(information) / 2 -
              z.tail(k - 1).squaredNorm() / 2};
}

}  // namespace

NoiseScale propose_noise_scale(const Task& task, const Trial& trial,
                               double log_prior, bool unwarped) {
  const Vector& own = trial.adaptation.log_scales;
  const Vector present =
      own.size() > 0 ? Vector(at_cells(own))
                     : Vector::Zero(trial.variation->splines()->cells());
  const Cells cells = tally(task, trial, present, unwarped);
  if (!(cells.dof.sum() > 1)) return {};
  const auto at_best_level = [&](const Vector& l) {
    const double level =
        std::log((cells.squares.array() * (-2 * l.array()).exp()).sum() /
                 cells.dof.sum()) /
        2;
    return cells.log_likelihood(l.array() + level);
  };
  const double standing = at_best_level(present) + log_prior;
  NoiseScale best{Vector(), 0, at_best_level(0 * present) - standing};
  Matrix basis = Matrix::Ones(present.size(), Variation::kCosines + 1);
  double last = -kInfinity;
  for (const double size : {0.15, 0.4, 1.0}) {
    basis.rightCols(Variation::kCosines) =
        size * at_cells(trial.variation->cosines());
    const Fitted fitted = fit_cosines(cells, basis);
    const double prior = fitted.log_prior + std::log(kVaryingOdds);
    const double gain = fitted.log_likelihood + prior - standing;
    if (gain > best.gain) {
      best = {size * trial.variation->cosines().lazyProduct(
                         fitted.coordinates.tail(Variation::kCosines)),
              prior, gain};
    }
    if (gain < last || gain - std::log(kVaryingOdds) < best.gain - 1) break;
    last = gain;
  }
  return best;
}

}  // namespace gpderiv
