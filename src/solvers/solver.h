// The algebra of V = variance K + noise, behind one interface. Solvers know
// nothing of coefficients: they treat every column of a series as they do y.
#ifndef GPDERIV_SOLVERS_SOLVER_H_
#define GPDERIV_SOLVERS_SOLVER_H_

#include <array>
#include <functional>
#include <memory>
#include <stdexcept>
#include <vector>

#include "data/series.h"
#include "model/hyper.h"
#include "model/kernels/kernel.h"

namespace gpderiv {

// A folded series holds the noise in its weights.
inline Hyper as_solved(Hyper hyper, const Series& series) {
  if (series.folded) hyper.noise = Noise{1};
  return hyper;
}

// Up to four hyperparameter values that are solved together. Their noise has
// one shape.
using Batch = std::vector<Hyper>;

// For the columns Z of a series: Z' V^-1 Z and log|V|, which is infinite if V
// could not be factorised.
struct Whitened {
  Matrix gram;
  double log_det = kInfinity;
};

// Of log|V| + tr(C' Z'V^-1 Z C), for a fixed upper triangular C. Every
// restricted likelihood has the gradient of such a function.
struct Gradient {
  struct OfBlock {
    double log_variance = 0;
    double log_timescale = 0;
    double log_period = 0;
  };
  double log_variance = 0;
  Point log_lengthscale;
  double white = 0;
  std::array<OfBlock, Noise::kMaxStates> blocks{};
  // If asked for: in each point's noise variance and, from the state-space
  // solver, in its place on the curve's clock. The gradient in the length of a
  // step is the sum of the latter over the points after it.
  Vector row_variances;
  Vector places;
};

// Gives C for a member of a batch, once that has been whitened. It may be
// called on any thread.
using Contrasts = std::function<Matrix(std::size_t, Whitened&)>;

// The kernel's part of f at some sites, given each column as data in turn.
struct Smoothed {
  Matrix means;  // Sites by columns.
  Vector variance;
};

// For leave-one-out and diagnostics; the matrices are points by columns.
struct Precision {
  Whitened whitened;
  Matrix solved;  // V^-1 Z
  // The rest may be left empty unless asked for.
  Vector diagonal;     // of V^-1
  Matrix innovations;  // L^-1 Z, where V = L L'
  // From the state-space solver: s'V^-1 s, for the step s that is 1 from each
  // point on.
  Vector steps;
};

// A source of independent standard normal values.
class Normals {
 public:
  virtual ~Normals() = default;
  virtual Matrix take(Index rows, Index columns) = 0;
  virtual double chi_squared(double dof) = 0;
  virtual double uniform() = 0;
  // A fixed source gives each component values of its own, so that a slight
  // change in the weights changes few draws, and threads none. Otherwise null.
  virtual std::unique_ptr<Normals> for_component(Index /*component*/) const {
    return nullptr;
  }
};

// The joint law of the kernel's part of f at some sites.
class Joint {
 public:
  virtual ~Joint() = default;
  virtual const Matrix& means() const = 0;
  virtual Matrix covariance() const = 0;
  // Of each row of `weights` times the sites.
  virtual Vector variances(const Matrix& weights) const = 0;
  // Draws by sites, about the mean.
  virtual Matrix deviations(Index draws, Normals& normals) = 0;
};

struct TooLarge : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// What a search needs of a solver.
class Whitener {
 public:
  virtual ~Whitener() = default;
  virtual std::vector<Whitened> whiten(const Series& series,
                                       const Batch& batch) const = 0;
  virtual std::vector<Gradient> gradient(const Series& series,
                                         const Batch& batch,
                                         const Contrasts& contrasts,
                                         bool by_row) const = 0;
  // How many hyperparameter values cost as much as one.
  virtual std::size_t width() const = 0;
  // Linear in time, and safe on any thread.
  virtual bool linear() const = 0;
};

class Solver : public Whitener {
 public:
  virtual std::vector<Smoothed> smooth(const Series& series, const Batch& batch,
                                       const Sites& sites) const = 0;
  virtual std::vector<std::unique_ptr<Joint>> joint(
      const Series& series, const Batch& batch, const Sites& sites) const = 0;
  virtual Precision precision(const Series& series, const Hyper& hyper,
                              bool complete) const = 0;

  // The least white noise, over the prior variance of f, that can be solved.
  virtual double noise_floor(double weight) const = 0;
};

// `exact` turns off steady-state gains and banding.
std::unique_ptr<Solver> make_statespace(const Markov& markov, bool exact);
std::unique_ptr<Solver> make_cholesky(const Kernel& kernel, bool exact);

// One draw of the sum of the noise's blocks, at sorted x.
Vector draw_blocks(const Noise& noise, const Vector& x, Normals& normals);

}  // namespace gpderiv

#endif  // GPDERIV_SOLVERS_SOLVER_H_
