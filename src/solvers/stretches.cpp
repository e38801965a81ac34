#include "solvers/stretches.h"

#include <algorithm>

namespace gpderiv {

// Smooth noise with little white in it is remembered for a number of points,
// however close they are.
std::vector<Stretch> stretches(const Series& rows, const Noise& noise) {
  constexpr Index kLeastMargin = 256;
  constexpr Index kLeastCount = 16384;
  const double* x = rows.x.data();
  const Index n = rows.size();
  const double reach = noise.reach();
  std::vector<Stretch> result;
  for (Index first = 0; first < n; first = result.back().end) {
    const Index back = std::max<Index>(first - kLeastMargin, 0);
    const Index from = std::lower_bound(x, x + back, x[back] - reach) - x;
    const Index ahead =
        std::upper_bound(x + first, x + n, x[first] + reach) - x;
    const Index end =
        std::min(first + std::max(kLeastCount, 8 * (ahead - from)), n);
    const Index on = std::min(end + kLeastMargin, n);
    result.push_back({from, first, end,
                      std::upper_bound(x + on, x + n, x[on - 1] + reach) - x});
  }
  return result;
}

}  // namespace gpderiv
