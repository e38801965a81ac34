#ifndef GPDERIV_POSTERIOR_RESIDUALS_H_
#define GPDERIV_POSTERIOR_RESIDUALS_H_

#include <vector>

#include "posterior/posterior.h"

namespace gpderiv {

// In the order of the sample's points; `loo` is in the user's units.
struct Residuals {
  Vector loo;
  Vector whitened;
};

// `sample` holds the rows that the posterior was fitted to.
Residuals residuals(const Posterior& posterior,
                    const std::vector<Engine>& engines,
                    const Component& component, const Sample& sample);

}  // namespace gpderiv

#endif  // GPDERIV_POSTERIOR_RESIDUALS_H_
