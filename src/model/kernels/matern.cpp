// The Matern kernel, proportional to t^nu K_nu(t). Shape: nu.
#include <cmath>
#include <utility>

#include "model/hyper.h"
#include "model/kernels/radial.h"
#include "support/host.h"
#include "support/tabulated.h"

namespace gpderiv {
namespace {

// The Matern correlation of smoothness mu > 0 at t. It climbs from the two
// lowest orders, since K_mu itself overflows when mu is large.
double correlation(double mu, double t) {
  const auto from_bessel = [t](double order) {
    return 2 * std::pow(t / 2, order) * host::modified_bessel(t, order) /
           std::tgamma(order);
  };
  if (t == 0) return 1;
  const int steps = static_cast<int>(std::ceil(mu)) - 1;
  const double lowest = mu - steps;
  double lower = lowest == 0.5 ? std::exp(-t) : from_bessel(lowest);
  if (steps == 0) return lower;
  double upper = lowest == 0.5 ? (1 + t) * lower : from_bessel(lowest + 1);
  for (int step = 1; step < steps; ++step) {
    const double order = lowest + step;
    const double next = upper + lower * t * t / (4 * order * (order - 1));
    lower = std::exchange(upper, next);
  }
  return upper;
}

class Matern final : public Radial {
 public:
  Matern(const Shape& shape, const Frame& frame)
      : Radial(frame, std::sqrt(2 * shape_within(shape, 0, 1e-300, 100))),
        nu_(shape[0]),
        half_integer_(nu_ - std::floor(nu_) == 0.5) {}

  double smoothness() const override { return nu_; }
  double reach(double lengthscale) const override {
    return (36 + 11 * std::sqrt(nu_)) * lengthscale / stretch();
  }
  double spectrum(double omega, double lengthscale) const override {
    return matern_spectrum(nu_, stretch() / lengthscale, omega);
  }
  std::optional<Markov> markov() const override {
    if (!half_integer_ || nu_ > Markov::kMaxOrder) return {};
    return Markov{static_cast<int>(std::ceil(nu_)), stretch(), true, 0};
  }

 private:
  double profile(int k, double squared) const override {
    const double t = std::sqrt(squared);
    if (t > 300) return 0;
    if (half_integer_ && k < nu_) return exact_profile(k, t);
    while (static_cast<int>(tables_.size()) <= k) {
      const int order = static_cast<int>(tables_.size());
      tables_.emplace_back(
          [this, order](double at) { return exact_profile(order, at); });
    }
    return tables_[k](t);
  }

  // Each derivative in t^2 / 2 lowers the order of t^nu K_nu(t) by one.
  double exact_profile(int k, double t) const {
    const double mu = nu_ - k;
    if (mu > 0) {
      return correlation(mu, t) / (monomial(2, k) * falling(k));
    }
    return std::pow(t, mu) * host::modified_bessel(t, -mu) /
           (std::pow(2, nu_ - 1) * std::tgamma(nu_));
  }

  // (nu - 1) (nu - 2) ... (nu - k).
  double falling(int k) const {
    double product = 1;
    for (int j = 1; j <= k; ++j) product *= nu_ - j;
    return product;
  }

  double nu_;
  bool half_integer_;
  mutable std::vector<Tabulated> tables_;
};

const bool kMaternKnown = Kernels::add<Matern>("matern");

}  // namespace
}  // namespace gpderiv
