// Noise whose scale varies along x, fitted to the squares of the points'
// scores.
#ifndef GPDERIV_INFERENCE_NOISE_SCALE_H_
#define GPDERIV_INFERENCE_NOISE_SCALE_H_

#include "inference/trial.h"

namespace gpderiv {

struct NoiseScale {
  Vector log_scales;  // Empty for a constant scale.
  // What the scale's prior and its uncertainty add to the log evidence.
  double log_prior = 0;
  // The log evidence that it is expected to gain on the trial's own.
  double gain = 0;
};

// `log_prior` is that of the trial's own scale. With `unwarped`, the scores are
// those of the best mode that has no warp.
NoiseScale propose_noise_scale(const Task& task, const Trial& trial,
                               double log_prior, bool unwarped);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_NOISE_SCALE_H_
