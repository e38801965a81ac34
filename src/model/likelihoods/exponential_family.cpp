// Expectation propagation (Minka 2001): a site is the Gaussian factor that
// gives eta the mean and variance that the row's own likelihood would.
#include <algorithm>
#include <cmath>
#include <utility>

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

double bounded_exp(double eta) { return std::exp(std::min(eta, 300.0)); }

}  // namespace

ExponentialFamily::Cumulant ExponentialFamily::cumulant_at(double eta) const {
  return cumulant(eta, bounded_exp(eta));
}

Normal ExponentialFamily::start(const Datum& datum) const {
  const Datum eased = padded(datum, 0.5);
  const double eta = link(eased);
  return {eta, 1 / (eased.trials * cumulant_at(eta).bend)};
}

Site ExponentialFamily::match(const Datum& given, const Normal& eta) const {
  // The least padding gives a row of no events a mode of its own.
  const Datum datum = padded(given, std::max(given.padding, 1e-12));
  // Newton's method, kept between the two factors' own modes. A quadrature need
  // only start near the mode.
  const double own = link(datum);
  double low = std::min(own, eta.mean);
  double high = std::max(own, eta.mean);
  double mode = eta.mean;
  Cumulant b{};
  double precision = 0;
  for (int steps = 0; steps < 100; ++steps) {
    b = cumulant_at(mode);
    const double slope =
        datum.y - datum.trials * b.slope - (mode - eta.mean) / eta.variance;
    precision = datum.trials * b.bend + 1 / eta.variance;
    if (square(slope) <
        (precision < kLaplacePrecision ? 0.1 : 1e-10) * precision)
      break;
    (slope > 0 ? low : high) = mode;
    const double next = mode + slope / precision;
    mode = next > low && next < high ? next : (low + high) / 2;
  }
  // The log of the product there, less that of the row's own greatest density.
  const double top = datum.y * (mode - own) -
                     datum.trials * (b.value - cumulant_at(own).value) -
                     square(mode - eta.mean) / (2 * eta.variance);
  double width =
      1 / precision;  // The square of its integral, over 2 pi and its height.
  // Under the product: the means of eta and b', and the slope of b' on eta,
  // which by Stein's lemma is the site's precision for each trial.
  double mean = mode;
  double expected = b.slope;
  double bend = b.bend;
  if (precision < kLaplacePrecision) {
    // The trapezium rule follows a product of any skew. Its error is below 1e-6
    // for steps within both the product's width and that of b's bend.
    const double step = std::min(1 / std::sqrt(precision), 0.6);
    constexpr double kNegligible = -14;
    const double middle = bounded_exp(mode);
    const double ratio = std::exp(step);
    const double rate = 1 / eta.variance;
    double mass = 1;
    Eigen::Vector4d sums = Eigen::Vector4d::Zero();
    for (const auto& [side, factor] :
         {std::pair(-step, 1 / ratio), std::pair(step, ratio)}) {
      double power = middle;
      for (double t = side;; t += side) {
        const Cumulant at = cumulant(mode + t, power *= factor);
        const double drop = datum.y * t - datum.trials * (at.value - b.value) -
                            t * (t / 2 + mode - eta.mean) * rate;
        if (!(drop > kNegligible)) break;
        const double rise = at.slope - b.slope;
        const double height = std::exp(drop);
        mass += height;
        sums += height * Eigen::Vector4d(t, t * t, rise, t * rise);
      }
    }
    width = square(mass * step) / (2 * kPi);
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
  const double surprise =
      -2 * top - std::log(width * (1 / eta.variance + 1 / site.variance));
  return {site, square(site.mean - eta.mean) / (site.variance + eta.variance) -
                    surprise};
}

}  // namespace gpderiv
