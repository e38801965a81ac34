#include "solvers/statespace/independent.h"

#include <algorithm>
#include <vector>

namespace gpderiv::statespace {
namespace {

// A point of variance v = known + white / w adds (1 / v - |C'z|^2 / v^2) / w to
// the gradient in white.
struct IndependentSums {
  GPDERIV_INLINE void run() {
    const Series& series = problem.series;
    for (Index first = from; first < to; first += kChunkRows) {
      const Matrix z = series.design(first, std::min(kChunkRows, to - first));
      Lanes precisions[kChunkRows];
      Lanes slopes[kChunkRows];
      for (Index i = 0; i < z.rows(); ++i) {
        const double share = 1 / series.weight_at(first + i);
        const Lanes variance =
            problem.process.white * share + series.known_at(first + i);
        determinant.multiply(variance);
        precisions[i] = 1 / variance;
        trace += precisions[i] * share;
        slopes[i] = precisions[i] * precisions[i] * share;
      }
      for (Index j = 0, entry = 0; j < z.cols(); ++j) {
        for (Index k = 0; k <= j; ++k, ++entry) {
          Lanes sum = 0;
          Lanes slope = 0;
          for (Index i = 0; i < z.rows(); ++i) {
            sum += precisions[i] * (z(i, j) * z(i, k));
            slope += slopes[i] * (z(i, j) * z(i, k));
          }
          gram.entries[entry] += sum;
          gram_slope.entries[entry] += slope;
        }
      }
    }
  }

  const Problem& problem;
  Index from;
  Index to;
  LaneGram gram;
  LaneGram gram_slope;
  LogProduct determinant = {};
  Lanes trace = 0;
};

}  // namespace

bool run_independent(const LikelihoodTask& task) {
  const Index columns = task.problem.series.columns();
  Gradient* gradients = task.wanted.gradients;
  if (!FixedSize<0, 0>::fits(task.problem.process) || columns > kManyColumns ||
      task.wanted.precision || (gradients && gradients->places.size() > 0))
    return false;
  constexpr Index kPerTask = 64 * kChunkRows;
  const Index n = task.problem.series.size();
  std::vector<IndependentSums> parts;
  for (Index from = 0; from < n; from += kPerTask) {
    parts.push_back({task.problem, from, std::min(from + kPerTask, n),
                     LaneGram(columns), LaneGram(columns)});
  }
  for_each_task(parts.size(), true,
                [&](std::size_t k) { run_in_lanes(parts[k]); });

  for (int lane = 0; lane < task.count; ++lane) {
    Whitened& whitened =
        task.results[lane] = {Matrix::Zero(columns, columns), 0};
    Matrix slope = whitened.gram;
    double trace = 0;
    for (const IndependentSums& part : parts) {
      whitened.gram += part.gram.matrix(lane);
      whitened.log_det += part.determinant.log(lane);
      slope += part.gram_slope.matrix(lane);
      trace += part.trace[lane];
    }
    if (gradients == nullptr) continue;
    const Matrix contrasts = task.contrasts(lane);
    gradients[lane].log_lengthscale = Point::Zero(1);
    gradients[lane].white =
        trace - contrasts.cwiseProduct(times(slope, contrasts)).sum();
  }
  return true;
}

}  // namespace gpderiv::statespace
