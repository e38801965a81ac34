// How far bins move the posterior mean, in posterior standard deviations.
#ifndef GPDERIV_INFERENCE_REDUCTION_ERROR_H_
#define GPDERIV_INFERENCE_REDUCTION_ERROR_H_

#include "data/pyramid.h"
#include "model/hyper.h"
#include "model/kernels/kernel.h"

namespace gpderiv {

// `hyper` is as the solver takes it.
double binning_error(const Kernel& kernel, const Hyper& hyper, Pyramid& pyramid,
                     int level);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_REDUCTION_ERROR_H_
