// With no states the points are independent, and one pass gives both the
// likelihood's terms and their gradient.
#ifndef GPDERIV_SOLVERS_STATESPACE_INDEPENDENT_H_
#define GPDERIV_SOLVERS_STATESPACE_INDEPENDENT_H_

#include "solvers/statespace/likelihood.h"

namespace gpderiv::statespace {

// False if the task has states, or wants something for each point.
bool run_independent(const LikelihoodTask& task);

}  // namespace gpderiv::statespace

#endif  // GPDERIV_SOLVERS_STATESPACE_INDEPENDENT_H_
