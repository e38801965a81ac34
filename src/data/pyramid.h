// A series reduced to bins of span / 2^level, each level made when first asked
// for. Threads may share a pyramid; no level depends on the order of asking.
#ifndef GPDERIV_DATA_PYRAMID_H_
#define GPDERIV_DATA_PYRAMID_H_

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "data/reduce.h"
#include "model/scales.h"

namespace gpderiv {

class Pyramid {
 public:
  static constexpr int kExact = 100;

  // Ties are merged if they are common. Unless `reducible`, or if bins cannot
  // serve the series, that is the only level.
  Pyramid(const std::shared_ptr<const Series>& series, const Scales& scales,
          bool reducible);

  // The same rows, in bins that are equal on a clock.
  Pyramid(const Pyramid& other, std::shared_ptr<const Warp> clock);

  const Reduction& at(int level);
  // A level as solvers take it: with more adjust terms than nodes, absorbed.
  std::shared_ptr<const Series> solved_at(int level);
  // Frees the rows if nothing much finer than `level` needs them. A fine
  // reduction then stands for them, and its error is that of kExact.
  void forget_rows(int level);
  const Series& exact() const { return *exact_.series; }
  const Series& without_adjust();
  Width width(int level) const;
  bool is_reducible() const { return reducible_; }

  // The factor, 1 or more, by which the worst bin of a level shows that it
  // hides more than a stationary curve would.
  double worst_excess(int level);
  // The coarsest level whose bins lose nothing but noise.
  int start();
  // The score for correlation within the bins that hold the slow signal;
  // infinite if there are no such bins.
  double serial_score();

 private:
  int base();
  // A level whose bins hold `points` points, on average, or more.
  int level_holding(Index points) const;
  Vector response_at(int level);
  // What a level has lost of y since the rows, less the adjust terms' part.
  Reduction::Loss lost_in_all(int level);
  double noise_variance();
  int slow_start();
  double score_at(int level);

  std::recursive_mutex mutex_;
  Reduction exact_;
  std::optional<Series> without_adjust_;
  double spacing_;
  bool reducible_;
  std::shared_ptr<const Warp> clock_;
  std::map<int, Reduction> levels_;
  std::map<int, std::shared_ptr<const Series>> absorbed_;
  Matrix whitener_;
  bool forgotten_ = false;
  // Levels up to the base come from the next finer one, the rest from the rows.
  std::optional<int> base_;
  std::optional<int> start_;
  std::optional<double> score_;
};

}  // namespace gpderiv

#endif  // GPDERIV_DATA_PYRAMID_H_
