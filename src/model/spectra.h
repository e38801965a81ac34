// A stationary model of one input, seen by frequency. Of variation at angular
// frequency w, the posterior mean keeps the share S_f / (S_f + S_n), and the
// error has the spectrum S_f S_n / (S_f + S_n).
#ifndef GPDERIV_MODEL_SPECTRA_H_
#define GPDERIV_MODEL_SPECTRA_H_

#include <functional>

#include "model/hyper.h"
#include "model/kernels/kernel.h"
#include "model/scales.h"

namespace gpderiv {

// Of the independent noise, in a row whose known error has variance `known`.
double white_spectrum(const Noise& noise, const Scales& scales, double known);
// Of all the noise in such a row.
double noise_spectrum(const Noise& noise, const Scales& scales, double known,
                      double omega);

// The variance of the rate of one part of a model, before and after the data.
struct RateVariance {
  double prior;
  double posterior;
};
// Of the curve, whose posterior includes the trend's slope. NaN for a kernel
// that has no spectrum.
RateVariance curve_rate_variance(const Kernel& kernel, const Hyper& hyper,
                                 const Scales& scales);
// Of a block of the noise, if it were the curve.
RateVariance block_rate_variance(const Noise& noise, const Scales& scales);

}  // namespace gpderiv

#endif  // GPDERIV_MODEL_SPECTRA_H_
