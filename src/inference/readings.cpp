#include "inference/readings.h"

#include <cmath>

#include "model/spectra.h"
#include "posterior/assembly.h"

namespace gpderiv {
namespace {

// Variation is followed if the data leave under this share of the sd of its
// rate.
constexpr double kFollowed = 1. / 3;
// A cycle whose memory lasts this many periods is regular, as a sweep of
// frequencies or a tide is; and one that lasts this many is a clock.
constexpr double kRegular = 0.6;
constexpr double kClock = 2;
// The same for a curve, by the regularity of its outline.
constexpr double kRegularCurve = 0.55;

bool is_followed(const RateVariance& variance) {
  return variance.posterior < square(kFollowed) * variance.prior;
}

// A mode's fitted curve, at points spread through the data.
struct Outline {
  double variance;
  double bends;  // The variance that a line leaves.
  // The squared correlation of those bends with their own second differences:
  // 1 for a sinusoid, and 1/3 or less for a process with no favourite
  // frequency.
  double regularity;
  double period;  // Of the sinusoid that turns as sharply.
};

Outline outline(const Candidate& candidate, const Mode& mode) {
  constexpr Index kPlaces = 100;
  const Series& rows = candidate.data().pyramid->exact();
  const double span = rows.trend.frame.span[0];
  const double step = span / (4 * (mode.df + 2));
  Matrix x(3, kPlaces);
  for (Index k = 0; k < kPlaces; ++k) {
    const double place = rows.x(
        0,
        static_cast<Index>(golden_place(k) * static_cast<double>(rows.size())));
    x.col(k) << place - step, place, place + step;
  }
  const Vector curve =
      curve_mean(*candidate.engine().solver, *candidate.support(mode),
                 mode.at.hyper, mode.at.coefficients,
                 Sites::values_at(Eigen::Map<Matrix>(x.data(), 1, x.size()))) /
      rows.standard.unit;
  const Eigen::Map<const Matrix> values(curve.data(), 3, kPlaces);
  const auto centred = [](const Vector& v) -> Vector {
    return v.array() - v.mean();
  };
  const Vector place = centred(x.row(1).transpose()).normalized();
  const Vector level = centred(values.row(1).transpose());
  const Vector bends = level - place * place.dot(level);
  const Vector turns =
      (values.row(0) - 2 * values.row(1) + values.row(2)).transpose();
  return {level.squaredNorm() / kPlaces, bends.squaredNorm() / kPlaces,
          square(bends.normalized().dot(turns.normalized())),
          2 * kPi * step *
              std::sqrt(bends.squaredNorm() / std::abs(bends.dot(turns)))};
}

}  // namespace

bool is_fast(const Scales& scales, const Kernel& kernel,
             const Setting& setting) {
  return scales.extent.size() == 1 && std::isnan(scales.cutoff) &&
         kernel.spectrum(0, 1) > 0 &&
         setting.lengthscale[0] < scales.fast_limit();
}

double noise_period(const Mode& mode) {
  const Noise& noise = mode.at.hyper.noise;
  if (noise.count == 0 || noise.blocks[0].states() == 1) return kMissing;
  return std::min(noise.blocks[0].period, 2 * kPi * noise.blocks[0].timescale);
}

// A clock need only outweigh the bends of the slow curve. Anything less regular
// must outweigh its trend too.
bool noise_is_signal(const Context& context, const Candidate& candidate,
                     const Mode& mode) {
  const Scales& scales = context.scales;
  if (std::isnan(noise_period(mode)) || !std::isnan(scales.cutoff))
    return false;
  const Noise& noise = mode.at.hyper.noise;
  const double coherence = noise.blocks[0].timescale / noise.blocks[0].period;
  const auto [whole, bends, regularity, period] = outline(candidate, mode);
  const double own =
      std::max(Scales::kTotal - noise.white - scales.known - bends,
               std::min(noise.correlated(), bends / 2));
  if (coherence > kClock) return own > bends;
  return own > whole && (coherence > kRegular ||
                         is_followed(block_rate_variance(noise, scales)));
}

double plain_cycle_period(const Scales& scales, const Candidate& candidate,
                          const Mode& mode) {
  // Six cycles take at least this many degrees of freedom.
  constexpr double kLeastDf = 14;
  if (!mode.admitted || mode.df < kLeastDf || scales.extent.size() > 1 ||
      !std::isnan(scales.cutoff))
    return kMissing;
  const Outline curve = outline(candidate, mode);
  const bool plain = curve.period < scales.slowest_noise() &&
                     curve.regularity > kRegularCurve &&
                     curve.bends > curve.variance / 2 &&
                     curve.bends > mode.at.hyper.noise.correlated();
  return plain ? curve.period : kMissing;
}

// A fast curve is never just the fast part, with a trend left in the noise.
bool curve_is_noise(const Scales& scales, const Candidate& candidate,
                    const Mode& mode, bool fast) {
  constexpr double kLeftInNoise = 0.05;
  const Kernel& kernel = *candidate.engine().kernel;
  const Hyper& hyper = mode.at.hyper;
  if (!is_fast(scales, kernel, mode.at.setting)) return false;
  double slower = 0;
  double trend = 0;
  for (const Block& block : hyper.noise) {
    const double variance =
        block.variance * square(hyper.noise.loading_at(1, scales.known));
    if (block.timescale > hyper.lengthscale[0]) slower += variance;
    if (block.timescale > scales.fast_limit()) trend += variance;
  }
  return slower > hyper.variance || trend > kLeftInNoise * hyper.variance ||
         !(fast || is_followed(curve_rate_variance(kernel, hyper, scales)) ||
           outline(candidate, mode).regularity > kRegularCurve);
}

// With a few degrees of freedom more or less, modes disagree about whether a
// wiggle is real, which is for the evidence to weigh.
bool same_reading(const Mode& a, const Mode& b) {
  constexpr double kFew = 10;
  constexpr double kFactor = 3;
  return std::max(a.df, b.df) + kFew < kFactor * (std::min(a.df, b.df) + kFew);
}

// Such a component hardly moves an interval, but would set the sd beside it. By
// Markov's inequality, only a small share of the weight can be faded.
void fade_stray_components(const std::vector<double>& sds,
                           std::vector<double>& weights) {
  constexpr Window kStray{3, 6};
  double total = 0;
  double usual = 0;
  for (std::size_t k = 0; k < sds.size(); ++k) {
    total += weights[k];
    usual += weights[k] * sds[k];
  }
  for (std::size_t k = 0; k < sds.size(); ++k) {
    weights[k] *= 1 - kStray(std::log(sds[k] * total / usual));
  }
}

}  // namespace gpderiv
