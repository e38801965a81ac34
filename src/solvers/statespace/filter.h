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
#include "support/algebra.h"
#include "support/workers.h"

namespace gpderiv::statespace {

struct Problem {
  const Series& series;
  Process process;
  bool exact;
};

// What the filter has just observed: a point of the series, or one of the
// curve's states at the origin.
struct Observation {
  static constexpr int kPoint = -1;
  int state;
  double loading;  // Of the noise's blocks.
  bool moved;      // Whether a step came before it.
  bool steady;     // Whether that step and the gains repeat the last ones.

  // Calls visit(state, weight) for each state that it sees.
  template <class Size, class Visit>
  GPDERIV_INLINE void for_each_seen(const Size& size,
                                    const Visit& visit) const {
    if (state > kPoint) return visit(state, 1);
    if (size.order > 0) visit(0, 1);
    FOR_STATES(int part = 1; part < size.parts; ++part) {
      visit(size.first(part), loading);
    }
  }
};

// Whether a recursion has settled, from one of its values.
class Settling {
 public:
  GPDERIV_INLINE bool settled() const { return calm_ == kCalmSteps; }
  GPDERIV_INLINE void reset() { calm_ = 0; }
  GPDERIV_INLINE void watch(const Lanes& value) {
    const Lanes change = (value + 1e-300) / earlier_ - 1;
    calm_ = largest(change * change) < 1e-24 ? calm_ + 1 : 0;
    earlier_ = value + 1e-300;
  }

 private:
  static constexpr int kCalmSteps = 8;
  Lanes earlier_ = 1;
  int calm_ = 0;
};

template <class Size, bool Remembers>
class Filter {
 public:
  static constexpr int kStates = Size::kStates;

  // `first` is the earliest place that the walk must visit.
  Filter(const Problem& problem, double first)
      : size(problem.process),
        columns(problem.series.columns()),
        factor(),
        means(columns * kStates, 0),
        past_means(Remembers ? means.size() : 0, 0),
        innovations(columns, 0),
        problem_(&problem),
        steps_() {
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

  // Observes all up to `limit`, then moves there unless it is infinite. It
  // stops early before point `pause`. `listener` sees each observation.
  template <class Listener>
  GPDERIV_INLINE void advance(double limit, Index pause, Listener& listener) {
    const Series& series = problem_->series;
    const Noise& noise = problem_->process.noise;
    const double* x = series.x.data();
    while (next != pause) {
      const double point = next < series.size() ? x[next] : kInfinity;
      const double pin =
          pinned_ < size.order ? problem_->process.markov.origin : kInfinity;
      const double place = std::min(std::min(point, pin), limit);
      if (place == kInfinity) return;
      const bool at_point = point == place;
      const bool moved = place > position_;
      const bool steady = move(place, at_point);
      if (!at_point && pin != place) return;
      // Two calls, so that the common one is compiled for its own case.
      if (!at_point) {
        if (size.order == 0 || pinned_ < 0) return;
        observe({pinned_++, 0, moved, false}, listener);
        continue;
      }
      const double loading =
          noise.loading_at(series.scale_at(next), series.known_at(next));
      observe({Observation::kPoint, loading, moved, steady}, listener);
      if (++next % kCheckEvery == 0 || columns > kManyColumns) checkpoint();
    }
  }

  // The last one taken.
  GPDERIV_INLINE const Transition<Size>& step() const {
    return steps_[latest_];
  }

  Size size;
  Index columns;
  Index next = 0;  // The first point not yet observed.
  Factor<Size, Remembers> factor;

  Lanes clock = 0;           // The present place, as the curve has it.
  std::vector<Lanes> means;  // kStates for each column.
  std::vector<Lanes> past_means;
  std::vector<Lanes> innovations;  // One for each column.
  // What the diffuse start adds to the log-determinant.
  LogProduct diffuse;

 private:
  static constexpr Index kCheckEvery = 4096;
  static constexpr double kDiffuse = 1e10;

  // An endless first step makes a damped process stationary.
  void start(const Process& process, double first) {
    const Markov& markov = process.markov;
    const Part& curve = process.parts[0];
    pinned_ = size.order;
    position_ = -kInfinity;
    clock = position_;
    if (markov.damped) return;
    start_noise(process);
    position_ = std::min(first, markov.origin);
    const Lanes distance = 1 + curve.rate * (markov.origin - position_);
    const bool left = position_ < markov.origin;
    Lanes variance = curve.variance * distance * (left ? kDiffuse : 1);
    for (int j = size.order - 1; j >= 0; --j) {
      factor.diagonal[j] = variance;
      if (left) diffuse.multiply(variance);
      variance *= distance * distance;
    }
    if (left) pinned_ = 0;
  }

  // The noise's parts are independent, so their Q over an endless step is P.
  void start_noise(const Process& process) {
    Transition<Size>& step = steps_[latest_];
    step.set_noise(size, process, kInfinity);
    for (int j = size.order; j < size.states; ++j) {
      const int first = size.first(size.part_of(j));
      const Lanes* root = step.root[j];
      factor.diagonal[j] = step.weight[j] * root[j - first] * root[j - first];
      for (int i = first; i < j; ++i) {
        factor.upper[j][i] = root[i - first] / root[j - first];
      }
    }
  }

  // True if the gains have settled, and stand for this step too.
  GPDERIV_INLINE bool move(double place, bool to_point) {
    const Series& series = problem_->series;
    const Process& process = problem_->process;
    const double dx = place - position_;
    const bool restarts =
        !series.trend.breaks.empty() &&
        series.trend.segment(place) != series.trend.segment(position_);
    position_ = place;
    // Steps that differ only by the rounding of x are the same step.
    const auto is_step = [&](int slot) GPDERIV_LAMBDA {
      return std::abs(dx - lengths_[slot]) <=
                 std::min(slack_, 1e-6 * lengths_[slot]) &&
             !restarts;
    };
    const bool same = is_step(latest_);
    const bool repeats = !Remembers && same && to_point && next > 0 &&
                         !problem_->exact && !process.warped() &&
                         series.weight_at(next) == series.weight_at(next - 1) &&
                         series.known_at(next) == series.known_at(next - 1);
    if (!repeats) {
      gains_.reset();
    } else if (!gains_.settled()) {
      gains_.watch(factor.gain[0]);
    }
    const Lanes before = clock;
    clock = process.warped() ? process.clock(place, cell_) : Lanes(place);
    if (!(dx > 0)) return false;
    if (!same) latest_ ^= 1;
    const bool known = is_step(latest_);
    Transition<Size>& step = steps_[latest_];
    if (!known || process.warped()) {
      const Lanes tick = process.warped() ? clock - before : Lanes(dx);
      step.set_curve(size, process,
                     restarts ? Lanes(kInfinity) : if_less(tick, 0, 0, tick));
    }
    if (!known) {
      step.set_noise(size, process, dx);
      lengths_[latest_] = restarts ? -1 : dx;
    }
    for (Index c = 0; c < columns; ++c) step.apply(size, &means[c * kStates]);
    if (gains_.settled()) return true;
    factor.predict(size, step);
    return false;
  }

  template <class Listener>
  GPDERIV_INLINE void observe(const Observation& seen, Listener& listener) {
    const Series& series = problem_->series;
    const Process& process = problem_->process;
    const bool point = seen.state == Observation::kPoint;
    if (!seen.steady) {
      Lanes noise = point ? process.white : process.parts[0].variance;
      if (point && series.weight.size() > 0) noise *= 1 / series.weight[next];
      if (point) noise += process.noise.independent_part(series.known_at(next));
      Lanes loading[kStates];
      FOR_STATES(int j = 0; j < size.states; ++j) {
        loading[j] = -0.0;  // Adding to this zero can be optimised away.
        seen.for_each_seen(size, [&](int i, double weight) GPDERIV_LAMBDA {
          if (i <= j) loading[j] += weight * factor.unit(i, j);
        });
      }
      factor.observe(size, loading, noise);
    }
    Lanes* value = innovations.data();
    if (point) {
      series.trend.for_each_term(
          position_, 0, [&](double term) GPDERIV_LAMBDA { *value++ = term; });
      for (Index row = 0; row < series.values.rows(); ++row) {
        *value++ = series.values(row, next);
      }
    } else {
      std::fill_n(value, columns, 0);
    }
    update_means(seen);
    listener.see(*this, seen);
  }

  // Turns the observed values into innovations, and learns from them.
  GPDERIV_INLINE void update_means(const Observation& seen) {
    const int past_states = factor.remembered(size);
    for (Index c = 0; c < columns; ++c) {
      Lanes* mean = &means[c * kStates];
      Lanes innovation = innovations[c];
      seen.for_each_seen(size, [&](int i, double weight) GPDERIV_LAMBDA {
        innovation -= weight * mean[i];
      });
      innovations[c] = innovation;
      FOR_STATES(int i = 0; i < size.states; ++i) {
        mean[i] += factor.gain[i] * innovation;
      }
      FOR_STATES(int i = 0; i < past_states; ++i) {
        past_means[c * kStates + i] += factor.past_gain[i] * innovation;
      }
    }
  }

  const Problem* problem_;
  // The last two, since rounded dates and months take turns between two
  // lengths.
  Transition<Size> steps_[2];
  double lengths_[2] = {-1, -1};
  int latest_ = 0;
  Settling gains_;
  double position_ = 0;

  double slack_ = 0;
  Index cell_ = 0;
  int pinned_ = 0;
};

}  // namespace gpderiv::statespace

#endif  // GPDERIV_SOLVERS_STATESPACE_FILTER_H_
