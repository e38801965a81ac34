// A series reduced to bins of span / 2^level, each level made when first asked
// for. Threads may share a pyramid; no level depends on the order of asking.
#ifndef GPDERIV_DATA_PYRAMID_H_
#define GPDERIV_DATA_PYRAMID_H_

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "data/reduce.h"

namespace gpderiv {

class Pyramid {
 public:
  static constexpr int kExact = 100;

  // `exact` is the series that the last level stands for. A pyramid that is not
  // `reducible` has no other.
  Pyramid(std::shared_ptr<const Series> exact, double spacing, bool reducible);

  const Reduction& at(int level);
  const Series& exact() const { return *exact_.series; }
  bool is_exact(int level) { return &at(level) == &exact_; }
  double width(int level) const;

  // How much more than noise the worst bin of a level lost, as a factor >= 1.
  double surprise(int level);
  // The coarsest level that hides none of the signal.
  int start();
  // The score for correlation within the bins that hold the slow signal.
  double serial_score();
  // A level whose bins hold `points` points, on average, or more.
  int level_holding(Index points) const;
  // What a level has lost of y since the rows, less the adjust terms' part.
  Reduction::Loss lost_in_all(int level);
  // The coarsest level, from `level` down, that loses only noise of `variance`.
  int capturing(int level, double variance);
  // For a series whose noise is white only at long time scales.
  void assume(int start, double variance);

 private:
  int base();
  double noise_variance();
  int slow_start();
  double score_at(int level);

  std::recursive_mutex mutex_;
  Reduction exact_;
  double spacing_;
  bool reducible_;
  std::map<int, Reduction> levels_;
  // Levels up to the base come from the next finer one, the rest from `exact`.
  std::optional<int> base_;
  std::optional<int> start_;
  std::optional<double> score_;
  std::optional<double> variance_;
};

}  // namespace gpderiv

#endif  // GPDERIV_DATA_PYRAMID_H_
