#include "inference/adapt.h"

#include <cmath>
#include <utility>

#include "inference/noise_scale.h"
#include "inference/outliers.h"
#include "inference/steps.h"
#include "support/workers.h"

namespace gpderiv {
namespace {

constexpr int kMostRounds = 20;
// The prior odds that a record has one more narrow feature, anywhere.
constexpr double kFeatureOdds = 0.5;
// Correlated noise has swings of a few rows itself, and in real records their
// tails are heavy, as a flood's are. Among those, the odds fall by this factor.
constexpr double kAmongSwings = 1e-6;
// A feature's width, as a share of the rows that show it.
constexpr double kFeatureWidth = 0.45;
// A change that is expected to gain less log evidence than this is not tried.
constexpr double kWorthTrying = 0.5;

bool is_alike(const Adaptation& a, const Adaptation& b) {
  return a.outliers == b.outliers && a.steps == b.steps &&
         a.features.size() == b.features.size() &&
         a.log_scales.size() == b.log_scales.size() &&
         a.log_scales == b.log_scales;
}

bool is_within(const Feature& feature, double x) {
  return std::abs(x - feature.at) < 3 * feature.width;
}

// Among swings, a feature must explain far more than a usual one's surprise.
bool may_earn_place(const Trial& trial, const Feature& feature) {
  const Adaptation& present = trial.adaptation;
  constexpr std::size_t kMostFeatures = 3;
  if (present.features.size() == kMostFeatures) return false;
  const auto is_near = [&](double x) { return is_within(feature, x); };
  if (trial.search.best().mode.at.hyper.noise.count == 0 ||
      std::any_of(present.steps.begin(), present.steps.end(), is_near) ||
      std::count_if(trial.outliers.x.data(),
                    trial.outliers.x.data() + trial.outliers.size(),
                    is_near) > 1)
    return true;
  const Vector& errors = trial.left_out().innovations();
  const double usual = std::min(robust_variance(errors), 1.0);
  double excess = 0;
  for (Index i = 0; i < errors.size(); ++i) {
    if (is_near(trial.series().x(0, i)))
      excess += square(errors[i]) / usual - 1;
  }
  return excess / 2 > -std::log(kAmongSwings);
}

}  // namespace

double Adapter::log_posterior(const Trial& trial,
                              double scale_log_prior) const {
  const Adaptation& adaptation = trial.adaptation;
  double sum = trial.log_evidence() + scale_log_prior +
               outliers_log_density(task_, trial);
  const double white = trial.search.average(
      [](const Noise& noise) { return noise.count == 0 ? 1.0 : 0.0; });
  sum += static_cast<double>(adaptation.features.size()) *
         std::log(kFeatureOdds * (white + kAmongSwings) /
                  (trial.context.scales.distinct + kShortRecord));
  for (std::size_t k = 0; k < adaptation.steps.size(); ++k) {
    sum += step_log_prior(trial, step_size(trial, k));
  }
  return sum;
}

// Where a proposal would set rows aside or add a step, the curve may instead be
// sharp. It cannot be so for a single row.
std::optional<Feature> Adapter::narrow_feature(
    const Trial& trial, const std::vector<Proposal>& proposals) const {
  constexpr Index kReach = 2;
  constexpr double kStandsOut = 12;
  const Series& series = trial.series();
  const Adaptation& present = trial.adaptation;
  if (!task_.model.adapts.smoothness || !trial.variation || trial.grain > 0 ||
      trial.population || trial.search.is_saturated() ||
      series.size() < 8 * kReach)
    return {};
  const double* x = series.x.data();
  const auto y = series.y();
  Index centre = -1;
  double highest = 0;
  const auto consider = [&](Index point, double weight) {
    const Index i = std::clamp(point, kReach, series.size() - 1 - kReach);
    const auto near = y.segment(i - kReach, 2 * kReach + 1);
    const double height = weight * (near.maxCoeff() - near.minCoeff());
    if (height > highest) std::tie(highest, centre) = std::pair(height, i);
  };
  for (const Proposal& proposal : proposals) {
    const Adaptation& next = proposal.adaptation;
    if (next.steps.size() > present.steps.size()) {
      const auto added = std::mismatch(present.steps.begin(),
                                       present.steps.end(), next.steps.begin())
                             .second;
      consider(series.point_at(*added), 0.5);
    }
    for (const Index row : next.outliers) {
      const Index point = trial.point_of(row);
      if (point < 1 || point + 1 >= series.size() || trial.row_of(point) != row)
        continue;
      // A lone outlier leaves its neighbours level with theirs.
      const Index far = std::min<Index>({4, point, series.size() - 1 - point});
      const double level = (y[point - far] + y[point + far]) / 2;
      const double shoulder =
          std::max((y[point - 1] - level) / (y[point] - level),
                   (y[point + 1] - level) / (y[point] - level));
      if (shoulder > 0.3) consider(point, 1);
    }
  }
  // A peak of a few rows may have passed for correlated noise instead.
  const Scales& scales = trial.context.scales;
  const double bar =
      1.5 *
      scales.scatter[std::min<std::size_t>(2, scales.scatter.size() - 1)] *
      (kStandsOut + 2 * std::log(scales.rows));
  for (Index i = 4; trial.left_out().sds.size() > 1 &&
                    present.features.empty() && i + 4 < series.size();
       ++i) {
    const double level = (y[i - 4] + y[i + 4]) / 2;
    const double height = y[i] - level;
    if (square(height) * series.weight_at(i) > bar &&
        (y[i - 1] + y[i + 1] - 2 * level) / height > 0.6)
      consider(i, 1);
  }
  if (centre < 0) return {};
  // The middle of the rows that stand out.
  const Index first = std::max<Index>(centre - 2 * kReach, 0);
  const Index count = std::min(4 * kReach + 1, series.size() - first);
  const Eigen::ArrayXd near = y.segment(first, count).transpose();
  const Eigen::ArrayXd change =
      (near.tail(count - 1) - near.head(count - 1)).square();
  const Eigen::Map<const Eigen::ArrayXd> places(x + first, count);
  const double at =
      (change * (places.head(count - 1) + places.tail(count - 1))).sum() /
      (2 * change.sum());
  const double width =
      kFeatureWidth * (x[centre + kReach] - x[centre - kReach]);
  if (!(width > 0)) return {};
  return Feature{at, width};
}

std::vector<Adapter::Proposal> Adapter::propose(const Trial& trial) const {
  const Adapts& adapts = task_.model.adapts;
  std::vector<Proposal> proposals;
  if (trial.search.is_saturated()) return proposals;
  const auto add = [&]() -> Adaptation& {
    return proposals.emplace_back(Proposal{trial.adaptation, scale_log_prior_})
        .adaptation;
  };
  if (adapts.outliers) {
    for (std::vector<Index>& rows : propose_outliers(task_, trial))
      add().outliers = std::move(rows);
  }
  if (adapts.steps) {
    for (Adaptation& each : propose_steps(task_, trial))
      add() = std::move(each);
  }
  // Tied rows would pass for rows with no noise.
  if (!adapts.variance || !trial.variation || trial.grain > 0) return proposals;
  // A warp may have taken up the noise where it is greatest.
  for (const bool unwarped : {false, true}) {
    if (unwarped && !trial.search.best().mode.at.hyper.warp) break;
    NoiseScale scale =
        propose_noise_scale(task_, trial, scale_log_prior_, unwarped);
    if (!(scale.gain > kWorthTrying)) continue;
    Adaptation& added = add();
    added.log_scales = std::move(scale.log_scales);
    added.outliers = still_outliers(task_, trial, added);
    proposals.back().scale_log_prior = scale.log_prior;
  }
  return proposals;
}

// A feature must explain the rows that were set aside there, and any step.
Adapter::Proposal Adapter::with_feature(const Trial& trial,
                                        const Feature& feature) const {
  Proposal proposal{trial.adaptation, scale_log_prior_};
  Adaptation& added = proposal.adaptation;
  added.features.push_back(feature);
  const auto is_near = [&](double x) { return is_within(feature, x); };
  added.outliers.clear();
  for (Index k = 0; k < trial.outliers.size(); ++k) {
    if (!is_near(trial.outliers.x(0, k)))
      added.outliers.push_back(trial.adaptation.outliers[k]);
  }
  added.steps.erase(
      std::remove_if(added.steps.begin(), added.steps.end(), is_near),
      added.steps.end());
  return proposal;
}

// Null if no proposal gains.
std::unique_ptr<Trial> Adapter::take_best(
    const Trial& trial, const std::vector<Proposal>& proposals) {
  if (proposals.empty()) return nullptr;
  double present = 0;
  std::vector<std::unique_ptr<Trial>> trials(proposals.size());
  std::vector<double> heights(proposals.size(), -kInfinity);
  for_each_task(
      proposals.size() + 1, all_linear(task_.engines), [&](std::size_t k) {
        if (k == proposals.size()) {
          present = log_posterior(trial, scale_log_prior_);
          return;
        }
        const Adaptation& next = proposals[k].adaptation;
        const auto is_next = [&](const Adaptation& old) {
          return is_alike(old, next);
        };
        if (std::any_of(left_.begin(), left_.end(), is_next)) return;
        try {
          trials[k] = std::make_unique<Trial>(task_, next, task_.sorted(),
                                              &trial, Effort::kGlancing);
          heights[k] = log_posterior(*trials[k], proposals[k].scale_log_prior);
        } catch (const Unfittable&) {
          // As when a step repeats an adjust term.
          heights[k] = -kInfinity;
        }
      });
  const auto best =
      std::max_element(heights.begin(), heights.end()) - heights.begin();
  if (!(heights[best] > present)) return nullptr;
  for (const double at : trials[best]->adaptation.steps)
    step_log_odds_.try_emplace(at, heights[best] - present);
  scale_log_prior_ = proposals[best].scale_log_prior;
  left_.push_back(trial.adaptation);
  left_.back().pseudo = {};
  return std::move(trials[best]);
}

// A feature can mimic any fault, and once taken would hide it. So each waits,
// from when it is first seen, until nothing else gains.
std::unique_ptr<Trial> Adapter::improve(std::unique_ptr<Trial> trial) {
  std::vector<Feature> seen;
  std::size_t tried = 0;
  for (int round = 0; round < kMostRounds; ++round) {
    const std::vector<Proposal> proposals = propose(*trial);
    const std::optional<Feature> feature = narrow_feature(*trial, proposals);
    const auto is_it = [&](const Feature& each) {
      return std::abs(each.at - feature->at) < each.width;
    };
    if (feature && std::none_of(seen.begin(), seen.end(), is_it))
      seen.push_back(*feature);
    std::unique_ptr<Trial> next = take_best(*trial, proposals);
    for (; !next && tried < seen.size(); ++tried) {
      if (may_earn_place(*trial, seen[tried]))
        next = take_best(*trial, {with_feature(*trial, seen[tried])});
    }
    if (!next) break;
    trial.reset();
    trial = std::make_unique<Trial>(task_, next->adaptation, task_.sorted(),
                                    next.get());
  }
  return trial;
}

std::vector<Event> Adapter::events(const Trial& trial) const {
  std::vector<Event> result;
  const std::vector<double>& steps = trial.adaptation.steps;
  if (steps.empty() && trial.adaptation.outliers.empty()) return result;
  const Sorted sorted = sort_rows(task_.rows, true);
  const Series& rows = sorted.series;
  const double shift = rows.trend.frame.shift[0];
  for (const Outlier& each : weigh_outliers(task_, trial)) {
    // It was left out on the evidence of the whole fit, so the odds favour it.
    result.push_back({false, sorted.row_of(each.row),
                      rows.x(0, each.row) + shift, each.size,
                      logistic(std::max(each.log_odds, 0.0))});
  }
  for (std::size_t k = 0; k < steps.size(); ++k) {
    result.push_back({true, sorted.row_of(rows.point_at(steps[k])),
                      steps[k] + shift, step_size(trial, k).estimate,
                      logistic(step_log_odds_.at(steps[k]))});
  }
  std::stable_sort(result.begin(), result.end(),
                   [](const Event& a, const Event& b) { return a.at < b.at; });
  return result;
}

}  // namespace gpderiv
