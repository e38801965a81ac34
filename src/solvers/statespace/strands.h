// One likelihood of a long series, with a quarter of the points in each lane.
//
// Each quarter is filtered as if the state before it were known. That state's
// entries are further columns, on which the innovations depend linearly, so it
// can be integrated out afterwards, once the quarter before has given its law.
#ifndef GPDERIV_SOLVERS_STATESPACE_STRANDS_H_
#define GPDERIV_SOLVERS_STATESPACE_STRANDS_H_

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "solvers/statespace/likelihood.h"

namespace gpderiv::statespace {

// Its columns are the series' and then the first state's.
struct Strand {
  Whitened whitened;
  Matrix means;       // Of the last state, by columns.
  Matrix covariance;  // Of the last state.
};

// For a damped curve with white noise, no warp and no breaks.
struct StrandsTask {
  const Problem& problem;
  std::array<Strand, kLanes>& strands;
};

// Empty if that would lose digits, as it does with next to no noise.
std::optional<Whitened> join(const std::array<Strand, kLanes>& strands);

template <class Size>
class Strands {
 public:
  explicit Strands(const StrandsTask& task)
      : task_(task),
        series_(task.problem.series),
        size_(task.problem.process),
        length_((series_.size() + kLanes - 1) / kLanes),
        active_(series_.columns() + kStates),
        factor_(),
        step_(),
        means_(active_ * kStates, 0),
        innovations_(active_, 0),
        gram_(active_) {
    for (int k = 0; k < kStates; ++k)
      means_[(series_.columns() + k) * kStates + k] = 1;
  }

  GPDERIV_INLINE void run() {
    for (Index first = 0; first < length_; first += kChunkRows) {
      checkpoint();
      const Index count = std::min(kChunkRows, length_ - first);
      gather(first, count);
      for (Index i = 0; i < count; ++i)
        observe(&chunk_[i * (series_.columns() + 2)]);
      retire_first_state();
    }
    for (int lane = 0; lane < kLanes; ++lane) report(lane);
  }

 private:
  static constexpr int kStates = Size::kStates;
  // The last lane is padded with points of this variance, which say nothing.
  static constexpr double kVoid = 0x1p300;

  // Each point's step, its noise variance and its columns.
  void gather(Index first, Index count) {
    const Index columns = series_.columns();
    const double* x = series_.x.data();
    const double white = task_.problem.process.white[0];
    chunk_.resize(count * (columns + 2));
    for (int lane = 0; lane < kLanes; ++lane) {
      const Index start = std::min(lane * length_ + first, series_.size());
      const Matrix z =
          series_.design(start, std::min(count, series_.size() - start));
      Lanes* entry = chunk_.data();
      for (Index i = 0, point = start; i < count; ++i, ++point) {
        const bool real = i < z.rows();
        entry++->values[lane] = !real       ? 0
                                : point > 0 ? x[point] - x[point - 1]
                                            : kInfinity;
        entry++->values[lane] = !real ? kVoid
                                      : series_.known_at(point) +
                                            (series_.weight.size() > 0
                                                 ? white / series_.weight[point]
                                                 : white);
        for (Index c = 0; c < columns; ++c)
          entry++->values[lane] = real ? z(i, c) : 0;
      }
    }
  }

  GPDERIV_INLINE void observe(const Lanes* point) {
    step_.set_curve(size_, task_.problem.process, point[0]);
    factor_.predict(size_, step_);
    Lanes loading[kStates];
    FOR_STATES(int j = 0; j < kStates; ++j) loading[j] = factor_.unit(0, j);
    factor_.observe(size_, loading, point[1]);
    const Index columns = gram_.columns - kStates;
    for (Index c = 0; c < active_; ++c) {
      Lanes* mean = &means_[c * kStates];
      step_.apply(size_, mean);
      const Lanes innovation =
          (c < columns ? point[2 + c] : Lanes(0)) - mean[0];
      FOR_STATES(int i = 0; i < kStates; ++i)
      mean[i] += factor_.gain[i] * innovation;
      innovations_[c] = innovation;
    }
    gram_.add(innovations_.data(), active_, factor_.precision);
    determinant_.multiply(factor_.variance);
  }

  // Once it is forgotten, its columns would only sink into subnormal numbers.
  void retire_first_state() {
    const auto first = means_.begin() + series_.columns() * kStates;
    if (std::any_of(first, means_.end(), [](const Lanes& mean) {
          return largest(mean * mean) > 1e-60;
        }))
      return;
    std::fill(first, means_.end(), 0);
    active_ = series_.columns();
  }

  void report(int lane) {
    const Index padding =
        std::max<Index>((lane + 1) * length_ - series_.size(), 0);
    Strand& strand = task_.strands[lane];
    strand = {{gram_.matrix(lane),
               determinant_.log(lane) -
                   static_cast<double>(padding) * std::log(kVoid)},
              Matrix(kStates, gram_.columns),
              Matrix(kStates, kStates)};
    for (Index k = 0; k < strand.means.size(); ++k)
      strand.means(k) = means_[k][lane];
    for (int i = 0; i < kStates; ++i) {
      Lanes row[kStates];
      factor_.covariances(size_, i, row);
      for (int j = 0; j < kStates; ++j) strand.covariance(i, j) = row[j][lane];
    }
  }

  const StrandsTask& task_;
  const Series& series_;
  Size size_;
  Index length_;
  Index active_;  // Columns.
  Factor<Size, false> factor_;
  Transition<Size> step_;
  std::vector<Lanes> chunk_;
  std::vector<Lanes> means_;
  std::vector<Lanes> innovations_;
  LaneGram gram_;
  LogProduct determinant_;
};

}  // namespace gpderiv::statespace

#endif  // GPDERIV_SOLVERS_STATESPACE_STRANDS_H_
