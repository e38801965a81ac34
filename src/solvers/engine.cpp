#include "solvers/engine.h"

#include <algorithm>

namespace gpderiv {

Engine::Engine(const KernelSpec& spec, const Frame& frame, SolverChoice choice,
               bool exact)
    : spec(spec), kernel(Kernels::make(spec.family, spec.shape, frame)) {
  const std::optional<Markov> markov = kernel->markov();
  if (markov && frame.span.size() == 1 &&
      (choice != SolverChoice::kCholesky || markov->order == 0)) {
    solver = make_statespace(*markov, exact);
  } else if (choice == SolverChoice::kStateSpace) {
    throw std::invalid_argument(
        "The state-space solver needs one input, and a Sobolev kernel or a "
        "Matern kernel with `nu` among 0.5, 1.5, ..., 9.5. Use "
        "`solver = \"auto\"`.");
  } else {
    solver = make_cholesky(*kernel, exact);
  }
}

std::vector<Engine> make_engines(const Model& model, const Frame& frame) {
  std::vector<Engine> engines;
  engines.reserve(model.kernels.size());
  for (const KernelSpec& spec : model.kernels) {
    engines.emplace_back(spec, frame, model.solver, model.tol == 0);
  }
  return engines;
}

bool all_linear(const std::vector<Engine>& engines) {
  return std::all_of(engines.begin(), engines.end(), [](const Engine& engine) {
    return engine.solver->linear();
  });
}

}  // namespace gpderiv
