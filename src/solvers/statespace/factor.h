// The state's covariance as U D U', with U unit upper triangular. Variances
// are only ever added or scaled, so tiny steps, long length-scales and almost
// no noise keep their digits.
#ifndef GPDERIV_SOLVERS_STATESPACE_FACTOR_H_
#define GPDERIV_SOLVERS_STATESPACE_FACTOR_H_

#include "solvers/statespace/process.h"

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
      Lanes column[kStates];
      FOR_STATES(int i = 0; i <= k; ++i) {
        column[i] = k < size.order ? step.root[k][i] : Lanes(i == k ? 1 : 0);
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
  // P <- A P A'. A U is triangular again; its diagonal moves into D.
  GPDERIV_INLINE void carry(const Size& size, const Transition<Size>& step) {
    constexpr double kLeast = 1e-200;  // Spares add() a division of 0 by 0.
    const int past_states = remembered(size);
    FOR_STATES(int j = 0; j < size.states; ++j) {
      const int end = j < size.order ? j + 1 : size.order;
      const Lanes undo = 1 / step.kept[j < size.order ? 0 : j];
      FOR_STATES(int i = 0; i < j; ++i) {
        Lanes sum = upper[j][i];
        FOR_STATES(int k = i + 1; k < end; ++k) {
          sum += step.shift[k - i] * unit(k, j);
        }
        upper[j][i] = j < size.order ? sum : sum * (step.kept[i] * undo);
      }
      FOR_STATES(int i = 0; i < past_states; ++i) past[j][i] *= undo;
      diagonal[j] = diagonal[j] * (step.kept[j] * step.kept[j]) + kLeast;
    }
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
