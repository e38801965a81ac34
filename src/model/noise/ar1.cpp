// Noise of correlation exp(-lag / timescale).
#include "model/noise/noise.h"

namespace gpderiv {
namespace {

class Autoregressive : public NoiseTerm {
 public:
  using NoiseTerm::NoiseTerm;

  // Missing correlation costs more than allowing for it in vain.
  Standing standing() const override {
    return {Rank::kCorrelated, 1.5,
            scales().pooled ? kSharedWindow : Window{0.12, 0.5}};
  }
  std::optional<BetaPrime> share_prior() const override {
    return kDistinctShare;
  }
  // Noise with a long memory shows in the data at a far smaller variance.
  double visibility(const Point& shape) const override {
    constexpr double kVisibleRows = 2.5;
    // So that it is 1 at a memory of two rows.
    constexpr double kAtUsualMemory = 1 + 2 / kVisibleRows;
    return (1 + shape[0] / (kVisibleRows * scales().spacing)) / kAtUsualMemory;
  }
  std::vector<Parameter> parameters() const override {
    // A memory of a good part of the record would swallow the curve.
    const double knee = std::max(scales().extent[0] / 15, scales().spacing);
    return {timescale(
        BetaPrime(0.7 * scales().spacing, 6, 0.7).steepened(knee, 3))};
  }
  Noise correlated(const Point& shape) const override {
    return single({1, 1, shape[0]});
  }
  std::vector<NoiseSetting> guesses() const override {
    std::vector<NoiseSetting> result;
    for (const double steps : {1, 3, 10, 40}) {
      const double time = steps * scales().spacing;
      result.push_back(guess(2 * time, shape({time})));
    }
    return result;
  }
  // Neighbours fix the white part, and the other's variance over its time
  // scale.
  std::optional<NoiseSetting> briefer(
      const NoiseSetting& fitted) const override {
    constexpr double kFactor = 5;
    if (fitted.shape[0] < kFactor * scales().spacing) return {};
    const double odds = fitted.odds / kFactor;
    return NoiseSetting{fitted.white() * (1 + odds), odds,
                        fitted.shape / kFactor};
  }

 protected:
  Parameter timescale(const BetaPrime& prior) const {
    const double longest =
        std::fmin(10 * scales().extent[0], scales().cutoff / 8);
    return {"timescale",
            {std::min(scales().short_gap, longest) / 20, longest},
            prior};
  }
};

// The known errors themselves are correlated, and sigma2 is white.
class CorrelatedErrors final : public Autoregressive {
 public:
  using Autoregressive::Autoregressive;

  Standing standing() const override { return {Rank::kCorrelated, 1, {2, 10}}; }
  std::optional<BetaPrime> share_prior() const override { return {}; }
  std::vector<Parameter> parameters() const override {
    const double middle = std::sqrt(scales().spacing * scales().extent[0]);
    return {timescale(BetaPrime(middle, 1, 0.5))};
  }
  Noise correlated(const Point& shape) const override {
    return single({1, 1, shape[0]}, Loading::kKnownError);
  }
  std::vector<NoiseSetting> guesses() const override {
    std::vector<NoiseSetting> result;
    for (const double steps : {1, 5, 25, 125}) {
      result.push_back(
          {scales().unexplained(), 0, shape({steps * scales().spacing})});
    }
    return result;
  }
  std::optional<NoiseSetting> briefer(
      const NoiseSetting& /*fitted*/) const override {
    return {};
  }
};

const bool kAr1Known = NoiseTerms::add<Autoregressive>("ar1");
const bool kErrorsKnown = NoiseTerms::add<CorrelatedErrors>("se_ar1");

}  // namespace
}  // namespace gpderiv
