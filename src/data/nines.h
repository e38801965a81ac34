#ifndef GPDERIV_DATA_NINES_H_
#define GPDERIV_DATA_NINES_H_

#include <cstddef>
#include <vector>

namespace gpderiv {

// The rows, counted from 1, whose values are written as three or more nines,
// as codes for a missing value often are: -999, 99.99, 999999.
std::vector<int> find_nines(const double* values, std::ptrdiff_t count);

}  // namespace gpderiv

#endif  // GPDERIV_DATA_NINES_H_
