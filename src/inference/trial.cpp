#include "inference/trial.h"

#include <utility>

#include "data/working.h"
#include "inference/pilot.h"
#include "posterior/assembly.h"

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
  const auto low = changes.begin() + static_cast<Index>(changes.size() / 3);
  std::nth_element(changes.begin(), low, changes.end());
  return kUsualChanges * *low;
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
             const Trial* guide, bool rough)
    : adaptation(std::move(adaptation)),
      sample(prepare(task, std::move(sorted), guide)),
      context(population ? population->context()
                         : make_context(task.model, *sample)),
      search(context, task.engines,
             population
                 ? population->nodes()
                 : std::shared_ptr<const Series>(sample, &sample->series),
             task.model.adapts.smoothness && variation && !rough ? &*variation
                                                                 : nullptr,
             guide ? &guide->search : nullptr, rough) {}

std::shared_ptr<const Sample> Trial::prepare(const Task& task, Series sorted,
                                             const Trial* guide) {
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
                       guide ? &*guide->population : nullptr);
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

LeftOut Trial::leave_out_at(const Search::Best& at) const {
  const Solver& solver = *at.candidate.engine().solver;
  const Evaluation& found = at.mode.at;
  if (!population) {
    return leave_out(solver, series(), found.hyper, found.coefficients,
                     found.root);
  }
  const Series& nodes = *population->nodes();
  return leave_out_pooled(
      nodes, series(),
      expected_rows(solver, nodes, as_component(found), series(), members()));
}

// With hundreds of points for each degree of freedom, a point hardly moves the
// curve, so under white noise its residual serves. The information on a step is
// that of the nearest node of the bins.
LeftOut Trial::from_pilot() const {
  const auto [candidate, mode] = search.best();
  const Series& rows = series();
  const Series& nodes = *candidate.support(mode);
  const Vector information =
      leave_out(*candidate.engine().solver, nodes, mode.at.hyper,
                mode.at.coefficients, mode.at.root)
          .step_information;
  const Pilot pilot(candidate, mode);
  const Index terms = rows.values.rows() - 1;
  const double white = mode.at.hyper.noise.white;
  LeftOut result{Vector(rows.size()), Vector::Constant(1, std::sqrt(white))};
  double sum = 0;
  Index node = nodes.size() - 1;
  for (Index i = rows.size() - 1; i >= 0; --i) {
    const double x = rows.x(0, i);
    double residual = rows.values(terms, i) - pilot(x);
    for (Index j = 0; j < terms; ++j) {
      residual -=
          rows.values(j, i) * mode.at.coefficients[rows.trend.size() + j];
    }
    result.scores[i] = residual / result.sds[0];
    sum += residual / white;
    while (node > 1 && nodes.x(0, node - 1) >= x) --node;
    result.consider_step(rows, i, sum, information[node]);
  }
  return result;
}

const LeftOut& Trial::left_out_unwarped() const {
  if (!search.best().mode.at.hyper.warp) return left_out();
  if (!unwarped_) unwarped_ = leave_out_at(search.best_unwarped());
  return *unwarped_;
}

const LeftOut& Trial::left_out() const {
  if (left_out_) return *left_out_;
  const auto [candidate, mode] = search.best();
  const Series& rows = series();
  const Hyper& hyper = mode.at.hyper;
  if (search.checked && !hyper.warp &&
      search.checked->scores.size() == rows.size())
    return *search.checked;
  const bool plain = !population && hyper.noise.count == 0 && !hyper.warp &&
                     rows.weight.size() == 0 && rows.x.rows() == 1 &&
                     rows.trend.size() == rows.trend.monomials();
  const bool reduced = candidate.support(mode)->size() < rows.size();
  left_out_ = plain && reduced &&
                      mode.df + static_cast<double>(rows.columns()) <
                          context.model.tol / 4 * rows.rows()
                  ? from_pilot()
                  : leave_out_at(search.best());
  return *left_out_;
}

}  // namespace gpderiv
