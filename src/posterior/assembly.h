// Joins what the solvers give, the kernel's part of f, with the trend and
// adjust terms, whose coefficients have been integrated over a flat prior.
#ifndef GPDERIV_POSTERIOR_ASSEMBLY_H_
#define GPDERIV_POSTERIOR_ASSEMBLY_H_

#include <functional>
#include <optional>
#include <vector>

#include "posterior/subjects.h"

namespace gpderiv {

// Consecutive components that one call of a solver serves.
struct Bundle {
  std::size_t first;
  Batch batch;
  const Solver& solver;
  const Series& support;
};

// `shared` lets bundles run on several threads.
void for_each_bundle(const Posterior& posterior,
                     const std::vector<Engine>& engines,
                     const std::vector<Component>& components, bool shared,
                     const std::function<void(const Bundle&)>& work);

class Assembly {
 public:
  // complete() needs `joint`.
  Assembly(const Series& support, const Query& query, bool joint = false);

  // In the user's units.
  struct Linear {
    Vector mean;
    // f gains `loadings` times independent standard normals, for the
    // coefficients' uncertainty.
    Matrix loadings;
  };
  // `means` are the solver's. The loadings cover subjects' deviations too.
  Linear complete(const Vector& coefficients, const Matrix& root,
                  const Matrix& means) const;
  Smoothed moments(const Vector& coefficients, const Matrix& root,
                   const Smoothed& smoothed) const;

 private:
  Linear regression(const Vector& coefficients, const Matrix& root,
                    const Matrix& means) const;

  const Standard& standard_;
  Matrix terms_;    // Sites by coefficients.
  Vector offsets_;  // What the core's units leave out of each site's mean.
  Matrix unseen_;   // As Absorbed::Parts has it.
  std::optional<SubjectTerms> subjects_;
};

// One component's posterior at some sites, in the user's units.
Smoothed curve_moments(const Solver& solver, const Series& support,
                       const Hyper& hyper, const Vector& coefficients,
                       const Matrix& root, const Query& query);
// Its mean alone, of f.
inline Vector curve_mean(const Solver& solver, const Series& support,
                         const Hyper& hyper, const Vector& coefficients,
                         const Sites& sites) {
  return curve_moments(solver, support, hyper, coefficients,
                       Matrix(coefficients.size(), 0), {sites, Matrix()})
      .means;
}

// Each component's mean and squared scale, components by sites.
struct Moments {
  Matrix means;
  Matrix variances;
};

Moments site_moments(const Posterior& posterior,
                     const std::vector<Engine>& engines,
                     const std::vector<Component>& components,
                     const Query& query);

// Calls visit(index, linear part, the kernel's part) for each component. The
// kernel's part is in the core's units.
using JointVisitor =
    std::function<void(std::size_t, const Assembly::Linear&, Joint&)>;
void for_each_joint(const Posterior& posterior,
                    const std::vector<Component>& components,
                    const Query& query, bool shared, const JointVisitor& visit);

}  // namespace gpderiv

#endif  // GPDERIV_POSTERIOR_ASSEMBLY_H_
