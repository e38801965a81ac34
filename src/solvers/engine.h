// A kernel with the solver that serves it.
#ifndef GPDERIV_SOLVERS_ENGINE_H_
#define GPDERIV_SOLVERS_ENGINE_H_

#include <memory>
#include <vector>

#include "model/model.h"
#include "solvers/solver.h"

namespace gpderiv {

struct Engine {
  Engine(const KernelSpec& spec, const Frame& frame, SolverChoice choice,
         bool exact);

  KernelSpec spec;
  std::unique_ptr<Kernel> kernel;
  std::unique_ptr<Solver> solver;
};

std::vector<Engine> make_engines(const Model& model, const Frame& frame);
bool all_linear(const std::vector<Engine>& engines);

// The solver for noise with no curve.
inline std::unique_ptr<Solver> noise_solver() {
  return make_statespace(Markov(), false);
}

}  // namespace gpderiv

#endif  // GPDERIV_SOLVERS_ENGINE_H_
