// Independent noise.
#include "model/noise/noise.h"

namespace gpderiv {
namespace {

const bool kWhiteKnown = NoiseTerms::add<NoiseTerm>("white");
// The same, for a model that holds sigma2 at zero.
const bool kNoNoiseKnown = NoiseTerms::add<NoiseTerm>("none");

}  // namespace
}  // namespace gpderiv
