// The state's covariance as U D U', with U unit upper triangular. Variances
// are only ever added or scaled, so tiny steps, long length-scales and almost
// no noise keep their digits.
#ifndef GPDERIV_SOLVERS_STATESPACE_FACTOR_H_
#define GPDERIV_SOLVERS_STATESPACE_FACTOR_H_

#include "solvers/statespace/transition.h"

namespace gpderiv::statespace {

// The state is its mean + U e, with independent e_j of variance D_j. If
// `Remembers`, an earlier state is followed too, as its mean + M e + r, where r
// is independent of the present and the future.
template <class Size, bool Remembers>
struct Factor {
  static constexpr int kStates = Size::kStates;
  static constexpr int kPast = Remembers ? kStates : 1;

  Lanes upper[kStates][kStates];  // upper[j][i] is U_ij, for i < j.
  Lanes diagonal[kStates];
  Lanes past[kPast][kPast];      // past[j][i] is M_ij.
  Lanes leftover[kPast][kPast];  // The covariance of r, for i <= j.

  // Set by observe().
  Lanes gain[kStates];
  Lanes past_gain[kPast];
  Lanes variance;  // Of the innovation.
  Lanes precision;

  GPDERIV_INLINE Lanes unit(int i, int j) const {
    return i < j ? upper[j][i] : Lanes(i == j ? 1 : 0);
  }

  // Row i of P.
  GPDERIV_INLINE void covariances(const Size& size, int i, Lanes* row) const {
    FOR_STATES(int k = 0; k < size.states; ++k) row[k] = 0;
    FOR_STATES(int j = i; j < size.states; ++j) {
      const Lanes spread = unit(i, j) * diagonal[j];
      FOR_STATES(int k = 0; k <= j; ++k) row[k] += spread * unit(k, j);
    }
  }

  // Makes the present state the one that is remembered.
  GPDERIV_INLINE void remember(const Size& size) {
    for (int j = 0; j < size.states; ++j) {
      for (int i = 0; i < size.states; ++i) {
        past[j][i] = unit(i, j);
        leftover[j][i] = 0;
      }
    }
  }

  // P <- A P A' + Q.
  GPDERIV_INLINE void predict(const Size& size, const Transition<Size>& step) {
    carry(size, step);
    FOR_STATES(int k = 0; k < size.states; ++k) {
      const int first = size.first(size.part_of(k));
      Lanes column[kStates];
      FOR_STATES(int i = 0; i <= k; ++i) {
        column[i] = i < first ? Lanes(0) : step.root[k][i - first];
      }
      add(size, k, step.weight[k], column);
    }
  }

  // Bierman's update, for an observation of loading'e plus noise.
  GPDERIV_INLINE void observe(const Size& size, const Lanes* loading,
                              const Lanes& noise) {
    const int past_states = remembered(size);
    Lanes total = noise;
    Lanes inverse = 0;
    Lanes sum[kStates];
    Lanes past_sum[kPast] = {};
    FOR_STATES(int j = 0; j < size.states; ++j) {
      const Lanes spread = diagonal[j] * loading[j];
      const Lanes pull = loading[j] * inverse;
      const Lanes before = total;
      total += spread * loading[j];
      inverse = 1 / total;
      diagonal[j] *= before * inverse;
      const auto update = [&](Lanes& entry, Lanes& running) GPDERIV_LAMBDA {
        const Lanes old = entry;
        entry -= pull * running;
        running += spread * old;
      };
      FOR_STATES(int i = 0; i < j; ++i) update(upper[j][i], sum[i]);
      FOR_STATES(int i = 0; i < past_states; ++i) {
        update(past[j][i], past_sum[i]);
      }
      sum[j] = spread;
    }
    variance = total;
    precision = size.states > 0 ? inverse : 1 / total;
    FOR_STATES(int i = 0; i < size.states; ++i) gain[i] = sum[i] * inverse;
    FOR_STATES(int i = 0; i < past_states; ++i) {
      past_gain[i] = past_sum[i] * inverse;
    }
  }

  GPDERIV_INLINE static int remembered(const Size& size) {
    return Remembers ? size.states : 0;
  }

 private:
  // P <- A P A'. A U is triangular again, but for rotations; its diagonal moves
  // into D.
  GPDERIV_INLINE void carry(const Size& size, const Motion<Size>& step) {
    constexpr double kLeast = 1e-200;  // Spares add() a division of 0 by 0.
    const int past_states = remembered(size);
    FOR_STATES(int j = 0; j < size.states; ++j) {
      const int own = size.part_of(j);
      const Lanes undo = 1 / step.kept[own];
      Lanes* column = upper[j];
      column[j] = 1;
      if (size.cyclic(own) && j == size.first(own)) column[j + 1] = 0;
      step.turn(size, own, j + 1, column);
      FOR_STATES(int part = 0; part < size.parts; ++part) {
        if (part < own) step.turn(size, part, size.first(part + 1), column);
      }
      const int first = size.first(own);
      FOR_STATES(int i = 0; i < first; ++i) {
        column[i] *= step.kept[size.part_of(i)] * undo;
      }
      FOR_STATES(int i = 0; i < past_states; ++i) past[j][i] *= undo;
      diagonal[j] = diagonal[j] * (step.kept[own] * step.kept[own]) + kLeast;
      if (size.cyclic(own) && j > size.first(own)) straighten(size, j - 1);
    }
  }

  // Makes columns j and j + 1 unit triangular again after a rotation, whose
  // determinant of 1 is what the first is left with.
  GPDERIV_INLINE void straighten(const Size& size, int j) {
    const Lanes a = upper[j][j + 1];
    const Lanes b = upper[j + 1][j + 1];
    const Lanes total = diagonal[j] * a * a + diagonal[j + 1] * b * b;
    const Lanes left = diagonal[j] / total;
    const Lanes right = diagonal[j + 1] / total;
    const auto mix = [&](Lanes& first, Lanes& second) GPDERIV_LAMBDA {
      const Lanes old = first;
      first = b * old - a * second;
      second = left * a * old + right * b * second;
    };
    FOR_STATES(int i = 0; i <= j; ++i) mix(upper[j][i], upper[j + 1][i]);
    const int past_states = remembered(size);
    FOR_STATES(int i = 0; i < past_states; ++i) {
      mix(past[j][i], past[j + 1][i]);
    }
    diagonal[j] *= right;
    diagonal[j + 1] = total;
  }

  // P <- P + weight column column', where the column ends at row `last`, by
  // Gentleman's rotations, which are stable for weights of any size.
  GPDERIV_INLINE void add(const Size& size, int last, const Lanes& start,
                          Lanes* column) {
    const int past_states = remembered(size);
    Lanes weight = start;
    Lanes past_column[kPast] = {};
    FOR_STATES(int j = last; j >= 0; --j) {
      const Lanes head = column[j];
      const Lanes weighted = weight * head;
      const Lanes total = diagonal[j] + weighted * head;
      const Lanes inverse = 1 / total;
      const Lanes cosine = diagonal[j] * inverse;
      const Lanes sine = weighted * inverse;
      diagonal[j] = total;
      weight *= cosine;
      const auto rotate = [&](Lanes& entry, Lanes& rest) GPDERIV_LAMBDA {
        const Lanes old = entry;
        entry = cosine * old + sine * rest;
        rest -= head * old;
      };
      FOR_STATES(int i = 0; i < j; ++i) rotate(upper[j][i], column[i]);
      FOR_STATES(int i = 0; i < past_states; ++i) {
        rotate(past[j][i], past_column[i]);
      }
    }
    FOR_STATES(int j = 0; j < past_states; ++j) {
      const Lanes weighted = weight * past_column[j];
      FOR_STATES(int i = 0; i <= j; ++i) {
        leftover[j][i] += weighted * past_column[i];
      }
    }
  }
};

}  // namespace gpderiv::statespace

#endif  // GPDERIV_SOLVERS_STATESPACE_FACTOR_H_
