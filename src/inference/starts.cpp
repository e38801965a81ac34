#include "inference/starts.h"

#include <cmath>

namespace gpderiv {
namespace {

// The best point for each guess at the noise, row by row.
using Scan = std::vector<std::vector<Peak>>;

// The length-scales, over the extent, and the variances of each row.
struct Row {
  double length;
  std::vector<double> variances;
};

std::vector<Row> plan_rows(const Scales& scales, const Space& space,
                           const ScanPlan& plan) {
  std::vector<Row> rows;
  if (!space.has_lengthscale()) {
    // The variance alone then sets how rough f is, over a far wider range.
    const int most = 6 + static_cast<int>(1.5 * std::log10(scales.rows));
    for (int k = -3; k <= most; ++k) rows.push_back({1, {std::pow(20.0, k)}});
    return rows;
  }
  // As many variances as fill the lanes.
  const std::vector<double> variances =
      plan.noises.size() == 1   ? std::vector<double>{0.02, 0.3, 4, 100}
      : plan.noises.size() == 2 ? std::vector<double>{0.1, 3}
                                : std::vector<double>{0.7};
  const auto inputs = static_cast<double>(scales.extent.size());
  const double shortest = inputs > 1 ? std::pow(scales.rows, -1 / inputs)
                                     : plan.spacing / scales.extent[0];
  for (double length = 4.5 / plan.stride; length > std::min(shortest, 0.1);
       length /= plan.stride) {
    rows.push_back({length, variances});
  }
  return rows;
}

// Each guess at the noise has its own maxima along the rows, since noise that
// swallows f would hide the others'. Those in neighbouring rows are one hill.
std::vector<Peak> hills(const Scan& scan) {
  std::vector<std::pair<std::size_t, Peak>> maxima;
  for (std::size_t i = 0; i < scan.size(); ++i) {
    for (std::size_t noise = 0; noise < scan[i].size(); ++noise) {
      const Peak& here = scan[i][noise];
      if ((i == 0 || higher(here, scan[i - 1][noise])) &&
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

}  // namespace

std::vector<Peak> scan_for_hills(const Context& context, const Space& space,
                                 const ScanPlan& plan,
                                 const Evaluate& evaluate) {
  Scan scan;
  Objective::Points last;
  for (const Row& row : plan_rows(context.scales, space, plan)) {
    Objective::Points points;
    std::vector<std::size_t> guesses;
    for (std::size_t guess = 0; guess < plan.noises.size(); ++guess) {
      for (const double variance : row.variances) {
        const Vector at = space.point(
            {variance * Scales::kTotal / space.amplitude(),
             row.length * context.scales.extent, plan.noises[guess]});
        if (!guesses.empty() && guesses.back() == guess &&
            at == points.back()) {
          continue;
        }
        points.push_back(at);
        guesses.push_back(guess);
      }
    }
    if (points == last) continue;
    try {
      const std::vector<double> values = evaluate(last = points);
      scan.emplace_back(plan.noises.size());
      for (std::size_t i = 0; i < values.size(); ++i) {
        Peak& best = scan.back()[guesses[i]];
        if (values[i] >= best.value) best = {points[i], values[i]};
      }
    } catch (const TooLarge&) {
      // A rougher f may be banded; one that is needed fails in the climb.
      if (scan.empty()) throw;
    }
  }
  std::vector<Peak> result = hills(scan);
  if (!plan.with_smoothest) return result;
  const Peak smoothest =
      *std::min_element(scan[0].begin(), scan[0].end(), higher);
  const auto is_it = [&](const Peak& hill) { return hill.at == smoothest.at; };
  result.erase(std::remove_if(result.begin(), result.end(), is_it),
               result.end());
  result.push_back(smoothest);
  return result;
}

// A smoother kernel needs a shorter length-scale for the same curve.
Objective::Points points_about(const Space& space, const Setting& peak) {
  Objective::Points points;
  for (const double length : {1.0, 0.7, 0.5, 0.3}) {
    for (const double variance : {1.0, 0.3}) {
      points.push_back(
          space.point({peak.variance * variance, peak.lengthscale * length,
                       peak.noise, peak.warp}));
    }
  }
  return points;
}

Series thin(const Series& all, Index count) {
  std::vector<Index> chosen;
  for (Index i = 0; i < all.size(); ++i) {
    if (golden_place(i) * all.rows() < static_cast<double>(count))
      chosen.push_back(i);
  }
  return all.subset(chosen);
}

}  // namespace gpderiv
