#include "solvers/statespace/process.h"

#include <cmath>

namespace gpderiv::statespace {
namespace {

// The variance to which a damped process of unit intensity settles.
double settled_variance(int order) {
  const int last = std::max(order - 1, 0);
  return factorial(2 * last) /
         (monomial(2, 2 * last + 1) * square(factorial(last)));
}

}  // namespace

Process::Process(const Markov& markov, const Hyper* first, std::size_t count)
    : markov(markov),
      noise(first->noise),
      count(1 + noise.count),
      white(0),
      warps() {
  parts[0].states = markov.order;
  parts[0].damped = markov.damped;
  for (int lane = 0; lane < kLanes; ++lane) {
    const Hyper& hyper = first[std::min<std::size_t>(lane, count - 1)];
    white.values[lane] = hyper.noise.white;
    warps[lane] = hyper.warp.get();
    parts[0].variance.values[lane] = hyper.variance;
    if (markov.order > 0) {
      parts[0].rate.values[lane] = markov.rate / hyper.lengthscale[0];
    }
    Part* part = &parts[1];
    for (const Block& block : hyper.noise) {
      part->states = block.states();
      part->cyclic = block.cyclic();
      // A state with no variance at all would overflow the smoother.
      part->variance.values[lane] = std::max(block.variance, 1e-80);
      part->rate.values[lane] = block.rate();
      part->frequency.values[lane] = block.frequency();
      ++part;
    }
  }
  for (int k = 0; k < this->count; ++k) {
    Part& part = parts[k];
    part.intensity =
        part.variance /
        (part.damped ? settled_variance(part.cyclic ? 1 : part.states) : 1);
  }
}

void Process::chain_rule(double x, int order, Lanes* weights) const {
  std::fill_n(weights, order, 0);
  weights[order] = 1;
  for (int lane = 0; warped() && order > 0 && lane < kLanes; ++lane) {
    const Point bell = warps[lane]->chain_rule(x, order);
    for (int k = 0; k <= order; ++k) weights[k].values[lane] = bell[k];
  }
  Lanes power = 1;
  for (int k = 0; k <= order; ++k) {
    weights[k] *= power;
    power *= parts[0].rate;
  }
}

AnySize::AnySize(const Process& process)
    : order(process.markov.order), parts(process.count) {
  for (int part = 0; part < parts; ++part) {
    cyclic_[part] = process.parts[part].cyclic;
    std::fill_n(part_of_.begin() + states, process.parts[part].states, part);
    first_[part + 1] = states += process.parts[part].states;
  }
}

}  // namespace gpderiv::statespace
