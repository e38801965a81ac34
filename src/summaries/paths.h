// What one path, a draw of a curve on a grid, contributes to a summary.
#ifndef GPDERIV_SUMMARIES_PATHS_H_
#define GPDERIV_SUMMARIES_PATHS_H_

#include <cstddef>

namespace gpderiv::paths {

// A path is judged as (value - centre) / scale. Between the points it strays
// further than at them, by its own roughness times each point's reach.
struct Yardstick {
  std::size_t size;
  const double* centre;
  const double* scale;
  const double* reach;
};

// The largest absolute value of the judged path.
double largest_deviation(const double* path, double roughness,
                         const Yardstick& yardstick);

// Each point claims that the judged path has the sign of `side`, with a
// strength that is linear between points. Returns the strongest claim that the
// path refutes, or 0. A path at exactly zero refutes either sign.
double strongest_refuted(const double* path, double roughness,
                         const Yardstick& yardstick, double side,
                         const double* strength);

struct Top {
  double at;
  double height;
};
// The top of the parabola through the highest point and its neighbours, or the
// highest point itself at an end. `x` increases, and `size` is at least 1.
Top top_of(const double* path, const double* x, std::size_t size);

}  // namespace gpderiv::paths

#endif  // GPDERIV_SUMMARIES_PATHS_H_
