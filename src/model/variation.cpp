#include "model/variation.h"

#include <algorithm>
#include <utility>

namespace gpderiv {
namespace {

constexpr Index kCells = 64;

// Even steps in a blend of x and its rank, between a few of the points.
Vector place_knots(const double* x, Index count) {
  constexpr double kRankShare = 0.75;
  constexpr Index kAnchors = 4 * kCells;
  const Index last = std::min(count - 1, kAnchors);
  std::vector<double> places;
  for (Index k = 0; k <= last; ++k) {
    const double place = x[k * (count - 1) / last];
    if (places.empty() || place > places.back()) places.push_back(place);
  }
  const auto blend = [&](std::size_t k) {
    return kRankShare * static_cast<double>(k) /
               static_cast<double>(places.size() - 1) +
           (1 - kRankShare) * (places[k] - x[0]) / (places.back() - x[0]);
  };
  Vector knots = Vector::Constant(kCells + 1, places.back());
  std::size_t k = 0;
  for (Index j = 0; j < kCells; ++j) {
    const double level = static_cast<double>(j) / kCells;
    while (blend(k + 1) <= level) ++k;
    knots[j] = places[k] + (places[k + 1] - places[k]) * (level - blend(k)) /
                               (blend(k + 1) - blend(k));
  }
  // Near ties must still give each cell a width.
  const double least = 1e-9 * (places.back() - x[0]);
  for (Index j = 1; j <= kCells; ++j) {
    knots[j] = std::max(knots[j], knots[j - 1] + least);
  }
  return knots;
}

// Knots at every half of a feature's width, for as far as it reaches.
Vector refine(const Vector& broad, const std::vector<Feature>& features) {
  constexpr int kSteps = 11;
  std::vector<double> knots(broad.data(), broad.data() + broad.size());
  for (const Feature& feature : features) {
    for (int step = -kSteps; step <= kSteps; ++step) {
      const double at = feature.at + step * feature.width / 2;
      const auto next = std::upper_bound(knots.begin(), knots.end(), at);
      if (next != knots.begin() && next != knots.end() &&
          std::min(*next - at, at - next[-1]) > feature.width / 5) {
        knots.insert(next, at);
      }
    }
  }
  return Eigen::Map<Vector>(knots.data(), static_cast<Index>(knots.size()));
}

// The cosines at positions from 0 to 1.
Matrix cosines_at(const Vector& u) {
  Matrix result(u.size(), Variation::kCosines);
  for (Index j = 0; j < u.size(); ++j) {
    const double first = std::cos(kPi * u[j]);
    double before = 1;
    double now = first;
    for (Index k = 0; k < result.cols(); ++k) {
      result(j, k) = std::sqrt(2.0) * now / static_cast<double>(k + 1);
      before = std::exchange(now, 2 * first * now - before);
    }
  }
  return result;
}

}  // namespace

double mean_speed(const Warp& warp) {
  const Vector& knots = warp.splines().knots();
  const Index cells = warp.splines().cells();
  return (warp.at(knots[cells], cells - 1) - knots[0]) /
         (knots[cells] - knots[0]);
}

Vector coefficient_places(const Splines& splines) {
  const auto knot = [&](Index k) {
    return splines.knots()[std::clamp<Index>(k, 0, splines.cells())];
  };
  return Vector::NullaryExpr(splines.size(), [&](Index j) {
    return (knot(j - 2) + knot(j - 1) + knot(j)) / 3;
  });
}

Variation::Variation(const double* x, Index count,
                     const std::vector<Feature>& features) {
  // Only the design's broad shape counts, not the luck of single gaps.
  constexpr Index kBroadCosines = 3;
  constexpr double kDesignDoubt = 0.5;
  const Vector broad = place_knots(x, count);
  splines_ = std::make_shared<const Splines>(refine(broad, features));
  const Vector places = coefficient_places(*splines_);
  cosines_ = cosines_at(places.unaryExpr([&](double place) {
    const double* left =
        std::upper_bound(broad.data() + 1, broad.data() + kCells, place) - 1;
    return (static_cast<double>(left - broad.data()) +
            (place - *left) / (left[1] - *left)) /
           kCells;
  }));
  const Vector log_density =
      -(broad.tail(kCells) - broad.head(kCells)).array().log();
  const Matrix in_cells =
      cosines_at(Vector::LinSpaced(kCells, 0.5 / kCells, 1 - 0.5 / kCells));
  mean_.setZero(places.size());
  for (Index k = 0; k < kBroadCosines; ++k) {
    mean_ += cosines_.col(k) *
             (in_cells.col(k).dot(log_density) / in_cells.col(k).squaredNorm());
  }
  local_.resize(places.size(), 1 + 3 * static_cast<Index>(features.size()));
  local_.col(0) = kDesignDoubt * mean_;
  // A feature multiplies the speed by 1 + A exp(-d^2 / 2), at d widths from it,
  // so that it takes about as long as half the record. Its columns are the
  // derivatives in log(A), in its place and in its width, times their doubts.
  Index column = 1;
  for (const Feature& feature : features) {
    const Eigen::ArrayXd d = (places.array() - feature.at) / feature.width;
    constexpr double kWidthsAcross = 4;
    const double height =
        (broad[kCells] - broad[0]) / (kWidthsAcross * feature.width);
    const Eigen::ArrayXd bump = height * (-d.square().min(100) / 2).exp();
    const Eigen::ArrayXd part = bump / (1 + bump);
    mean_.array() += bump.log1p();
    local_.col(column++) = 1.2 * part;
    local_.col(column++) = 0.4 * part * d;
    local_.col(column++) = 0.2 * part * d.square();
  }
}

WarpPrior Variation::warp_prior(double size) const {
  Matrix basis(cosines_.rows(), kCosines + local_.cols());
  basis.leftCols(kCosines) = size * cosines_;
  basis.rightCols(local_.cols()) = local_;
  return {splines_, mean_, basis, size};
}

}  // namespace gpderiv
