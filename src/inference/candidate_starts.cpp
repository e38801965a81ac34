// Where a candidate's climbs begin.
#include <algorithm>
#include <cmath>

#include "inference/candidate.h"
#include "inference/starts.h"

namespace gpderiv {
namespace {

constexpr std::size_t kSmoothRows = 3;
constexpr std::size_t kMostStarts = 3;

// Each guess at the noise has its own maxima along the rows, since noise that
// swallows f would hide the others'. Those in neighbouring rows are one hill.
std::vector<Peak> hills(const Scan& scan) {
  std::vector<std::pair<std::size_t, Peak>> maxima;
  for (std::size_t i = 0; i < scan.size(); ++i) {
    for (std::size_t noise = 0; noise < scan[i].size(); ++noise) {
      const Peak& here = scan[i][noise];
      if (here.at.size() > 0 && (i == 0 || higher(here, scan[i - 1][noise])) &&
          (i + 1 == scan.size() || !higher(scan[i + 1][noise], here))) {
        maxima.emplace_back(i, here);
      }
    }
  }
  std::stable_sort(
      maxima.begin(), maxima.end(),
      [](const auto& a, const auto& b) { return higher(a.second, b.second); });
  std::vector<bool> taken(scan.size() + 2);
  std::vector<Peak> result;
  for (const auto& [row, peak] : maxima) {
    if (taken[row] || taken[row + 1] || taken[row + 2]) continue;
    taken[row + 1] = true;
    result.push_back(peak);
  }
  return result;
}

Peak best_in(const Scan& scan, std::size_t rows) {
  Peak best = scan[0][0];
  for (std::size_t i = 0; i < std::min(rows, scan.size()); ++i) {
    best = std::min(best,
                    *std::min_element(scan[i].begin(), scan[i].end(), higher),
                    higher);
  }
  return best;
}

// Golden-ratio steps cannot fall in line with a grid.
Series thin(const Series& all, Index count) {
  constexpr double kGolden = 0.6180339887498949;
  Series few = all;
  Index kept = 0;
  for (Index i = 0; i < all.size(); ++i) {
    const double turn = std::fmod(static_cast<double>(i) * kGolden, 1.0);
    if (turn * all.rows() >= static_cast<double>(count)) continue;
    few.x.col(kept) = all.x.col(i);
    few.values.col(kept) = all.values.col(i);
    if (all.known.size() > 0) few.known[kept] = all.known[i];
    ++kept;
  }
  few.x = Matrix(few.x.leftCols(kept));
  few.values = Matrix(few.values.leftCols(kept));
  few.known = Vector(few.known.head(std::min(kept, all.known.size())));
  return few;
}

}  // namespace

void Candidate::follow(const Candidate& leader) {
  if (!bayes_ || !space_.has(Space::Role::kLength) ||
      !leader.space_.has(Space::Role::kLength))
    return;
  for (const Peak& peak : leader.peaks_) {
    hints_.push_back(leader.setting_at(peak));
  }
}

Peak Candidate::best_of(const Objective::Points& points, int level) const {
  const std::vector<double> values = quick(level, bayes_).values(points);
  const auto best = std::max_element(values.begin(), values.end());
  return {points[best - values.begin()], *best, Matrix()};
}

Scan Candidate::scan(const std::vector<Setting>& noises) const {
  const int finest = start_level();
  const Series& series = *ground_.pyramid->at(finest).series;
  const double spacing =
      std::max(context_.scales.spacing,
               context_.scales.extent[0] / static_cast<double>(series.size()));
  Scan bests;
  int level = 0;
  for (const ScanRow& row : scan_rows(context_, space_, noises, spacing)) {
    level = level_for(row.points, level, finest);
    try {
      const std::vector<double> values =
          quick(level, bayes_).values(row.points);
      bests.emplace_back(noises.size());
      for (std::size_t i = 0; i < values.size(); ++i) {
        Peak& best = bests.back()[row.noises[i]];
        if (best.at.size() == 0 || values[i] > best.value)
          best = {row.points[i], values[i], Matrix()};
      }
    } catch (const TooLarge&) {
      // A rougher f may be banded; one that is needed fails in the climb.
      if (bests.empty()) throw;
    }
  }
  return bests;
}

// A long series judges a guess at correlated noise so harshly that a rough f,
// standing in for part of the noise, can win the scan, or noise that has
// swallowed f. A smooth f beside the weakest correlation is neither.
bool Candidate::may_mislead(const Scan& bests) const {
  constexpr double kLongSeries = 400;
  if (!engine_.kernel || !space_.has(Space::Role::kMemory) ||
      ground_.level != Pyramid::kExact || context_.rows < kLongSeries) {
    return false;
  }
  const Setting best = setting_at(best_in(bests, bests.size()));
  return best.share > 0.5 || !space_.has(Space::Role::kLength) ||
         best.lengthscale[0] < 30 * context_.scales.spacing;
}

// Fits the noise beside a smooth f, and scans again with what that gives.
std::vector<Peak> Candidate::rescan(Scan bests) const {
  const Objective posterior = quick(start_level(), bayes_);
  const Peak smooth = climb(posterior, best_in(bests, kSmoothRows),
                            kLooseTolerance, least_useful_);
  if (smooth.value < least_useful_) return hills(bests);
  const Setting fitted = posterior.evaluate({smooth.at})[0].setting;
  Scan again = scan(noise_variants(context_.scales, kind(), fitted));
  again.resize(bests.size(), std::vector<Peak>(again[0].size()));
  for (std::size_t i = 0; i < bests.size(); ++i) {
    bests[i].insert(bests[i].end(), again[i].begin(), again[i].end());
  }
  bests[0][0] = smooth;
  return hills(bests);
}

// A large surface is searched on a few of its rows. Only the roughest f, which
// those cannot see, is tried on all. Empty if the few rows do not resolve f.
std::vector<Peak> Candidate::scan_thinned() {
  constexpr Index kFewRows = 400;
  const Series& all = ground_.pyramid->exact();
  if (all.x.rows() == 1 || all.size() < 2 * kFewRows ||
      context_.model.tol == 0 || !space_.has(Space::Role::kLength)) {
    return {};
  }
  const std::vector<Setting> noises = noise_guesses(context_.scales, kind());
  lean_ = thin(all, kFewRows);
  const Objective few = quick(Pyramid::kExact, bayes_);
  std::vector<Peak> starts;
  for (const Peak& start : promising(hills(scan(noises)))) {
    const Peak peak = climb(few, start, kLooseTolerance / 10);
    if (starts.empty() || distance(starts[0], peak.at) > 3)
      starts.push_back(peak);
  }
  const bool resolved = starts[0].value > -kInfinity &&
                        few.describe(starts[0].at).second < kFewRows / 3.0;
  lean_.reset();
  if (!resolved) return {};
  for (Peak& start : starts) start = best_of({start.at}, Pyramid::kExact);
  starts.push_back(best_of(scan_rows(context_, space_, noises, 0).back().points,
                           Pyramid::kExact));
  return starts;
}

std::vector<Peak> Candidate::promising(std::vector<Peak> starts) const {
  std::stable_sort(starts.begin(), starts.end(), higher);
  // A scan misses a peak's height by more when the likelihood is steep.
  const double margin = kHopeless + std::sqrt(context_.rows);
  while (starts.size() > kMostStarts ||
         starts.back().value < starts.front().value - margin) {
    starts.pop_back();
  }
  return starts;
}

std::vector<Peak> Candidate::find_starts() {
  if (space_.size() == 0) return {Peak()};
  std::vector<Peak> starts;
  for (const Setting& hint : hints_) {
    starts.push_back(best_of(points_about(space_, hint), start_level()));
  }
  if (!starts.empty()) return starts;
  starts = scan_thinned();
  if (!starts.empty()) return promising(starts);
  const Scan bests = scan(noise_guesses(context_.scales, kind()));
  return promising(may_mislead(bests) ? rescan(bests) : hills(bests));
}

}  // namespace gpderiv
