#include "inference/outliers.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "support/algebra.h"

namespace gpderiv {
namespace {

// The share of outliers has the prior Beta(1, this).
constexpr double kCleanRows = 30;
// The scale of their Cauchy law, in sds of the noise.
constexpr double kUsualSize = 8;

// Of an outlier's size, where a row's usual error is `sd`.
double size_log_density(double size, double sd) {
  const double scale = kUsualSize * sd;
  return -std::log(kPi * scale * (1 + square(size / scale)));
}

// For a row with this squared score, when `others` rows are outliers.
double log_odds(double squared, double others, double rows) {
  return std::log((others + 1) / (rows - others + kCleanRows)) +
         size_log_density(std::sqrt(squared), 1) + (squared + kLogTwoPi) / 2;
}

// The squared score at which the odds are even.
double even_odds(double others, double rows) {
  double squared = 16;
  for (int step = 0; step < 4; ++step)
    squared -= 2 * log_odds(squared, others, rows);
  return squared;
}

std::vector<Index> without_long_runs(const std::vector<Index>& rows,
                                     Index stride) {
  std::vector<Index> kept;
  for (auto first = rows.begin(); first != rows.end();) {
    auto end = first + 1;
    while (end != rows.end() && *end == end[-1] + stride) ++end;
    if (end - first <= kLongestOutlierRun) kept.insert(kept.end(), first, end);
    first = end;
  }
  return kept;
}

// Whether points that are neighbours in order are neighbours in time.
bool is_one_line(const Trial& trial) {
  return trial.series().x.rows() == 1 && !trial.population;
}

// Short runs of points that the series jumps to and back from. A run can drag
// the fit along, but not the median of the slopes around it.
std::vector<Index> sharp_edged_runs(const Trial& trial, double threshold) {
  constexpr Index kWindow = 7;

  const Series& series = trial.series();
  const Index gaps = series.size() - 1;
  std::vector<Index> rows;
  if (gaps < 2 * kWindow || !is_one_line(trial)) return rows;
  const double spacing = trial.context.scales.spacing;
  const auto rise = [&](Index i) { return series.y()[i + 1] - series.y()[i]; };
  const auto width = [&](Index i) {
    return series.x(0, i + 1) - series.x(0, i);
  };
  const auto raw_jump = [&](Index i) {
    std::array<double, kWindow> near{};
    Index gap = std::clamp<Index>(i - kWindow / 2, 0, gaps - kWindow);
    for (double& slope : near) {
      slope = rise(gap) / std::max(width(gap), spacing);
      ++gap;
    }
    std::nth_element(near.begin(), near.begin() + kWindow / 2, near.end());
    const double variance =
        series.known_at(i) / std::max(trial.context.scales.known, 1e-300) +
        1 / series.weight_at(i);
    return (rise(i) - near[kWindow / 2] * std::min(width(i), spacing)) /
           std::sqrt(variance * std::max(square(width(i) / spacing), 1.0));
  };
  // Each jump is judged beside those near it, since the noise may vary.
  const Index near = std::min<Index>(60, gaps);
  std::map<Index, double> sds;
  const auto jump = [&](Index i) {
    const Index first = i - i % (near / 4);
    double& sd = sds[first];
    if (sd == 0) {
      const Index from =
          std::clamp<Index>(first - 3 * near / 8, 0, gaps - near);
      sd = std::sqrt(1e-300 +
                     robust_variance(Vector::NullaryExpr(
                         near, [&](Index k) { return raw_jump(from + k); })));
    }
    return raw_jump(i) / sd;
  };
  // Only a warp can take up a run without being surprised at its edges.
  const LeftOut& left_out = trial.left_out_unwarped();
  const Vector& errors = left_out.innovations();
  const double surprising = threshold * std::min(robust_variance(errors), 1.0);
  const auto surprise = [&](Index gap) {
    return gap < 0 || gap == gaps ? 0
                                  : std::max(square(errors[gap + 1]),
                                             square(left_out.scores[gap]) / 2);
  };
  const double least = 0.85 * std::sqrt(threshold);
  // A run lies between like, opposite jumps, and beyond an end there is half of
  // whatever jump completes one. Each jump serves once. The best set of runs is
  // taken, since the dip between two close ones looks like a run too.
  struct Run {
    Index in;
    Index out;
    double total;      // Of the squared strengths, with the runs before it.
    std::size_t last;  // The run before it.
  };
  std::vector<Run> runs{{-2, -2, 0, 0}};
  for (Index out = 0; out <= gaps; ++out) {
    for (Index in = std::max<Index>(out - kLongestOutlierRun, -1); in < out;
         ++in) {
      if (!(surprise(in) + surprise(out) > surprising)) continue;
      const double up = in < 0 ? -jump(out) / 2 : jump(in);
      const double down = out == gaps ? -up / 2 : jump(out);
      const double strength =
          std::min(std::abs(up - down) / 1.8,
                   1.7 * std::min(std::abs(up), std::abs(down)));
      if (!(up * down < 0 && strength > least)) continue;
      std::size_t last = runs.size() - 1;
      while (runs[last].out >= in) --last;
      const double total = runs[last].total + square(strength);
      if (total > runs.back().total) runs.push_back({in, out, total, last});
    }
  }
  for (std::size_t k = runs.size() - 1; k > 0; k = runs[k].last) {
    for (Index i = runs[k].in + 1; i <= runs[k].out; ++i)
      rows.push_back(trial.row_of(i));
  }
  return rows;
}

}  // namespace

double robust_variance(const Vector& values) {
  constexpr double kMedianSquare = 0.455;
  std::vector<double> squares;
  for (Index i = 0; i < values.size(); i += 1 + values.size() / 2000) {
    if (std::isfinite(values[i])) squares.push_back(square(values[i]));
  }
  if (squares.empty()) return 1;
  return ranked(squares, squares.size() / 2) / kMedianSquare;
}

// One outlier in three is followed by another, which as often as not is of
// about the same size.
double outliers_log_density(const Task& task, const Trial& trial) {
  constexpr double kRunsOn = 1. / 3;
  constexpr double kAlike = 0.2;
  const std::vector<Outlier> outliers = weigh_outliers(task, trial);
  const double rows =
      trial.series().rows() + static_cast<double>(outliers.size());
  double runs = 0;
  double sum = 0;
  const Outlier* last = nullptr;
  for (const Outlier& each : outliers) {
    const double alone = size_log_density(each.size, each.sd);
    if (last && last->row + trial.adaptation.stride == each.row &&
        is_one_line(trial)) {
      sum += std::log(kRunsOn / 2) +
             log_add(alone, size_log_density(each.size - last->size,
                                             kAlike * each.sd));
    } else {
      ++runs;
      sum += std::log(runs / (rows - runs + kCleanRows)) + alone;
    }
    sum -= task.relief_at(each.row) / 2;
    last = &each;
  }
  return sum;
}

std::vector<Outlier> weigh_outliers(const Task& task, const Trial& trial) {
  std::vector<Outlier> result;
  const Series& rows = trial.outliers;
  if (rows.size() == 0) return result;
  const Smoothed fitted = trial.expected(rows);
  const Noise noise = trial.row_noise(trial.search.best());
  const double unit = square(trial.context.scales.unit);
  const auto count = static_cast<double>(rows.size());
  for (Index k = 0; k < rows.size(); ++k) {
    const Index row = trial.adaptation.outliers[k];
    const double size = rows.y()[k] - fitted.means(k, 0);
    const double variance =
        fitted.variance[k] +
        unit * noise.variance_at(rows.scale_at(k), rows.known_at(k) / unit);
    const double relief = task.relief_at(row);
    result.push_back({row, size, std::sqrt(variance),
                      log_odds(std::max(square(size) / variance - relief, 0.0),
                               count - 1, trial.series().rows() + count)});
  }
  return result;
}

std::vector<Index> still_outliers(const Task& task, const Trial& trial,
                                  const Adaptation& rescaled) {
  const std::vector<Outlier> outliers = weigh_outliers(task, trial);
  const auto count = static_cast<double>(outliers.size());
  const double threshold = even_odds(count, trial.series().rows() + count);
  std::vector<Index> rows;
  for (Index k = 0; k < trial.outliers.size(); ++k) {
    const double x = trial.outliers.x(0, k);
    const double sd =
        outliers[k].sd * rescaled.scale_at(x) / trial.adaptation.scale_at(x);
    if (square(outliers[k].size / sd) > threshold)
      rows.push_back(outliers[k].row);
  }
  return rows;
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
    return square(scores[i]) - task.relief_at(trial.row_of(i));
  };
  std::vector<Index> renewed;
  for (const Outlier& each : weigh_outliers(task, trial)) {
    if (each.log_odds > 0) renewed.push_back(each.row);
  }
  const std::size_t stayed = renewed.size();
  // An outlier drags the predictions of its neighbours, or of its subject's
  // other rows, so only the worst of them goes.
  const std::vector<Index>& subject = trial.series().subject;
  std::vector<double> worst_of(task.rows.subjects);
  for (std::size_t i = 0; i < subject.size(); ++i) {
    worst_of[subject[i]] =
        std::max(worst_of[subject[i]], squared(static_cast<Index>(i)));
  }
  const auto rival = [&](Index i) {
    return subject.empty() ? std::max(squared(i - 1), squared(i + 1))
                           : worst_of[subject[i]];
  };
  std::vector<Index> worst = renewed;
  double highest = 0;
  for (Index i = 0; i < scores.size(); ++i) {
    if (!(square(scores[i]) > threshold * variance)) continue;
    const double own = squared(i);
    if (own <= threshold * variance || own < rival(i)) continue;
    renewed.push_back(trial.row_of(i));
    if (own <= highest) continue;
    highest = own;
    worst.resize(stayed);
    worst.push_back(renewed.back());
  }
  std::vector<std::vector<Index>> proposals;
  const auto propose = [&](std::vector<Index> set) {
    const auto is_rounding = [&](Index row) {
      const Series& series = trial.series();
      const Index point = trial.point_of(row);
      if (point == series.size() || trial.row_of(point) != row) return false;
      const Index first = std::max<Index>(point - kLongestOutlierRun, 0);
      const auto near = series.y().segment(
          first,
          std::min(point + kLongestOutlierRun + 1, series.size()) - first);
      return (near.maxCoeff() - near.minCoeff()) * series.standard.unit <
             trial.grain;
    };
    set.erase(std::remove_if(set.begin(), set.end(), is_rounding), set.end());
    std::sort(set.begin(), set.end());
    set.erase(std::unique(set.begin(), set.end()), set.end());
    if (!trial.population)
      set = without_long_runs(set, trial.adaptation.stride);
    const double left =
        rows - static_cast<double>(set.size() + trial.series().columns());
    if (set != present && left > std::max(rows / 2, 4.0) &&
        std::find(proposals.begin(), proposals.end(), set) == proposals.end()) {
      proposals.push_back(std::move(set));
    }
  };
  // Runs can hide from the scores in a rough curve or in correlated noise, but
  // not in a fit that has neither.
  if (renewed.size() > stayed || trial.left_out().sds.size() > 1) {
    std::vector<Index> far = sharp_edged_runs(trial, threshold);
    far.insert(far.end(), renewed.begin(),
               renewed.begin() + static_cast<Index>(stayed));
    propose(far);
  }
  propose(renewed);
  if (highest > threshold) propose(worst);
  return proposals;
}

}  // namespace gpderiv
