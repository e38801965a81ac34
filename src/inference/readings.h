// Which variation is the curve, and which is noise.
//
// Something smooth that wiggles many times in a record can be either, and the
// evidence cannot say: the two readings answer different questions. It is the
// curve if it is the main thing that the record shows, and is either regular or
// measured well enough to be followed. Otherwise it is noise. A fit takes one
// reading, and averages the modes that share it.
#ifndef GPDERIV_INFERENCE_READINGS_H_
#define GPDERIV_INFERENCE_READINGS_H_

#include <vector>

#include "inference/candidate.h"

namespace gpderiv {

// A cutoff this many times a period makes that period noise, and one this many
// times shorter makes it the curve.
inline constexpr double kClearOf = 4;

// Whether a curve wiggles often enough that it could be noise.
bool is_fast(const Scales& scales, const Kernel& kernel,
             const Setting& setting);

// Whether the smooth or oscillating noise of a mode should be the curve.
bool noise_is_signal(const Context& context, const Candidate& candidate,
                     const Mode& mode);

// The period of a mode's curve, if that is a regular cycle which makes up most
// of the record; otherwise NaN.
double plain_cycle_period(const Scales& scales, const Candidate& candidate,
                          const Mode& mode);

// Whether the curve of a mode should be noise. `fast` says that the record is
// known to hold a fast signal.
bool curve_is_noise(const Scales& scales, const Candidate& candidate,
                    const Mode& mode, bool fast);

// Whether two modes speak of about the same time scale.
bool same_reading(const Mode& a, const Mode& b);

// The period that a mode's smooth or oscillating noise mostly has, or NaN.
double noise_period(const Mode& mode);

// Lowers the weights of components that are far less sure of the rate than the
// rest, given each one's posterior sd of it.
void fade_stray_components(const std::vector<double>& sds,
                           std::vector<double>& weights);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_READINGS_H_
