#include "inference/spread_search.h"

#include <algorithm>
#include <cmath>

#include "inference/quadrature.h"
#include "support/algebra.h"
#include "support/workers.h"

namespace gpderiv {
namespace {

enum SpreadAxis : Index {
  kLevel,
  kSlope,
  kCorrelation,
  kSmoothPart,
  kSmoothLength,
  kSize,
  kTiming,
  kOwnNoise
};

// Of each variance over that of a row's noise. Subjects all but always differ
// in level and slope. The slow rise of the rest leaves much of the mass where a
// part is as good as absent.
const BetaPrime kLinePrior(10, 0.75, 0.15);
const BetaPrime kSmoothPartPrior(0.1, 0.1, 0.2);
const BetaPrime kShapePrior(0.1, 0.05, 0.2);
const BetaPrime kSmoothLengthPrior(0.35, 4, 2);

}  // namespace

SpreadPosterior::SpreadPosterior(const Context& context, const Cohort& cohort,
                                 const Nodes& nodes)
    : cohort_(cohort),
      nodes_(nodes),
      total_(square(context.scales.unit)),
      known_(context.scales.prior_known * total_),
      white_(context.model.sigma2) {
  // Further apart, the variances would lose the nodes' digits.
  const Limits usual = Limits{1e-10, 1e3}.times(total_);
  const Index size = white_.fixed() ? kOwnNoise : kOwnNoise + 1;
  lower_.setConstant(size, std::log(usual.lower / 100));
  upper_.setConstant(size, std::log(usual.upper));
  lower_[kCorrelation] = -4;
  upper_[kCorrelation] = 4;
  lower_[kSmoothLength] = std::log(0.01);
  upper_[kSmoothLength] = std::log(10);
  if (white_.fixed()) return;
  const Limits searched = search_limits(white_, usual);
  lower_[kOwnNoise] = std::log(searched.lower);
  upper_[kOwnNoise] = std::log(searched.upper);
}

Vector SpreadPosterior::start() const {
  const double total = std::log(total_);
  Vector at(kOwnNoise + 1);
  at << total - 1, total - 1.5, 0, total - 3.5, -1, total - 4, total - 4,
      total - 3;
  return within(at.head(lower_.size()));
}

Spread SpreadPosterior::spread(const Vector& at) const {
  const Spread own{std::exp(at[kLevel]),
                   std::exp(at[kSlope]),
                   std::tanh(at[kCorrelation]),
                   std::exp(at[kSmoothPart]),
                   std::exp(at[kSmoothLength]),
                   std::exp(at[kSize]),
                   std::exp(at[kTiming]),
                   white_.fixed() ? white_.lower : std::exp(at[kOwnNoise])};
  return own.times(1 / square(cohort_.members->rows.standard.unit));
}

// The correlation is uniform. Without known errors, the rows' noise is flat in
// the log.
double SpreadPosterior::log_prior(const Vector& at) const {
  const Spread own =
      spread(at).times(square(cohort_.members->rows.standard.unit));
  const double noise = own.white + known_;
  return kLinePrior.log_density(own.level / noise) +
         kLinePrior.log_density(own.slope / noise) +
         std::log((1 - square(own.correlation)) / 2) +
         kSmoothPartPrior.log_density(own.variance / noise) +
         kSmoothLengthPrior.log_density(own.lengthscale) +
         kShapePrior.log_density(own.size / noise) +
         kShapePrior.log_density(own.timing / noise) +
         (known_ > 0 && !white_.fixed()
              ? kExtraNoisePrior.log_density(own.white / known_)
              : 0);
}

std::vector<double> SpreadPosterior::values(const Points& points) const {
  std::vector<double> result(points.size());
  for_each_task(points.size(), true, [&](std::size_t i) {
    result[i] = log_prior(points[i]) -
                Elimination(cohort_, nodes_, spread(points[i])).deviance() / 2;
  });
  return result;
}

std::vector<Slope> SpreadPosterior::slopes(const Points& points) const {
  std::vector<Slope> result(points.size());
  for_each_task(points.size(), true,
                [&](std::size_t i) { result[i] = slope(points[i]); });
  return result;
}

// The prior and its root cost next to nothing, so they are differenced.
Slope SpreadPosterior::slope(const Vector& at) const {
  constexpr double kStep = 1e-5;
  const Elimination rows(cohort_, nodes_, spread(at));
  Slope result{log_prior(at) - rows.deviance() / 2,
               Vector::Constant(at.size(), kMissing)};
  if (result.value == -kInfinity) return result;
  const Deviations& deviations = *cohort_.deviations;
  const Matrix in_root = rows.root_slope();
  const Matrix weights =
      times(inverse_root(deviations.root(spread(at))), in_root);
  for (Index k = 0; k < at.size(); ++k) {
    const Vector step = kStep * Vector::Unit(at.size(), k);
    const Matrix change =
        deviations.root(spread(at + step)) - deviations.root(spread(at - step));
    result.gradient[k] = (log_prior(at + step) - log_prior(at - step) -
                          weights.cwiseProduct(change).sum()) /
                         (2 * kStep);
  }
  if (white_.fixed()) return result;
  if (known_ == 0) {
    // The rows' noise has what the deviations leave of a change in scale.
    result.gradient[kOwnNoise] -= (rows.scale_slope() - in_root.trace()) / 2;
    return result;
  }
  constexpr double kWideStep = 1e-3;
  const Vector step = kWideStep * Vector::Unit(at.size(), kOwnNoise);
  const std::vector<double> beside = values({at + step, at - step});
  result.gradient[kOwnNoise] = (beside[0] - beside[1]) / (2 * kWideStep);
  return result;
}

// Each axis is taken for a normal law with its own width on either side, as
// the posterior falls there. A variance that may be zero is far from symmetric.
std::vector<SpreadNode> spread_nodes(const SpreadPosterior& posterior,
                                     const Peak& peak) {
  const Matrix root = covariance_root(peak);
  const auto dimension = static_cast<double>(root.cols());
  const double radius = std::sqrt(dimension);
  const auto place = [&](Index node, double stretch) {
    return posterior.within(peak.at + root.col(node / 2) * stretch *
                                          (node % 2 == 0 ? radius : -radius));
  };
  Landscape::Points points;
  for (Index node = 0; node < 2 * root.cols(); ++node) {
    points.push_back(place(node, 1));
  }
  points.push_back(peak.at);
  const std::vector<double> values = posterior.values(points);
  const auto stretch = [&](Index node) {
    return half_axis_stretch(radius, values.back() - values[node]);
  };
  std::vector<SpreadNode> nodes;
  for (Index node = 0; node < 2 * root.cols(); ++node) {
    nodes.push_back(
        {posterior.spread(place(node, stretch(node))),
         stretch(node) / (stretch(node) + stretch(node ^ 1)) / dimension});
  }
  return nodes;
}

}  // namespace gpderiv
