#ifndef GPDERIV_INFERENCE_PRIORS_H_
#define GPDERIV_INFERENCE_PRIORS_H_

#include "inference/space.h"

namespace gpderiv {

// The log density of the hyperprior, in the coordinates of the space.
double log_prior(const Context& context, const Space& space,
                 const Setting& setting);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_PRIORS_H_
