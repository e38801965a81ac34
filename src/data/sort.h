// Stable sorts of x, in about linear time when x is spread evenly.
#ifndef GPDERIV_DATA_SORT_H_
#define GPDERIV_DATA_SORT_H_

#include <cstdint>
#include <vector>

#include "support/matrix.h"

namespace gpderiv {

std::vector<std::uint32_t> sort_order(const double* x, Index count);
void sort_pairs(const double* x, const double* y, Index count, double* sorted_x,
                double* sorted_y);

}  // namespace gpderiv

#endif  // GPDERIV_DATA_SORT_H_
