// In a long series, the curve and the noise can be fitted apart: the noise to
// the residuals from a pilot of the curve, and the curve to bins into which
// that noise is folded. No filter then carries both along every row.
#ifndef GPDERIV_INFERENCE_LONG_SERIES_H_
#define GPDERIV_INFERENCE_LONG_SERIES_H_

#include <memory>

#include "inference/candidate.h"

namespace gpderiv {

struct FittedApart {
  // Null if a fit apart would not be within tol.
  std::unique_ptr<Candidate> candidate;
  double noise_doubt = kInfinity;
};

FittedApart fit_apart(const Context& context, const Engine& engine,
                      const NoiseTerm& term, const Series& rows);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_LONG_SERIES_H_
