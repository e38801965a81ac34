#define GPDERIV_FIXED_SIZES
#include "solvers/statespace/sizes.h"

namespace gpderiv::statespace {

bool run_fixed_noise(const LikelihoodTask& task) {
  return run_if_fits<Likelihood, FixedSize<0, 1>, FixedSize<3, 2, 1, true>,
                     FixedSize<3, 1, 4>, FixedSize<3, 4>, FixedSize<3, 5>,
                     FixedSize<5, 4>, FixedSize<8, 4>>(task);
}

}  // namespace gpderiv::statespace
