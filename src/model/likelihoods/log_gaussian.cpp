// y = exp(eta) + noise, made linear where the row and its cavity together put
// eta. The slope is the root mean square of exp(eta) there. So a reading within
// the noise of zero holds the curve down however vague the cavity is, while the
// pseudo-datum keeps the row's own noise, from which its variance is estimated.
#include <algorithm>
#include <cmath>

#include "model/likelihoods/likelihood.h"

namespace gpderiv {
namespace {

// In sds, how far the cavity and the noise reach.
constexpr double kReach = 6;
// Below this many sds of the noise, the curve is as good as zero.
constexpr double kFaintest = 1e-3;
// The prior's lift settles at the squared z-score of readings that average
// below zero. A larger one is a step that overshoots.
constexpr double kMostLift = 9;

// Of eta, exp(eta) and exp(2 eta).
struct Means {
  double eta;
  double level;
  double power;
};

Means under_product(const Datum& datum, const Normal& eta) {
  const double spread = kReach * std::sqrt(eta.variance);
  const double margin = kReach * std::sqrt(datum.noise);
  const double high =
      std::min(eta.mean + spread, std::log(std::max(datum.y, 0.0) + margin));
  const double low = std::max(
      eta.mean - spread, datum.y > margin ? std::log(datum.y - margin) : -700);
  if (!(low < high)) {
    // They disagree. From below, an outlier must not set its own slope.
    const double at = std::min(eta.mean, high);
    return {at, std::exp(at), std::exp(2 * at)};
  }
  // The midpoint rule, in steps that follow each factor and the bend of exp().
  const int nodes = std::max(20, static_cast<int>((high - low) / 0.3));
  double top = -kInfinity;
  Eigen::Vector4d sums = Eigen::Vector4d::Zero();
  for (int k = 0; k < nodes; ++k) {
    const double at = low + (high - low) * (k + 0.5) / nodes;
    const double level = std::exp(at);
    const double height = -(square(at - eta.mean) / eta.variance +
                            square(datum.y - level) / datum.noise) /
                          2;
    const double ratio = std::exp(-std::abs(height - top));
    const Eigen::Vector4d terms(1, at, level, square(level));
    if (height > top) {
      sums = ratio * sums + terms;
    } else {
      sums += ratio * terms;
    }
    top = std::max(top, height);
  }
  return {sums[1] / sums[0], sums[2] / sums[0], sums[3] / sums[0]};
}

class LogGaussian final : public Likelihood {
 public:
  using Likelihood::Likelihood;

  bool noise_is_additive() const override { return true; }
  // A reading within the noise of zero says next to nothing at first. If it
  // held the curve at the noise's level, that would confirm itself.
  Normal start(const Datum& datum) const override {
    constexpr double kClear = 4;
    const double floor =
        std::max(kClear * response().scatter, 1e-12 * response().largest);
    if (datum.y >= floor) return {std::log(datum.y), 1 / square(datum.y)};
    const double slope = kFaintest * floor;
    return {std::log(floor) + datum.y / slope, 1 / square(slope)};
  }
  Site match(const Datum& given, const Normal& eta) const override {
    // A curve far above the data would pass for noise, and be let rise further.
    Datum datum = given;
    datum.noise = std::min(given.noise, square(response().largest));
    const Means means = under_product(datum, eta);
    const double slope =
        std::max({std::sqrt(means.power), kFaintest * std::sqrt(datum.noise),
                  1e-12 * response().largest});
    // To first order in the variance, this matches the mean of the score.
    const double excess = std::min(slope / means.level, 1.5);
    // Jeffreys' prior is flat in exp(eta) here, and in its root for counts.
    const double lift =
        std::min(2 * datum.padding * datum.noise / square(slope), kMostLift);
    return {{means.eta + datum.y / slope - excess + lift, 1 / square(slope)}};
  }
};

const bool kLogGaussianKnown = Likelihoods::add<LogGaussian>("gaussian_log");

}  // namespace
}  // namespace gpderiv
