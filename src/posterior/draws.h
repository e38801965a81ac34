// Joint draws, in the user's units. Matrices are sites by draws.
#ifndef GPDERIV_POSTERIOR_DRAWS_H_
#define GPDERIV_POSTERIOR_DRAWS_H_

#include <vector>

#include "posterior/assembly.h"

namespace gpderiv {

Matrix posterior_draws(const Posterior& posterior, const Query& query,
                       Index count, Normals& normals);

// Of the noise at these rows, known errors included.
Matrix noise_draws(const Posterior& posterior, const Sorted& sorted,
                   Index count, Normals& normals);

// The spec's variance and length-scales must be fixed, where it has them.
Matrix prior_draws(const KernelSpec& spec, const Frame& frame,
                   const Sites& sites, Index count, Normals& normals);

}  // namespace gpderiv

#endif  // GPDERIV_POSTERIOR_DRAWS_H_
