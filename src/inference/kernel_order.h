// How the kernels stand to each other in a search.
#ifndef GPDERIV_INFERENCE_KERNEL_ORDER_H_
#define GPDERIV_INFERENCE_KERNEL_ORDER_H_

#include <cmath>
#include <tuple>
#include <vector>

#include "solvers/engine.h"

namespace gpderiv {

// The prior weight of the bare trend, beside 1 for each kernel.
constexpr double kBareTrendOdds = 0.1;

inline bool is_bare(const Engine& engine) {
  return engine.spec.family == "none";
}

// Roughest first, and otherwise in an order that the user's does not affect.
inline auto precedence(const Engine& engine) {
  const KernelSpec& spec = engine.spec;
  std::vector<double> numbers{spec.variance.lower, -spec.variance.upper};
  for (const Limits& each : spec.lengthscale) {
    numbers.insert(numbers.begin(), {each.lower, -each.upper});
  }
  for (const double each : spec.shape)
    numbers.push_back(std::fmin(each, kInfinity));
  return std::make_tuple(!engine.kernel->markov(), engine.kernel->smoothness(),
                         spec.family, numbers);
}

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_KERNEL_ORDER_H_
