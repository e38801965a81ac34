// Joins what the solvers give, the kernel's part of f, with the trend and
// adjust terms, whose coefficients have been integrated over a flat prior.
#ifndef GPDERIV_POSTERIOR_ASSEMBLY_H_
#define GPDERIV_POSTERIOR_ASSEMBLY_H_

#include <functional>
#include <vector>

#include "posterior/posterior.h"

namespace gpderiv {

// Consecutive components that one call of a solver serves.
struct Bundle {
  std::size_t first;
  Batch batch;
  const Solver& solver;
  const Series& support;
};

class Assembly {
 public:
  Assembly(const Posterior& posterior, const std::vector<Engine>& engines,
           const Query& query);

  // `shared` lets bundles run on several threads.
  void for_each_bundle(const std::vector<Component>& components, bool shared,
                       const std::function<void(const Bundle&)>& work) const;

  // In the user's units.
  struct Linear {
    Vector mean;
    // f gains `loadings` times independent standard normals, for the
    // coefficients' uncertainty.
    Matrix loadings;
  };
  Linear complete(const Component& component, const Matrix& means) const;

 private:
  const Posterior& posterior_;
  const std::vector<Engine>& engines_;
  Matrix terms_;  // Sites by coefficients.
};

// Each component's mean and squared scale, components by sites.
struct Moments {
  Matrix means;
  Matrix variances;
};

Moments site_moments(const Posterior& posterior,
                     const std::vector<Engine>& engines,
                     const std::vector<Component>& components,
                     const Query& query);

}  // namespace gpderiv

#endif  // GPDERIV_POSTERIOR_ASSEMBLY_H_
