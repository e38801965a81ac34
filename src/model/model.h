// What the user asked for. The data are a sum of terms (trend, curve, adjust
// terms and noise) seen through a likelihood; this lists the choices for each.
#ifndef GPDERIV_MODEL_MODEL_H_
#define GPDERIV_MODEL_MODEL_H_

#include <optional>
#include <string>
#include <vector>

#include "model/kernels/kernel.h"
#include "model/parameter.h"

namespace gpderiv {

struct KernelSpec {
  std::string family;
  Shape shape;
  Limits variance;
  std::vector<Limits> lengthscale;  // One for each input, or none.
};

enum class SolverChoice { kAuto, kStateSpace, kCholesky };

// The departures from the plain model that are weighed.
struct Adapts {
  bool smoothness = false;
  bool outliers = false;
  bool variance = false;
  bool steps = false;
};

struct Model {
  std::vector<KernelSpec> kernels;
  std::vector<std::string> noises;
  // Whether subjects may share noise at the same x. `noises` are models of
  // that.
  bool shares_noise = false;
  std::string likelihood;  // Empty for Gaussian data.
  int trend = 1;
  std::vector<double> breaks;  // Sorted.
  Adapts adapts;
  // The period that parts the curve from the noise; NaN lets the data decide.
  double cutoff = kMissing;
  bool bayes = true;
  bool select_by_loo = false;
  Limits lambda;
  Limits sigma2;
  std::optional<GammaPrior> lambda_prior;
  std::optional<GammaPrior> sigma2_prior;
  SolverChoice solver = SolverChoice::kAuto;
  // The error allowed to approximations, in posterior standard deviations.
  double tol = 0.01;
};

}  // namespace gpderiv

#endif  // GPDERIV_MODEL_MODEL_H_
