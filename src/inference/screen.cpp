#include "inference/screen.h"

#include <cmath>
#include <numeric>

namespace gpderiv {
namespace {

// A score z gives correlated noise the log odds z^2 / 2, less a penalty for its
// parameters that grows as log(rows). Below this score they cannot reach its
// window.
double telling_score(double rows) {
  return std::sqrt(std::max(1.2 * std::log(rows / 300), 0.3));
}

// Known errors as weights, with the fitted white noise.
std::shared_ptr<const Series> as_weights(const Series& rows, double white) {
  const auto series = std::make_shared<Series>(rows);
  series->weight.resize(rows.size());
  for (Index i = 0; i < rows.size(); ++i) {
    series->weight[i] = 1 / (rows.known[i] + white / rows.weight_at(i));
  }
  series->weight /= series->weight.mean();
  series->known = Vector();
  return series;
}

}  // namespace

// Each octave's sum of products is normal under the model, so their squares sum
// to a chi-squared value.
double misfit_score(const Vector& whitened) {
  const Index n = whitened.size();
  Vector sums(n + 1);
  sums[0] = 0;
  std::partial_sum(whitened.data(), whitened.data() + n, sums.data() + 1);
  const double variance = whitened.squaredNorm() / static_cast<double>(n);
  double excess = 0;
  double octaves = 0;
  for (Index lag = 1; 16 * lag < n; lag *= 2, ++octaves) {
    const Index count = n - 2 * lag + 1;
    const double products =
        whitened.tail(count).dot(sums.segment(lag, count) - sums.head(count));
    excess +=
        square(products / variance) / static_cast<double>(count * lag) - 1;
  }
  return excess / std::sqrt(2 * octaves);
}

Screen::Screen(const Context& context, const Candidate& white,
               const NoiseTerm& independent)
    : model_(context.model),
      context_{model_, context.scales, context.rounding},
      engine_(white.engine()),
      data_(white.data()) {
  if (model_.tol == 0 || white.modes.empty() || context.scales.pooled) return;
  const Series& rows = white.data().pyramid->exact();
  std::optional<Candidate> weighted;
  if (rows.known.size() > 0) {
    const double variance = white.modes.front().at.hyper.noise.white;
    if (variance + context.scales.least_known == 0) return;
    model_.sigma2 = model_.lambda = Limits();
    model_.sigma2_prior = model_.lambda_prior = std::nullopt;
    context_.scales.prior_known = context_.scales.known =
        context_.scales.least_known = 0;
    data_.pyramid = std::make_shared<Pyramid>(as_weights(rows, variance),
                                              context.scales, true);
    data_.scan_level = data_.pyramid->start();
  }
  within_ = data_.pyramid->serial_score() > telling_score(context.scales.rows);
  if (within_) return;
  if (rows.known.size() > 0) {
    weighted.emplace(context_, engine_, independent, data_).search();
  }
  const Candidate& plain = weighted ? *weighted : white;
  within_ = plain.modes.empty();
  if (within_) return;
  white_evidence_ = plain.log_evidence();
  data_.finest_level = std::max(data_.scan_level, plain.modes.front().level);
  data_.scan_level = data_.finest_level;
}

bool Screen::may_gain(const std::string& noise, double log_odds) const {
  // How far short, in log units, the evidence on bins can fall.
  constexpr double kShortfall = 1.5;
  // The bins can tell that there is no correlation, but not which there is.
  constexpr double kClear = 4;
  if (within_ || log_odds > kClear) return true;
  const std::unique_ptr<NoiseTerm> term =
      NoiseTerms::make(noise, context_.scales);
  Candidate trial(context_, engine_, *term, data_);
  const double bar = white_evidence_ + log_odds - kShortfall;
  trial.search(bar);
  return trial.log_evidence() > bar;
}

}  // namespace gpderiv
