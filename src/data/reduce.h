// Replaces the points in each bin by their four-point Gauss quadrature: nodes
// as x, weights as precisions, and the bin's cubic as y. The likelihood is
// unchanged for any f that is a cubic in each bin. A width of 0 merges ties.
#ifndef GPDERIV_DATA_REDUCE_H_
#define GPDERIV_DATA_REDUCE_H_

#include <memory>
#include <vector>

#include "data/bins.h"

namespace gpderiv {

struct Reduction {
  std::shared_ptr<const Series> series;
  // The bins that lost anything.
  struct Span {
    double left;
    double right;
    double weight;
  };
  std::vector<Span> spans;
  // The greatest width and weight among them.
  double widest = 0;
  double heaviest = 0;
  // What each of those bins lost, once the adjust terms are allowed for.
  struct Loss {
    double rss;
    double dof;
  };
  std::vector<Loss> losses;
  Loss lost{0, 0};
  // The weights on the rows of `values` that so allow for them.
  Vector response = {};
};

Reduction reduce(const Series& series, const Width& width);

}  // namespace gpderiv

#endif  // GPDERIV_DATA_REDUCE_H_
