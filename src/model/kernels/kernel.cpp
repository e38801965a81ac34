#include "model/kernels/kernel.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace gpderiv {
namespace {

void require_valid(bool valid) {
  if (!valid) {
    throw std::invalid_argument(
        "The kernel is damaged: make it with a `kernel_*()` function.");
  }
}

}  // namespace

double shape_within(const Shape& shape, std::size_t index, double lowest,
                    double highest) {
  require_valid(index < shape.size() && shape[index] >= lowest &&
                shape[index] <= highest);
  return shape[index];
}

double shape_place(const Shape& shape, std::size_t index, const Frame& frame,
                   double otherwise) {
  require_valid(index < shape.size() && !std::isinf(shape[index]));
  return std::isnan(shape[index]) ? otherwise : shape[index] - frame.shift[0];
}

Vector Kernel::variances(const Sites& sites, const Point& lengthscale) const {
  Vector result(sites.size());
  for (Index i = 0; i < sites.size(); ++i) {
    const Sites one{sites.x.col(i), sites.order.col(i)};
    result[i] = covariance(one, one, lengthscale)(0, 0);
  }
  return result;
}

// By a central difference of the fourth order.
Matrix Kernel::stretch_slope(const Sites& a, const Sites& b,
                             const Point& lengthscale, Index input) const {
  constexpr double kStep = 1e-3;
  const auto at = [&](int steps) {
    Point moved = lengthscale;
    moved[input] *= std::exp(steps * kStep);
    return covariance(a, b, moved);
  };
  return (8 * (at(1) - at(-1)) - (at(2) - at(-2))) / (12 * kStep);
}

double Kernel::amplitude(const Point& lengthscale) const {
  Matrix ends(frame_.span.size(), 2);
  ends.col(0) = frame_.centre - frame_.span / 2;
  ends.col(1) = frame_.centre + frame_.span / 2;
  return variances(Sites::values_at(ends), lengthscale).maxCoeff();
}

// A fourth difference sees what a cubic misses. It is taken over a width where
// it does not cancel to nothing, and carried to narrower ones by its power law.
double Kernel::unresolved(double width, double lengthscale) const {
  const double probe = natural_length(lengthscale) / 2;
  const Eigen::Matrix<double, 5, 1> difference =
      (Eigen::Matrix<double, 5, 1>() << 1, -4, 6, -4, 1).finished();
  Matrix x(1, 5);
  for (int k = 0; k < 5; ++k) x(0, k) = frame_.centre[0] + probe * (k - 2) / 4;
  const Sites sites = Sites::values_at(x);
  const Matrix prior =
      covariance(sites, sites, Point::Constant(1, lengthscale));
  const double missed =
      std::abs(difference.dot(prior.lazyProduct(difference))) /
      (5 * difference.squaredNorm());
  return missed * std::pow(width / probe, 2 * std::min(smoothness(), 4.0));
}

}  // namespace gpderiv
