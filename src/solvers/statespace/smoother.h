// The smoother. Going forwards, the filter remembers the state at the last
// stop, which gives one link for each stop however many points lie between.
// Going backwards, the links give the moments. Links are between derivatives of
// f: in the filter's own states, high orders would lose ten digits.
#ifndef GPDERIV_SOLVERS_STATESPACE_SMOOTHER_H_
#define GPDERIV_SOLVERS_STATESPACE_SMOOTHER_H_

#include <vector>

#include "solvers/statespace/filter.h"
#include "solvers/statespace/links.h"

namespace gpderiv::statespace {

struct SmootherTask {
  const Problem& problem;
  const Stops& stops;
  // Links are held for this many stops at a time, and remade for the others.
  Index segment;
  Links& links;
  Smoothed* results;
  int count;
};

template <class Size>
class Smoother {
 public:
  explicit Smoother(const SmootherTask& task)
      : task_(task),
        filter_(task.problem, task.stops.places.front()),
        means_(filter_.means),
        covariance_(),
        damped_(task.problem.process.markov.damped) {
    Links& links = task.links;
    links.states = filter_.size.states;
    links.columns = filter_.columns;
    links.storage.resize(std::min(task.segment, task.stops.size()) *
                         links.stride());
  }

  GPDERIV_INLINE void run() {
    const Index stops = task_.stops.size();
    const Index last = (stops - 1) / task_.segment;
    std::vector<Filter<Size, true>> saved;
    for (Index pass = 0; pass <= 2 * last; ++pass) {
      const Index segment = pass <= last ? pass : 2 * last - pass;
      if (pass < last) saved.push_back(filter_);
      if (pass > last) filter_ = saved[segment];
      const Index from = segment * task_.segment;
      const Index to = std::min(from + task_.segment, stops);
      for (Index q = from == 0 ? 0 : from + 1; q <= to; ++q) {
        filter_.advance(q < stops ? task_.stops.places[q] : kInfinity, -1,
                        *this);
        if (q > from) write_link(q - 1 - from, q == stops);
        remember();
      }
      for (Index q = to - 1; pass >= last && q >= from; --q) {
        follow_link(q - from);
        report(q);
      }
      checkpoint();
    }
  }

  GPDERIV_INLINE void see(const Filter<Size, true>& /*filter*/,
                          const Observation& /*seen*/) {}

 private:
  static constexpr int kStates = Size::kStates;

  // states <- T states, where row k of T expands ((D + 1) - 1)^k.
  GPDERIV_INLINE void to_derivatives(Lanes* states) const {
    if (!damped_) return;
    FOR_STATES(int pass = 1; pass < filter_.size.order; ++pass) {
      FOR_STATES(int k = filter_.size.order - 1; k >= pass; --k) {
        states[k] -= states[k - 1];
      }
    }
  }

  // row <- row T^-1.
  GPDERIV_INLINE void on_derivatives(Lanes* row) const {
    if (!damped_) return;
    FOR_STATES(int pass = 1; pass < filter_.size.order; ++pass) {
      FOR_STATES(int k = filter_.size.order - 1; k >= pass; --k) {
        row[k - 1] += row[k];
      }
    }
  }

  GPDERIV_INLINE void remember() {
    filter_.factor.remember(filter_.size);
    for (int j = 0; j < filter_.size.states; ++j) {
      to_derivatives(filter_.factor.past[j]);
    }
    filter_.past_means = filter_.means;
    for (Index c = 0; c < filter_.columns; ++c) {
      to_derivatives(&filter_.past_means[c * kStates]);
    }
  }

  // gain = M (T U)^-1. After the last stop, e is integrated out instead.
  GPDERIV_INLINE void write_link(Index slot, bool is_last) {
    const int n = filter_.size.states;
    const Factor<Size, true>& factor = filter_.factor;
    Lanes* gain = task_.links.gain(slot);
    Lanes* spread = task_.links.spread(slot);
    Lanes* offset = task_.links.offset(slot);
    for (int i = 0; i < n; ++i) {
      Lanes row[kStates];
      FOR_STATES(int j = 0; j < n; ++j) {
        row[j] = is_last ? Lanes(0) : factor.past[j][i];
        FOR_STATES(int k = 0; k < j; ++k) row[j] -= row[k] * factor.upper[j][k];
      }
      for (Index c = 0; c < filter_.columns; ++c) {
        Lanes sum = filter_.past_means[c * kStates + i];
        FOR_STATES(int j = 0; j < n; ++j) {
          sum -= row[j] * filter_.means[c * kStates + j];
        }
        offset[c * n + i] = sum;
      }
      on_derivatives(row);
      FOR_STATES(int j = 0; j < n; ++j) gain[i * n + j] = row[j];
      for (int j = i; j < n; ++j) {
        Lanes sum = factor.leftover[j][i];
        for (int k = 0; is_last && k < n; ++k) {
          sum += factor.past[k][i] * factor.diagonal[k] * factor.past[k][j];
        }
        spread[i * n + j] = spread[j * n + i] = sum;
      }
    }
  }

  GPDERIV_INLINE Lanes dot(const Lanes* a, const Lanes* b) const {
    return statespace::dot(filter_.size, a, b);
  }

  GPDERIV_INLINE void follow_link(Index slot) {
    const Index n = filter_.size.states;
    const Lanes* gain = task_.links.gain(slot);
    const Lanes* spread = task_.links.spread(slot);
    const Lanes* offset = task_.links.offset(slot);
    Lanes carried[kStates][kStates];
    for (Index c = 0; c < filter_.columns; ++c) {
      Lanes* mean = &means_[c * kStates];
      for (Index i = 0; i < n; ++i) carried[0][i] = dot(gain + i * n, mean);
      for (Index i = 0; i < n; ++i) mean[i] = offset[c * n + i] + carried[0][i];
    }
    for (Index i = 0; i < n; ++i) {
      for (Index j = 0; j < n; ++j) {
        carried[i][j] = dot(gain + i * n, covariance_[j]);
      }
    }
    for (Index i = 0; i < n; ++i) {
      for (Index j = 0; j <= i; ++j) {
        covariance_[i][j] = covariance_[j][i] =
            spread[i * n + j] + dot(carried[i], gain + j * n);
      }
    }
  }

  GPDERIV_INLINE void report(Index q) {
    const Stops& stops = task_.stops;
    for (Index k = stops.first[q]; k < stops.first[q + 1]; ++k) {
      const int order = stops.order[k];
      const Process& process = task_.problem.process;
      const int lowest = process.warped() ? 0 : order;
      if (order != chained_ || process.warped()) {
        process.chain_rule(stops.places[q], chained_ = order, weights_);
      }
      Lanes variance = 0;
      for (int i = lowest; i <= order; ++i) {
        for (int j = lowest; j <= order; ++j) {
          variance += weights_[i] * weights_[j] * covariance_[i][j];
        }
      }
      for (int lane = 0; lane < task_.count; ++lane) {
        task_.results[lane].variance[stops.site[k]] = variance[lane];
      }
      for (Index c = 0; c < filter_.columns; ++c) {
        Lanes mean = 0;
        for (int i = lowest; i <= order; ++i) {
          mean += weights_[i] * means_[c * kStates + i];
        }
        for (int lane = 0; lane < task_.count; ++lane) {
          task_.results[lane].means(stops.site[k], c) = mean[lane];
        }
      }
    }
  }

  const SmootherTask& task_;
  Filter<Size, true> filter_;
  std::vector<Lanes> means_;
  Lanes covariance_[kStates][kStates];
  Lanes weights_[Markov::kMaxOrder] = {};  // Of the order `chained_`.
  int chained_ = -1;
  bool damped_;
};

}  // namespace gpderiv::statespace

#endif  // GPDERIV_SOLVERS_STATESPACE_SMOOTHER_H_
