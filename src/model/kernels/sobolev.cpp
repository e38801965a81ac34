// The Sobolev kernel: a random polynomial plus integrated Brownian motion on
// each side of an origin. Shape: order, origin.
#include <cmath>
#include <utility>

#include "model/kernels/kernel.h"

namespace gpderiv {
namespace {

// The integral over 0 < s < min(u, v) of (u - s)^a (v - s)^b / (a! b!), as a
// sum of positive terms.
double brownian(double u, int a, double v, int b) {
  if (u > v) {
    std::swap(u, v);
    std::swap(a, b);
  }
  double sum = 0;
  for (int k = 0; k <= b; ++k) {
    sum += monomial(v - u, b - k) * monomial(u, a + k + 1) /
           (factorial(b - k) * factorial(k) * (a + k + 1));
  }
  return sum / factorial(a);
}

class Sobolev final : public Kernel {
 public:
  Sobolev(const Shape& shape, const Frame& frame)
      : Kernel(frame),
        order_(static_cast<int>(shape_within(shape, 0, 1, 100))),
        origin_(shape_place(shape, 1, frame, frame.centre[0])) {}

  Matrix covariance(const Sites& a, const Sites& b,
                    const Point& lengthscale) const override {
    const double rate = 1 / lengthscale[0];
    return pairwise(a, b, [&](Index i, Index j) {
      return monomial(rate, a.order(0, i) + b.order(0, j)) *
             entry((a.x(0, i) - origin_) * rate, a.order(0, i),
                   (b.x(0, j) - origin_) * rate, b.order(0, j));
    });
  }
  double smoothness() const override { return order_ - 0.5; }
  std::optional<double> settled_lengthscale() const override {
    return frame().span[0];
  }
  std::optional<Markov> markov() const override {
    if (order_ > Markov::kMaxOrder) return {};
    return Markov{order_, 1, false, origin_};
  }

 private:
  double entry(double u, int du, double v, int dv) const {
    double sum = 0;
    for (int j = 0; j < order_; ++j) {
      sum += monomial(u, j, du) * monomial(v, j, dv) / square(factorial(j));
    }
    if (u * v <= 0) return sum;
    const double sign = u < 0 && (du + dv) % 2 == 1 ? -1 : 1;
    return sum + sign * brownian(std::abs(u), order_ - 1 - du, std::abs(v),
                                 order_ - 1 - dv);
  }

  int order_;
  double origin_;
};

const bool kSobolevKnown = Kernels::add<Sobolev>("sobolev");

}  // namespace
}  // namespace gpderiv
