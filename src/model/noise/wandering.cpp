// Noise that drifts like a random walk: AR(1) with the range of x as its time
// scale.
#include "model/noise/noise.h"

namespace gpderiv {
namespace {

class Wandering final : public NoiseTerm {
 public:
  using NoiseTerm::NoiseTerm;

  Standing standing() const override {
    return {Rank::kCorrelated, 2.5, {4, 20}, /*sets_bar=*/false};
  }
  std::optional<BetaPrime> share_prior() const override {
    return BetaPrime(100, 1, 0.3);
  }
  Noise correlated(const Point& /*shape*/) const override {
    return single({1, 1, scales().extent[0]}, Loading::kOne);
  }
  std::vector<NoiseSetting> guesses() const override {
    const double white = scales().unexplained();
    const auto with = [](double white, double slow) {
      return NoiseSetting{white + slow, slow / white};
    };
    // In the last, the walk's own steps make all of the scatter.
    return {with(white, white / 3), with(white, Scales::kTotal),
            with(white, white * std::sqrt(scales().rows)),
            with(white / 10, white * scales().rows)};
  }
};

const bool kWanderingKnown = NoiseTerms::add<Wandering>("wandering");

}  // namespace
}  // namespace gpderiv
