// A posterior as plain R data. Saved fits hold this layout, so a change to it
// needs a new format version and a migration in R/upgrade.R.
//
// A set of components has a vector, or a matrix column, for each named
// parameter of each term: `curve`, `white` and `blocks`. The last has an
// element for each block, which names its component.
#include <cmath>

#include "r_convert.h"

namespace gpderiv::r {
namespace {

template <class Item, class Get>
Rcpp::NumericVector collect(const std::vector<Item>& items, const Get& get) {
  Rcpp::NumericVector values(items.size());
  std::transform(
      items.begin(), items.end(), values.begin(),
      [&](const Item& item) { return static_cast<double>(get(item)); });
  return values;
}

template <class Get>
Rcpp::List collect_matrices(const std::vector<Component>& components,
                            const Get& get) {
  Rcpp::List values(components.size());
  for (R_xlen_t i = 0; i < values.size(); ++i)
    values[i] = to_matrix(get(components[i]));
  return values;
}

Rcpp::List write_components(const std::vector<Component>& components) {
  using Owned = std::pair<std::size_t, Block>;
  std::vector<Owned> blocks;
  const auto count = static_cast<Index>(components.size());
  Matrix lengths(components[0].hyper.lengthscale.size(), count);
  for (Index i = 0; i < count; ++i) {
    lengths.col(i) = components[i].hyper.lengthscale;
    for (const Block& block : components[i].hyper.noise)
      blocks.emplace_back(i + 1, block);
  }
  const auto each = [&](const auto& get) { return collect(components, get); };
  const auto each_block = [&](const auto& get) { return collect(blocks, get); };
  return named_list(
      {{"kernel", each([](auto& c) { return c.kernel + 1; })},
       {"support", each([](auto& c) { return c.support + 1; })},
       {"weight", each([](auto& c) { return c.weight; })},
       {"dof", each([](auto& c) { return c.dof; })},
       {"curve",
        named_list(
            {{"variance", each([](auto& c) { return c.hyper.variance; })},
             {"lengthscale", to_matrix(lengths)},
             {"warp", collect_matrices(components,
                                       [](auto& c) {
                                         return c.hyper.warp
                                                    ? c.hyper.warp->log_speeds()
                                                    : Vector();
                                       })}})},
       {"white", named_list({{"variance", each([](auto& c) {
                                return c.hyper.noise.white;
                              })}})},
       {"loading",
        each([](auto& c) { return static_cast<int>(c.hyper.noise.loading); })},
       {"blocks",
        named_list(
            {{"component", each_block([](auto& b) { return b.first; })},
             {"order", each_block([](auto& b) { return b.second.order; })},
             {"variance",
              each_block([](auto& b) { return b.second.variance; })},
             {"timescale",
              each_block([](auto& b) { return b.second.timescale; })},
             {"period", each_block([](auto& b) { return b.second.period; })}})},
       {"coefficients",
        collect_matrices(components, [](auto& c) { return c.coefficients; })},
       {"root", collect_matrices(components, [](auto& c) { return c.root; })}});
}

void read_blocks(SEXP stored, std::vector<Component>& components) {
  constexpr double kTiny = std::numeric_limits<double>::min();
  const Index count = length_of(stored, "component");
  const Vector owner = read_vector(stored, "component", count, 1,
                                   static_cast<double>(components.size()));
  const Vector order =
      read_vector(stored, "order", count, 1, Noise::kMaxStates);
  const Vector variance = read_vector(stored, "variance", count, 0);
  const Vector timescale = read_vector(stored, "timescale", count, kTiny);
  const Vector period = read_vector(stored, "period", count, kTiny, kInfinity);
  for (Index k = 0; k < count; ++k) {
    Noise& noise =
        components[static_cast<std::size_t>(owner[k]) - 1].hyper.noise;
    const Block added{static_cast<int>(order[k]), variance[k], timescale[k],
                      period[k]};
    int states = added.states();
    for (const Block& block : noise) states += block.states();
    require_intact(states <= Noise::kMaxStates);
    noise.add(added);
  }
}

std::vector<Component> read_components(
    SEXP stored, const Posterior& posterior,
    const std::shared_ptr<const Splines>& splines) {
  const Index count = length_of(stored, "weight");
  const auto position = [&](const char* name, std::size_t size) {
    return read_vector(stored, name, count, 1, static_cast<double>(size));
  };
  SEXP curve = field(stored, "curve");
  const Vector kernel = position("kernel", posterior.model.kernels.size());
  const Vector support = position("support", posterior.supports.size());
  const Vector weight = read_vector(stored, "weight", count, 1e-300, 1 + 1e-9);
  const Vector dof = read_vector(stored, "dof", count, 2 + 1e-9, kInfinity);
  const Vector loading = read_vector(stored, "loading", count, 0, 2);
  const Vector variance = read_vector(curve, "variance", count, 0);
  const Vector white =
      read_vector(field(stored, "white"), "variance", count, 0);
  const auto lengths = numbers(field(curve, "lengthscale"));
  const std::vector<SEXP> warps = elements(field(curve, "warp"));
  const std::vector<SEXP> coefficients =
      elements(field(stored, "coefficients"));
  const std::vector<SEXP> roots = elements(field(stored, "root"));
  std::vector<Component> components(count);
  require_intact(
      count > 0 && lengths.cols() == count &&
      lengths.rows() == posterior.frame().span.size() &&
      !(lengths.array() <= 0).any() && warps.size() == components.size() &&
      coefficients.size() == warps.size() && roots.size() == warps.size());
  for (Index i = 0; i < count; ++i) {
    const auto at = static_cast<std::size_t>(support[i]) - 1;
    const Index p = posterior.supports[at]->columns() - 1;
    Component& component = components[i];
    component.kernel = static_cast<std::size_t>(kernel[i]) - 1;
    component.support = at;
    component.weight = weight[i];
    component.dof = dof[i];
    component.coefficients = read_matrix(coefficients[i], p, 1);
    component.root = read_matrix(roots[i], p, p);
    Hyper& hyper = component.hyper;
    hyper.variance = variance[i];
    hyper.lengthscale = lengths.col(i);
    hyper.noise.white = white[i];
    hyper.noise.loading = static_cast<Loading>(static_cast<int>(loading[i]));
    if (Rf_xlength(warps[i]) == 0) continue;
    require_intact(splines != nullptr);
    hyper.warp = std::make_shared<const Warp>(
        splines, read_matrix(warps[i], splines->size(), 1));
  }
  read_blocks(field(stored, "blocks"), components);
  return components;
}

// A factor's whitener is diagonal, so only entries that are not zero are kept.
Rcpp::List write_absorbed(const Absorbed& absorbed) {
  const Matrix& whitener = absorbed.whitener;
  std::vector<Index> places;
  for (Index k = 0; k < whitener.size(); ++k) {
    if (whitener(k) != 0) places.push_back(k);
  }
  return named_list(
      {{"mean", to_vector(absorbed.mean)},
       {"basis", to_matrix(absorbed.basis)},
       {"places", collect(places, [](Index k) { return k + 1; })},
       {"whitener", collect(places, [&](Index k) { return whitener(k); })}});
}

std::shared_ptr<const Absorbed> read_absorbed(SEXP stored, Index columns) {
  if (Rf_isNull(stored)) return nullptr;
  const Index p = length_of(stored, "mean");
  Absorbed absorbed{read_matrix(field(stored, "mean"), p, 1),
                    Matrix::Zero(p, p),
                    read_matrix(field(stored, "basis"), columns - 1, p)};
  const Index count = length_of(stored, "places");
  const Vector places =
      read_vector(stored, "places", count, 1, static_cast<double>(p * p));
  const Vector values = read_matrix(field(stored, "whitener"), count, 1);
  for (Index k = 0; k < count; ++k)
    absorbed.whitener(static_cast<Index>(places[k]) - 1) = values[k];
  return std::make_shared<const Absorbed>(std::move(absorbed));
}

Rcpp::List write_support(const Series& series) {
  Named parts{{"x", to_matrix(series.x)},
              {"values", to_matrix(series.values)},
              {"weight", to_vector(series.weight)},
              {"known", to_vector(series.known)},
              {"scale", to_vector(series.scale)},
              {"steps", Rcpp::wrap(series.trend.steps)},
              {"breaks", Rcpp::wrap(series.trend.breaks)},
              {"offset", to_vector(series.standard.offset)},
              {"unit", Rf_ScalarReal(series.standard.unit)},
              {"folded", Rf_ScalarLogical(series.folded ? 1 : 0)}};
  if (series.pooling) parts.emplace_back("pooling", write_pooling(series));
  if (series.absorbed)
    parts.emplace_back("absorbed", write_absorbed(*series.absorbed));
  return named_list(parts);
}

std::shared_ptr<const Series> read_support(
    SEXP stored, int degree, const Frame& frame,
    const std::shared_ptr<const Deviations>& deviations) {
  auto series = std::make_shared<Series>();
  series->x = numbers(field(stored, "x"));
  series->values = numbers(field(stored, "values"));
  series->trend = {degree, frame, read_places(stored, "steps"),
                   read_places(stored, "breaks")};
  series->folded = number(field(stored, "folded")) != 0;
  const Index n = series->size();
  const auto read_optional = [&](const char* name) {
    return read_vector(stored, name, length_of(stored, name) > 0 ? n : 0, 0);
  };
  series->weight = read_optional("weight");
  series->known = read_optional("known");
  series->scale = read_optional("scale");
  series->standard = {
      read_matrix(field(stored, "offset"), series->columns() - 1, 1),
      read_vector(stored, "unit", 1, 1e-300)[0]};
  const double* x = series->x.data();
  const bool curve = frame.span.size() == 1;
  require_intact(n > 0 && series->x.rows() == frame.span.size() &&
                 series->values.cols() == n && series->values.rows() > 0 &&
                 series->x.allFinite() && series->values.allFinite() &&
                 (curve ? std::is_sorted(x, x + n)
                        : series->trend.size() == series->trend.monomials()));
  series->absorbed =
      read_absorbed(field(stored, "absorbed"), series->values.rows() - 1);
  if (deviations) read_pooling(field(stored, "pooling"), deviations, *series);
  return series;
}

Rcpp::List write_adaptation(const Adaptation& adaptation) {
  return named_list(
      {{"knots",
        to_vector(adaptation.splines ? adaptation.splines->knots() : Vector())},
       {"log_scales", to_vector(adaptation.log_scales)},
       {"outliers",
        collect(adaptation.outliers, [](Index point) { return point + 1; })},
       {"stride", Rf_ScalarReal(static_cast<double>(adaptation.stride))},
       {"y", to_vector(adaptation.pseudo.y)},
       {"known", to_vector(adaptation.pseudo.known)},
       {"scale", to_vector(adaptation.pseudo.scale)}});
}

Adaptation read_adaptation(SEXP stored) {
  Adaptation adaptation;
  adaptation.splines = read_splines(stored);
  if (length_of(stored, "log_scales") > 0) {
    require_intact(adaptation.splines != nullptr);
    adaptation.log_scales =
        read_matrix(field(stored, "log_scales"), adaptation.splines->size(), 1);
  }
  for (const double point : read_places(stored, "outliers")) {
    require_intact(point >= 1 && point < 1e15);
    adaptation.outliers.push_back(static_cast<Index>(point) - 1);
  }
  adaptation.stride =
      static_cast<Index>(read_vector(stored, "stride", 1, 1, 1e15)[0]);
  return adaptation;
}

Rcpp::List write_events(const std::vector<Event>& events) {
  const auto each = [&](const auto& get) { return collect(events, get); };
  return named_list(
      {{"is_step", each([](auto& e) { return e.is_step; })},
       {"at", each([](auto& e) { return e.at; })},
       {"row", each([](auto& e) { return e.row + 1; })},
       {"size", each([](auto& e) { return e.size; })},
       {"probability", each([](auto& e) { return e.probability; })}});
}

Rcpp::List write_checks(const Checks& checks) {
  return named_list({{"points", Rf_ScalarReal(checks.points)},
                     {"spread", Rf_ScalarReal(checks.spread)},
                     {"correlation", Rf_ScalarReal(checks.correlation)},
                     {"drift", Rf_ScalarReal(checks.drift)},
                     {"noise", Rf_ScalarReal(checks.noise)},
                     {"loo", Rf_ScalarReal(checks.loo)}});
}

Rcpp::List write_reports(const std::vector<Report>& reports) {
  const auto count = static_cast<Index>(reports.size());
  Rcpp::IntegerVector kernel(count), parameters(count), nodes(count);
  Rcpp::CharacterVector noise(count), solver(count);
  Matrix lengths(count, reports.front().lengthscale.size());
  std::map<std::string, Vector> numbers;
  for (Index i = 0; i < count; ++i) {
    const Report& report = reports[i];
    kernel[i] = static_cast<int>(report.kernel) + 1;
    parameters[i] = report.parameters;
    nodes[i] = static_cast<int>(report.nodes);
    noise[i] = report.noise;
    solver[i] = report.linear ? "statespace" : "cholesky";
    lengths.row(i) = report.lengthscale;
    for (const auto& [name, value] : report.numbers) {
      numbers.try_emplace(name, Vector::Constant(count, kMissing))
          .first->second[i] = value;
    }
  }
  Named columns{{"kernel", kernel},
                {"noise", noise},
                {"lengthscale", to_matrix(with_na(lengths))},
                {"parameters", parameters},
                {"solver", solver},
                {"nodes", nodes}};
  for (const auto& [name, values] : numbers) {
    columns.emplace_back(name.c_str(), to_vector(with_na(values)));
  }
  return named_list(columns);
}

}  // namespace

Rcpp::List write_fit(const Fit& fit, SEXP model) {
  const Posterior& posterior = fit.posterior;
  const Frame& frame = posterior.frame();
  Rcpp::List supports(posterior.supports.size());
  for (R_xlen_t i = 0; i < supports.size(); ++i) {
    supports[i] = write_support(*posterior.supports[i]);
  }
  Matrix place(frame.span.size(), 2);
  place << frame.shift, frame.centre;
  Named parts{{"candidates", write_reports(fit.reports)},
              {"screened", Rcpp::wrap(fit.screened)},
              {"df", Rf_ScalarReal(fit.df)},
              {"resolution", Rf_ScalarReal(fit.resolution)},
              {"other_cutoff", Rf_ScalarReal(fit.other_cutoff)},
              {"centre", to_vector(frame.shift + frame.centre)},
              {"span", to_vector(frame.span)},
              {"place", to_matrix(place)},
              {"model", model},
              {"finest", Rf_ScalarReal(fit.finest)},
              {"events", write_events(fit.events)},
              {"checks", write_checks(fit.checks)},
              {"adaptation", write_adaptation(posterior.adaptation)},
              {"supports", supports},
              {"components", write_components(posterior.components)},
              {"optima", write_components(posterior.optima)}};
  if (posterior.members)
    parts.emplace_back("subjects", write_subjects(posterior));
  return named_list(parts);
}

PseudoData read_pseudo_data(SEXP stored, Index rows) {
  SEXP adaptation = field(stored, "adaptation");
  const auto read = [&](const char* name, double lowest) {
    return read_vector(adaptation, name,
                       length_of(adaptation, name) > 0 ? rows : 0, lowest);
  };
  return {read("y", std::numeric_limits<double>::lowest()), read("known", 0),
          read("scale", 0)};
}

Posterior read_posterior(SEXP stored) {
  const Index inputs = length_of(stored, "span");
  require_intact(inputs > 0 && inputs <= kMaxInputs);
  const Matrix place = read_matrix(field(stored, "place"), inputs, 2);
  const Frame frame{place.col(0), place.col(1),
                    read_vector(stored, "span", inputs, 1e-300)};
  Posterior posterior;
  posterior.model = read_solving(field(stored, "model"), inputs);
  const auto deviations = read_deviations(stored, frame);
  for (SEXP support : elements(field(stored, "supports"))) {
    const Series& read = *posterior.supports.emplace_back(
        read_support(support, posterior.model.trend, frame, deviations));
    require_intact(adjust_terms(read) == posterior.adjust_terms());
  }
  require_intact(!posterior.supports.empty());
  const Adaptation& adaptation = posterior.adaptation =
      read_adaptation(field(stored, "adaptation"));
  posterior.components = read_components(field(stored, "components"), posterior,
                                         adaptation.splines);
  posterior.optima =
      read_components(field(stored, "optima"), posterior, adaptation.splines);
  return posterior;
}

}  // namespace gpderiv::r
