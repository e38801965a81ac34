#include "model/variation.h"

#include <cmath>
#include <vector>

namespace gpderiv {
namespace {

constexpr Index kCoefficients = Variation::kCells + Splines::kTerms - 1;

// Even steps in a blend of x and its rank, between a few of the points.
Vector place_knots(const double* x, Index count) {
  constexpr double kRankShare = 0.75;
  constexpr Index kAnchors = 4 * Variation::kCells;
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
  Vector knots = Vector::Constant(Variation::kCells + 1, places.back());
  std::size_t k = 0;
  for (Index j = 0; j < Variation::kCells; ++j) {
    const double level = static_cast<double>(j) / Variation::kCells;
    while (blend(k + 1) <= level) ++k;
    knots[j] = places[k] + (places[k + 1] - places[k]) * (level - blend(k)) /
                               (blend(k + 1) - blend(k));
  }
  // Near ties must still give each cell a width.
  const double least = 1e-9 * (places.back() - x[0]);
  for (Index j = 1; j <= Variation::kCells; ++j) {
    knots[j] = std::max(knots[j], knots[j - 1] + least);
  }
  return knots;
}

}  // namespace

const Matrix& Variation::cosines() {
  static const Matrix basis =
      Matrix::NullaryExpr(kCoefficients, kCosines, [](Index j, Index column) {
        const auto k = static_cast<double>(column + 1);
        const double u = (static_cast<double>(j) + 0.5) / kCoefficients;
        return std::sqrt(2.0) * std::cos(kPi * k * u) / k;
      });
  return basis;
}

// Only the design's broad shape counts, not the luck of single gaps.
Variation::Variation(const double* x, Index count)
    : splines_(std::make_shared<const Splines>(place_knots(x, count))),
      log_density_(Vector::Zero(kCoefficients)) {
  constexpr Index kBroad = 3;
  Vector density(kCoefficients);
  for (Index j = 0; j < kCoefficients; ++j) {
    density[j] =
        -std::log(splines_->width(std::clamp<Index>(j - 1, 0, kCells - 1)));
  }
  for (Index k = 0; k < kBroad; ++k) {
    const auto cosine = cosines().col(k);
    log_density_ += cosine * (cosine.dot(density) / cosine.squaredNorm());
  }
}

WarpPrior Variation::warp_prior(double size) const {
  constexpr double kDesignDoubt = 0.5;
  Matrix basis(kCoefficients, kCosines + 1);
  basis.leftCols(kCosines) = size * cosines();
  basis.col(kCosines) = kDesignDoubt * log_density_;
  return {splines_, log_density_, basis, size};
}

}  // namespace gpderiv
