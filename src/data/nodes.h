// The places at which a population's curve meets its subjects' rows: each
// distinct x, or the Gauss nodes of bins in which the curve is a cubic.
#ifndef GPDERIV_DATA_NODES_H_
#define GPDERIV_DATA_NODES_H_

#include <array>
#include <vector>

#include "data/series.h"

namespace gpderiv {

struct Nodes {
  // A row's curve is the sum of these weights times that at some nodes.
  struct Weights {
    Index first;
    Index count;
    std::array<double, 4> values;
  };

  Index size() const { return static_cast<Index>(x.size()); }
  Weights at(double place) const;

  std::vector<double> x;
  // Of each bin: its left end and its first node.
  std::vector<double> edges;
  std::vector<Index> firsts;
  // Likewise, and not kept in a saved fit; 0 for a bin that loses nothing.
  std::vector<double> widths = {};
};

// About `bins` bins with as many rows each, or with 0 a node for each x. The
// nodes' columns are orthogonal under these precisions of the sorted rows.
Nodes place_nodes(const Series& rows, const Vector& precisions, Index bins);

}  // namespace gpderiv

#endif  // GPDERIV_DATA_NODES_H_
