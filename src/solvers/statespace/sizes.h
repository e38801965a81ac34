// The states that get unrolled code of their own: those of the default kernels
// with white or AR(1) noise, and of the roughest with the other noise models,
// on which those are compared. Long memory has four blocks in most monthly
// records, and so has that size with every default kernel.
#ifndef GPDERIV_SOLVERS_STATESPACE_SIZES_H_
#define GPDERIV_SOLVERS_STATESPACE_SIZES_H_

#include "solvers/statespace/likelihood.h"
#include "solvers/statespace/smoother.h"
#include "solvers/statespace/strands.h"

namespace gpderiv::statespace {

// Runs the job at the first of these sizes that fits; false if none does.
template <template <class> class Job, class Size, class... Others, class Task>
bool run_if_fits(const Task& task) {
  if (Size::fits(task.problem.process)) {
    Job<Size> job(task);
    run_wide(job);
    return true;
  }
  if constexpr (sizeof...(Others) > 0) return run_if_fits<Job, Others...>(task);
  return false;
}

template <template <class> class Job, class Task>
bool run_if_common(const Task& task) {
  return run_if_fits<Job, FixedSize<2, 0>, FixedSize<3, 0>, FixedSize<3, 1>,
                     FixedSize<5, 0>, FixedSize<5, 1>, FixedSize<8, 0>,
                     FixedSize<8, 1>>(task);
}

// False if the task's size has no code of its own.
bool run_fixed(const LikelihoodTask& task);
bool run_fixed_noise(const LikelihoodTask& task);
bool run_fixed(const SmootherTask& task);
bool run_fixed(const StrandsTask& task);

}  // namespace gpderiv::statespace

#endif  // GPDERIV_SOLVERS_STATESPACE_SIZES_H_
