#include "inference/climb.h"

#include <array>
#include <cmath>

#include "support/algebra.h"

namespace gpderiv {
namespace {

constexpr double kLongestStep = 2.5;

// Sets the peak's value and curvature, and returns the gradient. Differences
// are taken along the last known principal axes, a fiftieth of a standard
// deviation out, which keeps them accurate on a narrow ridge. Unless `afresh`,
// the value and those axes are taken to hold, which saves half the points.
std::optional<Vector> survey(const Objective& objective, bool afresh,
                             Peak& peak) {
  const Index k = peak.at.size();
  const Spectrum axes = spectrum(
      peak.curvature.size() > 0 ? peak.curvature : Matrix::Identity(k, k) * 4);
  const Vector steps =
      (0.02 / axes.values.array().abs().sqrt()).max(1e-4).min(0.04);
  const Matrix frame = axes.vectors * steps.asDiagonal();
  Objective::Points points;
  for (Index i = 0; i < k; ++i) {
    points.emplace_back(peak.at + frame.col(i));
    points.emplace_back(peak.at - frame.col(i));
  }
  for (Index i = 0; afresh && i < k; ++i) {
    for (Index j = 0; j < i; ++j) {
      points.emplace_back(peak.at + frame.col(i) + frame.col(j));
    }
  }
  if (afresh) points.push_back(peak.at);
  const std::vector<double> values = objective.values_near(peak.at, points);
  if (afresh) peak.value = values.back();
  Vector slope(k);
  Matrix bend = Matrix::Zero(k, k);
  std::size_t corner = 2 * k;
  for (Index i = 0; i < k; ++i) {
    const double ahead = values[2 * i] - peak.value;
    const double behind = values[2 * i + 1] - peak.value;
    slope[i] = (ahead - behind) / 2;
    bend(i, i) = -(ahead + behind);
    for (Index j = 0; afresh && j < i; ++j) {
      bend(i, j) = bend(j, i) = ahead + values[2 * j] - values[corner++];
    }
  }
  if (!bend.allFinite()) return {};
  const Matrix dual = axes.vectors * steps.cwiseInverse().asDiagonal();
  peak.curvature = outer(times(dual, bend), dual);
  return times(dual, slope);
}

// The BFGS update, which makes a curvature agree with how far the gradient fell
// over the last step.
void correct(const Vector& step, const Vector& fall, Matrix& curvature) {
  const Vector expected = times(curvature, step);
  if (!(step.dot(fall) > 0 && step.dot(expected) > 0)) return;
  curvature += outer(fall, fall) / step.dot(fall) -
               outer(expected, expected) / step.dot(expected);
}

// The Newton step, uphill and of bounded length along each principal axis.
// Coordinates that press against a limit stay there.
Point newton_step(const Objective& objective, const Peak& peak,
                  Vector gradient) {
  Matrix curvature = peak.curvature;
  for (Index k = 0; !objective.bayes() && k < gradient.size(); ++k) {
    const Space::Axis& axis = objective.space().axes()[k];
    if (gradient[k] < 0 ? peak.at[k] > axis.lower : peak.at[k] < axis.upper)
      continue;
    gradient[k] = 0;
    curvature.row(k).setZero();
    curvature.col(k).setZero();
    curvature(k, k) = 1;
  }
  const Spectrum axes = spectrum(curvature);
  Point step = Point::Zero(gradient.size());
  for (Index k = 0; k < gradient.size(); ++k) {
    const double slope = axes.vectors.col(k).dot(gradient);
    const double bend = std::max(
        {std::abs(axes.values[k]), std::abs(slope) / kLongestStep, 1e-9});
    step += axes.vectors.col(k) * (slope / bend);
  }
  return step;
}

Point within(const Objective& objective, const Point& at) {
  return objective.bayes() ? at : objective.space().clamp(at);
}

// Tries as many lengths at once as cost nothing more, until one gains.
void search_line(const Objective& objective, const Point& step, Peak& peak) {
  constexpr std::array<double, 8> kLengths{2.2,  1,     0.45,  0.15,
                                           0.05, 0.015, 0.004, 0.001};
  const std::size_t width = objective.width();
  for (std::size_t first = width > 1 ? 0 : 1; first < kLengths.size();
       first += width) {
    Objective::Points points;
    for (std::size_t i = first; i < first + width; ++i) {
      points.push_back(within(objective, peak.at + kLengths[i] * step));
    }
    const std::vector<double> values = objective.values(points);
    const auto best = std::max_element(values.begin(), values.end());
    if (*best > peak.value) {
      peak.value = *best;
      peak.at = points[best - values.begin()];
      return;
    }
  }
}

}  // namespace

Peak climb(const Objective& objective, Peak start, double tolerance,
           double least_useful) {
  constexpr int kMostSteps = 80;
  constexpr double kTrustedStep = 0.4;
  Peak peak = std::move(start);
  bool afresh = true;
  Peak last;
  Vector last_gradient;
  // Each step on a surface costs a dense inverse.
  if (objective.expands()) tolerance = std::max(tolerance, 1e-4);
  for (int steps = 0; steps < kMostSteps && peak.at.size() > 0; ++steps) {
    const std::optional<Vector> gradient =
        survey(objective, afresh || objective.expands(), peak);
    if (!gradient) break;
    if (steps > 0 && objective.expands()) {
      const Vector moved = peak.at - last.at;
      if (moved.norm() < kTrustedStep) peak.curvature = last.curvature;
      correct(moved, last_gradient - *gradient, peak.curvature);
    }
    last = peak;
    last_gradient = *gradient;
    const Point step = newton_step(objective, peak, *gradient);
    const double gain = gradient->dot(step) / 2;
    if (steps > 0 && peak.value + 5 * gain < least_useful) break;
    if (gain < tolerance) {
      const Point end = peak.at + step;
      if (step.norm() < kTrustedStep && within(objective, end) == end) {
        peak.at = end;
        peak.value += gain;
      }
      // The quadrature is laid out by the curvature, all of which must be new.
      if (afresh || !objective.bayes()) break;
      afresh = true;
      continue;
    }
    const double before = peak.value;
    search_line(objective, step, peak);
    const double gained = peak.value - before;
    if (afresh && gained < tolerance / 100) break;
    afresh = step.norm() > kTrustedStep || std::abs(gained - gain) > gain / 4;
  }
  return peak;
}

}  // namespace gpderiv
