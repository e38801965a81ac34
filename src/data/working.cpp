#include "data/working.h"

#include <algorithm>

#include "data/sample.h"

namespace gpderiv {

void adapt_rows(const Adaptation& adaptation, Series& rows) {
  const PseudoData& pseudo = adaptation.pseudo;
  if (pseudo.y.size() > 0) rows.y() = pseudo.y.transpose();
  if (pseudo.known.size() > 0) rows.known = pseudo.known;
  rows.scale = pseudo.scale;
  if (adaptation.log_scales.size() > 0) {
    if (rows.scale.size() == 0) rows.scale.setOnes(rows.size());
    for (Index i = 0; i < rows.size(); ++i)
      rows.scale[i] *= adaptation.scale_at(rows.x(0, i));
  }
  rows.weight = rows.scale.array().square().inverse();
  rows.trend.steps = adaptation.steps;
}

std::vector<Index> fitted_points(const Adaptation& adaptation, Index count) {
  std::vector<Index> points;
  const std::vector<Index>& outliers = adaptation.outliers;
  const Index stride = adaptation.stride;
  if (outliers.empty() && stride == 1) return points;
  for (Index i = (count - 1) % stride / 2; i < count; i += stride) {
    if (!std::binary_search(outliers.begin(), outliers.end(), i))
      points.push_back(i);
  }
  return points;
}

// The scatter of a smooth process grows 16-fold when the lag doubles, and that
// of Brownian motion twofold, until the lag reaches the length of a wiggle.
Index oversampling(const Series& series, double cutoff) {
  // The wiggles might be the adjust terms'.
  if (series.values.rows() > 1) return 1;
  constexpr double kSmoothGrowth = 3;
  // The wiggles are noise only if there are many, and they are the lesser part.
  constexpr double kLeastPoints = 30;
  constexpr double kFewestKept = 60;
  constexpr double kGreatestShare = 0.4;
  std::vector<double> scatter = scatter_by_lag(series, 0, 2);
  if (!(scatter.back() > kSmoothGrowth * scatter.front())) return 1;
  scatter = scatter_by_lag(series, 0, series.size());
  std::size_t octave = 0;
  while (octave + 1 < scatter.size() &&
         scatter[octave + 1] > kSmoothGrowth * scatter[octave]) {
    ++octave;
  }
  const double wiggle = std::ldexp(1.0, static_cast<int>(octave));
  const double stride =
      std::min(wiggle, std::floor(series.rows() / kFewestKept));
  const double whole = (series.y().array() - series.y().mean()).square().mean();
  const double spacing = series.trend.frame.span[0] / series.rows();
  if (series.rows() < kLeastPoints * wiggle || cutoff < 8 * stride * spacing)
    return 1;
  // The scatter of noise then levels off, while that of a cycle falls again.
  double highest = 0;
  for (const double wiggles : {1.0, 1.5, 2.0, 2.5, 3.0, 4.0}) {
    const double level =
        scatter_at(series, static_cast<Index>(wiggles * wiggle), 0);
    if (level < highest / 2 || (wiggles <= 2 && level > kGreatestShare * whole))
      return 1;
    highest = std::max(highest, level);
  }
  return std::max<Index>(static_cast<Index>(stride), 1);
}

}  // namespace gpderiv
