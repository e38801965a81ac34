#include "inference/steps.h"

#include <algorithm>
#include <cmath>

#include "data/working.h"
#include "model/spectra.h"

namespace gpderiv {
namespace {

// The prior odds that a long record has one more step, anywhere.
constexpr double kStepOdds = 3;
// The noise and the curve bend to take up a step, which can hide this much of
// its log odds.
constexpr double kHidden = 3;

// Even if the rows on one side of a step have been set aside, it has a point on
// each.
Index point_after(const Series& series, double step) {
  return std::clamp<Index>(series.point_at(step), 1, series.size() - 1);
}

// With the hyperparameters as they are.
double step_log_odds(const Trial& trial, const StepSize& size) {
  return step_log_prior(trial, size) + std::log(size.sd) +
         (kLogTwoPi + square(size.estimate / size.sd)) / 2;
}

// Whether the data steepen towards a rise from both sides, as at the end point
// of a titration. That is a steep stretch, however sharp its middle.
bool has_shoulders(const Trial& trial, const LeftOut::Step& step) {
  constexpr double kClear = 2;
  const Series& series = trial.series();
  const double* x = series.x.data();
  const Index after = series.point_at(step.at);
  const double noise = std::max(trial.search.best().mode.at.hyper.noise.white,
                                trial.context.scales.scatter.front() / 2);
  const auto steepens = [&](Index inner, Index side) {
    const double near = 1 / (x[inner + side] - x[inner]);
    const double far = 1 / (x[inner + 2 * side] - x[inner + side]);
    const auto y = series.y();
    const double gain = (y[inner + side] - y[inner]) * near -
                        (y[inner + 2 * side] - y[inner + side]) * far;
    const double variance =
        noise / series.weight_at(inner) + series.known_at(inner);
    return gain * std::copysign(1, step.sum) >
           kClear * std::sqrt(variance * (square(near) + square(near + far) +
                                          square(far)));
  };
  return steepens(after, 1) && steepens(after - 1, -1);
}

// A row beside a step may have been set aside only for being on its wrong side.
// This takes such rows back, and moves the step to the largest jump among them.
// False if there are none.
bool settle_step(const Task& task, const Trial& trial, std::size_t step,
                 double sign, Adaptation& adaptation) {
  const Series& series = trial.series();
  const Index after = point_after(series, adaptation.steps[step]);
  const Index first = trial.row_of(std::max<Index>(after - 2, 0));
  const Index last = trial.row_of(std::min(after + 1, series.size() - 1));
  std::vector<Index>& outliers = adaptation.outliers;
  const auto from = std::lower_bound(outliers.begin(), outliers.end(), first);
  const auto to = std::upper_bound(outliers.begin(), outliers.end(), last);
  if (from == to || adaptation.stride > 1) return false;
  outliers.erase(from, to);
  Series rows = task.sorted();
  adapt_rows(trial.adaptation, rows);
  double largest = 0;
  for (Index i = first; i < last; ++i) {
    const double jump = sign * (rows.y()[i + 1] - rows.y()[i]);
    if (jump <= largest || rows.x(0, i) == rows.x(0, i + 1)) continue;
    largest = jump;
    adaptation.steps[step] =
        rows.x(0, i) + (rows.x(0, i + 1) - rows.x(0, i)) / 2;
  }
  return std::is_sorted(adaptation.steps.begin(), adaptation.steps.end());
}

}  // namespace

StepSize step_size(const Trial& trial, std::size_t step) {
  const Evaluation& at = trial.search.best().mode.at;
  const Standard& standard = trial.series().standard;
  const Index column =
      trial.series().trend.monomials() + static_cast<Index>(step);
  return {trial.adaptation.steps[step],
          standard.offset[column] + standard.unit * at.coefficients[column],
          standard.unit * at.root.row(column).norm()};
}

// A step is as likely to lie at any time as between any two rows. Its size has
// the density s^4 / (1 + s^2)^3, in units of a few times the noise's own swings
// over some dozens of rows. Little lies near zero, where it could not be told
// from those.
double step_log_prior(const Trial& trial, const StepSize& size) {
  constexpr double kSwingRows = 50;
  constexpr double kUsualSwings = 1.6;
  const Scales& scales = trial.context.scales;
  const double* after =
      &trial.series().x(0, point_after(trial.series(), size.at));
  const double gaps = (1 + (after[0] - after[-1]) / scales.spacing) / 2;
  const double density = trial.search.average([&](const Noise& noise) {
    const double swing =
        noise_spectrum(noise, scales, scales.known,
                       2 * kPi / (kSwingRows * scales.spacing)) /
        scales.spacing;
    const double usual =
        kUsualSwings * std::max(scales.unit * std::sqrt(swing), size.sd);
    const double squared = square(size.estimate / usual);
    return 8 / (3 * kPi * usual) * square(squared) / monomial(1 + squared, 3);
  });
  return std::log(kStepOdds * gaps / (scales.distinct + kShortRecord) *
                  density);
}

std::vector<Adaptation> propose_steps(const Task& task, const Trial& trial) {
  // A step this clear is tried whatever size the present noise calls usual.
  constexpr double kClear = 3.3;
  std::vector<Adaptation> proposals;
  const LeftOut::Step& step = trial.left_out_unwarped().step;
  if (step.information > 0 && !has_shoulders(trial, step) &&
      std::abs(step.sum) / step.information * trial.context.scales.unit >
          trial.grain) {
    const double unit = trial.context.scales.unit;
    const StepSize size{step.at, unit * step.sum / step.information,
                        unit / std::sqrt(step.information)};
    const double clear =
        square(kClear) +
        2 * std::log(std::max(trial.series().rows() / 100, 1.0));
    if (step_log_odds(trial, size) > -kHidden ||
        square(size.estimate / size.sd) > clear) {
      std::vector<double>& steps =
          proposals.emplace_back(trial.adaptation).steps;
      const auto added = steps.insert(
          std::upper_bound(steps.begin(), steps.end(), step.at), step.at);
      Adaptation settled = proposals.back();
      if (settle_step(task, trial, added - steps.begin(), step.sum, settled))
        proposals.push_back(settled);
    }
  }
  for (std::size_t k = 0; k < trial.adaptation.steps.size(); ++k) {
    const StepSize size = step_size(trial, k);
    Adaptation settled = trial.adaptation;
    if (settle_step(task, trial, k, size.estimate, settled))
      proposals.push_back(settled);
    if (step_log_odds(trial, size) > 2 * kHidden) continue;
    std::vector<double>& steps = proposals.emplace_back(trial.adaptation).steps;
    steps.erase(steps.begin() + static_cast<Index>(k));
  }
  return proposals;
}

}  // namespace gpderiv
