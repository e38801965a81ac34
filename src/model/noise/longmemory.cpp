// AR(1) blocks whose time scales run geometrically from the mean spacing to the
// range. Variances of t^(2d - 1) give a spectrum of f^(-2d).
#include "model/noise/noise.h"

namespace gpderiv {
namespace {

class LongMemory final : public NoiseTerm {
 public:
  explicit LongMemory(const Scales& scales) : NoiseTerm(scales) {
    // Time scales this far apart leave only a slight ripple in the spectrum.
    constexpr double kStride = 6;
    const double distinct = std::max(scales.distinct, 2.0);
    count_ = std::clamp(
        static_cast<int>(std::ceil(std::log(distinct) / std::log(kStride))), 2,
        Noise::kMaxStates);
    shortest_ = scales.span[0] / (distinct - 1);
    stride_ = std::pow(distinct, 1.0 / (count_ - 1));
  }

  Standing standing() const override { return {Rank::kShaped, 1, {0.8, 3.2}}; }
  std::optional<BetaPrime> share_prior() const override {
    return kDistinctShare;
  }
  std::vector<Parameter> parameters() const override {
    return {{"d", {1e-3, 1e3}, BetaPrime(1, 2, 2), 0.5}};
  }
  Noise correlated(const Point& shape) const override {
    const double fall = std::pow(stride_, 2 * shape[0] - 1);
    Noise noise;
    for (int k = 0; k < count_; ++k) {
      noise.add({1, monomial(fall, k), shortest_ * monomial(stride_, k)});
    }
    noise.rescale(1 / noise.correlated());
    return noise;
  }
  std::vector<NoiseSetting> guesses() const override {
    const double white = scales().unexplained();
    return {{1.5 * white, 1.5, shape({0.2})}, {4 * white, 9, shape({0.35})}};
  }

 private:
  int count_;
  double shortest_;
  double stride_;
};

const bool kLongMemoryKnown = NoiseTerms::add<LongMemory>("longmemory");

}  // namespace
}  // namespace gpderiv
