#include "inference/adapt.h"

#include <cmath>
#include <utility>

#include "inference/noise_scale.h"
#include "inference/outliers.h"
#include "support/workers.h"

namespace gpderiv {
namespace {

constexpr int kMostRounds = 20;
// The prior odds that a record has one more step, anywhere.
#define kStepOdds KNOB("STEP", 0.5)
// A change that is expected to gain less log evidence than this is not tried.
constexpr double kWorthTrying = 0.5;

struct StepSize {
  double estimate;
  double sd;
};

// In the user's units.
StepSize step_size(const Trial& trial, std::size_t step) {
  const Evaluation& at = trial.search.best().mode.at;
  const Standard& standard = trial.series().standard;
  const Index column =
      trial.series().trend.monomials() + static_cast<Index>(step);
  return {standard.offset[column] + standard.unit * at.coefficients[column],
          standard.unit * at.root.row(column).norm()};
}

// A row's usual error, in the user's units.
double usual_error(const Trial& trial) {
  const Scales& scales = trial.context.scales;
  return scales.unit * std::sqrt(scales.scatter.front());
}

// Of a step's place and size. The fit gave the size a flat prior of height 1.
double step_log_prior(const Trial& trial, const StepSize& size) {
  return std::log(kStepOdds / trial.context.scales.distinct) +
         surprise_log_density(size.estimate,
                              std::max(usual_error(trial) / 2, size.sd / 4));
}

// With the hyperparameters as they are.
double step_log_odds(const Trial& trial, const StepSize& size) {
  return step_log_prior(trial, size) + std::log(size.sd) +
         (kLogTwoPi + square(size.estimate / size.sd)) / 2;
}

double probability(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }

}  // namespace

double Adapter::log_posterior(const Trial& trial,
                              double scale_log_prior) const {
  const Adaptation& adaptation = trial.adaptation;
  const auto count = static_cast<double>(adaptation.outliers.size());
  double sum = trial.log_evidence() + scale_log_prior +
               outliers_log_prior(count, trial.series().rows() + count);
  for (const Outlier& each : weigh_outliers(task_, trial))
    sum += each.log_density;
  for (std::size_t k = 0; k < adaptation.steps.size(); ++k) {
    sum += step_log_prior(trial, step_size(trial, k));
  }
  return sum;
}

std::vector<Adapter::Proposal> Adapter::propose(const Trial& trial) const {
  const Adapts& adapts = task_.model.adapts;
  std::vector<Proposal> proposals;
  const auto add = [&]() -> Adaptation& {
    return proposals.emplace_back(Proposal{trial.adaptation, scale_log_prior_})
        .adaptation;
  };
  if (adapts.outliers) {
    for (std::vector<Index>& rows : propose_outliers(task_, trial))
      add().outliers = std::move(rows);
  }
  if (adapts.steps) {
    // The noise and the curve have bent to take up a step, which hides some of
    // it.
    const double hidden = KNOB("HID", 5);
    const LeftOut::Step& step = trial.left_out().step;
    const double unit = trial.context.scales.unit;
    if (step.information > 0 &&
        step_log_odds(trial, {unit * step.sum / step.information,
                              unit / std::sqrt(step.information)}) > -hidden) {
      std::vector<double>& steps = add().steps;
      steps.insert(std::upper_bound(steps.begin(), steps.end(), step.at),
                   step.at);
    }
    for (std::size_t k = 0; k < trial.adaptation.steps.size(); ++k) {
      if (step_log_odds(trial, step_size(trial, k)) > 2 * hidden) continue;
      std::vector<double>& steps = add().steps;
      steps.erase(steps.begin() + static_cast<Index>(k));
    }
  }
  if (adapts.variance) {
    NoiseScale scale = propose_noise_scale(task_, trial, scale_log_prior_);
    if (scale.gain > kWorthTrying) {
      add().log_scales = std::move(scale.log_scales);
      proposals.back().scale_log_prior = scale.log_prior;
    }
  }
  return proposals;
}

std::unique_ptr<Trial> Adapter::improve(std::unique_ptr<Trial> trial) {
  const auto same = [](const Adaptation& a, const Adaptation& b) {
    return a.outliers == b.outliers && a.steps == b.steps &&
           a.log_scales.size() == b.log_scales.size() &&
           a.log_scales == b.log_scales;
  };
  std::vector<Adaptation> left;
  for (int round = 0; round < kMostRounds; ++round) {
    std::vector<Proposal> proposals = propose(*trial);
    const double present =
        proposals.empty() ? 0 : log_posterior(*trial, scale_log_prior_);
    std::vector<std::unique_ptr<Trial>> trials(proposals.size());
    std::vector<double> gains(proposals.size(), -kInfinity);
    for_each_task(
        proposals.size(), all_linear(task_.engines), [&](std::size_t k) {
          const Adaptation& adaptation = proposals[k].adaptation;
          if (std::any_of(left.begin(), left.end(), [&](const Adaptation& old) {
                return same(old, adaptation);
              }))
            return;
          try {
            trials[k] = std::make_unique<Trial>(task_, adaptation,
                                                task_.sorted(), trial.get());
            gains[k] = log_posterior(*trials[k], proposals[k].scale_log_prior) -
                       present;
          } catch (const Unfittable&) {
            // As when a step repeats an adjust term.
            gains[k] = -kInfinity;
          }
        });
    const auto best =
        std::max_element(gains.begin(), gains.end()) - gains.begin();
    if (gains.empty() || !(gains[best] > 0)) break;
    for (const double at : trials[best]->adaptation.steps)
      step_log_odds_.try_emplace(at, gains[best]);
    scale_log_prior_ = proposals[best].scale_log_prior;
    left.push_back(trial->adaptation);
    left.back().pseudo = {};
    trial = std::move(trials[best]);
  }
  if (left.empty()) return trial;
  return std::make_unique<Trial>(task_, trial->adaptation, task_.sorted());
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
                      probability(std::max(each.log_odds, 0.0))});
  }
  for (std::size_t k = 0; k < steps.size(); ++k) {
    const double* x = rows.x.data();
    result.push_back(
        {true,
         sorted.row_of(std::lower_bound(x, x + rows.size(), steps[k]) - x),
         steps[k] + shift, step_size(trial, k).estimate,
         probability(step_log_odds_.at(steps[k]))});
  }
  std::stable_sort(result.begin(), result.end(),
                   [](const Event& a, const Event& b) { return a.at < b.at; });
  return result;
}

}  // namespace gpderiv
