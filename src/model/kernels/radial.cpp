#include "model/kernels/radial.h"

#include <array>

namespace gpderiv {

constexpr double kNoLag = 1e-30;

struct Radial::Lag {
  Index inputs;
  std::array<double, kMaxInputs> z;
  std::array<int, kMaxInputs> order;
  double squared;
};

// Faa di Bruno's formula, one input at a time: the n-th derivative in z of
// phi(z^2 / 2) sums n! / (m! (n - 2m)! 2^m) z^(n - 2m) phi^(n - m) over m.
double Radial::expand(const Lag& lag, Index input, int k, double factor) const {
  if (factor == 0) return 0;  // Also spares phi's poles at lag 0.
  if (input == lag.inputs) {
    return (k % 2 == 0 ? factor : -factor) * profile(k, lag.squared);
  }
  const int n = lag.order[input];
  double sum = 0;
  for (int m = 0; 2 * m <= n; ++m) {
    sum += expand(lag, input + 1, k + n - m,
                  factor * monomial(lag.z[input], n - 2 * m));
    factor *= (n - 2 * m) * (n - 2 * m - 1) / (2.0 * (m + 1));
  }
  return sum;
}

Matrix Radial::covariance(const Sites& a, const Sites& b,
                          const Point& lengthscale) const {
  const Point rate = stretch_ * lengthscale.cwiseInverse();
  Lag lag{a.x.rows(), {}, {}, 0};
  return pairwise(a, b, [&](Index i, Index j) {
    int total = 0;
    lag.squared = 0;
    for (Index input = 0; input < lag.inputs; ++input) {
      lag.z[input] = (a.x(input, i) - b.x(input, j)) * rate[input];
      lag.order[input] = a.order(input, i) + b.order(input, j);
      lag.squared += square(lag.z[input]);
      total += lag.order[input];
    }
    if (lag.squared < kNoLag) {
      lag.squared = 0;
      lag.z.fill(0);
    }
    if (total == 0) return profile(0, lag.squared);
    double factor = 1;
    for (Index input = 0; input < lag.inputs; ++input) {
      factor *= monomial(rate[input], a.order(input, i)) *
                monomial(-rate[input], b.order(input, j));
    }
    return expand(lag, 0, 0, factor);
  });
}

// d phi / d log(lengthscale) = -z^2 phi', for that input's z.
Matrix Radial::stretch_slope(const Sites& a, const Sites& b,
                             const Point& lengthscale, Index input) const {
  const Point rate = stretch_ * lengthscale.cwiseInverse();
  return pairwise(a, b, [&](Index i, Index j) {
    const Point z = (a.x.col(i) - b.x.col(j)).cwiseProduct(rate);
    const double own = square(z[input]);
    return own < kNoLag ? 0 : own * profile(1, z.squaredNorm());
  });
}

}  // namespace gpderiv
