// Kernels b(x)'b(z) of a finite basis, which have no length-scale.
#ifndef GPDERIV_MODEL_KERNELS_BASIS_H_
#define GPDERIV_MODEL_KERNELS_BASIS_H_

#include "model/kernels/kernel.h"
#include "support/algebra.h"

namespace gpderiv {

class Basis : public Kernel {
 public:
  using Kernel::Kernel;

  Matrix covariance(const Sites& a, const Sites& b,
                    const Point& /*lengthscale*/) const final {
    return outer(basis(a), basis(b));
  }
  std::optional<double> settled_lengthscale() const final { return kMissing; }

 private:
  // A row for each site.
  virtual Matrix basis(const Sites& sites) const = 0;
};

}  // namespace gpderiv

#endif  // GPDERIV_MODEL_KERNELS_BASIS_H_
