// From the modes that a search found to a weighted set of components.
#ifndef GPDERIV_INFERENCE_AVERAGE_H_
#define GPDERIV_INFERENCE_AVERAGE_H_

#include "inference/fit.h"
#include "inference/trial.h"

namespace gpderiv {

Fit average(Trial& trial, const Task& task);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_AVERAGE_H_
