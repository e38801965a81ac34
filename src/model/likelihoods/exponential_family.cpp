// Expectation propagation (Minka 2001): a site is the Gaussian factor that
// gives eta the mean and variance that the row's own likelihood would.
#include <algorithm>
#include <cmath>

#include "model/likelihoods/likelihood.h"

namespace gpderiv {
namespace {

// A site says at least this little, so that its cavity can be found by
// subtraction.
constexpr double kVaguestSite = 1e10;
// An event where almost none is expected has a site at a distance of one over
// the mean. Holding it this near adds at most 1% to an event's information.
constexpr double kFurthestSite = 100;
// Where eta has this precision, Laplace's site is the same to a part in 1,000.
constexpr double kLaplacePrecision = 1000;

}  // namespace

Normal ExponentialFamily::start(const Datum& datum) const {
  const Datum eased = padded(datum, 0.5);
  const double eta = link(eased);
  return {eta, 1 / (eased.trials * cumulant(eta).bend)};
}

Site ExponentialFamily::match(const Datum& given, const Normal& eta) const {
  // The least padding gives a row of no events a mode of its own.
  const Datum datum = padded(given, std::max(given.padding, 1e-12));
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
  const double top = log_product(mode);
  double log_mass = top - std::log(precision * eta.variance) / 2;
  // Under the product: the means of eta and b', and the slope of b' on eta,
  // which by Stein's lemma is the site's precision for each trial.
  double mean = mode;
  double expected = b.slope;
  double bend = b.bend;
  if (precision < kLaplacePrecision) {
    // The trapezium rule follows a product of any skew. Its error is below 1e-7
    // for steps within both the product's width and that of b's bend.
    const double step = std::min(0.9 / std::sqrt(precision), 0.6);
    constexpr double kNegligible = -16;
    double mass = 1;
    Eigen::Vector4d sums = Eigen::Vector4d::Zero();
    for (const double side : {-step, step}) {
      for (double t = side;; t += side) {
        const Cumulant at = cumulant(mode + t);
        const double drop = datum.y * t - datum.trials * (at.value - b.value) -
                            t * (t / 2 + mode - eta.mean) / eta.variance;
        if (!(drop > kNegligible)) break;
        const double rise = at.slope - b.slope;
        const double height = std::exp(drop);
        mass += height;
        sums += height * Eigen::Vector4d(t, t * t, rise, t * rise);
      }
    }
    log_mass += std::log(mass * step) + (std::log(precision) - kLogTwoPi) / 2;
    sums /= mass;
    mean += sums[0];
    expected += sums[2];
    bend = (sums[3] - sums[0] * sums[2]) / (sums[1] - square(sums[0]));
  }
  const double pull = datum.y - datum.trials * expected;
  const double variance =
      1 / std::max({datum.trials * bend, std::abs(pull) / kFurthestSite,
                    1 / kVaguestSite});
  const Normal site{mean + pull * variance, variance};
  const double surprise = 2 * (log_density(own) - log_mass) -
                          std::log1p(eta.variance / site.variance);
  return {site, square(site.mean - eta.mean) / (site.variance + eta.variance) -
                    surprise};
}

}  // namespace gpderiv
