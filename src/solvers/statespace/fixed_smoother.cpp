#define GPDERIV_FIXED_SIZES
#include "solvers/statespace/sizes.h"

namespace gpderiv::statespace {

bool run_fixed(const SmootherTask& task) {
  return run_if_common<Smoother>(task);
}

}  // namespace gpderiv::statespace
