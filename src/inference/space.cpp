#include "inference/space.h"

#include <cmath>

#include "model/spectra.h"

namespace gpderiv {
namespace {

// Under a cutoff, the curve keeps at most half of what varies this many times
// faster than that period, and its spectrum is already falling there.
constexpr double kCutoffMargin = 1.4;

double cutoff_frequency(const Scales& scales) {
  return kCutoffMargin * 2 * kPi / scales.cutoff;
}

// Short length-scales must earn their place.
Parameter lengthscale_parameter(const Scales& scales, Index input,
                                const Limits& asked) {
  const double span = scales.span[input];
  const double shortest =
      scales.span.size() > 1
          ? span / scales.rows
          : std::fmax(scales.short_gap, 2 / cutoff_frequency(scales));
  return {"lengthscale",
          search_limits(asked, {shortest, 100 * std::max(span, shortest)}),
          BetaPrime(scales.extent[input] * 0.5, 2, 2)};
}

// Subjects' own white noise is in the nodes' known errors, and so are the
// user's limits on it.
Limits noise_limits(const Context& context, const NoiseTerm& term) {
  if (context.scales.pooled) return term.is_white() ? Limits{0, 0} : Limits();
  return context.model.sigma2.times(1 / square(context.scales.unit));
}

}  // namespace

Context make_context(const Model& model, const Sample& sample) {
  Context context{model, measure(sample.series), sample.rounding};
  Scales& scales = context.scales;
  scales.cutoff = model.cutoff;
  // The mean variance would be that of the rows that say least.
  if (sample.pseudo && scales.least_known > 0) {
    scales.known = 1 / sample.series.known.cwiseInverse().mean();
    // However few the events, a curve on a link's scale is of order 1.
    constexpr double kLinkVariance = 0.1;
    scales.prior_known =
        std::min(scales.known, kLinkVariance / square(scales.unit));
  }
  return context;
}

Space::Space(const Context& context, const Engine& engine,
             const NoiseTerm& term, const std::optional<NoiseSetting>& held,
             std::optional<WarpPrior> warp)
    : context_(context),
      engine_(engine),
      term_(term),
      fixed_{1, add_lengths(), held.value_or(NoiseSetting())},
      amplitude_(engine.kernel->amplitude(fixed_.lengthscale)),
      floor_(engine.solver->noise_floor(context.scales.weight)),
      variances_(context.model, context.scales,
                 engine.spec.variance.times(1 / square(context.scales.unit)),
                 held ? Limits{held->sigma2, held->sigma2}
                      : noise_limits(context, term),
                 amplitude_, floor_),
      warp_(std::move(warp)) {
  if (!held) {
    shapes_ = term.parameters();
    fixed_.noise.shape.resize(static_cast<Index>(shapes_.size()));
    for (const Parameter& each : shapes_) add_axis(each.limits, true);
    if (const std::optional<BetaPrime> prior = term.share_prior()) {
      share_ = Parameter{"share", {1e-6, 1e10}, *prior};
      add_axis(share_->limits, true);
    }
  }
  for (const Variances::Open& each : variances_.open()) {
    add_axis(each.limits, each.kind == Variances::Kind::kSigma2);
  }
  if (!warp_) return;
  fixed_.warp.setZero(warp_->basis.cols());
  axes_.resize(axes_.size() + fixed_.warp.size(), {-1e3, 1e3, false});
}

void Space::add_axis(const Limits& limits, bool of_noise) {
  axes_.push_back({std::log(limits.lower), std::log(limits.upper), of_noise});
}

// Returns the length-scales that are fixed, and a typical value of the others.
Point Space::add_lengths() {
  const std::optional<double> settled = engine_.kernel->settled_lengthscale();
  const std::vector<Limits>& given = engine_.spec.lengthscale;
  Point lengths = context_.scales.span;
  for (Index j = 0; j < lengths.size(); ++j) {
    const Limits asked = given.empty() ? Limits() : given[j];
    const bool is_settled = settled && asked.free();
    lengths[j] = is_settled ? *settled : asked.clamp(lengths[j]);
    if (is_settled || asked.fixed()) continue;
    lengths_.push_back({j, lengthscale_parameter(context_.scales, j, asked)});
    add_axis(lengths_.back().parameter.limits, false);
  }
  return lengths;
}

Setting Space::setting(const Vector& at) const {
  Point ratios(plain_size());
  for (Index k = 0; k < plain_size(); ++k) ratios[k] = std::exp(at[k]);
  const double* next = ratios.data();
  Setting result = fixed_;
  result.warp = at.tail(result.warp.size());
  for (const Length& each : lengths_) result.lengthscale[each.input] = *next++;
  double* shape = result.noise.shape.data();
  for (const Parameter& each : shapes_) *shape++ = each.from_ratio(*next++);
  if (share_) result.noise.odds = *next++;
  const Variances::Values values = variances_.values(next);
  result.variance = values.variance;
  result.noise.sigma2 = values.sigma2;
  return result;
}

Vector Space::point(const Setting& setting) const {
  Vector ratios = Vector::Ones(size());
  double* next = ratios.data();
  for (const Length& each : lengths_) *next++ = setting.lengthscale[each.input];
  const double* shape = setting.noise.shape.data();
  for (const Parameter& each : shapes_) *next++ = each.to_ratio(*shape++);
  if (share_) *next++ = setting.noise.odds;
  for (const Variances::Open& each : variances_.open()) {
    *next++ = variances_.open_value(each.kind,
                                    {setting.variance, setting.noise.sigma2});
  }
  Vector at = ratios.array().log();
  if (warp_ && setting.warp.size() > 0)
    at.tail(setting.warp.size()) = setting.warp;
  return clamp(at);
}

Vector Space::clamp(Vector at) const {
  for (Index k = 0; k < size(); ++k) {
    at[k] = std::min(std::max(at[k], axes_[k].lower), axes_[k].upper);
  }
  return at;
}

std::optional<Vector> Space::without_noise(Vector at) const {
  if (!variances_.noise_may_vanish()) return {};
  at[size() - 1] = -kInfinity;
  return at;
}

// The logs of sigma2 and of the share's odds map to those of the white and the
// correlated variance with a Jacobian of 1, so priors may be put on either
// pair.
double Space::log_prior(const Setting& setting) const {
  const NoiseSetting& noise = setting.noise;
  const double white = noise.white();
  double sum = variances_.log_prior({setting.variance, noise.sigma2}, white);
  sum -= (setting.warp.squaredNorm() +
          kLogTwoPi * static_cast<double>(setting.warp.size())) /
         2;
  for (const Length& each : lengths_) {
    sum += each.parameter.prior.log_density(setting.lengthscale[each.input]);
  }
  const double* shape = noise.shape.data();
  for (const Parameter& each : shapes_) {
    sum += each.prior.log_density(each.to_ratio(*shape++));
  }
  if (share_ && noise.sigma2 > 0) {
    sum += share_->prior.log_density(term_.visibility(noise.shape) *
                                     noise.correlated() /
                                     (white + context_.scales.prior_known));
  }
  return sum;
}

double Space::jitter(const Setting& setting) const {
  const double white = setting.noise.white() + context_.scales.least_known;
  return std::max(floor_ * amplitude_ * setting.variance - white, 0.0);
}

Hyper Space::hyper(const Setting& setting) const {
  // Speeds beyond these would lose the clock's digits.
  constexpr double kMostLogSpeed = 10;
  Hyper result = unwarped(setting);
  if (!warp_) return result;
  result.warp = std::make_shared<const Warp>(
      warp_->splines, (warp_->mean + warp_->basis.lazyProduct(setting.warp))
                          .cwiseMax(-kMostLogSpeed)
                          .cwiseMin(kMostLogSpeed));
  return result;
}

Hyper Space::unwarped(const Setting& setting) const {
  const Scales& scales = context_.scales;
  Hyper result{setting.variance, setting.lengthscale,
               term_.correlated(setting.noise.shape)};
  Noise& noise = result.noise;
  if (noise.loading != Loading::kKnownError) {
    noise.rescale(setting.noise.correlated());
  }
  noise.white = setting.noise.white() + jitter(setting);
  if (!std::isnan(scales.cutoff)) {
    const double omega = cutoff_frequency(scales);
    result.variance /=
        1 + setting.variance *
                engine_.kernel->spectrum(omega, setting.lengthscale[0]) /
                noise_spectrum(noise, scales, scales.known, omega);
  }
  return result;
}

}  // namespace gpderiv
