// The Kalman filter's walk along a series.
//
// An undamped process is known at its origin, and so is not Markov from the
// left in the simple form. There the walk starts diffuse and, on reaching the
// origin, observes each state as zero with the prior's variance. The two priors
// differ by one part in kDiffuse, and the factored form loses nothing to it.
#ifndef GPDERIV_SOLVERS_STATESPACE_FILTER_H_
#define GPDERIV_SOLVERS_STATESPACE_FILTER_H_

#include <cmath>
#include <vector>

#include "solvers/statespace/factor.h"
#include "support/workers.h"

namespace gpderiv::statespace {

struct Problem {
  const Series& series;
  Process process;
  bool exact;
};

// What an observation saw: a point of the series, or a state at the origin.
struct Sighting {
  static constexpr int kPoint = -1;
  int state;
  double dx;
  const Lanes* innovations;  // One for each column.
};

template <class Size, bool Remembers>
class Filter {
 public:
  static constexpr int kStates = Size::kStates;

  // `first` is the earliest place that the walk must visit.
  Filter(const Problem& problem, double first)
      : size(problem.process.markov.order, problem.process.terms),
        columns(problem.series.columns()),
        factor(),
        means(columns * kStates, 0),
        past_means(Remembers ? means.size() : 0, 0),
        problem_(&problem),
        step_(),
        innovations_(columns, 0) {
    const Series& series = problem.series;
    if (series.size() > 0) {
      first = std::min(first, series.x(0, 0));
      const double last = series.x(0, series.size() - 1);
      slack_ = 4 * kEpsilon *
               (std::abs(series.trend.frame.shift[0]) +
                std::max(std::abs(series.x(0, 0)), std::abs(last)));
    }
    start(problem.process, first);
  }

  // Observes all up to `limit`, then moves there unless it is infinite.
  template <class Witness>
  GPDERIV_INLINE void advance(double limit, Witness& witness) {
    const Series& series = problem_->series;
    const double* x = series.x.data();
    while (true) {
      const double point = next_ < series.size() ? x[next_] : kInfinity;
      const double pin =
          pinned_ < size.order ? problem_->process.markov.origin : kInfinity;
      const double place = std::min(std::min(point, pin), limit);
      if (place == kInfinity) return;
      const double dx = place - position_;
      const bool at_point = point == place;
      const bool steady = move(dx, at_point);
      position_ = place;
      if (!at_point && pin != place) return;
      const int state = at_point ? Sighting::kPoint : pinned_++;
      // Two calls, so that the common one is compiled for its own case.
      if (!at_point) observe(state);
      if (at_point && !steady) observe(Sighting::kPoint);
      update_means(state);
      witness.see(*this, Sighting{state, dx, innovations_.data()});
      if (at_point && ++next_ % kCheckEvery == 0) checkpoint();
    }
  }

  // A point sees f and every term of the noise.
  GPDERIV_INLINE bool sees(int state, int i) const {
    return state == Sighting::kPoint ? i == 0 || i >= size.order : i == state;
  }

  Size size;
  Index columns;
  Factor<Size, Remembers> factor;
  std::vector<Lanes> means;  // kStates for each column.
  std::vector<Lanes> past_means;
  // What the diffuse start adds to the log-determinant.
  LogProduct diffuse;

 private:
  static constexpr Index kCheckEvery = 4096;
  static constexpr int kSteadyAfter = 8;
  static constexpr double kDiffuse = 1e10;

  void start(const Process& process, double first) {
    const Markov& markov = process.markov;
    pinned_ = size.order;
    position_ = -kInfinity;  // An endless step makes a process stationary.
    if (markov.damped) return;
    position_ = std::min(first, markov.origin);
    const Lanes distance = 1 + process.rate * (markov.origin - position_);
    const bool left = position_ < markov.origin;
    Lanes variance = process.variance * distance * (left ? kDiffuse : 1);
    for (int j = size.order - 1; j >= 0; --j) {
      factor.diagonal[j] = variance;
      if (left) diffuse.multiply(variance);
      variance *= distance * distance;
    }
    for (int k = size.order; k < size.states; ++k) {
      factor.diagonal[k] = process.term_variance[k - size.order];
    }
    if (left) pinned_ = 0;
  }

  // True if the gains have settled, and stand for this step too.
  GPDERIV_INLINE bool move(double dx, bool to_point) {
    const Series& series = problem_->series;
    // Steps that differ only by the rounding of x are the same step.
    const bool same = std::abs(dx - dx_) <= std::min(slack_, 1e-6 * dx_);
    const bool repeats =
        !Remembers && same && to_point && next_ > 0 && !problem_->exact &&
        series.weight_at(next_) == series.weight_at(next_ - 1) &&
        series.known_at(next_) == series.known_at(next_ - 1);
    if (!repeats) {
      calm_ = 0;
    } else if (calm_ < kSteadyAfter) {
      const Lanes change = factor.gain[0] / earlier_gain_ - 1;
      calm_ = largest(change * change) < 1e-24 ? calm_ + 1 : 0;
      earlier_gain_ = factor.gain[0];
    }
    if (!(dx > 0)) return false;
    if (!same) step_.set(size, problem_->process, dx_ = dx);
    for (Index c = 0; c < columns; ++c) step_.apply(size, &means[c * kStates]);
    if (calm_ == kSteadyAfter) return true;
    factor.predict(size, step_);
    return false;
  }

  GPDERIV_INLINE void observe(int state) {
    const Series& series = problem_->series;
    Lanes loading[kStates];
    Lanes noise = problem_->process.variance;
    if (state == Sighting::kPoint) {
      noise = problem_->process.white;
      if (series.weight.size() > 0) noise *= 1 / series.weight[next_];
      if (series.known.size() > 0) noise += series.known[next_];
    }
    FOR_STATES(int j = 0; j < size.states; ++j) {
      loading[j] = -0.0;  // Adding to this zero can be optimised away.
      FOR_STATES(int i = 0; i <= j; ++i) {
        if (sees(state, i)) loading[j] += factor.unit(i, j);
      }
    }
    factor.observe(size, loading, noise);
  }

  GPDERIV_INLINE void update_means(int state) {
    const Series& series = problem_->series;
    const Frame& frame = series.trend.frame;
    const Index trend = series.trend.degree + 1;
    const double u = (position_ - frame.centre[0]) / frame.span[0];
    const int past_states = factor.remembered(size);
    double power = 1;
    for (Index c = 0; c < columns; ++c) {
      Lanes* mean = &means[c * kStates];
      Lanes innovation;
      if (state == Sighting::kPoint) {
        innovation = c < trend ? power : series.values(c - trend, next_);
        if (c < trend) power *= u;
        FOR_STATES(int i = 0; i < size.states; ++i) {
          if (sees(Sighting::kPoint, i)) innovation -= mean[i];
        }
      } else {
        innovation = 0 - mean[state];
      }
      innovations_[c] = innovation;
      FOR_STATES(int i = 0; i < size.states; ++i) {
        mean[i] += factor.gain[i] * innovation;
      }
      FOR_STATES(int i = 0; i < past_states; ++i) {
        past_means[c * kStates + i] += factor.past_gain[i] * innovation;
      }
    }
  }

  const Problem* problem_;
  Transition<Size> step_;
  std::vector<Lanes> innovations_;
  Lanes earlier_gain_ = 1;
  double position_ = 0;
  double dx_ = -1;
  double slack_ = 0;
  Index next_ = 0;
  int pinned_ = 0;
  int calm_ = 0;
};

}  // namespace gpderiv::statespace

#endif  // GPDERIV_SOLVERS_STATESPACE_FILTER_H_
