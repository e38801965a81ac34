// The filter's backward pass (de Jong 1989). With gain k, loading h, innovation
// v and its variance s, each observation gives
//   u = v / s - k'r,  D = 1 / s + k'N k,
//   r <- r + h u,     N <- N - h k'N - N k h' + D h h',
// and each step r <- A'r, N <- A'N A. The u are V^-1 Z, and D is the diagonal
// of V^-1.
//
// The gradient is sum_ij W_ij dV_ij, with W = V^-1 - u u' summed over columns.
// For a state a whose covariance with the points is K_a, and with the filtered
// mean m and covariance P, point i has
//   H_a = (K_a W)_ii = k_a - u m_a - P_a z,  z = N k + u r.
// A part's variance scales K_0, which gives H_0. Moving the point gives twice
// its slope in time, H_1 - damping H_0; a time scale moves every point.
#ifndef GPDERIV_SOLVERS_STATESPACE_BACKWARD_H_
#define GPDERIV_SOLVERS_STATESPACE_BACKWARD_H_

#include <memory>
#include <vector>

#include "solvers/statespace/filter.h"

namespace gpderiv::statespace {

// What a backward pass is to produce: one of the two.
struct Wanted {
  Gradient* gradients = nullptr;  // One for each lane in use.
  int count = 0;
  Precision* precision = nullptr;  // For the first lane.
};

template <class Size>
class Backward {
 public:
  static constexpr int kStates = Size::kStates;

  // There is room to record `capacity` observations at a time.
  Backward(const Problem& problem, const Wanted& wanted, Index capacity)
      : problem_(problem),
        wanted_(wanted),
        size_(problem.process),
        columns_(problem.series.columns()),
        point_(problem.series.size()),
        stride_(columns_ * (1 + (wanted.gradients ? 2 * size_.parts : 0)) +
                (wanted.gradients ? 2 * size_.parts * size_.states : 0)),
        records_(new Record[capacity]),
        tape_(new Lanes[capacity * stride_]),
        solved_(columns_, 0),
        contrasted_(columns_, 0),
        adjoint_(columns_ * kStates, 0),
        contrasts_(columns_ * columns_, 0) {}

  void set_contrasts(int lane, const Matrix& contrasts) {
    for (Index j = 0; j < contrasts.cols(); ++j) {
      for (Index i = 0; i < columns_; ++i) {
        contrasts_[j * columns_ + i].values[lane] = contrasts(i, j);
      }
    }
  }

  GPDERIV_INLINE void record(const Filter<Size, false>& filter,
                             const Observation& seen) {
    Record& record = records_[recorded_];
    record.seen = seen;
    record.motion = filter.step();
    record.clock = filter.clock;
    record.precision = filter.factor.precision;
    FOR_STATES(int i = 0; i < size_.states; ++i) {
      record.gain[i] = filter.factor.gain[i];
    }
    Lanes* tape = tape_.get() + recorded_++ * stride_;
    tape = std::copy_n(filter.innovations.data(), columns_, tape);
    if (wanted_.gradients == nullptr) return;
    for_each_probed([&](int /*part*/, int state) GPDERIV_LAMBDA {
      filter.factor.covariances(size_, state, tape);
      tape += size_.states;
      for (Index c = 0; c < columns_; ++c) {
        *tape++ = filter.means[c * kStates + state];
      }
    });
  }

  // Undoes the recorded observations, last first.
  GPDERIV_INLINE void rewind() {
    while (recorded_ > 0) {
      const Record& record = records_[--recorded_];
      undo_observation(record, tape_.get() + recorded_ * stride_);
      if (record.seen.moved) undo_step(record.motion);
    }
  }

  void finish() const {
    const Process& process = problem_.process;
    for (int lane = 0; lane < wanted_.count; ++lane) {
      Gradient& gradient = wanted_.gradients[lane];
      gradient.white = white_[lane];
      gradient.log_variance = sums_[0].variance[lane];
      gradient.log_lengthscale = Point::Constant(1, -sums_[0].rate[lane]);
      for (int part = 1; part < process.count; ++part) {
        gradient.blocks[part - 1] = {sums_[part].variance[lane],
                                     -sums_[part].rate[lane],
                                     -sums_[part].frequency[lane]};
      }
    }
  }

 private:
  struct Record {
    Motion<Size> motion;  // Of the step before.
    Lanes gain[kStates];
    Lanes precision;
    Lanes clock;
    Observation seen;
  };
  // Gradients in the logs of a part's parameters.
  struct Sums {
    Lanes variance = 0;
    Lanes rate = 0;
    Lanes frequency = 0;
  };

  // The first two states of each part.
  template <class Visit>
  GPDERIV_INLINE void for_each_probed(const Visit& visit) const {
    FOR_STATES(int i = 0; i < size_.states; ++i) {
      const int part = size_.part_of(i);
      if (i < size_.first(part) + 2) visit(part, i);
    }
  }

  GPDERIV_INLINE Lanes dot(const Lanes* a, const Lanes* b) const {
    return statespace::dot(size_, a, b);
  }

  GPDERIV_INLINE void undo_observation(const Record& record,
                                       const Lanes* tape) {
    const Observation& seen = record.seen;
    if (!seen.steady) information_settling_.reset();
    if (!information_settling_.settled()) {
      FOR_STATES(int i = 0; i < size_.states; ++i) {
        pulled_[i] = dot(information_[i], record.gain);
      }
      diagonal_ = record.precision + dot(record.gain, pulled_);
      if (seen.steady) information_settling_.watch(dot(pulled_, pulled_));
    }
    for (Index c = 0; c < columns_; ++c) {
      solved_[c] =
          tape[c] * record.precision - dot(record.gain, &adjoint_[c * kStates]);
    }
    if (seen.state == Observation::kPoint) {
      --point_;
      if (wanted_.gradients) add_gradient(record, tape + columns_);
    }
    if (wanted_.precision) add_precision(record, tape);
    seen.for_each_seen(size_, [&](int i, double weight) GPDERIV_LAMBDA {
      for (Index c = 0; c < columns_; ++c) {
        adjoint_[c * kStates + i] += weight * solved_[c];
      }
    });
    if (information_settling_.settled()) return;
    Lanes change[kStates];
    FOR_STATES(int i = 0; i < size_.states; ++i) change[i] = pulled_[i];
    seen.for_each_seen(size_, [&](int i, double weight) GPDERIV_LAMBDA {
      change[i] -= diagonal_ * (weight / 2);
    });
    seen.for_each_seen(size_, [&](int i, double weight) GPDERIV_LAMBDA {
      FOR_STATES(int j = 0; j < size_.states; ++j) {
        information_[i][j] -= weight * change[j];
        information_[j][i] -= weight * change[j];
      }
    });
  }

  GPDERIV_INLINE void undo_step(const Motion<Size>& motion) {
    for (Index c = 0; c < columns_; ++c) {
      motion.apply_transposed(size_, &adjoint_[c * kStates]);
    }
    if (wanted_.precision) motion.apply_transposed(size_, step_adjoint_);
    if (information_settling_.settled()) return;
    Lanes half[kStates][kStates];
    for (int i = 0; i < size_.states; ++i) {
      motion.apply_transposed(size_, information_[i]);
      FOR_STATES(int j = 0; j < size_.states; ++j) {
        half[j][i] = information_[i][j];
      }
    }
    for (int i = 0; i < size_.states; ++i) {
      motion.apply_transposed(size_, half[i]);
      for (int j = 0; j <= i; ++j) {
        information_[i][j] = information_[j][i] = half[i][j];
      }
    }
  }

  // With q the covariance of r and the sum of the later u, that sum's variance
  // gains D - 2 k'q (de Jong and Penzer 1998).
  GPDERIV_INLINE void add_precision(const Record& record,
                                    const Lanes* innovations) {
    const bool point = record.seen.state == Observation::kPoint;
    const Lanes shared = dot(record.gain, step_adjoint_);
    const Lanes own = point ? diagonal_ - shared : 0 - shared;
    record.seen.for_each_seen(size_, [&](int i, double weight) GPDERIV_LAMBDA {
      step_adjoint_[i] += weight * own;
    });
    if (!point) return;
    FOR_STATES(int i = 0; i < size_.states; ++i) step_adjoint_[i] -= pulled_[i];
    step_information_ += (own - shared)[0];
    Precision& result = *wanted_.precision;
    for (Index c = 0; c < columns_; ++c)
      result.solved(point_, c) = solved_[c][0];
    if (result.diagonal.size() == 0) return;
    result.diagonal[point_] = diagonal_[0];
    result.steps[point_] = step_information_;
    const double root = std::sqrt(record.precision[0]);
    for (Index c = 0; c < columns_; ++c) {
      result.innovations(point_, c) = innovations[c][0] * root;
    }
  }

  GPDERIV_INLINE void add_gradient(const Record& record, const Lanes* tape) {
    const Series& series = problem_.series;
    const Lanes own = contrast();  // W_ii
    white_ += own * (1 / series.weight_at(point_));
    Lanes z[kStates];
    FOR_STATES(int i = 0; i < size_.states; ++i) z[i] = pulled_[i];
    for (Index c = 0; c < columns_; ++c) {
      FOR_STATES(int i = 0; i < size_.states; ++i) {
        z[i] += contrasted_[c] * adjoint_[c * kStates + i];
      }
    }
    Lanes leverage[kStates];
    for_each_probed([&](int /*part*/, int state) GPDERIV_LAMBDA {
      leverage[state] = record.gain[state] - dot(tape, z);
      tape += size_.states;
      for (Index c = 0; c < columns_; ++c) {
        leverage[state] -= contrasted_[c] * *tape++;
      }
    });
    Lanes place = 0;
    FOR_STATES(int index = size_.order > 0 ? 0 : 1; index < size_.parts;
               ++index) {
      const Part& part = problem_.process.parts[index];
      const int first = size_.first(index);
      const double loading = index == 0 ? 1 : record.seen.loading;
      const Lanes time = index == 0
                             ? record.clock - problem_.process.markov.origin
                             : Lanes(series.x(0, point_));
      // A rough path has two slopes at a point, and this is their mean.
      const bool rough =
          size_.cyclic(index) || size_.first(index + 1) == first + 1;
      Lanes slope = rough ? part.intensity * (own * (loading / 2) - z[first])
                          : leverage[first + 1];
      if (part.damped) slope -= leverage[first];
      slope *= part.rate * (2 * loading);
      if (index == 0) place = slope;
      sums_[index].variance += loading * leverage[first];
      sums_[index].rate += time * slope;
      if (!size_.cyclic(index)) continue;
      sums_[index].frequency -=
          time * part.frequency * (2 * loading) * leverage[first + 1];
    }
    if (wanted_.gradients->places.size() == 0) return;
    for (int lane = 0; lane < wanted_.count; ++lane) {
      wanted_.gradients[lane].places[point_] = place[lane];
      wanted_.gradients[lane].row_variances[point_] = own[lane];
    }
  }

  // Sets C C'u, and returns D - u'C C'u. C is upper triangular.
  GPDERIV_INLINE Lanes contrast() {
    Lanes own = diagonal_;
    for (Index j = 0; j < columns_; ++j) {
      const Lanes* column = &contrasts_[j * columns_];
      Lanes sum = 0;
      for (Index i = 0; i <= j; ++i) sum += column[i] * solved_[i];
      contrasted_[j] = 0;
      for (Index i = 0; i <= j; ++i) contrasted_[i] += column[i] * sum;
      own -= sum * sum;
    }
    return own;
  }

  const Problem& problem_;
  Wanted wanted_;
  Size size_;
  Index columns_;
  Index point_;
  // For each record, the tape has its innovations, and then the row of P and
  // the means of each probed state.
  Index stride_;
  std::unique_ptr<Record[]> records_;
  std::unique_ptr<Lanes[]> tape_;
  Index recorded_ = 0;
  std::vector<Lanes> solved_;  // u
  std::vector<Lanes> contrasted_;
  std::vector<Lanes> adjoint_;  // r, kStates for each column.
  std::vector<Lanes> contrasts_;
  Lanes information_[kStates][kStates] = {};  // N
  Lanes pulled_[kStates] = {};                // N k
  Lanes diagonal_ = 0;
  Lanes step_adjoint_[kStates] = {};  // q
  double step_information_ = 0;
  Settling information_settling_;
  Lanes white_ = 0;
  Sums sums_[Size::kParts];
};

}  // namespace gpderiv::statespace

#endif  // GPDERIV_SOLVERS_STATESPACE_BACKWARD_H_
