// Expectation propagation (Minka 2001): a site is the Gaussian factor that
// gives eta the mean and variance that the row's own likelihood would.
#include <algorithm>
#include <cmath>

#include "model/likelihoods/likelihood.h"
#include "support/algebra.h"

namespace gpderiv {
namespace {

// Gauss-Hermite, by Golub and Welsch; the vectors' first row holds the roots of
// the weights.
const Spectrum& hermite() {
  constexpr Index kNodes = 14;
  static const Spectrum rule =
      spectrum(Matrix::NullaryExpr(kNodes, kNodes, [](Index i, Index j) {
        return std::abs(i - j) == 1
                   ? std::sqrt(static_cast<double>(std::max(i, j)))
                   : 0;
      }));
  return rule;
}

}  // namespace

Normal ExponentialFamily::start(const Datum& datum) const {
  const Datum eased = padded(datum, 0.5);
  const double eta = link(eased);
  return {eta, 1 / (eased.trials * cumulant(eta).bend)};
}

Site ExponentialFamily::match(const Datum& given, const Normal& eta) const {
  // Half an event, shared among the rows, is Jeffreys' prior on the level. It
  // keeps the posterior proper when there are no events at all.
  const Datum datum = padded(given, 0.5 / response().rows);
  const auto log_density = [&](double at) {
    return datum.y * at - datum.trials * cumulant(at).value;
  };
  const auto log_product = [&](double at) {
    return log_density(at) - square(at - eta.mean) / (2 * eta.variance);
  };
  // Newton's method, kept between the two factors' own modes.
  const double own = link(datum);
  double low = std::min(own, eta.mean);
  double high = std::max(own, eta.mean);
  double mode = eta.mean;
  Cumulant b{};
  double precision = 0;
  for (int steps = 0; steps < 100; ++steps) {
    b = cumulant(mode);
    const double slope =
        datum.y - datum.trials * b.slope - (mode - eta.mean) / eta.variance;
    precision = datum.trials * b.bend + 1 / eta.variance;
    if (square(slope) < 1e-10 * precision) break;
    (slope > 0 ? low : high) = mode;
    const double next = mode + slope / precision;
    mode = next > low && next < high ? next : (low + high) / 2;
  }
  double log_mass = log_product(mode) - std::log(precision * eta.variance) / 2;
  Normal site{
      mode + (datum.y - datum.trials * b.slope) / (datum.trials * b.bend),
      1 / (datum.trials * b.bend)};
  // Where eta is this well known, Laplace's site is the same to a part in
  // 1,000.
  if (precision < 1000) {
    const double sd = 1 / std::sqrt(precision);
    const double top = log_product(mode);
    Eigen::Vector3d sums = Eigen::Vector3d::Zero();
    for (Index k = 0; k < hermite().values.size(); ++k) {
      const double t = hermite().values[k];
      sums += square(hermite().vectors(0, k)) *
              std::exp(log_product(mode + sd * t) - top + t * t / 2) *
              Eigen::Vector3d(1, t, t * t);
    }
    const double shift = sums[1] / sums[0];
    const double variance = (sums[2] / sums[0] - square(shift)) / precision;
    site.variance =
        1 / std::max(1 / variance - 1 / eta.variance, 1e-3 / site.variance);
    site.mean = eta.mean + (mode + sd * shift - eta.mean) *
                               (1 + site.variance / eta.variance);
    log_mass += std::log(sums[0]);
  }
  const double surprise = 2 * (log_density(own) - log_mass) -
                          std::log1p(eta.variance / site.variance);
  return {site, square(site.mean - eta.mean) / (site.variance + eta.variance) -
                    surprise};
}

}  // namespace gpderiv
