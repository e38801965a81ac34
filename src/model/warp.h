// A clock w(x) that runs fast where the curve is sharp, so that f = g(w(x))
// with a stationary g. Its speed w' is a cubic spline whose coefficients are
// positive, and is constant beyond the knots.
#ifndef GPDERIV_MODEL_WARP_H_
#define GPDERIV_MODEL_WARP_H_

#include <algorithm>
#include <memory>
#include <vector>

#include "support/matrix.h"

namespace gpderiv {

// Cubic B-splines, as polynomials in the distance from each cell's left knot.
class Splines {
 public:
  static constexpr int kTerms = 4;

  // The knots must increase.
  explicit Splines(Vector knots);

  const Vector& knots() const { return knots_; }
  Index cells() const { return knots_.size() - 1; }
  Index size() const { return cells() + kTerms - 1; }
  double width(Index cell) const { return knots_[cell + 1] - knots_[cell]; }
  // The nearest cell, found quickly if it is `guess` or the next.
  Index cell_of(double x, Index guess = 0) const;
  // Powers by the splines that start at index `cell`.
  const Eigen::Matrix4d& piece(Index cell) const { return pieces_[cell]; }
  // The spline with these coefficients, held constant beyond the knots.
  double value(const Vector& coefficients, double x) const;

 private:
  Vector knots_;
  std::vector<Eigen::Matrix4d> pieces_;
};

class Warp {
 public:
  Warp(std::shared_ptr<const Splines> splines, Vector log_speeds);

  const Splines& splines() const { return *splines_; }
  const Vector& log_speeds() const { return log_speeds_; }

  // `cell` is that of x.
  double at(double x, Index cell) const {
    const Vector& knots = splines_->knots();
    const double inside = std::clamp(x, knots[0], knots[knots.size() - 1]);
    const double t = inside - knots[cell];
    const double* c = &pieces_(0, cell);
    const double beyond =
        x == inside ? 0 : (x - inside) * derivative(inside, 1);
    return c[0] + t * (c[1] + t * (c[2] + t * (c[3] + t * c[4]))) + beyond;
  }
  double derivative(double x, int order) const;
  // The weights of g, g', ..., in the derivative of g(w(x)) of this order.
  Point chain_rule(double x, int order) const;
  // The gradient in `log_speeds` of a function whose gradient in w(x), at these
  // sorted x within the knots, is `slopes`.
  Vector pull_back(const double* x, const Vector& slopes) const;

 private:
  std::shared_ptr<const Splines> splines_;
  Vector log_speeds_;
  Eigen::Matrix<double, Splines::kTerms + 1, Eigen::Dynamic> pieces_;
};

}  // namespace gpderiv

#endif  // GPDERIV_MODEL_WARP_H_
