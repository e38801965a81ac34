#include "inference/space.h"

#include <cmath>

namespace gpderiv {
namespace {

double odds(double probability) { return probability / (1 - probability); }

// Long memory as AR(1) terms whose time scales run geometrically from the mean
// spacing to the range. Variances of t^(2d - 1) give a spectrum of f^(-2d).
void spread_memory(const Context& context, double variance, double d,
                   Noise& noise) {
  const double distinct = std::max(context.scales.distinct, 2.0);
  const double spacing =
      context.sample.series.trend.frame.span[0] / (distinct - 1);
  noise.terms = std::clamp(
      static_cast<int>(std::ceil(std::log(distinct) / std::log(6.0))), 2,
      Noise::kMaxTerms);
  const double stride = std::pow(distinct, 1.0 / (noise.terms - 1));
  const double fall = std::pow(stride, 2 * d - 1);
  double sum = 0;
  for (int k = 0; k < noise.terms; ++k) sum += monomial(fall, k);
  for (int k = 0; k < noise.terms; ++k) {
    noise.timescale[k] = spacing * monomial(stride, k);
    noise.variance[k] = variance * monomial(fall, k) / sum;
  }
}

}  // namespace

Space::Space(const Context& context, const Engine& engine,
             const KernelSpec& spec, NoiseKind kind,
             const std::optional<Setting>& held)
    : context_(context),
      kind_(kind),
      floor_(engine.solver->noise_floor(context.sample.series.size())) {
  const double per_unit = 1 / square(context.sample.standard.unit);
  const Limits& lambda = context.model.lambda;
  variance_ = spec.variance.times(per_unit);
  sigma2_ = context.model.sigma2.times(per_unit);
  ratio_ = Limits{1 / lambda.upper, 1 / lambda.lower}.times(1 / context.rows);
  if (held) {
    fixed_ = *held;
    sigma2_ = {held->sigma2, held->sigma2};
  }
  if (kind == NoiseKind::kNone) sigma2_ = {0, 0};
  if (sigma2_.upper == 0 || !engine.kernel) ratio_ = Limits();
  if (engine.kernel) add_lengths(engine, spec);
  if (!held) add_correlation();
  add_variances(engine.kernel != nullptr);
}

// The user's limits stand wherever they are given, and the usual ones yield.
void Space::add_axis(Role role, const Limits& asked, const Limits& usual,
                     Index input) {
  constexpr double kRoom = 1e4;
  if (asked.fixed()) return;
  const double lower = asked.lower > 0
                           ? asked.lower
                           : std::min(usual.lower, asked.upper / kRoom);
  const double upper = asked.upper < kInfinity
                           ? asked.upper
                           : std::max(usual.upper, asked.lower * kRoom);
  axes_.push_back({role, std::log(lower), std::log(upper), input});
}

void Space::add_lengths(const Engine& engine, const KernelSpec& spec) {
  const Point& span = context_.sample.series.trend.frame.span;
  const std::optional<double> settled = engine.kernel->settled_lengthscale();
  fixed_.lengthscale = span;
  for (Index j = 0; j < span.size(); ++j) {
    Limits asked = spec.lengthscale.empty() ? Limits() : spec.lengthscale[j];
    if (settled && asked.free()) {
      fixed_.lengthscale[j] = *settled;
      continue;
    }
    fixed_.lengthscale[j] = asked.clamp(span[j]);
    const double shortest =
        span.size() > 1 ? span[j] / context_.rows : context_.scales.short_gap;
    add_axis(Role::kLength, asked, {shortest, 100 * span[j]}, j);
  }
  amplitude_ = std::max(engine.kernel->amplitude(fixed_.lengthscale), 1e-300);
}

void Space::add_correlation() {
  const Scales& scales = context_.scales;
  if (kind_ == NoiseKind::kAr1) {
    add_axis(Role::kMemory, {}, {scales.short_gap / 20, 10 * scales.extent[0]});
  } else if (kind_ == NoiseKind::kLongMemory) {
    add_axis(Role::kMemory, {}, {1e-3, 1e3});
  } else {
    return;
  }
  add_axis(Role::kShare, {}, {1e-6, 1e10});
}

// Two of the ratio, the variance and sigma2 are searched or fixed: those that
// the user has limited most. The third follows.
void Space::add_variances(bool has_kernel) {
  const double level = Scales::kTotal + context_.scales.known;
  const Limits usual_ratio{1e-9 / (context_.rows * amplitude_),
                           0.5 / (floor_ * amplitude_)};
  const Limits usual_variance = usual_ratio.times(level);
  const double known = context_.scales.known;
  const Limits usual_sigma2{known > 0 ? 1e-10 * std::min(known, level) : 1e-34,
                            1e6 * level};
  const bool no_noise = sigma2_.upper == 0;
  scale_free_ = known == 0 && variance_.free() &&
                (no_noise || sigma2_.free()) &&
                !(context_.model.bayes && context_.model.sigma2_prior);
  if (scale_free_) (no_noise ? variance_ : sigma2_) = {1, 1};
  if (!has_kernel) variance_ = {0, 0};

  const auto grip = [](const Limits& limits) {
    return limits.fixed() ? 2 : limits.free() ? 0 : 1;
  };
  const bool by_ratio = known == 0 && !no_noise;
  const int ratio_grip = 2 * grip(ratio_) + (by_ratio ? 1 : -1);
  if (ratio_grip < 2 * std::min(grip(variance_), grip(sigma2_))) {
    derived_ = Role::kRatio;
  } else {
    derived_ =
        grip(variance_) <= grip(sigma2_) ? Role::kVariance : Role::kSigma2;
  }
  if (!has_kernel) derived_ = Role::kRatio;
  if (derived_ != Role::kRatio) add_axis(Role::kRatio, ratio_, usual_ratio);
  if (derived_ != Role::kVariance) {
    add_axis(Role::kVariance, variance_, usual_variance);
  }
  if (derived_ != Role::kSigma2) add_axis(Role::kSigma2, sigma2_, usual_sigma2);
  fixed_.variance = variance_.lower;
  fixed_.sigma2 = sigma2_.lower;
}

bool Space::has(Role role) const {
  return std::any_of(axes_.begin(), axes_.end(),
                     [role](const Axis& axis) { return axis.role == role; });
}

Setting Space::setting(const Point& at) const {
  Setting result = fixed_;
  double ratio = ratio_.lower;
  for (Index k = 0; k < size(); ++k) {
    const double value = std::exp(at[k]);
    switch (axes_[k].role) {
      case Role::kLength:
        result.lengthscale[axes_[k].input] = value;
        break;
      case Role::kMemory:
        result.memory =
            kind_ == NoiseKind::kAr1 ? value : value / (1 + value) / 2;
        break;
      case Role::kShare:
        result.share = value / (1 + value);
        break;
      case Role::kRatio:
        ratio = value;
        break;
      case Role::kVariance:
        result.variance = value;
        break;
      case Role::kSigma2:
        result.sigma2 = value;
        break;
    }
  }
  if (derived_ == Role::kVariance) {
    result.variance = variance_.clamp(ratio * result.sigma2);
    if (!sigma2_.fixed() && !variance_.free())
      result.sigma2 = result.variance / ratio;
  } else if (derived_ == Role::kSigma2) {
    result.sigma2 = sigma2_.clamp(result.variance / ratio);
  } else if (!ratio_.free()) {
    const double allowed = ratio_.clamp(result.variance / result.sigma2);
    if (!variance_.fixed())
      result.variance = allowed * result.sigma2;
    else if (!sigma2_.fixed())
      result.sigma2 = result.variance / allowed;
  }
  return result;
}

Point Space::point(const Setting& setting) const {
  const double sigma2 =
      !scale_free_ && sigma2_.fixed() ? sigma2_.lower : setting.sigma2;
  Point values(size());
  for (Index k = 0; k < size(); ++k) {
    switch (axes_[k].role) {
      case Role::kLength:
        values[k] = setting.lengthscale[axes_[k].input];
        break;
      case Role::kMemory:
        values[k] = kind_ == NoiseKind::kAr1 ? setting.memory
                                             : odds(2 * setting.memory);
        break;
      case Role::kShare:
        values[k] = odds(setting.share);
        break;
      case Role::kRatio:
        values[k] =
            (variance_.fixed() ? variance_.lower : setting.variance) / sigma2;
        break;
      case Role::kVariance:
        values[k] = setting.variance;
        break;
      case Role::kSigma2:
        values[k] = setting.sigma2;
        break;
    }
  }
  return clamp(values.array().log());
}

Point Space::clamp(Point at) const {
  for (Index k = 0; k < size(); ++k) {
    at[k] = std::min(std::max(at[k], axes_[k].lower), axes_[k].upper);
  }
  return at;
}

std::optional<Point> Space::without_noise(Point at) const {
  if (derived_ != Role::kRatio || !has(Role::kSigma2) || sigma2_.lower > 0 ||
      !ratio_.free() || context_.scales.known == 0) {
    return {};
  }
  at[size() - 1] = -kInfinity;
  return at;
}

double Space::jitter(const Setting& setting) const {
  const double white =
      setting.sigma2 * (1 - setting.share) + context_.scales.least_known;
  return std::max(floor_ * amplitude_ * setting.variance - white, 0.0);
}

Hyper Space::hyper(const Setting& setting) const {
  Hyper result{setting.variance, setting.lengthscale, {}};
  Noise& noise = result.noise;
  noise.white = setting.sigma2 * (1 - setting.share) + jitter(setting);
  if (kind_ == NoiseKind::kAr1) {
    noise.terms = 1;
    noise.variance[0] = setting.sigma2 * setting.share;
    noise.timescale[0] = setting.memory;
  } else if (kind_ == NoiseKind::kLongMemory) {
    spread_memory(context_, setting.sigma2 * setting.share, setting.memory,
                  noise);
  }
  return result;
}

}  // namespace gpderiv
