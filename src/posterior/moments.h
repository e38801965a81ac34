// Posterior moments and intervals, in the user's units.
#ifndef GPDERIV_POSTERIOR_MOMENTS_H_
#define GPDERIV_POSTERIOR_MOMENTS_H_

#include <optional>
#include <vector>

#include "posterior/mixture.h"

namespace gpderiv {

// Of f at each site or, given their known errors, of new values of y.
std::vector<Marginal> marginals(const Posterior& posterior, const Query& query,
                                double level,
                                const std::optional<Vector>& new_se);
// Of each row of weights times f.
std::vector<Marginal> functionals(const Posterior& posterior,
                                  const Query& query, const Matrix& weights,
                                  double level);

struct Gaussian {
  Vector mean;
  Matrix covariance;
};
Gaussian joint_moments(const Posterior& posterior, const Query& query);
// Of the trend's monomials and the adjust terms.
Gaussian coefficient_moments(const Posterior& posterior);

}  // namespace gpderiv

#endif  // GPDERIV_POSTERIOR_MOMENTS_H_
