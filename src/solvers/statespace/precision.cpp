// V^-1 Z and the diagonal of V^-1, by de Jong's backward recursion. With gain
// k, loading h, innovation v and its variance s, each observation gives
//   u = v / s - k'r,  D = 1 / s + k'N k,
//   r <- r + h u,     N <- N - h k'N - N k h' + D h h',
// and each step r <- A'r, N <- A'N A.
#include "solvers/statespace/precision.h"

namespace gpderiv::statespace {
namespace {

class Disturbances {
 public:
  explicit Disturbances(const Problem& problem)
      : problem_(problem),
        filter_(problem, kInfinity),
        size_(filter_.size),
        step_(),
        gains_(size_.states, problem.series.size() + size_.order),
        innovations_(filter_.columns, gains_.cols()),
        adjoint_(Matrix::Zero(size_.states, filter_.columns)),
        information_(Matrix::Zero(size_.states, size_.states)),
        pulled_(size_.states) {
    records_.reserve(gains_.cols());
  }

  GPDERIV_INLINE void run() {
    filter_.advance(kInfinity, *this);
    Index point = problem_.series.size();
    result.solved.resize(point, filter_.columns);
    result.innovations.resize(point, filter_.columns);
    result.diagonal.resize(point);
    double dx = 0;
    for (Index k = static_cast<Index>(records_.size()) - 1; k >= 0; --k) {
      const Record& record = records_[k];
      undo_observation(k, record.state == Sighting::kPoint ? --point : -1);
      if (k % 4096 == 0) checkpoint();
      if (k == 0 || record.dx == 0) continue;
      if (record.dx != dx) step_.set(size_, problem_.process, dx = record.dx);
      undo_step(adjoint_);
      undo_step(information_);
      information_.transposeInPlace();
      undo_step(information_);
    }
  }

  GPDERIV_INLINE void see(const Filter<AnySize, false>& filter,
                          const Sighting& sighting) {
    const auto k = static_cast<Index>(records_.size());
    records_.push_back(
        {sighting.state, sighting.dx, filter.factor.precision[0]});
    for (int i = 0; i < size_.states; ++i) {
      gains_(i, k) = filter.factor.gain[i][0];
    }
    for (Index c = 0; c < filter.columns; ++c) {
      innovations_(c, k) = sighting.innovations[c][0];
    }
  }

  Precision result;

 private:
  struct Record {
    int state;
    double dx;
    double precision;
  };

  GPDERIV_INLINE void undo_observation(Index k, Index point) {
    const Record& record = records_[k];
    const auto gain = gains_.col(k);
    const auto seen = [&](int i) { return filter_.sees(record.state, i); };
    for (Index c = 0; c < adjoint_.cols(); ++c) {
      const double innovation = innovations_(c, k);
      const double u =
          innovation * record.precision - gain.dot(adjoint_.col(c));
      for (int i = 0; i < size_.states; ++i) adjoint_(i, c) += seen(i) ? u : 0;
      if (point < 0) continue;
      result.solved(point, c) = u;
      result.innovations(point, c) = innovation * std::sqrt(record.precision);
    }
    pulled_ = information_.lazyProduct(gain);
    const double diagonal = record.precision + gain.dot(pulled_);
    if (point >= 0) result.diagonal[point] = diagonal;
    for (int i = 0; i < size_.states; ++i) {
      if (seen(i)) pulled_[i] -= diagonal / 2;
    }
    for (int i = 0; i < size_.states; ++i) {
      if (!seen(i)) continue;
      information_.col(i) -= pulled_;
      information_.row(i) -= pulled_.transpose();
    }
  }

  // target <- A' target.
  GPDERIV_INLINE void undo_step(Matrix& target) const {
    for (Index c = 0; c < target.cols(); ++c) {
      for (int j = size_.states - 1; j >= 0; --j) {
        double sum = target(j, c);
        for (int i = 0; j < size_.order && i < j; ++i) {
          sum += step_.shift[j - i][0] * target(i, c);
        }
        target(j, c) = sum * step_.kept[j][0];
      }
    }
  }

  const Problem& problem_;
  Filter<AnySize, false> filter_;
  AnySize size_;
  Transition<AnySize> step_;
  std::vector<Record> records_;
  Matrix gains_;
  Matrix innovations_;
  Matrix adjoint_;      // r, for each column
  Matrix information_;  // N
  Vector pulled_;
};

}  // namespace

Precision solve_precision(const Problem& problem) {
  Disturbances job(problem);
  run_in_lanes(job);
  return std::move(job.result);
}

}  // namespace gpderiv::statespace
