#include "solvers/statespace/transition.h"
#include "support/workers.h"

namespace gpderiv {

// state <- A state + the root of Q times normal values, from an endless step.
Vector draw_blocks(const Noise& noise, const Vector& x, Normals& normals) {
  using statespace::AnySize;
  constexpr Index kChunk = 4096;
  const Hyper hyper{0, Point(), noise};
  const statespace::Process process(Markov(), &hyper, 1);
  const AnySize size(process);
  statespace::Transition<AnySize> step{};
  Lanes state[AnySize::kStates] = {};
  Vector result = Vector::Zero(x.size());
  Matrix shocks;
  double last_dx = 0;
  for (Index i = 0; i < x.size(); ++i) {
    if (i % kChunk == 0) {
      checkpoint();
      shocks = normals.take(size.states, std::min(kChunk, x.size() - i));
    }
    const double dx = i > 0 ? x[i] - x[i - 1] : kInfinity;
    if (dx != last_dx) step.set_noise(size, process, last_dx = dx);
    step.apply(size, state);
    for (int k = 0; k < size.states; ++k) {
      const int first = size.first(size.part_of(k));
      const double shock = std::sqrt(step.weight[k][0]) * shocks(k, i % kChunk);
      for (int j = first; j <= k; ++j) {
        state[j] += shock * step.root[k][j - first];
      }
    }
    for (int part = 1; part < size.parts; ++part) {
      result[i] += state[size.first(part)][0];
    }
  }
  return result;
}

}  // namespace gpderiv
