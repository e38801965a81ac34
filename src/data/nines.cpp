#include "data/nines.h"

#include <cmath>

namespace gpderiv {
namespace {

bool is_nines(double size) {
  constexpr int kMostDigits = 12;
  double above = 10;
  while (above < size && above < 1e20) above *= 10;
  const double shortfall = 1 - size / above;
  if (!(shortfall < 1.001e-3 && shortfall > 0)) return false;
  // k nines fall short of a power of ten by one part in 10^k.
  const double digits = -std::log10(shortfall);
  return digits < kMostDigits + 0.5 &&
         std::abs(shortfall - std::pow(10.0, -std::round(digits))) < 1e-14;
}

}  // namespace

std::vector<int> find_nines(const double* values, std::ptrdiff_t count) {
  std::vector<int> rows;
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    const double size = std::abs(values[i]);
    if (size > 9.98 && is_nines(size)) rows.push_back(static_cast<int>(i + 1));
  }
  return rows;
}

}  // namespace gpderiv
