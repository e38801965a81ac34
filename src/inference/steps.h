// Unknown steps in the level of the curve.
#ifndef GPDERIV_INFERENCE_STEPS_H_
#define GPDERIV_INFERENCE_STEPS_H_

#include "inference/trial.h"

namespace gpderiv {

// In a record shorter than this, a steep stretch falls between a few rows
// anyway, so the odds of an event at each gap rise no further.
inline constexpr double kShortRecord = 50;

// In the user's units.
struct StepSize {
  double at;
  double estimate;
  double sd;
};

StepSize step_size(const Trial& trial, std::size_t step);
// Of a step's place and size. The fit gave the size a flat prior of height 1.
double step_log_prior(const Trial& trial, const StepSize& size);

// Adaptations with a step more, a step less, or a step moved.
std::vector<Adaptation> propose_steps(const Task& task, const Trial& trial);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_STEPS_H_
