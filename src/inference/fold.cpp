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

#include "inference/pilot.h"
#include "model/spectra.h"
#include "support/algebra.h"

namespace gpderiv {
namespace {

double bandwidth(const Scales& scales, const Mode& mode) {
  const std::shared_ptr<const Warp>& warp = mode.at.hyper.warp;
  return kPi * (mode.df + 2) / scales.extent[0] *
         (warp ? top_speed(*warp) / mean_speed(*warp) : 1);
}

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

bool noise_is_settled(const Context& context, const Candidate& candidate,
                      const Mode& mode) {
  constexpr double kStep = 0.5;
  const Scales& scales = context.scales;
  const std::vector<Space::Axis>& axes = candidate.space().axes();
  if (scales.extent.size() > 1 ||
      std::none_of(axes.begin(), axes.end(),
                   [](const Space::Axis& axis) { return axis.of_noise; })) {
    return false;
  }
  const Matrix root = covariance_root(mode.peak);
  Objective::Points points;
  for (Index k = 0; k < root.cols(); ++k) {
    points.emplace_back(mode.peak.at + kStep * root.col(k));
  }
  const double omega = bandwidth(scales, mode);
  const double level = log_level(scales, mode.at.hyper, omega);
  double variance = 2 / scales.rows;
  for (const Evaluation& moved :
       candidate.objective(mode.level, context.model.bayes).evaluate(points)) {
    variance += square((log_level(scales, moved.hyper, omega) - level) / kStep);
  }
  return variance < square(kWellKnown);
}

double folding_error(const Scales& scales, const Mode& mode) {
  return 2 *
         std::abs(log_level(scales, mode.at.hyper, bandwidth(scales, mode)) -
                  log_level(scales, mode.at.hyper, 0));
}

std::optional<Data> fold(const Context& context, const Candidate& candidate,
                         const Mode& mode) {
  const Series& rows = candidate.data().pyramid->exact();
  const Hyper noise{0, Point(), mode.at.hyper.noise};
  // Under correlated noise, a jump is not smooth.
  const bool correlated = noise.noise.count > 0;
  if (rows.pooling ||
      (correlated && rows.trend.size() > rows.trend.monomials()))
    return {};
  const std::optional<Pilot> pilot =
      correlated ? std::make_optional<Pilot>(candidate, mode) : std::nullopt;
  const auto series = std::make_shared<Series>(rows);
  const auto add_pilot = [&](double sign) {
    for (Index i = 0; pilot && i < rows.size(); ++i) {
      series->y()[i] += sign * (*pilot)(rows.x(0, i));
    }
  };
  add_pilot(-1);
  series->trend = {0, rows.trend.frame};
  const Precision precision = noise_solver()->precision(*series, noise, false);
  series->weight = precision.solved.col(0);
  if (!share_negative_weights(series->weight)) return {};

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
  add_pilot(1);
  series->known = series->scale = Vector();
  series->trend = rows.trend;
  series->folded = true;
  const auto pyramid = std::make_shared<Pyramid>(series, context.scales, true);
  return Data{pyramid, correlated ? Pyramid::kExact : pyramid->start(),
              Pyramid::kExact, mode.at.setting.noise};
}

}  // namespace gpderiv
