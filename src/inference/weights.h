// The prior weights of the noise models: a pure function of their evidence with
// the leading kernel. A model that does not earn its place gets no weight at
// all (Occam's window), so its other kernels need not be fitted.
#ifndef GPDERIV_INFERENCE_WEIGHTS_H_
#define GPDERIV_INFERENCE_WEIGHTS_H_

#include <vector>

#include "model/noise/noise.h"

namespace gpderiv {

// What the leading kernel found with one model of the noise.
struct Showing {
  Standing standing;
  double log_evidence = -kInfinity;
  // The curve's degrees of freedom at the highest mode, of any reading.
  double df = 0;
};

std::vector<double> noise_priors(const std::vector<Showing>& showings);

// The log evidence at or below which a model gets no weight. The showings are
// those found so far.
double log_evidence_bar(const std::vector<Showing>& showings,
                        const Standing& standing);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_WEIGHTS_H_
