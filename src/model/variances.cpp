#include "model/variances.h"

namespace gpderiv {
namespace {

// Of the variance of f over that of the noise. The slow rise leaves mass near
// zero, which shrinks f towards the trend.
const BetaPrime kSignalPrior(10, 0.4, 0.1);

// 2 for fixed, 1 for bounded and 0 for free.
int strictness(const Limits& limits) {
  return limits.fixed() ? 2 : limits.free() ? 0 : 1;
}

}  // namespace

Limits search_limits(const Limits& asked, const Limits& usual) {
  constexpr double kRoom = 1e4;
  return {asked.lower > 0 ? asked.lower
                          : std::min(usual.lower, asked.upper / kRoom),
          asked.upper < kInfinity ? asked.upper
                                  : std::max(usual.upper, asked.lower * kRoom)};
}

Variances::Variances(const Model& model, const Scales& scales,
                     const Limits& variance, const Limits& sigma2,
                     double amplitude, double floor)
    : model_(model),
      scales_(scales),
      amplitude_(std::max(amplitude, 1e-300)),
      variance_(variance),
      sigma2_(sigma2) {
  const bool no_noise = sigma2.upper == 0;
  const bool no_curve = amplitude == 0;
  const double known = scales.known;
  if (!no_noise && !no_curve) {
    ratio_ = Limits{1 / model.lambda.upper, 1 / model.lambda.lower}.times(
        1 / scales.rows);
  }
  scale_free_ = known == 0 && variance.free() && (no_noise || sigma2.free()) &&
                !(model.bayes && model.sigma2_prior);
  if (scale_free_) (no_noise ? variance_ : sigma2_) = {1, 1};
  if (no_curve) variance_ = {0, 0};

  // The least limited follows. In a tie, the ratio is searched if it alone
  // shapes the fit, as it does without known errors.
  const bool ratio_shapes = known == 0 && !no_noise;
  const int others = std::min(strictness(variance_), strictness(sigma2_));
  if (no_curve || strictness(ratio_) < others + (ratio_shapes ? 0 : 1)) {
    derived_ = Kind::kRatio;
  } else {
    derived_ =
        strictness(variance_) == others ? Kind::kVariance : Kind::kSigma2;
  }
  const double level = Scales::kTotal + known;
  const Limits usual_ratio{1e-9 / (scales.rows * amplitude_),
                           0.5 / (floor * amplitude_)};
  open(Kind::kRatio, ratio_, usual_ratio);
  open(Kind::kVariance, variance_, usual_ratio.times(level));
  open(Kind::kSigma2, sigma2_,
       {known > 0 ? 1e-10 * std::min(known, level) : 1e-34, 1e6 * level});
}

void Variances::open(Kind kind, const Limits& asked, const Limits& usual) {
  if (kind == derived_ || asked.fixed()) return;
  open_.push_back({kind, search_limits(asked, usual)});
}

bool Variances::noise_may_vanish() const {
  return derived_ == Kind::kRatio && !sigma2_.fixed() && sigma2_.lower == 0 &&
         ratio_.free() && scales_.known > 0;
}

Variances::Values Variances::values(const double* open) const {
  double ratio = ratio_.lower;
  double variance = variance_.lower;
  double sigma2 = sigma2_.lower;
  for (const Open& each : open_) {
    (each.kind == Kind::kRatio      ? ratio
     : each.kind == Kind::kVariance ? variance
                                    : sigma2) = *open++;
  }
  if (derived_ == Kind::kVariance) {
    variance = variance_.clamp(ratio * sigma2);
    if (!sigma2_.fixed() && !variance_.free()) sigma2 = variance / ratio;
  } else if (derived_ == Kind::kSigma2) {
    sigma2 = sigma2_.clamp(variance / ratio);
  } else if (!ratio_.free()) {
    const double allowed = ratio_.clamp(variance / sigma2);
    if (!variance_.fixed()) {
      variance = allowed * sigma2;
    } else if (!sigma2_.fixed()) {
      sigma2 = variance / allowed;
    }
  }
  return {variance, sigma2};
}

double Variances::open_value(Kind kind, const Values& values) const {
  if (kind == Kind::kVariance) return values.variance;
  if (kind == Kind::kSigma2) return values.sigma2;
  return (variance_.fixed() ? variance_.lower : values.variance) /
         (!scale_free_ && sigma2_.fixed() ? sigma2_.lower : values.sigma2);
}

// With one open, the prior that applies is the user's on sigma2 if there is
// one, and otherwise that of the ratio. Without known errors, sigma2 is flat in
// the log, the same for every candidate.
double Variances::log_prior(const Values& values, double white) const {
  if (open_.empty()) return 0;
  const double known = scales_.prior_known;
  const bool ratio_open = values.variance > 0 && !model_.lambda.fixed();
  const bool sigma2_open = open_.size() == 2 || !ratio_open ||
                           (model_.sigma2_prior && !sigma2_.fixed());
  double sum = 0;
  if (sigma2_open && model_.sigma2_prior) {
    sum +=
        model_.sigma2_prior->log_density(values.sigma2 * square(scales_.unit));
  } else if (sigma2_open && known > 0) {
    sum += kExtraNoisePrior.log_density(white / known);
  }
  if (open_.size() == 1 && sigma2_open) return sum;
  if (model_.lambda_prior && values.sigma2 > 0) {
    return sum + model_.lambda_prior->log_density(
                     values.sigma2 / (scales_.rows * values.variance));
  }
  const double noise = values.sigma2 + known;
  return sum + kSignalPrior.log_density(values.variance * amplitude_ /
                                        (noise > 0 ? noise : Scales::kTotal));
}

}  // namespace gpderiv
