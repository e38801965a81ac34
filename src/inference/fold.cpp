// With noise covariance R, a pilot curve g, r = y - g and f = g + e,
//   (y - f)'R^-1 (y - f) = r'R^-1 r - 2 e'R^-1 r + e'R^-1 e.
// Where e is smooth beside the noise, e'R^-1 e = sum w e^2 with w = R^-1 1.
// That is the misfit of data g + R^-1 r / w with weights w, up to a constant.
// At frequency v the true precision is w S(0) / S(v), for the noise's spectrum
// S, so the posterior's relative error is log(S(v) / S(0)) at the highest
// frequency that the curve follows. Derivatives lean on higher ones still, so
// the estimate is twice that.
#include "inference/fold.h"

#include <cmath>
#include <utility>
#include <vector>

#include "model/spectra.h"
#include "solvers/stretches.h"
#include "support/algebra.h"
#include "support/workers.h"

namespace gpderiv {
namespace {

// The rows that are known best set how much the noise's level matters.
double log_level(const Scales& scales, const Hyper& hyper, double omega) {
  return std::log(
      noise_spectrum(hyper.noise, scales, scales.least_known, omega));
}

// Smooth noise gives the points beside a gap weights of either sign. Sharing
// them with their neighbours keeps each local sum, which is all that a smooth
// curve sees. False if the whole sum is not positive.
bool share_negative_weights(Vector& weights) {
  const double least = weights.mean() / 100;
  const Index n = weights.size();
  for (Index i = 0; least > 0 && i < n; ++i) {
    Index first = i;
    double excess = weights[i] - least;
    while (excess < 0) {
      if (i + 1 < n) excess += weights[++i] - least;
      if (first > 0) excess += weights[--first] - least;
    }
    const Index count = i + 1 - first;
    weights.segment(first, count)
        .setConstant(least + excess / static_cast<double>(count));
  }
  return least > 0;
}

// Turns the rows' copy into folded data. Over stretches, log|R| is the sum of
// theirs less that of their overlaps. False if no weights can stand for R.
bool fold_correlated(const Series& rows, const Noise& noise, const Pilot& pilot,
                     Series& folded) {
  const Hyper hyper{0, Point(), noise};
  const std::unique_ptr<Solver> solver = noise_solver();
  const std::vector<Stretch> parts = stretches(rows, noise);
  const Index columns = rows.values.rows();
  std::vector<Whitened> sums(parts.size());
  folded.weight.resize(rows.size());
  for_each_task(parts.size(), true, [&](std::size_t k) {
    const Stretch& part = parts[k];
    const Series rest = pilot.residuals(rows.slice(part.from, part.to));
    const Precision precision = solver->precision(rest, hyper, false);
    const auto own = precision.solved.middleRows(part.margin(), part.count());
    folded.weight.segment(part.first, part.count()) = own.col(0);
    folded.values.middleCols(part.first, part.count()) =
        own.rightCols(columns).transpose();
    sums[k] = {times(rest.values.middleCols(part.margin(), part.count()),
                     own.rightCols(columns)),
               precision.whitened.log_det};
    if (k == 0) return;
    const Index shared = std::min(parts[k - 1].to, part.to) - part.from;
    sums[k].log_det -=
        solver->whiten(rest.slice(0, shared), {hyper})[0].log_det;
  });
  if (!share_negative_weights(folded.weight)) return false;

  for (Index i = 0; i < rows.size(); ++i)
    folded.values.col(i) /= folded.weight[i];
  Remainder& remainder = folded.remainder;
  remainder.gram -=
      folded.cross_products(folded.weight).bottomRightCorner(columns, columns);
  remainder.log_det += log_product(folded.weight);
  for (const Whitened& sum : sums) {
    remainder.gram += (sum.gram + sum.gram.transpose()) / 2;
    remainder.log_det += sum.log_det;
  }
  for (Index i = 0; i < rows.size(); ++i) folded.y()[i] += pilot(rows.x(0, i));
  return true;
}

}  // namespace

double noise_doubt(const Context& context, const Candidate& candidate,
                   const Mode& mode, double omega) {
  constexpr double kStep = 0.5;
  const Scales& scales = context.scales;
  const std::vector<Space::Axis>& axes = candidate.space().axes();
  if (scales.extent.size() > 1 ||
      std::none_of(axes.begin(), axes.end(),
                   [](const Space::Axis& axis) { return axis.of_noise; })) {
    return kInfinity;
  }
  const Matrix root = covariance_root(mode.peak);
  Objective::Points points;
  for (Index k = 0; k < root.cols(); ++k) {
    points.emplace_back(mode.peak.at + kStep * root.col(k));
  }

  const double level = log_level(scales, mode.at.hyper, omega);
  double variance = 2 / scales.rows;
  for (const Evaluation& moved :
       candidate.objective(mode.level, context.model.bayes).evaluate(points)) {
    variance += square((log_level(scales, moved.hyper, omega) - level) / kStep);
  }
  return variance;
}

double folding_error(const Scales& scales, const Mode& mode) {
  return 2 *
         std::abs(log_level(scales, mode.at.hyper, bandwidth(scales, mode)) -
                  log_level(scales, mode.at.hyper, 0));
}

std::optional<Data> fold(const Context& context, const Series& rows,
                         const Evaluation& at, const Pilot* pilot) {
  const Noise& noise = at.hyper.noise;
  const auto series = std::make_shared<Series>(
      Series{rows.x, rows.values, Vector(), Vector(), Vector(), rows.trend,
             rows.standard, rows.remainder, true});
  Remainder& remainder = series->remainder;
  if (remainder.rows > 0) {
    remainder.gram /= noise.white;
    remainder.log_det += remainder.rows * std::log(noise.white);
  }
  if (noise.count == 0) {
    series->weight = row_precisions(rows, noise.white, 0, rows.size());
  } else if (!fold_correlated(rows, noise, *pilot, *series)) {
    return {};
  }
  if (!std::isfinite(remainder.log_det + series->weight.sum()) ||
      !remainder.gram.allFinite())
    return {};

  const auto pyramid = std::make_shared<Pyramid>(series, context.scales, true);
  return Data{pyramid, noise.count > 0 ? Pyramid::kExact : pyramid->start(),
              Pyramid::kExact, at.setting.noise};
}

}  // namespace gpderiv
