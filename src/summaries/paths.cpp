#include "summaries/paths.h"

#include <algorithm>
#include <cmath>

namespace gpderiv::paths {

double largest_deviation(const double* path, double roughness,
                         const Yardstick& yardstick) {
  double largest = 0;
  for (std::size_t i = 0; i < yardstick.size; ++i) {
    const double distance = std::abs(path[i] - yardstick.centre[i]) +
                            roughness * yardstick.reach[i];
    largest = std::max(largest, distance / yardstick.scale[i]);
  }
  return largest;
}

double strongest_refuted(const double* path, double roughness,
                         const Yardstick& yardstick, double side,
                         const double* strength) {
  const auto clearance = [&](std::size_t i) {
    return side * (path[i] - yardstick.centre[i]) -
           roughness * yardstick.reach[i];
  };
  double strongest = 0;
  for (std::size_t i = 0; i < yardstick.size; ++i) {
    if (clearance(i) > 0) continue;
    strongest = std::max(strongest, strength[i]);
    // The claims are wrong as far as where the path crosses zero. Before the
    // first point, i - 1 wraps round to beyond the last.
    for (const std::size_t next : {i - 1, i + 1}) {
      if (next >= yardstick.size || clearance(next) <= 0) continue;
      const double here = clearance(i) / yardstick.scale[i];
      const double there = clearance(next) / yardstick.scale[next];
      const double rise = strength[next] - strength[i];
      strongest =
          std::max(strongest, strength[i] + rise * here / (here - there));
    }
  }
  return strongest;
}

Top top_of(const double* path, const double* x, std::size_t size) {
  const auto i =
      static_cast<std::size_t>(std::max_element(path, path + size) - path);
  if (i == 0 || i + 1 == size) return {x[i], path[i]};
  const double before = x[i] - x[i - 1];
  const double after = x[i + 1] - x[i];
  const double rise = path[i] - path[i - 1];
  const double fall = path[i] - path[i + 1];
  // In units of the shorter step, which also limits the shift: the longer one
  // may be a gap in the grid.
  const double step = std::min(before, after);
  const double left = before / step;
  const double right = after / step;
  const double bend = (rise / left + fall / right) / (left + right);
  if (bend <= 0) return {x[i], path[i]};
  const double slope = rise / left - bend * left;
  const double shift = std::clamp(slope / (2 * bend), -1.0, 1.0);
  return {x[i] + shift * step, path[i] + shift * (slope - bend * shift)};
}

}  // namespace gpderiv::paths
