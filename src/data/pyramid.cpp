#include "data/pyramid.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "data/bins.h"
#include "data/serial.h"
#include "support/algebra.h"

namespace gpderiv {
namespace {

using Lock = std::lock_guard<std::recursive_mutex>;

// A standard normal score above this is taken for signal.
constexpr double kSignificant = 3.3;
constexpr Index kLeastBinPoints = 16;

// Wilson and Hilferty's normal score of a chi-squared value.
double chi_squared_score(double value, double dof) {
  const double variance = 2 / (9 * dof);
  return (std::cbrt(value / dof) - 1 + variance) / std::sqrt(variance);
}

}  // namespace

Pyramid::Pyramid(std::shared_ptr<const Series> exact, double spacing,
                 bool reducible)
    : spacing_(spacing),
      reducible_(reducible && exact->x.rows() == 1 &&
                 exact->known.size() == 0 && exact->size() > 128) {
  exact_.series = std::move(exact);
}

double Pyramid::width(int level) const {
  return std::ldexp(exact().trend.frame.span[0] * (1 + 1e-9), -level);
}

int Pyramid::level_holding(Index points) const {
  const Index most = std::max<Index>(exact().size() / points, 1);
  int level = std::ilogb(static_cast<double>(most));
  while (level < kExact - 1 && count_bins(exact(), width(level + 1)) <= most) {
    ++level;
  }
  return level;
}

int Pyramid::base() {
  const Index n = exact().size();
  if (!base_) {
    const Index bins = std::clamp<Index>(n / 64, 128, 1024);
    base_ = level_holding(std::max(n / bins, kLeastBinPoints));
  }
  return *base_;
}

const Reduction& Pyramid::at(int level) {
  constexpr double kWorthwhile = 0.6;
  if (!reducible_ || level >= kExact) return exact_;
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

double Pyramid::noise_variance() {
  if (!variance_) {
    const Reduction::Loss lost = at(base()).lost;
    variance_ = std::max(lost.rss / std::max(lost.dof, 1.0), 1e-60);
  }
  return *variance_;
}

double Pyramid::surprise(int level) {
  const Lock lock(mutex_);
  double worst = 1;
  for (const Reduction::Loss& loss : at(level).losses) {
    const double excess =
        loss.rss / noise_variance() - loss.dof - 3 * std::sqrt(2 * loss.dof);
    worst = std::max(worst, excess / 12);
  }
  return worst;
}

Reduction::Loss Pyramid::lost_in_all(int level) {
  const Remainder& remainder = at(level).series->remainder;
  const Vector response = residual_weights(remainder.gram);
  return {response.dot(remainder.gram.lazyProduct(response)), remainder.rows};
}

int Pyramid::capturing(int level, double variance) {
  for (Reduction::Loss finer = lost_in_all(level); level > 0; --level) {
    const Reduction::Loss coarser = lost_in_all(level - 1);
    const double dof = coarser.dof - finer.dof;
    if (dof > 0 && chi_squared_score((coarser.rss - finer.rss) / variance,
                                     dof) > kSignificant) {
      break;
    }
    finer = coarser;
  }
  return level;
}

int Pyramid::slow_start() {
  return std::max(capturing(base(), noise_variance()) + 1, 3);
}

double Pyramid::score_at(int level) {
  const Vector response = residual_weights(at(level).series->remainder.gram);
  return serial_scores(exact(), width(level), response, spacing_,
                       width(base()) / 8)
      .positive;
}

double Pyramid::serial_score() {
  if (!reducible_) return kInfinity;
  const Lock lock(mutex_);
  if (score_) return *score_;
  int level = slow_start();
  // Bins past the base may be too small; signal left in wider ones can only
  // raise the score.
  if (level > base()) {
    level = std::min(level, std::max(level_holding(kLeastBinPoints), 3));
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
  // In a short series a weaker sign can matter, and looking closer is cheap.
  const double enough = exact().size() < 1000 ? 2 : kSignificant;
  const int finest = score > enough ? level_holding(kLeastBinPoints) : 0;
  while (score > enough && level < kExact) {
    level += 2;
    if (level > finest) level = kExact;
    score = level < kExact ? score_at(level) : 0;
  }
  return *(start_ = level);
}

void Pyramid::assume(int start, double variance) {
  start_ = start;
  variance_ = variance;
}

}  // namespace gpderiv
