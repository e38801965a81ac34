#define GPDERIV_FIXED_SIZES
#include "solvers/statespace/sizes.h"

namespace gpderiv::statespace {

bool run_fixed(const LikelihoodTask& task) {
  return run_if_common<Likelihood>(task) || run_fixed_noise(task);
}

bool run_fixed(const StrandsTask& task) {
  return run_if_fits<Strands, FixedSize<2, 0>, FixedSize<3, 0>>(task);
}

}  // namespace gpderiv::statespace
