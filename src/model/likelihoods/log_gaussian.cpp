// y = exp(eta) + noise, made linear by the regression of exp(eta) on eta over
// its posterior (Garcia-Fernandez, Svensson and Sarkka 2017).
#include <algorithm>
#include <cmath>

#include "model/likelihoods/likelihood.h"

namespace gpderiv {
namespace {

class LogGaussian final : public Likelihood {
 public:
  using Likelihood::Likelihood;

  bool noise_is_additive() const override { return true; }
  // A reading within the noise of zero says next to nothing at first.
  Normal start(const Datum& datum) const override {
    const double floor =
        std::max(2 * response().scatter, 1e-12 * response().largest);
    const double level = std::max(datum.y, floor);
    return {std::log(level), (datum.y > floor ? 1 : 100) / square(level)};
  }
  // What the line misses of exp(eta) adds to the noise.
  Site match(const Datum& datum, const Normal& eta) const override {
    const double variance = std::min(eta.variance, 4.0);
    const double top = 3 * response().largest;
    const double slope =
        std::clamp(std::exp(eta.mean + variance / 2), 1e-12 * top, top);
    const double missed =
        square(slope / response().scatter) * (std::expm1(variance) - variance);
    return {{eta.mean + datum.y / slope - 1,
             (1 + std::min(missed, 1e6)) / square(slope)}};
  }
};

const bool kLogGaussianKnown = Likelihoods::add<LogGaussian>("gaussian_log");

}  // namespace
}  // namespace gpderiv
