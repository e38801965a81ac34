// A central composite design (Rue, Martino and Chopin 2009, section 6.5): the
// peak, and points on a sphere about it along the axes and diagonals, weighted
// to give a normal law's moments. Each half-axis is stretched to the
// posterior's own fall, and importance weights correct for what is left.
#include "inference/quadrature.h"

#include <bitset>
#include <cmath>

#include "support/algebra.h"

namespace gpderiv {
namespace {

// No prior is flatter than this, so less curvature is an artefact.
constexpr double kLeastCurvature = 0.02;

// A peak's precisions along its principal axes.
Spectrum precisions(const Peak& peak) {
  const Index k = peak.at.size();
  if (peak.curvature.empty())
    return {Vector::Constant(k, 100), Matrix::Identity(k, k)};
  return {
      peak.curvature.values.cwiseAbs().cwiseMax(kLeastCurvature).cwiseMin(1e10),
      peak.curvature.vectors};
}

// covariance_root() for some axes, with the others held at the peak.
Matrix conditional_root(const Peak& peak, const std::vector<Index>& axes) {
  const auto k = static_cast<Index>(axes.size());
  if (k == 0 || k == peak.at.size() || peak.curvature.empty())
    return covariance_root(peak).leftCols(k);
  Matrix chosen = Matrix::Zero(peak.at.size(), k);
  for (Index j = 0; j < k; ++j) chosen(axes[j], j) = 1;
  const Matrix curvature =
      times(chosen.transpose(), times(peak.curvature.matrix(), chosen));
  return times(chosen, covariance_root(
                           {Vector::Zero(k), peak.value, spectrum(curvature)}));
}

// Corners of the cube, by runs of a two-level design of resolution IV.
std::vector<Vector> corners(Index k) {
  const auto odd = [](unsigned bits) {
    return std::bitset<8>(bits).count() % 2 == 1;
  };
  std::vector<unsigned> factors;
  for (unsigned bits = 1; static_cast<Index>(factors.size()) < k; ++bits) {
    if (odd(bits)) factors.push_back(bits);
  }
  std::vector<Vector> runs;
  if (k < 2) return runs;
  const unsigned count = 2U << std::ilogb(factors.back());
  for (unsigned run = 0; run < count; ++run) {
    runs.emplace_back(k);
    for (Index i = 0; i < k; ++i)
      runs.back()[i] = odd(run & factors[i]) ? -1 : 1;
  }
  return runs;
}

struct Cubature {
  std::vector<Vector> points;
  std::vector<double> weights;

  void add(const Vector& point, double weight) {
    points.push_back(point);
    weights.push_back(weight);
  }
};

// For a standard normal law. In a plane, a hexagon is as exact as the axes and
// corners, and with the centre it fits in two sets of lanes.
Cubature cubature(Index k, double radius) {
  const auto dimension = static_cast<double>(k);
  Cubature rule;
  rule.add(Vector::Zero(k), 2 / (dimension + 2));
  for (int i = 0; k == 2 && i < 6; ++i) {
    const double angle = kPi * i / 3;
    rule.add(radius * Eigen::Vector2d(std::cos(angle),
                                      i % 3 == 0 ? 0 : std::sin(angle)),
             1. / 12);
  }
  if (k == 2) return rule;
  for (Index i = 0; i < 2 * k; ++i) {
    rule.add(Vector::Unit(k, i / 2) * (i % 2 == 0 ? radius : -radius),
             (k == 1 ? 1.5 : 1) / square(dimension + 2));
  }
  const std::vector<Vector> runs = corners(k);
  for (const Vector& run : runs) {
    rule.add(
        run * (radius / std::sqrt(dimension)),
        square(dimension / (dimension + 2)) / static_cast<double>(runs.size()));
  }
  return rule;
}

}  // namespace

// Being triangular, its first column follows the ridge along which the
// length-scale varies.
Matrix covariance_root(const Peak& peak) {
  Spectrum variances = precisions(peak);
  variances.values = variances.values.cwiseInverse();
  Matrix root = variances.matrix();
  factorise(root);
  return root;
}

std::vector<Index> uncertain_axes(const Space& space, const Peak& peak,
                                  bool hold_noise) {
  std::vector<Index> axes;
  for (Index k = 0; k < space.size(); ++k) {
    if (!hold_noise || !space.axes()[k].of_noise) axes.push_back(k);
  }
  if (!axes.empty() &&
      conditional_root(peak, axes).rowwise().norm().maxCoeff() < kWellKnown) {
    axes.clear();
  }
  return axes;
}

double half_axis_stretch(double radius, double fall) {
  return std::clamp(radius / std::sqrt(2 * std::max(fall, 1e-9)), 0.3, 2.5);
}

double log_add(double log_a, double log_b) {
  const double top = std::max(log_a, log_b);
  if (top == -kInfinity) return top;
  return top + std::log1p(std::exp(std::min(log_a, log_b) - top));
}

double laplace(const Peak& peak) {
  return peak.value +
         (kLogTwoPi - precisions(peak).values.array().log()).sum() / 2;
}

double distance(const Peak& peak, const Vector& at) {
  const Spectrum axes = precisions(peak);
  return std::sqrt(times(axes.vectors.transpose(), at - peak.at)
                       .cwiseAbs2()
                       .col(0)
                       .dot(axes.values));
}

// Opposite pairs along rows of a cosine transform, which mix all the axes
// evenly. A node where the posterior has fallen further than a normal law's is
// drawn in.
std::vector<Node> sample_about(const Objective& objective, const Peak& peak) {
  constexpr Index kPairs = 12;
  const Index k = peak.at.size();
  const auto dimension = static_cast<double>(k);
  const Matrix root = covariance_root(peak);
  Objective::Points points;
  for (Index pair = 0; pair < kPairs; ++pair) {
    const Vector z = Vector::NullaryExpr(k, [&](Index j) {
      const auto phase = static_cast<double>((2 * pair + 1) * (2 * j + 1));
      return std::sqrt(2.0) *
             std::cos(kPi * phase / (4 * kPairs) +
                      kGolden * square(static_cast<double>(j)));
    });
    points.emplace_back(peak.at + root.lazyProduct(z));
    points.emplace_back(peak.at - root.lazyProduct(z));
  }
  const std::vector<double> values = objective.values(points);
  // A power of 1/2 would suit a parabola, but steep sides are steeper than
  // that.
  constexpr double kPull = 0.4;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double fall = std::max(peak.value - values[i], 1e-9);
    points[i] = peak.at +
                std::clamp(std::pow(dimension / (2 * fall), kPull), 0.2, 1.0) *
                    (points[i] - peak.at);
  }
  std::vector<Node> nodes;
  const double log_weight = laplace(peak) - std::log(2.0 * kPairs);
  for (Evaluation& evaluation : objective.evaluate(points)) {
    const bool sound = evaluation.value > -kInfinity;
    nodes.push_back({std::move(evaluation), sound ? log_weight : -kInfinity});
  }
  return nodes;
}

std::vector<Node> integrate(const Objective& objective, const Peak& peak,
                            const std::vector<Index>& axes) {
  const auto k = static_cast<Index>(axes.size());
  const double radius = std::sqrt(static_cast<double>(k) + 2);
  auto [design, weights] = cubature(k, radius);
  const Matrix root = conditional_root(peak, axes);
  Objective::Points points;
  for (Index i = 0; i < 2 * k; ++i) {
    points.emplace_back(peak.at +
                        root.col(i / 2) * (i % 2 == 0 ? radius : -radius));
  }
  std::vector<double> stretch = objective.values(points);
  for (double& each : stretch)
    each = half_axis_stretch(radius, peak.value - each);
  points.clear();
  for (std::size_t node = 0; node < design.size(); ++node) {
    Vector z = design[node];
    weights[node] *= std::exp(z.squaredNorm() / 2);
    for (Index i = 0; i < k; ++i) {
      const double up = stretch[2 * i];
      const double down = stretch[2 * i + 1];
      const double factor = z[i] > 0 ? up : z[i] < 0 ? down : (up + down) / 2;
      z[i] *= factor;
      weights[node] *= factor;
    }
    points.emplace_back(peak.at + root.lazyProduct(z));
  }
  const double log_volume = laplace(peak) - peak.value;
  std::vector<Node> nodes;
  for (Evaluation& evaluation : objective.evaluate(points)) {
    const double log_weight =
        evaluation.value + log_volume + std::log(weights[nodes.size()]);
    nodes.push_back({std::move(evaluation), log_weight});
  }
  return nodes;
}

}  // namespace gpderiv
