#include "data/nodes.h"

#include <algorithm>
#include <numeric>

#include "data/bins.h"
#include "data/reduce.h"

namespace gpderiv {

// Lagrange's formula.
Nodes::Weights Nodes::at(double place) const {
  const auto bin = static_cast<std::size_t>(
      std::upper_bound(edges.begin() + 1, edges.end(), place) - edges.begin() -
      1);
  const Index end = bin + 1 < firsts.size() ? firsts[bin + 1] : size();
  Weights weights{firsts[bin], end - firsts[bin], {1, 1, 1, 1}};
  const double* own = &x[weights.first];
  for (Index a = 0; a < weights.count; ++a) {
    for (Index b = 0; b < weights.count; ++b) {
      if (a != b) weights.values[a] *= (place - own[b]) / (own[a] - own[b]);
    }
  }
  return weights;
}

Nodes place_nodes(const Series& rows, const Vector& precisions, Index bins) {
  Series places;
  places.x = rows.x;
  places.values.setZero(1, rows.size());
  places.weight = precisions;
  places.trend = rows.trend;
  places.remainder.gram.setZero(1, 1);
  const std::shared_ptr<const Series> distinct = reduce(places, {0}).series;
  Nodes nodes;
  const auto open_bin = [&](double edge, double width) {
    nodes.edges.push_back(edge);
    nodes.firsts.push_back(nodes.size());
    nodes.widths.push_back(width);
  };
  const Index parts = std::max<Index>(bins, 1);
  const double* x = distinct->x.data();
  for (Index part = 0, first = 0; part < parts; ++part) {
    const double last = rows.x(0, (part + 1) * (rows.size() - 1) / parts);
    std::vector<Index> chosen(
        std::upper_bound(x + first, x + distinct->size(), last) - x - first);
    if (chosen.empty()) continue;
    std::iota(chosen.begin(), chosen.end(), first);
    first = chosen.back() + 1;
    const Series piece = distinct->subset(chosen);
    // Sparse tails must not make bins much wider than the rest.
    const double widest =
        bins > 0 ? 2 * rows.trend.frame.span[0] / static_cast<double>(bins) : 0;
    for_each_bin(piece, {widest}, [&](const Bin& bin) {
      if (bin.fit == Bin::Fit::kCubic) {
        open_bin(piece.x(0, bin.first), 2 * bin.half);
        const Eigen::Vector4d places = gauss_rule(bin).places;
        nodes.x.insert(nodes.x.end(), places.data(), places.data() + 4);
        return;
      }
      for (Index i = bin.first; i < bin.first + bin.count; ++i) {
        open_bin(piece.x(0, i), 0);
        nodes.x.push_back(piece.x(0, i));
      }
    });
  }
  return nodes;
}

}  // namespace gpderiv
