// What the user asked for.
#ifndef GPDERIV_INFERENCE_MODEL_H_
#define GPDERIV_INFERENCE_MODEL_H_

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "solvers/solver.h"

namespace gpderiv {

struct Limits {
  double lower = 0;
  double upper = kInfinity;

  bool fixed() const { return lower == upper; }
  bool free() const { return lower == 0 && upper == kInfinity; }
  Limits times(double factor) const { return {lower * factor, upper * factor}; }
  double clamp(double value) const {
    return std::min(std::max(value, lower), upper);
  }
};

struct KernelSpec {
  std::string family;
  Shape shape;
  Limits variance;
  std::vector<Limits> lengthscale;  // One for each input, or none.
};

enum class NoiseKind { kNone, kWhite, kAr1, kLongMemory };
enum class SolverChoice { kAuto, kStateSpace, kCholesky };

struct GammaPrior {
  bool inverse;
  double shape;
  double rate;
};

struct Model {
  std::vector<KernelSpec> kernels;
  std::vector<NoiseKind> noises;
  int trend = 1;
  bool bayes = true;
  bool select_by_loo = false;
  Limits lambda;
  Limits sigma2;
  std::optional<GammaPrior> lambda_prior;
  std::optional<GammaPrior> sigma2_prior;
  SolverChoice solver = SolverChoice::kAuto;
  // The error allowed to approximations, in posterior standard deviations.
  double tol = 0.01;

  bool has(NoiseKind kind) const {
    return std::find(noises.begin(), noises.end(), kind) != noises.end();
  }
};

// A kernel with the solver that serves it; with no kernel, noise alone.
struct Engine {
  Engine() : solver(make_statespace(Markov(), false)) {}
  Engine(const KernelSpec& spec, const Frame& frame, SolverChoice choice,
         bool exact);

  std::unique_ptr<Kernel> kernel;
  std::unique_ptr<Solver> solver;
};

std::vector<Engine> make_engines(const Model& model, const Frame& frame);
bool all_linear(const std::vector<Engine>& engines);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_MODEL_H_
