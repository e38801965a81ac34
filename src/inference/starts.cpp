#include "inference/starts.h"

#include <cmath>

namespace gpderiv {
namespace {

constexpr double kTotal = Scales::kTotal;

}  // namespace

std::vector<Setting> noise_guesses(const Scales& scales, NoiseKind kind) {
  const double rough = std::max(scales.rough - scales.known, scales.rough / 10);
  const auto guess = [&](double sigma2, double share, double memory) {
    return Setting{1, std::min(sigma2, 2 * kTotal), Point(), share, memory};
  };
  if (kind == NoiseKind::kLongMemory) {
    return {guess(1.5 * rough, 0.6, 0.2), guess(4 * rough, 0.9, 0.35)};
  }
  if (kind != NoiseKind::kAr1) return {guess(rough, 0, 0)};
  const double all = std::clamp(1 - rough / kTotal, 0.1, 0.999);
  return {guess(1.2 * rough, 0.4, scales.spacing),
          guess(2.5 * rough, 0.9, 2 * scales.spacing),
          guess(6 * rough, 0.9, 8 * scales.spacing),
          guess(kTotal, all, std::sqrt(scales.spacing * scales.extent[0]))};
}

// Neighbouring rows fix the white part, and the correlated part's variance over
// its time scale, whatever slow signal the noise has swallowed.
std::vector<Setting> noise_variants(const Scales& scales, NoiseKind kind,
                                    const Setting& fitted) {
  std::vector<Setting> variants{fitted};
  while (kind == NoiseKind::kAr1 && variants.size() < 4 &&
         variants.back().memory > 4 * scales.spacing) {
    Setting next = variants.back();
    const double correlated = next.sigma2 * next.share / 4;
    next.sigma2 = next.sigma2 * (1 - next.share) + correlated;
    next.share = correlated / next.sigma2;
    next.memory /= 4;
    variants.push_back(next);
  }
  return variants;
}

std::vector<ScanRow> scan_rows(const Context& context, const Space& space,
                               const std::vector<Setting>& noises,
                               double spacing) {
  const Scales& scales = context.scales;
  std::vector<ScanRow> rows;
  const auto add_row = [&](double length,
                           const std::vector<double>& variances) {
    ScanRow row;
    for (std::size_t noise = 0; noise < noises.size(); ++noise) {
      Setting setting = noises[noise];
      setting.lengthscale = length * scales.extent;
      for (const double variance : variances) {
        setting.variance = variance / space.amplitude();
        const Point at = space.point(setting);
        if (std::count(row.points.begin(), row.points.end(), at) > 0) continue;
        row.points.push_back(at);
        row.noises.push_back(noise);
      }
    }
    if (rows.empty() || row.points != rows.back().points) rows.push_back(row);
  };
  if (!space.has(Space::Role::kLength)) {
    // The variance alone then sets how rough f is, over a far wider range.
    const int most = 6 + static_cast<int>(1.5 * std::log10(context.rows));
    for (int k = -3; k <= most; ++k) add_row(1, {kTotal * std::pow(20.0, k)});
    return rows;
  }
  const auto inputs = static_cast<double>(scales.extent.size());
  const double shortest = inputs > 1 ? std::pow(context.rows, -1 / inputs)
                                     : spacing / scales.extent[0];
  const std::vector<double> variances =
      noises.size() > 1 ? std::vector<double>{0.1 * kTotal, 3 * kTotal}
                        : std::vector<double>{0.02 * kTotal, 0.3 * kTotal,
                                              4 * kTotal, 100 * kTotal};
  for (int k = 0; k < 3 || 1.5 * std::pow(3.0, -k) > shortest; ++k) {
    add_row(1.5 * std::pow(3.0, -k), variances);
  }
  return rows;
}

Objective::Points points_about(const Space& space, const Setting& peak) {
  Objective::Points points;
  for (const double length : {1.3, 0.8, 0.5, 0.3}) {
    for (const double variance : {1.0, 0.3}) {
      Setting setting = peak;
      setting.lengthscale *= length;
      setting.variance *= variance;
      points.push_back(space.point(setting));
    }
  }
  return points;
}

}  // namespace gpderiv
