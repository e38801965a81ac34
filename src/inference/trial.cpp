#include "inference/trial.h"

#include <utility>

#include "data/working.h"
#include "posterior/assembly.h"
#include "support/algebra.h"

namespace gpderiv {

namespace {

double grain_of(const Series& rows) {
  constexpr double kOftenTied = 0.25;
  constexpr double kUsualChanges = 4;
  std::vector<double> changes;
  double pairs = 0;
  for (Index i = 1; i < rows.size(); i += 1 + rows.size() / 2000, ++pairs) {
    const double change = std::abs(rows.y()[i] - rows.y()[i - 1]);
    if (change > 0) changes.push_back(change);
  }
  if (changes.empty() ||
      static_cast<double>(changes.size()) > (1 - kOftenTied) * pairs)
    return 0;
  return kUsualChanges * ranked(changes, changes.size() / 3);
}

}  // namespace

Series Task::sorted() const {
  Series series = sort_rows(rows, false).series;
  Trend& trend = series.trend;
  trend.degree = model.trend;
  for (const double at : model.breaks) {
    const double place = at - trend.frame.shift[0];
    if (place > series.x(0, 0) && place <= series.x(0, series.size() - 1)) {
      trend.breaks.push_back(place);
    }
  }
  return series;
}

Trial::Trial(const Task& task, Adaptation adaptation, Series sorted,
             const Trial* guide, Effort effort)
    : adaptation(std::move(adaptation)),
      sample(prepare(task, std::move(sorted), guide, effort)),
      context(population ? population->context()
                         : make_context(task.model, *sample)),
      search(
          context, task.engines,
          population ? population->nodes()
                     : std::shared_ptr<const Series>(sample, &sample->series),
          task.model.adapts.smoothness && variation && effort != Effort::kRough
              ? &*variation
              : nullptr,
          guide ? &guide->search : nullptr, effort) {}

std::shared_ptr<const Sample> Trial::prepare(const Task& task, Series sorted,
                                             const Trial* guide,
                                             Effort effort) {
  const Adapts& adapts = task.model.adapts;
  if ((adapts.smoothness || adapts.variance) &&
      sorted.x(0, 0) < sorted.x(0, sorted.size() - 1)) {
    const auto splines =
        variation.emplace(sorted.x.data(), sorted.size(), adaptation.features)
            .splines();
    if (adaptation.log_scales.size() > 0 &&
        splines->size() != adaptation.splines->size()) {
      const Vector scales = coefficient_places(*splines).unaryExpr(
          [&](double x) { return adaptation.scale_at(x); });
      adaptation.log_scales = scales.array().log();
    }
    adaptation.splines = splines;
  }
  adapt_rows(adaptation, sorted);
  grain = grain_of(sorted);
  points = fitted_points(adaptation, sorted.size());
  outliers = sorted.subset(adaptation.outliers);
  Sample fitted =
      standardise(points.empty() ? std::move(sorted) : sorted.subset(points),
                  adaptation.pseudo.y.size() > 0);
  if (task.rows.subjects > 0) {
    population.emplace(task.model, fitted, task.rows.subjects, adaptation.bins,
                       guide ? &*guide->population : nullptr,
                       effort == Effort::kFull);
  }
  return std::make_shared<const Sample>(std::move(fitted));
}

double Trial::log_evidence() const {
  const auto coefficients = static_cast<double>(series().columns() - 1);
  return search.log_evidence() + (population ? population->log_volume() : 0) -
         (series().rows() - coefficients) * std::log(context.scales.unit);
}

Smoothed Trial::expected(const Series& rows) const {
  const auto [candidate, mode] = search.best();
  return expected_rows(*candidate.engine().solver, *candidate.support(mode),
                       as_component(mode.at), rows, members());
}

Smoothed Trial::rate(const Series& rows) const {
  const auto [candidate, mode] = search.best();
  return curve_moments(*candidate.engine().solver, *candidate.support(mode),
                       mode.at.hyper, mode.at.coefficients, mode.at.root,
                       {{rows.x, Eigen::MatrixXi::Ones(1, rows.size())},
                        Matrix(),
                        rows.subject,
                        members()});
}

const LeftOut& Trial::left_out_at(const Search::Best& at) const {
  if (!population) return search.left_out(at, series());
  std::optional<LeftOut>& known = pooled_scores_[at.mode.at.hyper.warp ? 1 : 0];
  const Series& nodes = *population->nodes();
  if (!known) {
    known = leave_out_pooled(
        nodes, series(),
        expected_rows(*at.candidate.engine().solver, nodes,
                      as_component(at.mode.at), series(), members()));
  }
  return *known;
}

}  // namespace gpderiv
