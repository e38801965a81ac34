#ifndef GPDERIV_POSTERIOR_FIXED_NORMALS_H_
#define GPDERIV_POSTERIOR_FIXED_NORMALS_H_

#include <random>

#include "solvers/solver.h"

namespace gpderiv {

// A fixed point set for integrating by simulation, so that bands and summaries
// repeat exactly. Different streams are independent.
class FixedNormals final : public Normals {
 public:
  explicit FixedNormals(unsigned stream)
      : stream_(stream), generator_(stream) {}

  Matrix take(Index rows, Index columns) override;
  double chi_squared(double dof) override;
  double uniform() override;
  void begin(Index component) override {
    generator_.seed(stream_ + ((component + 1ULL) << 32U));
  }

 private:
  unsigned stream_;
  std::mt19937_64 generator_;
};

}  // namespace gpderiv

#endif  // GPDERIV_POSTERIOR_FIXED_NORMALS_H_
