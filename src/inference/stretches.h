// The precision of white or AR(1) noise on a long series, a stretch at a time.
#ifndef GPDERIV_INFERENCE_STRETCHES_H_
#define GPDERIV_INFERENCE_STRETCHES_H_

#include <algorithm>
#include <optional>
#include <utility>

#include "inference/model.h"

namespace gpderiv {

// Points [first, first + count) of a series, which are `skip` points into a
// copy that has a margin on each side.
struct Stretch {
  Index first;
  Index count;
  Index skip;
  Series padded;
};

inline Stretch stretch_from(const Series& series, Index first, double margin) {
  constexpr Index kLeastPoints = 16384;
  const Index n = series.size();
  const double* x = series.x.data();
  const auto past = [&](double place) -> Index {
    return std::upper_bound(x, x + n, place) - x;
  };
  const Index end =
      std::max(std::min(first + kLeastPoints, n), past(x[first] + 4 * margin));
  const Index from = std::lower_bound(x, x + n, x[first] - margin) - x;
  const Index size = past(x[end - 1] + margin) - from;
  const auto part = [&](const Vector& all) {
    return all.size() > 0 ? Vector(all.segment(from, size)) : all;
  };
  return {first,
          end - first,
          first - from,
          {series.x.middleCols(from, size),
           series.values.middleCols(from, size), part(series.weight),
           part(series.known), series.trend, series.remainder}};
}

// Calls visit(stretch, its precision). The noise forgets within the margins, so
// stretches give the whole series' answer in little memory. Each is copied
// before the last is visited, so `visit` may overwrite its own values.
template <class Visit>
void for_each_stretch(const Series& series, const Hyper& noise,
                      const Visit& visit) {
  const double margin = 40 * noise.noise.timescale[0];
  const Engine alone;
  std::optional<Stretch> next = stretch_from(series, 0, margin);
  while (next) {
    const Stretch stretch = *std::exchange(next, std::nullopt);
    const Index end = stretch.first + stretch.count;
    if (end < series.size()) next = stretch_from(series, end, margin);
    visit(stretch, alone.solver->precision(stretch.padded, noise));
  }
}

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_STRETCHES_H_
