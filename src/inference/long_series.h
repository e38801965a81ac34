// In a long series, the curve and the noise can be fitted apart: the noise to
// the residuals from a pilot of the curve, and the curve to bins into which
// that noise is folded. No filter then carries both along every row.
#ifndef GPDERIV_INFERENCE_LONG_SERIES_H_
#define GPDERIV_INFERENCE_LONG_SERIES_H_

#include <memory>

#include "inference/candidate.h"

namespace gpderiv {

// The noise's side of such a fit, without its data.
struct NoiseApart {
  std::unique_ptr<Engine> bare;
  std::unique_ptr<Candidate> candidate;
};

struct FittedApart {
  // Null if a fit apart would not be within tol.
  std::unique_ptr<Candidate> curve;
  NoiseApart noise;
  double noise_doubt = kInfinity;
};

// The two sides of a fit to like rows, or null.
struct ApartGuide {
  const Candidate* curve = nullptr;
  const Candidate* noise = nullptr;
  // Whether only its curve's modes need be looked for.
  bool tracked = true;
};

FittedApart fit_apart(const Context& context, const Engine& engine,
                      const NoiseTerm& term, const Series& rows,
                      ApartGuide guide);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_LONG_SERIES_H_
