#include "inference/warps.h"

#include <cmath>
#include <utility>

#include "model/spectra.h"
#include "support/algebra.h"

namespace gpderiv {
namespace {

// The sizes of warp that are tried, and the window for the best of them.
constexpr std::array<double, 3> kWarpSizes{0.35, 0.7, 1.3};
constexpr Window kWarpOverPlain{1.5, 6};
// The window for a warp's score, which spares a smooth curve the search.
constexpr Window kWarpScore{1, 2};
// A rate that keeps this share of its prior sd is not being followed.
constexpr double kUnfollowed = 0.45;
// The sum of squares of standardised coefficients that shows a prior too tight.
constexpr double kStrained = 6;
// A design whose log density has this sd is itself a sign of a warp.
constexpr Window kUnevenDesign{0.35, 0.5};
// The coarsest bins that show a warp.
constexpr int kWarpLevel = 5;

// The log odds of a mild warp, from the gradient g at none. A cosine changes
// the length-scale locally, so its information I is that of the length-scale,
// times its size squared, for as long as the curve can follow it. Each adds
// (g^2 / (1 + I) - log(1 + I)) / 2.
double score(const Variation& variation, const Candidate& plain,
             const Mode& mode) {
  const Slope slope =
      plain.quick(mode.level, true).slopes({mode.peak.at}, true).front();
  if (mode.peak.curvature.empty() || slope.value == -kInfinity)
    return -kInfinity;
  const Warp none(variation.splines(),
                  Vector::Zero(variation.splines()->size()));
  const Vector gradient =
      variation.cosines().transpose().lazyProduct(none.pull_back(
          plain.support(mode)->x.data(), slope.of_deviance.places)) *
      (kWarpSizes[0] / 2);
  const double of_length = std::abs(mode.peak.curvature.matrix()(0, 0));
  double sum = 0;
  for (Index j = 0; j < gradient.size(); ++j) {
    const auto k = static_cast<double>(j + 1);
    const double information =
        of_length * square(kWarpSizes[0] / k) / (1 + square(k / (mode.df + 1)));
    sum +=
        (square(gradient[j]) / (1 + information) - std::log1p(information)) / 2;
  }
  return sum;
}

double eligibility(const Variation& variation, const Candidate& plain,
                   const Mode& mode, double bar) {
  if (variation.features() > 0) return 1;
  // A strong warp can gain many times a mild one's odds, but not without limit.
  constexpr double kMostGain = 10;
  const double mild = score(variation, plain, mode);
  if (mode.log_evidence + kMostGain * (std::max(mild, 0.0) + 2) < bar) return 0;
  const Vector design = variation.warp_prior(0).mean;
  return std::max(kUnevenDesign(std::log(design.squaredNorm() /
                                         static_cast<double>(design.size())) /
                                2),
                  kWarpScore(mild));
}

// A warp can turn the curve into noise over part of the record. A feature may
// outrun the sampling for a few rows, but no more. And where the quicker
// quarter of the rows has a fast curve, the data must at least half follow it.
bool passes_through_noise(const Context& context, const Candidate& candidate) {
  constexpr int kMostGaps = 6;
  constexpr Index kSample = 200;
  const Series& rows = candidate.data().pyramid->exact();
  const Evaluation& at = candidate.modes.front().at;
  const Warp& warp = *at.hyper.warp;
  int gaps = 0;
  Index cell = 0;
  double last = kInfinity;
  std::vector<double> speeds;
  for (Index i = 0; i < rows.size(); ++i) {
    cell = warp.splines().cell_of(rows.x(0, i), cell);
    const double now = warp.at(rows.x(0, i), cell);
    gaps += now - std::exchange(last, now) > at.hyper.lengthscale[0] ? 1 : 0;
    if (i % (1 + rows.size() / kSample) == 0)
      speeds.push_back(warp.derivative(rows.x(0, i), 1));
  }
  const double quartile = ranked(speeds, 3 * speeds.size() / 4);
  const Hyper local{at.hyper.variance, at.hyper.lengthscale / quartile,
                    at.hyper.noise};
  const bool fast = local.lengthscale[0] < context.scales.fast_limit() &&
                    context.scales.spacing < context.scales.fast_limit() / 2;
  const RateVariance rate =
      curve_rate_variance(*candidate.engine().kernel, local, context.scales);
  return gaps > kMostGaps ||
         (fast && rate.posterior > square(kUnfollowed) * rate.prior);
}

// Bins that are equal on a warp's clock are narrow only where the curve is
// sharp. None is wider than on a plain clock, as the warp's wiggles need.
Data on_clock(Data data, const Vector& log_speeds, const Variation& variation) {
  if (!data.pyramid->is_reducible()) return data;
  const double usual =
      std::log(mean_speed(Warp(variation.splines(), log_speeds)));
  data.pyramid = std::make_shared<Pyramid>(
      *data.pyramid,
      std::make_shared<const Warp>(variation.splines(),
                                   log_speeds.cwiseMax(usual - 0.5)));
  return data;
}

}  // namespace

bool can_warp(const Candidate& candidate) {
  const Engine& engine = candidate.engine();
  return engine.solver->linear() && engine.kernel->markov()->damped &&
         candidate.space().has_lengthscale();
}

// Ever stronger warps, each from the last, for as long as they gain.
Warped search_warps(const Context& context, const Variation& variation,
                    const Candidate& plain, const Mode& start, double bar,
                    const Warped* guide, double haste) {
  Warped result{
      nullptr, 0,
      guide ? guide->eligibility : eligibility(variation, plain, start, bar)};
  if (result.eligibility == 0) return {};
  std::vector<double> sizes(kWarpSizes.begin(), kWarpSizes.end());
  // A feature may be all the warp that there is.
  if (variation.features() > 0) sizes.insert(sizes.begin(), sizes[0] / 3);
  Data data = plain.data();
  data.scan_level = std::max(data.scan_level, kWarpLevel);
  bar = std::max(bar, plain.log_evidence()) - 1;
  for (const double size : sizes) {
    if (guide && size < guide->candidate->space().warp()->size) continue;
    const WarpPrior prior = variation.warp_prior(size);
    const Candidate* last = result.candidate.get();
    const Candidate* known = last    ? last
                             : guide ? guide->candidate.get()
                                     : nullptr;
    auto next = std::make_unique<Candidate>(
        context, plain.engine(), plain.term(),
        known ? on_clock(data, known->modes.front().at.hyper.warp->log_speeds(),
                         variation)
        : variation.features() > 0 ? on_clock(data, prior.mean, variation)
                                   : data,
        prior);

    next->haste = haste;
    if (guide && !last) {
      next->track(*guide->candidate, bar);
    } else {
      next->bend(last ? *last : plain, last ? last->modes.front() : start, bar);
    }
    if (!(next->log_evidence() > bar) || passes_through_noise(context, *next))
      break;
    // A stronger warp is wanted only if this one strains against its prior.
    const double strain = next->modes.front()
                              .at.setting.warp.head(Variation::kCosines)
                              .squaredNorm();
    bar = next->log_evidence();
    result.candidate = std::move(next);
    if (strain < kStrained) break;
  }
  if (!result.candidate) return {};
  result.prior =
      result.eligibility *
      kWarpOverPlain(result.candidate->log_evidence() - plain.log_evidence());
  return result.prior > 0 ? std::move(result) : Warped();
}

}  // namespace gpderiv
