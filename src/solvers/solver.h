// The algebra of V = variance K + noise, behind one interface. Solvers know
// nothing of coefficients: they treat every column of a series as they do y.
#ifndef GPDERIV_SOLVERS_SOLVER_H_
#define GPDERIV_SOLVERS_SOLVER_H_

#include <array>
#include <memory>
#include <stdexcept>
#include <vector>

#include "data/series.h"
#include "kernels/kernel.h"

namespace gpderiv {

// White noise plus `terms` independent continuous-time AR(1) processes.
struct Noise {
  static constexpr int kMaxTerms = 6;
  double white = 0;
  int terms = 0;
  std::array<double, kMaxTerms> variance{};
  std::array<double, kMaxTerms> timescale{};

  double total() const {
    double sum = white;
    for (int k = 0; k < terms; ++k) sum += variance[k];
    return sum;
  }
};

struct Hyper {
  double variance = 0;
  Point lengthscale;
  Noise noise;
};

// Hyperparameter values that are solved together. All have as many terms.
using Batch = std::vector<Hyper>;

// For the columns Z of a series: Z' V^-1 Z and log|V|, which is infinite if V
// could not be factorised.
struct Whitened {
  Matrix gram;
  double log_det = kInfinity;
};

// The kernel's part of f at some sites, given each column as data in turn.
struct Smoothed {
  Matrix means;  // Sites by columns.
  Vector variance;
};

// For leave-one-out and diagnostics; the matrices are points by columns.
struct Precision {
  Matrix solved;       // V^-1 Z
  Vector diagonal;     // of V^-1
  Matrix innovations;  // L^-1 Z, where V = L L'
};

// A source of independent standard normal values.
class Normals {
 public:
  virtual ~Normals() = default;
  virtual Matrix take(Index rows, Index columns) = 0;
  virtual double chi_squared(double dof) = 0;
  virtual double uniform() = 0;
  // Marks where a component's draws begin. A fixed source gives each its own
  // values, so that a slight change in the weights changes few draws.
  virtual void begin(Index /*component*/) {}
};

// The joint law of the kernel's part of f at some sites.
class Joint {
 public:
  virtual ~Joint() = default;
  virtual const Matrix& means() const = 0;
  virtual Matrix covariance() const = 0;
  // Draws by sites, about the mean.
  virtual Matrix deviations(Index draws, Normals& normals) = 0;
};

struct TooLarge : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Solver {
 public:
  virtual ~Solver() = default;

  virtual std::vector<Whitened> whiten(const Series& series,
                                       const Batch& batch) const = 0;
  virtual std::vector<Smoothed> smooth(const Series& series, const Batch& batch,
                                       const Sites& sites) const = 0;
  virtual std::vector<std::unique_ptr<Joint>> joint(
      const Series& series, const Batch& batch, const Sites& sites) const = 0;
  virtual Precision precision(const Series& series,
                              const Hyper& hyper) const = 0;

  // The least white noise, over the prior variance of f, that can be solved.
  virtual double noise_floor(Index points) const = 0;
  // How many hyperparameter values cost as much as one.
  virtual std::size_t width() const = 0;
  // Linear in time, and safe on any thread.
  virtual bool linear() const = 0;
};

// With no kernel, the state-space solver handles noise alone. `exact` turns
// off steady-state gains and banding.
std::unique_ptr<Solver> make_statespace(const Markov& markov, bool exact);
std::unique_ptr<Solver> make_cholesky(const Kernel& kernel, bool exact);

}  // namespace gpderiv

#endif  // GPDERIV_SOLVERS_SOLVER_H_
