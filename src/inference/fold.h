// Noise that is well known, and whose memory is short beside the curve's, is
// folded into weights. The result is white weighted data, which bins can
// reduce.
#ifndef GPDERIV_INFERENCE_FOLD_H_
#define GPDERIV_INFERENCE_FOLD_H_

#include "inference/candidate.h"

namespace gpderiv {

// Whether a mode leaves so little doubt about the noise, at the frequencies of
// the curve, that the noise may be held at the peak.
bool noise_is_settled(const Context& context, const Candidate& candidate,
                      const Mode& mode);

// How far folding a mode's noise would move the posterior, in its sds.
double folding_error(const Scales& scales, const Mode& mode);

// The candidate's data with that noise folded in; empty if it cannot be.
std::optional<Data> fold(const Context& context, const Candidate& candidate,
                         const Mode& mode);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_FOLD_H_
