// White noise that all subjects share at the same x.
#include "model/noise/noise.h"

namespace gpderiv {
namespace {

class Shared final : public NoiseTerm {
 public:
  using NoiseTerm::NoiseTerm;

  Standing standing() const override {
    return {Rank::kCorrelated, 1, kSharedWindow};
  }
};

const bool kSharedKnown = NoiseTerms::add<Shared>("shared");

}  // namespace

}  // namespace gpderiv
