#include "data/pyramid.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "data/absorb.h"
#include "data/bins.h"
#include "data/serial.h"
#include "support/algebra.h"

namespace gpderiv {
namespace {

using Lock = std::lock_guard<std::recursive_mutex>;

// A standard normal score above this is taken for signal.
constexpr double kSignificant = 3.3;
// A bin of fewer points leaves too little beside its cubic to judge the noise
// by.
constexpr Index kLeastBinPoints = 16;
// Eight bins are the fewest that a search for the curve starts from.
constexpr int kCoarsestStart = 3;
// A reduction that keeps more of the points than this saves nothing.
constexpr double kWorthwhile = 0.6;

// Wilson and Hilferty's normal score of a chi-squared value.
double chi_squared_score(double value, double dof) {
  const double variance = 2 / (9 * dof);
  return (std::cbrt(value / dof) - 1 + variance) / std::sqrt(variance);
}

}  // namespace

Pyramid::Pyramid(const std::shared_ptr<const Series>& series,
                 const Scales& scales, bool reducible)
    : spacing_(scales.spacing),
      reducible_(series->x.rows() == 1 && series->known.size() == 0) {
  constexpr double kMostlyDistinct = 0.9;
  const bool tied =
      scales.distinct < kMostlyDistinct * static_cast<double>(series->size());
  exact_.series = reducible_ && tied ? reduce(*series, {0}).series : series;
  reducible_ &= reducible && exact().size() > kLeastBinPoints << kCoarsestStart;
}

Pyramid::Pyramid(const Pyramid& other, std::shared_ptr<const Warp> clock)
    : exact_(other.exact_),
      spacing_(other.spacing_),
      reducible_(other.reducible_),
      clock_(std::move(clock)) {}

const Series& Pyramid::without_adjust() {
  const Lock lock(mutex_);
  if (!without_adjust_) {
    const Series& all = exact();
    without_adjust_ = {all.x,     all.y(),   all.weight,   all.known,
                       all.scale, all.trend, all.standard, all.remainder};
    without_adjust_->remainder.gram =
        all.remainder.gram.bottomRightCorner(1, 1);
  }
  return *without_adjust_;
}

Width Pyramid::width(int level) const {
  const double span = Width{0, clock_.get()}.between(
      exact().x(0, 0), exact().x(0, exact().size() - 1));
  return {std::ldexp(span * (1 + 1e-9), -level), clock_.get()};
}

int Pyramid::level_holding(Index points) const {
  const Index most = std::max<Index>(exact().size() / points, 1);
  int level = std::ilogb(static_cast<double>(most));
  while (level < kExact - 1 && count_bins(exact(), width(level + 1)) <= most) {
    ++level;
  }
  return level;
}

// Fine enough that most fits need no other pass over the rows.
int Pyramid::base() {
  const Index n = exact().size();
  if (!base_) {
    const Index bins = std::clamp<Index>(n / 64, 128, 1024);
    base_ = level_holding(std::max(n / bins, kLeastBinPoints));
  }
  return *base_;
}

const Reduction& Pyramid::at(int level) {
  if (!reducible_ || level >= (forgotten_ ? *base_ : kExact)) return exact_;
  const Lock lock(mutex_);
  if (levels_.count(level) == 0) {
    const Series& finer = level < base() ? *at(level + 1).series : exact();
    Reduction reduction = reduce(finer, width(level));
    if (level < base()) {
      reduction.widest = std::max(reduction.widest, at(level + 1).widest);
      reduction.heaviest = std::max(reduction.heaviest, at(level + 1).heaviest);
    }
    if (static_cast<double>(reduction.series->size()) >
        kWorthwhile * static_cast<double>(exact().size())) {
      reduction = Reduction();
    }
    levels_[level] = std::move(reduction);
  }
  return levels_[level].series ? levels_[level] : exact_;
}

std::shared_ptr<const Series> Pyramid::solved_at(int level) {
  const std::shared_ptr<const Series>& nodes = at(level).series;
  if (at(level).widest == 0 ||
      nodes->values.rows() <= std::max(nodes->size(), kManyColumns) + 2)
    return nodes;
  const Lock lock(mutex_);
  if (whitener_.size() == 0) whitener_ = adjust_whitener(exact());
  std::shared_ptr<const Series>& absorbed = absorbed_[level];
  if (!absorbed) absorbed = absorb(*nodes, whitener_);
  return absorbed;
}

void Pyramid::forget_rows(int level) {
  constexpr int kSpareLevels = 3;
  if (!reducible_ || level + kSpareLevels > base()) return;
  exact_ = Reduction(at(base()));
  forgotten_ = true;
}

double Pyramid::noise_variance() {
  const Reduction::Loss lost = at(base()).lost;
  return std::max(lost.rss / std::max(lost.dof, 1.0), 1e-60);
}

// What a bin lost beyond three standard deviations of its noise is signal. A
// stationary curve whose hidden part passed for noise would leave about 12 at
// most, the square of a rare normal value.
double Pyramid::worst_excess(int level) {
  const Lock lock(mutex_);
  const double variance = noise_variance();
  // Folding leaves neighbouring points with large, opposite values. These
  // cancel except at a bin's two edges, where a cubic misses 9 times its mean
  // square.
  const double points = exact().rows() / std::ldexp(1.0, level);
  double worst = exact().folded ? std::max(18 * variance / points, 1.0) : 1;
  for (const Reduction::Loss& loss : at(level).losses) {
    const double excess =
        loss.rss / variance - loss.dof - 3 * std::sqrt(2 * loss.dof);
    worst = std::max(worst, excess / 12);
  }
  return worst;
}

Vector Pyramid::response_at(int level) {
  const Reduction& reduction = at(level);
  return reduction.response.size() > 0
             ? reduction.response
             : residual_weights(reduction.series->remainder.gram);
}

Reduction::Loss Pyramid::lost_in_all(int level) {
  const Remainder& remainder = at(level).series->remainder;
  const Vector response = response_at(level);
  return {response.dot(remainder.gram.lazyProduct(response)), remainder.rows};
}

// One level finer than the last whose halving revealed more than noise.
int Pyramid::slow_start() {
  const double variance = noise_variance();
  int level = base();
  for (Reduction::Loss finer = lost_in_all(level); level > 0; --level) {
    const Reduction::Loss coarser = lost_in_all(level - 1);
    const double dof = coarser.dof - finer.dof;
    if (dof > 0 && chi_squared_score((coarser.rss - finer.rss) / variance,
                                     dof) > kSignificant) {
      break;
    }
    finer = coarser;
  }
  return std::max(level + 1, kCoarsestStart);
}

double Pyramid::score_at(int level) {
  return largest_serial_score(exact(), width(level).most, response_at(level),
                              spacing_, width(base()).most / 8);
}

double Pyramid::serial_score() {
  if (!reducible_) return kInfinity;
  const Lock lock(mutex_);
  if (score_) return *score_;
  int level = slow_start();
  // Bins past the base may be too small; signal left in wider ones can only
  // raise the score.
  if (level > base()) {
    level = std::min(level,
                     std::max(level_holding(kLeastBinPoints), kCoarsestStart));
  }
  if (exact().size() <
      kLeastBinPoints / Bin::kTerms * at(level).series->size()) {
    return *(score_ = kInfinity);
  }
  score_ = score_at(level);
  // Replicates that agree better than neighbours do are correlated too.
  if (exact().remainder.rows > 0) {
    const Reduction::Loss ties = lost_in_all(kExact);
    const double ratio = noise_variance() * ties.dof / ties.rss;
    const double spread = 2 / ties.dof + 2 / at(base()).lost.dof;
    score_ = std::max(*score_, std::log(ratio) / std::sqrt(spread));
  }
  return *score_;
}

int Pyramid::start() {
  if (!reducible_) return kExact;
  const Lock lock(mutex_);
  if (start_) return *start_;
  int level = slow_start();
  double score = serial_score();
  const int finest = score > kSignificant ? level_holding(kLeastBinPoints) : 0;
  while (score > kSignificant && level < kExact) {
    level += 2;
    if (level > finest) level = kExact;
    score = level < kExact ? score_at(level) : 0;
  }
  return *(start_ = level);
}

}  // namespace gpderiv
