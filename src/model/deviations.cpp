#include "model/deviations.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <utility>

#include "model/hyper.h"
#include "model/variation.h"
#include "support/algebra.h"

namespace gpderiv {
namespace {

// In ranges of x. It is long enough that the two ends are nearly independent.
constexpr double kDeviationPeriod = 1.6;

}  // namespace

Deviations::Deviations(const Frame& frame, Warp clock, Matrix shapes)
    : centre_(frame.centre[0]),
      span_(frame.span[0]),
      clock_(std::move(clock)),
      shapes_(std::move(shapes)),
      frequency_(2 * kPi / (kDeviationPeriod * span_ * mean_speed(clock_))) {}

// More visits can show more detail.
Deviations Deviations::for_design(const Frame& frame, const double* x,
                                  Index count, Index subjects) {
  const WarpPrior design = Variation(x, count, {}).warp_prior(0);
  const double visits =
      static_cast<double>(count) / static_cast<double>(subjects);
  const auto harmonics =
      std::clamp<Index>(std::lround(1.8 * std::sqrt(visits)), 4, 12);
  return {frame, Warp(design.splines, design.mean),
          Matrix::Zero(2 + 2 * harmonics, 2)};
}

// Size counts from the start, as growth does. Each shape has a mean square
// of 1.
Deviations Deviations::shaped_like(const Vector& x, const Vector& values,
                                   const Vector& precisions) const {
  const Matrix prior = root({1e4, 1e4, 0, 1, 0.5, 0, 0, 0});
  const auto basis = [&](int order) {
    Matrix all(x.size(), size());
    for (Index i = 0; i < x.size(); ++i) all.row(i) = at(x[i], order);
    return all;
  };
  const Matrix level = basis(0);
  const Matrix weighted =
      precisions.cwiseSqrt().asDiagonal() * times(level, prior);
  Matrix lower = gram_of(weighted) + Matrix::Identity(size(), size());
  factorise(lower);
  const Matrix inverse = inverse_root(lower);
  const Matrix projection =
      outer(times(prior, outer(inverse, inverse)), weighted) *
      precisions.cwiseSqrt().asDiagonal();
  Deviations result = *this;
  Matrix& shapes = result.shapes_;
  shapes.col(0) = times(projection, values);
  shapes.col(1) = times(projection, times(basis(1), shapes.col(0)) * span_);
  shapes(0, 0) -= level.row(0).dot(shapes.col(0));
  for (Index k = 0; k < 2; ++k) {
    shapes.col(k) /=
        std::sqrt(times(level, shapes.col(k)).array().square().mean() + 1e-200);
  }
  return result;
}

Vector Deviations::at(double x, int order) const {
  Vector basis(size());
  basis[0] = order == 0 ? 1 : 0;
  basis[1] = monomial((x - centre_) / span_, 1, order) / monomial(span_, order);
  const Point chain =
      order > 0 ? clock_.chain_rule(x, order) : Point(Point::Ones(1));
  const std::complex<double> first =
      std::polar(1.0, frequency_ * clock_.at(x, clock_.splines().cell_of(x)));
  std::complex<double> wave = 1;
  for (Index j = 1; j <= harmonics(); ++j) {
    wave *= first;
    const std::complex<double> turn(0, frequency_ * static_cast<double>(j));
    std::complex<double> factor = chain[order];
    for (int k = order - 1; k >= 0; --k) factor = factor * turn + chain[k];
    basis[2 * j] = (factor * wave).real();
    basis[2 * j + 1] = (factor * wave).imag();
  }
  return basis;
}

Matrix Deviations::root(const Spread& spread) const {
  const Block process{4, 1, spread.lengthscale};
  const Vector shares = Vector::NullaryExpr(harmonics(), [&](Index j) {
    return process.spectrum(2 * kPi * static_cast<double>(j + 1) /
                            kDeviationPeriod);
  });
  Matrix result =
      outer(shapes_ * Eigen::Vector2d(spread.size, spread.timing).asDiagonal(),
            shapes_);
  result(0, 0) += spread.level;
  result(1, 0) += std::sqrt(spread.level * spread.slope) * spread.correlation;
  result(1, 1) += spread.slope;
  for (Index k = 2; k < size(); ++k) {
    result(k, k) += spread.variance * shares[k / 2 - 1] / shares.sum();
  }
  // So that rounding cannot outweigh the least of the variances.
  result.diagonal() *= 1 + 1e-12;
  factorise(result);
  return result;
}

}  // namespace gpderiv
