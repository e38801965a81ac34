// The Markov form of the prior and the noise, in lanes.
//
// In time s = rate x, the kernel's states are g_k = (D + damping)^k f. Then
// g_k' = g_(k+1) - damping g_k, so a step h has the triangular transition
//   A_ij = exp(-damping h) h^(j - i) / (j - i)!
// and, with a = order - 1 - i and b = order - 1 - j, the process noise
//   Q_ij = intensity int_0^h exp(-2 damping s) s^(a + b) ds / (a! b!).
// The AR(1) terms of the noise follow as one state each.
#ifndef GPDERIV_SOLVERS_STATESPACE_PROCESS_H_
#define GPDERIV_SOLVERS_STATESPACE_PROCESS_H_

#include <algorithm>
#include <array>

#include "solvers/solver.h"
#include "support/lanes.h"

// A loop over states. Files that fix the sizes have it unrolled.
#ifdef GPDERIV_FIXED_SIZES
#define FOR_STATES _Pragma("GCC unroll 20") for
#else
#define FOR_STATES for
#endif

namespace gpderiv::statespace {

template <int Order, int Terms>
struct FixedSize {
  static constexpr int kOrder = Order > 0 ? Order : 1;  // Capacities.
  static constexpr int kStates = Order + Terms;
  FixedSize(int /*order*/, int /*terms*/) {}
  static constexpr int order = Order;
  static constexpr int states = Order + Terms;
};

struct AnySize {
  static constexpr int kOrder = Markov::kMaxOrder;
  static constexpr int kStates = Markov::kMaxOrder + Noise::kMaxTerms;
  AnySize(int order, int terms) : order(order), states(order + terms) {}
  int order;
  int states;
};

// Up to four hyperparameter values; spare lanes repeat the last.
struct Process {
  Markov markov;
  int terms;
  Lanes variance;
  Lanes intensity;
  Lanes rate;
  Lanes white;
  std::array<Lanes, Noise::kMaxTerms> term_variance;
  std::array<Lanes, Noise::kMaxTerms> term_rate;
  double fastest;
  // Coefficients of the series in top_moment().
  std::array<double, 48> series;

  Process(const Markov& markov, const Hyper* first, std::size_t count);
  // Turns a derivative of f in s into one in x.
  Lanes derivative_scale(int order) const;
};

// After this many time constants nothing is left of the past.
inline constexpr double kForgotten = 80;

// int_0^1 exp(-z s) s^m ds, for `fall` = exp(-z) and z <= `most`: an incomplete
// gamma function, by its series for small z and its complement for large.
GPDERIV_INLINE Lanes top_moment(const Process& process, int m, const Lanes& z,
                                const Lanes& fall, double most) {
  const int terms = most < 1. / 64 ? 8 : most < 0.5 ? 14 : most < 3 ? 26 : 48;
  const Lanes z2 = z * z;
  Lanes even = 0;
  Lanes odd = 0;
  for (int k = terms - 2; k >= 0; k -= 2) {
    even = even * z2 + process.series[k];
    odd = odd * z2 + process.series[k + 1];
  }
  const Lanes small = (even + odd * z) * fall;
  const double border = 0.75 * m + 1;
  if (most < border) return small;
  const Lanes inverse = 1 / if_less(z, border, border, z);
  Lanes large = (1 - fall) * inverse;
  for (int k = 1; k <= m; ++k) large = (k * large - fall) * inverse;
  return if_less(z, border, small, large);
}

// A and Q for one step, where Q sums weight[k] root[k] root[k]' over states.
template <class Size>
struct Transition {
  Lanes shift[Size::kOrder];  // h^k / k!
  Lanes kept[Size::kStates];  // The diagonal of A.
  Lanes weight[Size::kStates];
  Lanes root[Size::kOrder][Size::kOrder];

  GPDERIV_INLINE void set(const Size& size, const Process& process, double dx) {
    if (size.order > 0) set_kernel(size, process, dx);
    FOR_STATES(int k = size.order; k < size.states; ++k) {
      const Lanes h = process.term_rate[k - size.order] * dx;
      const Decay step = decay(if_less(h, kForgotten, h, kForgotten));
      kept[k] = step.kept;
      weight[k] =
          process.term_variance[k - size.order] * step.lost * (1 + step.kept);
    }
  }

  // state <- A state.
  GPDERIV_INLINE void apply(const Size& size, Lanes* state) const {
    FOR_STATES(int i = 0; i < size.states; ++i) {
      Lanes sum = state[i];
      FOR_STATES(int j = i + 1; j < size.order; ++j) {
        sum += shift[j - i] * state[j];
      }
      state[i] = sum * kept[i];
    }
  }

 private:
  GPDERIV_INLINE void set_kernel(const Size& size, const Process& process,
                                 double dx) {
    const int last = size.order - 1;
    Lanes h = process.rate * dx;
    Lanes z = 0;
    Lanes survives = 1;
    Lanes moment[2 * Size::kOrder];
    moment[2 * last] = process.series[0];
    if (process.markov.damped) {
      const double most = process.fastest * dx;
      if (most > kForgotten) h = if_less(h, kForgotten, h, kForgotten);
      z = h + h;
      survives = decay(h).kept;
      moment[2 * last] =
          top_moment(process, 2 * last, z, survives * survives, 2 * most);
    }
    // Downwards the recurrence only adds, so small steps lose nothing.
    FOR_STATES(int m = 2 * last; m > 0; --m) {
      moment[m - 1] = (z * moment[m] + survives * survives) * (1.0 / m);
    }
    shift[0] = 1;
    FOR_STATES(int k = 1; k <= last; ++k) {
      shift[k] = shift[k - 1] * (h * (1.0 / k));
    }
    // Q_ij = intensity h shift[a] shift[b] moment[a + b]: factorise the Hankel
    // matrix of moments, whose scale does not depend on h.
    Lanes unit[Size::kOrder][Size::kOrder];
    Lanes pivot[Size::kOrder];
    FOR_STATES(int k = 0; k <= last; ++k) {
      Lanes column[Size::kOrder];
      FOR_STATES(int a = k; a <= last; ++a) column[a] = moment[a + k];
      FOR_STATES(int j = 0; j < k; ++j) {
        const Lanes factor = unit[j][k] * pivot[j];
        FOR_STATES(int a = k; a <= last; ++a) column[a] -= factor * unit[j][a];
      }
      pivot[k] = column[k];
      const Lanes inverse = 1 / pivot[k];
      root[last - k][last - k] = shift[k];
      FOR_STATES(int a = k + 1; a <= last; ++a) {
        unit[k][a] = column[a] * inverse;
        root[last - k][last - a] = unit[k][a] * shift[a];
      }
      weight[last - k] = process.intensity * h * pivot[k];
      kept[k] = survives;
    }
  }
};

}  // namespace gpderiv::statespace

#endif  // GPDERIV_SOLVERS_STATESPACE_PROCESS_H_
