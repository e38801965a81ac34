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

#include "model/spectra.h"
#include "support/algebra.h"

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
  const Hyper noise{0, Point(), at.hyper.noise};
  const auto series =
      std::make_shared<Series>(pilot ? pilot->residuals(rows) : rows);
  series->trend = {0, rows.trend.frame};
  const Precision precision = noise_solver()->precision(*series, noise, false);
  series->weight = precision.solved.col(0);
  if (noise.noise.count > 0 && !share_negative_weights(series->weight))
    return {};

  const Index count = rows.values.rows();
  Remainder& remainder = series->remainder;
  if (remainder.rows > 0) {
    remainder.gram /= noise.noise.white;
    remainder.log_det += remainder.rows * std::log(noise.noise.white);
  }
  const auto solved = precision.solved.rightCols(count);
  series->values =
      (series->weight.cwiseInverse().asDiagonal() * solved).transpose();
  remainder.gram += precision.whitened.gram.bottomRightCorner(count, count) -
                    times(series->values, solved);
  remainder.log_det +=
      precision.whitened.log_det + series->weight.array().log().sum();
  if (!std::isfinite(remainder.log_det) || !remainder.gram.allFinite())
    return {};
  for (Index i = 0; pilot && i < rows.size(); ++i)
    series->y()[i] += (*pilot)(rows.x(0, i));
  series->known = series->scale = Vector();
  series->trend = rows.trend;
  series->folded = true;
  const auto pyramid = std::make_shared<Pyramid>(series, context.scales, true);
  return Data{pyramid,
              noise.noise.count > 0 ? Pyramid::kExact : pyramid->start(),
              Pyramid::kExact, at.setting.noise};
}

}  // namespace gpderiv
