// The default hyperpriors. Each is a beta prime law on a ratio that has no
// units, which is nearly flat in the log with a chosen slope in each tail.
#include "inference/priors.h"

#include <cmath>

namespace gpderiv {
namespace {

class BetaPrime {
 public:
  BetaPrime(double scale, double rise, double fall)
      : scale_(scale),
        rise_(rise),
        fall_(fall),
        constant_(std::lgamma(rise + fall) - std::lgamma(rise) -
                  std::lgamma(fall)) {}

  // The log density of log(value).
  double operator()(double value) const {
    const double ratio = value / scale_;
    return constant_ + rise_ * std::log(ratio) -
           (rise_ + fall_) * std::log1p(ratio);
  }

 private:
  double scale_;
  double rise_;
  double fall_;
  double constant_;
};

// Of the length-scale over the range of x: short ones must earn their place.
const BetaPrime kLengthPrior(0.5, 2, 2);
// Of the variance of f over that of the noise. The slow rise leaves mass near
// zero, which shrinks f towards the trend.
const BetaPrime kSignalPrior(10, 0.4, 0.1);
// Of sigma2 over the mean square of the known errors.
const BetaPrime kExtraNoisePrior(1, 0.5, 0.25);
// The next three keep correlated noise apart from white, so that the evidence
// can tell them apart: correlated over white variance, the time scale over the
// mean spacing, and 2 d / (1 - 2 d).
const BetaPrime kSharePrior(3, 1.5, 0.5);
const BetaPrime kTimescalePrior(2.4, 6, 3);
const BetaPrime kMemoryPrior(1, 2, 2);

// The log density of log(value).
double log_density(const GammaPrior& prior, double value) {
  const double scaled = prior.inverse ? prior.rate / value : prior.rate * value;
  return prior.shape * std::log(scaled) - scaled - std::lgamma(prior.shape);
}

// With one variance open, the prior that applies is the user's on sigma2 if
// there is one, and otherwise that of the ratio. Without known errors, sigma2
// is flat in the log, the same for every candidate.
double log_variance_prior(const Context& context, const Space& space,
                          const Setting& setting) {
  using Role = Space::Role;
  const Model& model = context.model;
  const double known = context.scales.known;
  const int open = static_cast<int>(space.has(Role::kRatio)) +
                   static_cast<int>(space.has(Role::kVariance)) +
                   static_cast<int>(space.has(Role::kSigma2));
  if (open == 0) return 0;
  const bool ratio_open = setting.variance > 0 && !model.lambda.fixed();
  const bool sigma2_open =
      open == 2 || !ratio_open || (model.sigma2_prior && space.noise_varies());
  double sum = 0;
  if (sigma2_open && model.sigma2_prior) {
    sum += log_density(*model.sigma2_prior,
                       setting.sigma2 * square(context.sample.standard.unit));
  } else if (sigma2_open && known > 0) {
    sum += kExtraNoisePrior(setting.sigma2 / known);
  }
  if (open == 1 && sigma2_open) return sum;
  if (model.lambda_prior && setting.sigma2 > 0) {
    return sum +
           log_density(*model.lambda_prior,
                       setting.sigma2 / (context.rows * setting.variance));
  }
  const double noise = setting.sigma2 + known;
  return sum + kSignalPrior(setting.variance * space.amplitude() /
                            (noise > 0 ? noise : Scales::kTotal));
}

}  // namespace

double log_prior(const Context& context, const Space& space,
                 const Setting& setting) {
  const Scales& scales = context.scales;
  double sum = log_variance_prior(context, space, setting);
  for (const Space::Axis& axis : space.axes()) {
    if (axis.role == Space::Role::kLength) {
      sum += kLengthPrior(setting.lengthscale[axis.input] /
                          scales.extent[axis.input]);
    } else if (axis.role == Space::Role::kShare) {
      sum += kSharePrior(setting.share / (1 - setting.share));
    } else if (axis.role == Space::Role::kMemory) {
      sum += space.kind() == NoiseKind::kAr1
                 ? kTimescalePrior(setting.memory / scales.spacing)
                 : kMemoryPrior(2 * setting.memory / (1 - 2 * setting.memory));
    }
  }
  return sum;
}

}  // namespace gpderiv
