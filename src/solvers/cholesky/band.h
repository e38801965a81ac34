// The Cholesky factor of V in blocks. Blocks are at least as wide as the
// covariance reaches, so V is block tridiagonal; a dense V is one block.
#ifndef GPDERIV_SOLVERS_CHOLESKY_BAND_H_
#define GPDERIV_SOLVERS_CHOLESKY_BAND_H_

#include <vector>

#include "solvers/solver.h"

namespace gpderiv::cholesky {

// The most points in a block, and the most sites in a joint law.
inline constexpr Index kDenseLimit = 5000;

// One block of points.
struct Panel {
  Index first;
  Sites sites;
  Matrix lower;     // L_jj
  Matrix coupling;  // L_(j, j-1) transposed
  Matrix whitened;  // Its rows of L^-1 Z.
  // Set by Band::invert().
  Matrix inverse;  // Its diagonal block of V^-1.
  Matrix beside;   // The block of V^-1 to the right of that.
  Matrix solved;   // Its rows of V^-1 Z.
};

class Band {
 public:
  // Without `keep`, only the likelihood's terms outlive the factorisation.
  Band(const Kernel& kernel, const Series& series, const Hyper& hyper,
       bool exact, bool keep);

  const Whitened& whitened() const { return whitened_; }
  const std::vector<Panel>& blocks() const { return blocks_; }
  double reach() const { return reach_; }
  // Fills `inverse` and `solved` from block `first` on.
  void invert(std::size_t first);
  // Panel j's rows of L^-1 K(X, sites), given those of the block before, which
  // may be empty for zeros.
  Matrix whiten_cross(std::size_t j, const Sites& sites,
                      const Matrix& before) const;
  Matrix curve_covariance(const Sites& a, const Sites& b) const;
  // After invert(0).
  Gradient gradient(const Matrix& contrasts) const;

 private:
  void require_factor() const;
  void partition();
  // Sets to zero the covariances across breaks.
  Matrix within_segments(Matrix covariance, const Sites& a,
                         const Sites& b) const;
  Matrix noise_covariance(const Block& noise, const Panel& a,
                          const Panel& b) const;
  Matrix covariance(const Panel& a, const Panel& b) const;
  void add_gradient(const Matrix& weights, const Panel& a, const Panel& b,
                    Gradient& gradient) const;
  bool factorise(std::size_t j);

  const Kernel& kernel_;
  const Series& series_;
  const Hyper& hyper_;
  double reach_ = kInfinity;
  std::vector<Panel> blocks_;
  Whitened whitened_;
};

}  // namespace gpderiv::cholesky

#endif  // GPDERIV_SOLVERS_CHOLESKY_BAND_H_
