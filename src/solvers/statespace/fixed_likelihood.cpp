#define GPDERIV_FIXED_SIZES
#include "solvers/statespace/sizes.h"

namespace gpderiv::statespace {

bool run_fixed(const LikelihoodTask& task) {
  return run_if_common<Likelihood>(task) || run_if_size<Likelihood, 0, 1>(task);
}

}  // namespace gpderiv::statespace
