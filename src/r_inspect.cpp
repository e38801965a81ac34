// The search's objective, for tests and benchmarks to check it by other means.
#include "inference/search.h"
#include "r_call.h"

using namespace gpderiv;
using namespace gpderiv::r;

// Of the model's first kernel and noise, on every row, at each column of
// `points`; with no columns, only the limits of the coordinates are returned.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_objective(SEXP data, SEXP model, SEXP points) {
  const Call call;
  const Rows rows = read_rows(data);
  const Model asked = read_model(model, rows.inputs);
  Series series = sort_rows(rows, false).series;
  series.trend.degree = asked.trend;
  const Sample sample = standardise(std::move(series));
  const Context context = make_context(asked, sample);
  const Engine engine(asked.kernels[0], sample.series.trend.frame, asked.solver,
                      true);
  const auto term = NoiseTerms::make(asked.noises.at(0), context.scales);
  const Space space(context, engine, *term, std::nullopt);
  const Objective objective(context, engine, space, sample.series, asked.bayes);
  Matrix limits(2, space.size());
  for (Index k = 0; k < space.size(); ++k) {
    limits.col(k) << space.axes()[k].lower, space.axes()[k].upper;
  }
  const auto given = numbers(points);
  require_intact(given.cols() == 0 || given.rows() == space.size());
  Objective::Points at;
  for (Index j = 0; j < given.cols(); ++j) at.emplace_back(given.col(j));
  Rcpp::List results(given.cols());
  R_xlen_t j = 0;
  for (const Slope& slope : objective.slopes(at, true)) {
    results[j++] = named_list(
        {{"value", Rf_ScalarReal(slope.value)},
         {"gradient", to_vector(slope.gradient)},
         {"row_variances", to_vector(slope.of_deviance.row_variances /
                                     square(context.scales.unit))},
         {"places", to_vector(slope.of_deviance.places)}});
  }
  return named_list({{"limits", to_matrix(limits)},
                     {"unit", Rf_ScalarReal(context.scales.unit)},
                     {"points", results}});
}
