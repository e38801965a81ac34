#include "solvers/statespace/process.h"

#include <cmath>

namespace gpderiv::statespace {

Process::Process(const Markov& markov, const Hyper* first, std::size_t count)
    : markov(markov),
      terms(first->noise.terms),
      variance(0),
      rate(0),
      white(0),
      term_variance(),
      term_rate() {
  for (int lane = 0; lane < kLanes; ++lane) {
    const Hyper& hyper = first[std::min<std::size_t>(lane, count - 1)];
    variance.values[lane] = hyper.variance;
    white.values[lane] = hyper.noise.white;
    if (markov.order > 0)
      rate.values[lane] = markov.rate / hyper.lengthscale[0];
    for (int k = 0; k < terms; ++k) {
      // A state with no variance at all would overflow the smoother.
      term_variance[k].values[lane] = std::max(hyper.noise.variance[k], 1e-80);
      term_rate[k].values[lane] = 1 / hyper.noise.timescale[k];
    }
  }
  fastest = largest(rate);
  const int last = std::max(markov.order - 1, 0);
  // A damped process of unit intensity settles to this variance.
  const double settled = factorial(2 * last) /
                         (monomial(2, 2 * last + 1) * square(factorial(last)));
  intensity = markov.damped ? variance / settled : variance;
  double coefficient = 1;
  for (std::size_t k = 0; k < series.size(); ++k) {
    coefficient /= static_cast<double>(k) + 2 * last + 1;
    series[k] = coefficient;
  }
}

Lanes Process::derivative_scale(int order) const {
  Lanes result = 1;
  for (int k = 0; k < order; ++k) result *= rate;
  return result;
}

}  // namespace gpderiv::statespace
