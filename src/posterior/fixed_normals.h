#ifndef GPDERIV_POSTERIOR_FIXED_NORMALS_H_
#define GPDERIV_POSTERIOR_FIXED_NORMALS_H_

#include <cstdint>
#include <memory>
#include <random>

#include "solvers/solver.h"

namespace gpderiv {

// A fixed point set for integrating by simulation, so that bands and summaries
// repeat exactly. Different streams are independent.
class FixedNormals final : public Normals {
 public:
  // The first is made on the main thread.
  explicit FixedNormals(std::uint64_t stream);

  Matrix take(Index rows, Index columns) override;
  double chi_squared(double dof) override;
  double uniform() override;
  std::unique_ptr<Normals> for_component(Index component) const override {
    return std::make_unique<FixedNormals>(stream_ +
                                          ((component + 1ULL) << 32U));
  }

 private:
  std::uint64_t stream_;
  std::mt19937_64 generator_;
};

}  // namespace gpderiv

#endif  // GPDERIV_POSTERIOR_FIXED_NORMALS_H_
