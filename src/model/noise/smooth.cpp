// Noise as from a filtered sensor: a Matern 7/2 process with a short memory.
#include "model/noise/noise.h"

namespace gpderiv {
namespace {

class Smooth final : public NoiseTerm {
 public:
  using NoiseTerm::NoiseTerm;

  Standing standing() const override { return {Rank::kShaped, 1, {2, 10}}; }
  bool can_mimic_cycle() const override { return true; }
  std::optional<BetaPrime> share_prior() const override {
    return BetaPrime(3, 1.5, 0.2);
  }
  std::vector<Parameter> parameters() const override {
    return {{"timescale", limits(), BetaPrime(3 * scales().spacing, 4, 2)}};
  }
  Noise correlated(const Point& shape) const override {
    return single({4, 1, shape[0]});
  }
  std::vector<NoiseSetting> guesses() const override {
    std::vector<NoiseSetting> result;
    for (const double steps : {1.5, 4.0, 12.0, 40.0}) {
      const double time = limits().clamp(steps * scales().spacing);
      result.push_back(guess(2 * time, shape({time})));
    }
    return result;
  }

 private:
  Limits limits() const {
    const double longest = scales().fast_limit();
    return {std::min(scales().short_gap, longest) / 4, longest};
  }
};

const bool kSmoothKnown = NoiseTerms::add<Smooth>("smooth");

}  // namespace
}  // namespace gpderiv
