// Noise that is well known, and whose memory is short beside the curve's, is
// folded into weights. The result is white weighted data, which bins can
// reduce.
#ifndef GPDERIV_INFERENCE_FOLD_H_
#define GPDERIV_INFERENCE_FOLD_H_

#include "inference/pilot.h"

namespace gpderiv {

// The highest angular frequency that a mode's curve follows.
inline double bandwidth(const Scales& scales, const Mode& mode) {
  return kPi * finest_df(mode) / scales.extent[0];
}

// The posterior variance of the log of the noise's level at such a frequency;
// infinite if the search has no axis of the noise.
double noise_doubt(const Context& context, const Candidate& candidate,
                   const Mode& mode, double omega);

// With less doubt than this, the noise is held at its peak. Student's t, with 2
// degrees of freedom over the doubt, then stands for what is not known of it.
inline bool is_settled(double doubt) { return doubt < square(0.2); }

// How far folding a mode's noise would move the posterior, in its sds.
double folding_error(const Scales& scales, const Mode& mode);

// The rows with the noise of an evaluation folded in; empty if it cannot be.
// Correlated noise needs a pilot of the curve.
std::optional<Data> fold(const Context& context, const Series& rows,
                         const Evaluation& at, const Pilot* pilot);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_FOLD_H_
