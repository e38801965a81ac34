#ifndef GPDERIV_SOLVERS_STATESPACE_PRECISION_H_
#define GPDERIV_SOLVERS_STATESPACE_PRECISION_H_

#include "solvers/statespace/filter.h"

namespace gpderiv::statespace {

// For the first lane of the problem.
Precision solve_precision(const Problem& problem);

}  // namespace gpderiv::statespace

#endif  // GPDERIV_SOLVERS_STATESPACE_PRECISION_H_
