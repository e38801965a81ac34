#include "inference/fit.h"

#include "data/working.h"
#include "inference/adapt.h"
#include "inference/average.h"
#include "inference/linearise.h"

namespace gpderiv {
namespace {

// The first pseudo-data are too crude to be worth more than a rough search.
// Smooth noise that is oversampled is fitted at every few rows, unless those
// show it to be a signal.
std::unique_ptr<Trial> first_trial(const Task& task, PseudoData pseudo) {
  const Model& model = task.model;
  Series sorted = task.sorted();
  Adaptation adaptation;
  adaptation.pseudo = std::move(pseudo);
  if (model.bayes && model.noises.size() > 1 && model.likelihood.empty() &&
      task.rows.subjects == 0) {
    adaptation.stride = oversampling(sorted, model.cutoff);
  }
  auto trial = std::make_unique<Trial>(
      task, adaptation, std::move(sorted), nullptr,
      model.likelihood.empty() ? Effort::kFull : Effort::kRough);
  if (adaptation.stride == 1 || !trial->search.reads_fast()) return trial;
  adaptation.stride = 1;
  return std::make_unique<Trial>(task, adaptation, task.sorted());
}

// Noise that subjects share can be weighed only where they share their x.
Model suited_to(const Rows& rows, Model model) {
  if (rows.subjects == 0 ||
      (model.noises.size() == 1 &&
       NoiseTerms::make(model.noises[0], Scales())->is_white()))
    return model;
  model.shares_noise =
      shares_places(sort_rows(rows, false).series, rows.subjects);
  if (!model.shares_noise && model.noises.size() == 1) {
    throw Unfittable(
        "With `subject`, correlated `noise` is what subjects share at the same "
        "x, but these are seldom seen at the same x. Leave `noise` out: each "
        "subject's own slow noise is part of its deviation.");
  }
  if (!model.shares_noise) model.noises.resize(1);
  return model;
}

// Halves a population's bins for as long as they hide some of its curve.
std::unique_ptr<Trial> refine_bins(const Task& task,
                                   std::unique_ptr<Trial> trial) {
  constexpr Index kMostBins = 32;
  while (trial->population && trial->adaptation.bins < kMostBins) {
    const auto [candidate, mode] = trial->search.best();
    if (!(trial->population->binning_error(*candidate.engine().kernel,
                                           mode.at.hyper) > task.model.tol))
      break;
    Adaptation finer = trial->adaptation;
    finer.bins *= 2;
    trial = std::make_unique<Trial>(task, finer, task.sorted(), trial.get());
  }
  return trial;
}

// Of the whitened residuals, which should be independent and standard normal.
Checks check(const Trial& trial) {
  const LeftOut& left_out = trial.left_out();
  const Vector& whitened = left_out.innovations();
  const Index n = whitened.size();
  const double squares = whitened.squaredNorm();
  Checks checks;
  checks.points = static_cast<double>(n);
  checks.spread = std::sqrt(squares / checks.points);
  checks.correlation = whitened.head(n - 1).dot(whitened.tail(n - 1)) / squares;
  // Pseudo-data are skewed, and balance only when weighed by their precisions.
  double sum = 0;
  double variance = 0;
  for (Index i = 0; i < n; ++i) {
    const double sd = trial.sample->pseudo ? left_out.sd(i) : 1;
    if (std::isnan(sd)) continue;
    checks.drift = std::max(checks.drift, std::abs(sum += whitened[i] / sd));
    variance += square(whitened[i] / sd);
  }
  checks.drift /= std::sqrt(variance);
  checks.loo =
      Vector::NullaryExpr(
          n,
          [&](Index i) { return square(left_out.scores[i] * left_out.sd(i)); })
          .mean() *
      square(trial.context.scales.unit);
  checks.noise = std::sqrt(trial.search.best().mode.at.hyper.noise.variance_at(
      1, trial.context.scales.known));
  return checks;
}

}  // namespace

Fit fit_rows(const Rows& rows, const Model& asked) {
  const Model model = suited_to(rows, asked);
  Task task{rows, model, make_engines(model, frame_of(rows)), {}};
  Lineariser lineariser(task);
  std::unique_ptr<Trial> trial = refine_bins(
      task, lineariser.settle(first_trial(task, lineariser.start())));
  Adapter adapter(task);
  const Adapts& adapts = model.adapts;
  if (adapts.outliers || adapts.steps || adapts.variance || adapts.smoothness)
    trial = adapter.improve(std::move(trial));
  const Adaptation& found = trial->adaptation;
  if (!found.outliers.empty() || !found.steps.empty() ||
      !found.features.empty() || found.log_scales.size() > 0)
    trial = lineariser.settle(std::move(trial));

  std::vector<Event> events = adapter.events(*trial);
  const Checks checks = model.bayes && rows.inputs == 1 && rows.subjects == 0
                            ? check(*trial)
                            : Checks();
  trial->forget_scores();
  trial->search.follow();
  Fit fit = average(*trial, task);
  fit.events = std::move(events);
  fit.checks = checks;
  return fit;
}

}  // namespace gpderiv
