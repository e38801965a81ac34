#include "model/warp.h"

#include <algorithm>
#include <unsupported/Eigen/Splines>
#include <utility>

namespace gpderiv {

Splines::Splines(Vector knots) : knots_(std::move(knots)) {
  constexpr int kDegree = kTerms - 1;
  using Spline = Eigen::Spline<double, 1, kDegree>;
  Spline::KnotVectorType clamped(knots_.size() + 2 * kDegree);
  for (Index k = 0; k < clamped.size(); ++k) {
    clamped[k] = knots_[std::clamp<Index>(k - kDegree, 0, cells())];
  }
  const Eigen::Vector4d taylor(1, 1, 1. / 2, 1. / 6);
  for (Index cell = 0; cell < cells(); ++cell) {
    pieces_.emplace_back(taylor.asDiagonal() *
                         Spline::BasisFunctionDerivatives(knots_[cell], kDegree,
                                                          kDegree, clamped)
                             .matrix());
  }
}

Index Splines::cell_of(double x, Index guess) const {
  for (const Index cell : {guess, std::min(guess + 1, cells() - 1)}) {
    if (x >= knots_[cell] && x < knots_[cell + 1]) return cell;
  }
  const double* inner = knots_.data() + 1;
  return std::upper_bound(inner, inner + cells() - 1, x) - inner;
}

double Splines::value(const Vector& coefficients, double x) const {
  const Index cell = cell_of(x);
  const double t = std::clamp(x - knots_[cell], 0.0, width(cell));
  return Eigen::Vector4d(1, t, t * t, t * t * t)
      .dot(pieces_[cell] * coefficients.segment<kTerms>(cell));
}

Warp::Warp(std::shared_ptr<const Splines> splines, Vector log_speeds)
    : splines_(std::move(splines)),
      log_speeds_(std::move(log_speeds)),
      pieces_(Splines::kTerms + 1, splines_->cells()) {
  const Vector speeds = log_speeds_.array().exp();
  const Eigen::Vector4d integral(1, 1. / 2, 1. / 3, 1. / 4);
  double start = splines_->knots()[0];
  for (Index cell = 0; cell < splines_->cells(); ++cell) {
    pieces_(0, cell) = start;
    pieces_.col(cell).tail<Splines::kTerms>() = integral.cwiseProduct(
        splines_->piece(cell) * speeds.segment<Splines::kTerms>(cell));
    const double t = splines_->width(cell);
    const double* c = &pieces_(0, cell);
    start += t * (c[1] + t * (c[2] + t * (c[3] + t * c[4])));
  }
}

double Warp::derivative(double x, int order) const {
  const Index cell = splines_->cell_of(x);
  const double t = x - splines_->knots()[cell];
  const double inside = std::clamp(t, 0.0, splines_->width(cell));
  double sum = 0;
  for (int k = order; k <= Splines::kTerms; ++k) {
    sum += pieces_(k, cell) * monomial(inside, k, order);
  }
  return order > 1 && t != inside ? 0 : sum;
}

// Faa di Bruno's formula: the weights are the Bell polynomials
//   B(n, k) = sum_i choose(n - 1, i - 1) w^(i) B(n - i, k - 1).
Point Warp::chain_rule(double x, int order) const {
  if (order == 1) return Eigen::Vector2d(0, derivative(x, 1));
  Point speeds(order + 1);
  for (int i = 1; i <= order; ++i) speeds[i] = derivative(x, i);
  Matrix bell = Matrix::Zero(order + 1, order + 1);
  bell(0, 0) = 1;
  for (int n = 1; n <= order; ++n) {
    for (int i = 1; i <= n; ++i) {
      const double ways = monomial(1, n - 1, i - 1) / factorial(i - 1);
      bell.col(n).tail(order) += ways * speeds[i] * bell.col(n - i).head(order);
    }
  }
  return bell.col(order);
}

// A cell's speed moves its own points by its integral up to them, and all later
// points by its integral over the cell.
Vector Warp::pull_back(const double* x, const Vector& slopes) const {
  const auto integrals = [](double t) {
    return Eigen::Vector4d(t, t * t / 2, t * t * t / 3, square(t * t) / 4);
  };
  Vector result = Vector::Zero(log_speeds_.size());
  double later = 0;
  Index i = slopes.size() - 1;
  for (Index cell = splines_->cells() - 1; cell >= 0; --cell) {
    const double left = splines_->knots()[cell];
    Eigen::Vector4d sum = later * integrals(splines_->width(cell));
    for (; i >= 0 && (x[i] >= left || cell == 0); --i) {
      sum += slopes[i] * integrals(x[i] - left);
      later += slopes[i];
    }
    result.segment<Splines::kTerms>(cell) +=
        splines_->piece(cell).transpose() * sum;
  }
  return result.array() * log_speeds_.array().exp();
}

}  // namespace gpderiv
