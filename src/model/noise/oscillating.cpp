// Noise of correlation exp(-lag / timescale) cos(2 pi lag / period), whose
// `coherence` is the time scale over the period. A cycle that soon loses its
// phase comes with AR(1) noise of the same time scale.
#include "model/noise/noise.h"

namespace gpderiv {
namespace {

class Oscillating final : public NoiseTerm {
 public:
  using NoiseTerm::NoiseTerm;

  Standing standing() const override { return {Rank::kShaped, 60, {1, 5}}; }
  bool can_mimic_cycle() const override { return true; }
  std::optional<BetaPrime> share_prior() const override {
    return BetaPrime(3, 1, 0.5);
  }
  // With less coherence it would be AR(1) again, along a ridge of periods.
  std::vector<Parameter> parameters() const override {
    return {{"period", periods(), BetaPrime(10 * scales().spacing, 2, 0.5)},
            {"coherence", {0.3, 1e6}, BetaPrime(0.1, 3, 0.7)}};
  }
  // A broad peak alone would claim that there is little slow noise. The curve
  // hides those frequencies, so the data could not correct it, and the bands
  // would be too narrow.
  Noise correlated(const Point& shape) const override {
    constexpr double kEvenCoherence = 0.45;
    const double timescale = shape[0] * shape[1];
    const double odds = monomial(shape[1] / kEvenCoherence, 4);
    Noise noise = single({1, odds / (1 + odds), timescale, shape[0]});
    noise.add({1, 1 / (1 + odds), timescale});
    return noise;
  }
  // A cycle that lasts about one period covers the gaps between the guesses.
  std::vector<NoiseSetting> guesses() const override {
    constexpr double kStride = 2.5;
    std::vector<NoiseSetting> result;
    const Limits limits = periods();
    double period = limits.upper / std::sqrt(kStride);
    for (; period > limits.lower; period /= kStride) {
      result.push_back(guess(period / 3, shape({period, 0.7})));
    }
    return result;
  }

 private:
  Limits periods() const {
    const double longest = scales().slowest_noise();
    return {std::min(2 * scales().short_gap, longest / 2), longest};
  }
};

const bool kOscillatingKnown = NoiseTerms::add<Oscillating>("oscillating");

}  // namespace
}  // namespace gpderiv
