// Noise with no curve forgets its past, so a long series of it can be solved in
// stretches that overlap: side by side, in the cache, and in little memory.
#ifndef GPDERIV_SOLVERS_STRETCHES_H_
#define GPDERIV_SOLVERS_STRETCHES_H_

#include <vector>

#include "data/series.h"
#include "model/hyper.h"

namespace gpderiv {

// The points from `from` up to `to` are solved, for those from `first` up to
// `end`, which no other stretch answers for.
struct Stretch {
  Index from;
  Index first;
  Index end;
  Index to;

  Index count() const { return end - first; }
  Index margin() const { return first - from; }
};

std::vector<Stretch> stretches(const Series& rows, const Noise& noise);

}  // namespace gpderiv

#endif  // GPDERIV_SOLVERS_STRETCHES_H_
