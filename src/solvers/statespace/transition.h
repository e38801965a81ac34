// The matrices A and Q of process.h, for one step.
#ifndef GPDERIV_SOLVERS_STATESPACE_TRANSITION_H_
#define GPDERIV_SOLVERS_STATESPACE_TRANSITION_H_

#include "solvers/statespace/process.h"

namespace gpderiv::statespace {

// After this many time constants nothing is left of the past.
inline constexpr double kForgotten = 80;

// The series of top_moment(), for each even m: 1 / ((m + 1) ... (m + 1 + k)).
inline constexpr auto kMomentSeries = [] {
  std::array<std::array<double, 48>, Markov::kMaxOrder> table{};
  for (std::size_t half = 0; half < table.size(); ++half) {
    double coefficient = 1;
    for (std::size_t k = 0; k < table[half].size(); ++k) {
      table[half][k] = coefficient /= static_cast<double>(k + 2 * half + 1);
    }
  }
  return table;
}();

// int_0^1 exp(-z s) s^m ds, for `fall` = exp(-z) and z <= `most`: an incomplete
// gamma function, by its series for small z and its complement for large.
GPDERIV_INLINE Lanes top_moment(int m, const Lanes& z, const Lanes& fall,
                                double most) {
  const int terms = most < 1. / 64 ? 8 : most < 0.5 ? 14 : most < 3 ? 26 : 48;
  const double* series = kMomentSeries[m / 2].data();
  const Lanes z2 = z * z;
  Lanes even = 0;
  Lanes odd = 0;
  for (int k = terms - 2; k >= 0; k -= 2) {
    even = even * z2 + series[k];
    odd = odd * z2 + series[k + 1];
  }
  const Lanes small = (even + odd * z) * fall;
  const double border = 0.75 * m + 1;
  if (most < border) return small;
  const Lanes inverse = 1 / if_less(z, border, border, z);
  Lanes large = (1 - fall) * inverse;
  for (int k = 1; k <= m; ++k) large = (k * large - fall) * inverse;
  return if_less(z, border, small, large);
}

template <class Size>
GPDERIV_INLINE Lanes dot(const Size& size, const Lanes* a, const Lanes* b) {
  Lanes sum = -0.0;  // Adding to this zero can be optimised away.
  FOR_STATES(int k = 0; k < size.states; ++k) sum += a[k] * b[k];
  return sum;
}

// A is, for each part, `kept` times a shift or a rotation.
template <class Size>
struct Motion {
  Lanes kept[Size::kParts];
  // From a part's first state: h^k / k!, or the rotation's cosine and sine.
  Lanes shift[Size::kStates];

  // state <- A state / kept, within a part whose states from `end` on are zero.
  GPDERIV_INLINE void turn(const Size& size, int part, int end,
                           Lanes* state) const {
    const int first = size.first(part);
    if (size.cyclic(part)) return rotate(first, 1, state);
    FOR_STATES(int i = first; i < end; ++i) {
      FOR_STATES(int j = i + 1; j < end; ++j) {
        state[i] += shift[first + j - i] * state[j];
      }
    }
  }

  // state <- A state.
  GPDERIV_INLINE void apply(const Size& size, Lanes* state) const {
    FOR_STATES(int part = 0; part < size.parts; ++part) {
      turn(size, part, size.first(part + 1), state);
    }
    FOR_STATES(int i = 0; i < size.states; ++i) {
      state[i] *= kept[size.part_of(i)];
    }
  }

  // state <- A' state.
  GPDERIV_INLINE void apply_transposed(const Size& size, Lanes* state) const {
    FOR_STATES(int j = size.states - 1; j >= 0; --j) {
      const int part = size.part_of(j);
      const int first = size.first(part);
      state[j] *= kept[part];
      if (size.cyclic(part) && j == first) rotate(first, -1, state);
    }
    FOR_STATES(int j = size.states - 1; j >= 0; --j) {
      const int part = size.part_of(j);
      const int first = size.cyclic(part) ? j : size.first(part);
      FOR_STATES(int i = first; i < j; ++i) {
        state[j] += shift[first + j - i] * state[i];
      }
    }
  }

 private:
  GPDERIV_INLINE void rotate(int first, double sign, Lanes* state) const {
    const Lanes sine = sign * shift[first + 1];
    const Lanes old = state[first];
    state[first] = shift[first] * old - sine * state[first + 1];
    state[first + 1] = sine * old + shift[first] * state[first + 1];
  }
};

// Q sums weight[k] root[k] root[k]' over states, where root[k] runs from the
// first state of k's part up to k.
template <class Size>
struct Transition : Motion<Size> {
  Lanes weight[Size::kStates];
  Lanes root[Size::kStates][Size::kOrder];

  GPDERIV_INLINE void set_curve(const Size& size, const Process& process,
                                const Lanes& dx) {
    if (size.order > 0) set_part(size, process, 0, dx);
  }

  GPDERIV_INLINE void set_noise(const Size& size, const Process& process,
                                double dx) {
    FOR_STATES(int part = 1; part < size.parts; ++part) {
      set_part(size, process, part, dx);
    }
  }

 private:
  using Motion<Size>::kept;
  using Motion<Size>::shift;

  GPDERIV_INLINE void set_part(const Size& size, const Process& process,
                               int index, const Lanes& dx) {
    const Part& part = process.parts[index];
    const int first = size.first(index);
    const int states = size.first(index + 1) - first;
    Lanes h = part.rate * dx;
    if (part.damped) h = if_less(h, kForgotten, h, kForgotten);
    const Decay step = part.damped ? decay(h) : Decay{1, 0};
    kept[index] = step.kept;
    if (index == 0 || (states > 1 && !size.cyclic(index))) {
      return set_smooth(part, first, states - 1, h, step.kept);
    }
    FOR_STATES(int k = 0; k < states; ++k) {
      weight[first + k] = part.variance * step.lost * (1 + step.kept);
      root[first + k][0] = 0;
      root[first + k][k] = 1;
    }
    for (int lane = 0; size.cyclic(index) && lane < kLanes; ++lane) {
      const double angle = h[lane] * part.frequency[lane] / part.rate[lane];
      shift[first].values[lane] = std::cos(angle);
      shift[first + 1].values[lane] = std::sin(angle);
    }
  }

  GPDERIV_INLINE void set_smooth(const Part& part, int first, int last,
                                 const Lanes& h, const Lanes& survives) {
    const Lanes z = part.damped ? h + h : Lanes(0);
    Lanes moment[2 * Size::kOrder];
    moment[2 * last] = top_moment(2 * last, z, survives * survives, largest(z));
    // Downwards the recurrence only adds, so small steps lose nothing.
    FOR_STATES(int m = 2 * last; m > 0; --m) {
      moment[m - 1] = (z * moment[m] + survives * survives) * (1.0 / m);
    }
    Lanes* power = shift + first;
    power[0] = 1;
    FOR_STATES(int k = 1; k <= last; ++k) {
      power[k] = power[k - 1] * (h * (1.0 / k));
    }
    // Q_ij = intensity h power[a] power[b] moment[a + b]: factorise the Hankel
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
      root[first + last - k][last - k] = power[k];
      FOR_STATES(int a = k + 1; a <= last; ++a) {
        unit[k][a] = column[a] * inverse;
        root[first + last - k][last - a] = unit[k][a] * power[a];
      }
      weight[first + last - k] = part.intensity * h * pivot[k];
    }
  }
};

}  // namespace gpderiv::statespace

#endif  // GPDERIV_SOLVERS_STATESPACE_TRANSITION_H_
