#include "inference/outliers.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace gpderiv {
namespace {

// The share of outliers has the prior Beta(1, this).
constexpr double kCleanRows = 30;
// The scale of their Cauchy law, in sds of the noise.
constexpr double kUsualSize = 8;

// For a row with this squared score, when `others` rows are outliers.
double log_odds(double squared, double others, double rows) {
  return std::log((others + 1) / (rows - others + kCleanRows)) +
         surprise_log_density(std::sqrt(squared), 1) +
         (squared + kLogTwoPi) / 2;
}

// The squared score at which the odds are even.
double even_odds(double others, double rows) {
  double squared = 16;
  for (int step = 0; step < 4; ++step)
    squared -= 2 * log_odds(squared, others, rows);
  return squared;
}

// Outliers inflate the fitted noise, and so hide each other.
double robust_variance(const Vector& values) {
  constexpr double kMedianSquare = 0.455;
  std::vector<double> squares;
  for (Index i = 0; i < values.size(); i += 1 + values.size() / 2000) {
    if (std::isfinite(values[i])) squares.push_back(square(values[i]));
  }
  if (squares.empty()) return 1;
  const auto middle = squares.begin() + static_cast<Index>(squares.size() / 2);
  std::nth_element(squares.begin(), middle, squares.end());
  return *middle / kMedianSquare;
}

std::vector<Index> without_long_runs(std::vector<Index> rows, Index stride) {
  std::sort(rows.begin(), rows.end());
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  std::vector<Index> kept;
  for (auto first = rows.begin(); first != rows.end();) {
    auto end = first + 1;
    while (end != rows.end() && *end == end[-1] + stride) ++end;
    if (end - first <= kLongestOutlierRun) kept.insert(kept.end(), first, end);
    first = end;
  }
  return kept;
}

// The points far from a running median, which a run of outliers cannot drag as
// it does the fit.
std::vector<Index> far_from_median(const Trial& trial, double threshold) {
  constexpr Index kWindow = 2 * kLongestOutlierRun + 3;
  const Series& series = trial.series();
  const Index n = series.size();
  std::vector<Index> rows;
  if (n < 2 * kWindow || series.x.rows() > 1) return rows;
  // A running median follows no steep trend at the ends, so the spread is taken
  // from the differences between neighbours.
  const Vector y = series.y().transpose();
  Vector steps(n - 1);
  const auto sd_at = [&](Index i) {
    return std::sqrt(series.known_at(i) /
                         std::max(trial.context.scales.known, 1e-300) +
                     1 / series.weight_at(i));
  };
  for (Index i = 0; i + 1 < n; ++i) steps[i] = (y[i + 1] - y[i]) / sd_at(i);
  const double variance = robust_variance(steps) / 2;
  for (Index i = 0; i < n; ++i) {
    std::array<double, kWindow> near{};
    std::copy_n(&y[std::clamp<Index>(i - kWindow / 2, 0, n - kWindow)], kWindow,
                near.begin());
    std::nth_element(near.begin(), near.begin() + kWindow / 2, near.end());
    if (square((y[i] - near[kWindow / 2]) / sd_at(i)) > threshold * variance) {
      rows.push_back(trial.row_of(i));
    }
  }
  return rows;
}

}  // namespace

double surprise_log_density(double size, double sd) {
  const double scale = kUsualSize * sd;
  return -std::log(kPi * scale * (1 + square(size / scale)));
}

double outliers_log_prior(double count, double rows) {
  double sum = 0;
  for (double k = 0; k < count; ++k)
    sum += std::log((k + 1) / (rows - k - 1 + kCleanRows));
  return sum;
}

std::vector<Outlier> weigh_outliers(const Task& task, const Trial& trial) {
  std::vector<Outlier> result;
  const Series& rows = trial.outliers;
  if (rows.size() == 0) return result;
  const Smoothed fitted = trial.predict(rows, 0);
  const Noise& noise = trial.search.best().mode.at.hyper.noise;
  const double unit = square(trial.context.scales.unit);
  const auto count = static_cast<double>(rows.size());
  for (Index k = 0; k < rows.size(); ++k) {
    const Index row = trial.adaptation.outliers[k];
    const double size = rows.y()[k] - fitted.means(k, 0);
    const double variance =
        fitted.variance[k] +
        unit * noise.variance_at(rows.scale_at(k), rows.known_at(k) / unit);
    const double relief = task.relief.size() > 0 ? task.relief[row] : 0;
    result.push_back(
        {row, size,
         surprise_log_density(size, std::sqrt(variance)) - relief / 2,
         log_odds(std::max(square(size) / variance - relief, 0.0), count - 1,
                  trial.series().rows() + count)});
  }
  return result;
}

std::vector<std::vector<Index>> propose_outliers(const Task& task,
                                                 const Trial& trial) {
  const Vector& scores = trial.left_out().scores;
  const std::vector<Index>& present = trial.adaptation.outliers;
  const auto count = static_cast<double>(present.size());
  const double rows = trial.series().rows() + count;
  // The spread of a few scores is too uncertain to be trusted far below 1, and
  // counts' scores are far from normal.
  const double variance =
      task.relief.size() > 0
          ? 1
          : std::min(robust_variance(scores) * (1 + 2 / std::sqrt(rows)), 1.0);
  const double threshold = even_odds(count, rows);
  const auto squared = [&](Index i) {
    if (i < 0 || i >= scores.size() || std::isnan(scores[i])) return 0.0;
    return square(scores[i]) -
           (task.relief.size() > 0 ? task.relief[trial.row_of(i)] : 0);
  };
  std::vector<Index> renewed;
  for (const Outlier& each : weigh_outliers(task, trial)) {
    if (each.log_odds > 0) renewed.push_back(each.row);
  }
  const std::size_t stayed = renewed.size();
  std::vector<Index> worst = renewed;
  double highest = 0;
  for (Index i = 0; i < scores.size(); ++i) {
    if (!(square(scores[i]) > threshold * variance)) continue;
    // An outlier drags its neighbours' predictions, so only the worst goes.
    const double own = squared(i);
    if (own <= threshold * variance ||
        own < std::max(squared(i - 1), squared(i + 1)))
      continue;
    renewed.push_back(trial.row_of(i));
    if (own <= highest) continue;
    highest = own;
    worst.resize(stayed);
    worst.push_back(renewed.back());
  }
  std::vector<std::vector<Index>> proposals;
  const auto propose = [&](std::vector<Index> set) {
    set = without_long_runs(std::move(set), trial.adaptation.stride);
    const double left =
        rows - static_cast<double>(set.size() + trial.series().columns());
    if (set != present && left > std::max(rows / 2, 4.0) &&
        std::find(proposals.begin(), proposals.end(), set) == proposals.end()) {
      proposals.push_back(std::move(set));
    }
  };
  if (renewed.size() > stayed) {
    std::vector<Index> far = far_from_median(trial, threshold);
    far.insert(far.end(), renewed.begin(),
               renewed.begin() + static_cast<Index>(stayed));
    propose(far);
  }
  propose(renewed);
  if (highest > threshold) propose(worst);
  return proposals;
}

}  // namespace gpderiv
