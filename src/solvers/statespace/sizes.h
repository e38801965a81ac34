// The numbers of states that get unrolled code of their own: those of the
// default kernels and the commonest others, with white or AR(1) noise.
#ifndef GPDERIV_SOLVERS_STATESPACE_SIZES_H_
#define GPDERIV_SOLVERS_STATESPACE_SIZES_H_

#include "solvers/statespace/likelihood.h"
#include "solvers/statespace/smoother.h"

namespace gpderiv::statespace {

template <template <class> class Job, int Order, int Terms, class Task>
bool run_if_size(const Task& task) {
  const Process& process = task.problem.process;
  if (process.markov.order != Order || process.terms != Terms) return false;
  Job<FixedSize<Order, Terms>> job(task);
  run_wide(job);
  return true;
}

template <template <class> class Job, class Task>
bool run_if_common(const Task& task) {
  return run_if_size<Job, 2, 0>(task) || run_if_size<Job, 3, 0>(task) ||
         run_if_size<Job, 3, 1>(task) || run_if_size<Job, 5, 0>(task) ||
         run_if_size<Job, 5, 1>(task) || run_if_size<Job, 8, 0>(task) ||
         run_if_size<Job, 8, 1>(task);
}

// False if the task's size has no code of its own.
bool run_fixed(const LikelihoodTask& task);
bool run_fixed(const SmootherTask& task);

}  // namespace gpderiv::statespace

#endif  // GPDERIV_SOLVERS_STATESPACE_SIZES_H_
