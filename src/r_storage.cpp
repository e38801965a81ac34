// A posterior as plain R data. Saved fits hold this layout, so a change to it
// needs a new format version and a migration.
#include <cmath>

#include "r_convert.h"

namespace gpderiv::r {
namespace {

// Applies `field` to each number of a component, in the order that it is stored
// in a column. Reading and writing share this one description.
template <class Part, class Field>
void for_each_number(Part& component, const Field& field) {
  field(component.kernel);
  field(component.support);
  field(component.weight);
  field(component.dof);
  field(component.hyper.variance);
  field(component.noise.white);
  field(component.noise.terms);
  for (auto& value : component.noise.variance) field(value);
  for (auto& value : component.noise.timescale) field(value);
  const auto each = [&](auto& values) {
    for (Index i = 0; i < values.size(); ++i) field(values(i));
  };
  each(component.hyper.lengthscale);
  each(component.coefficients);
  each(component.root);
}

Rcpp::NumericVector write_components(const std::vector<Component>& components) {
  std::vector<double> values;
  for (const Component& component : components) {
    for_each_number(component, [&](auto value) {
      values.push_back(static_cast<double>(value));
    });
  }
  const auto count = static_cast<Index>(components.size());
  return to_matrix(Eigen::Map<Matrix>(
      values.data(), static_cast<Index>(values.size()) / count, count));
}

bool is_sound(const Component& component, const Posterior& posterior) {
  const Noise& noise = component.noise;
  if (component.kernel >= posterior.model.kernels.size() ||
      component.support >= posterior.supports.size() ||
      noise.terms > Noise::kMaxTerms) {
    return false;
  }
  for (int k = 0; k < noise.terms; ++k) {
    if (!(noise.variance[k] >= 0 && noise.timescale[k] > 0)) return false;
  }
  return component.weight > 0 && component.dof > 2 &&
         component.hyper.variance >= 0 && noise.white >= 0 &&
         std::isfinite(component.weight + component.hyper.variance +
                       noise.total()) &&
         !(component.hyper.lengthscale.array() <= 0).any() &&
         component.coefficients.allFinite() && component.root.allFinite();
}

std::vector<Component> read_components(SEXP stored,
                                       const Posterior& posterior) {
  const auto values = numbers(stored);
  const Index p = posterior.standard.offset.size();
  require_intact(values.cols() > 0 && values.rows() > p * p);
  std::vector<Component> components(values.cols());
  Index column = 0;
  for (Component& component : components) {
    component.hyper.lengthscale.resize(posterior.trend.frame.span.size());
    component.coefficients.resize(p);
    component.root.resize(p, p);
    Index row = 0;
    for_each_number(component, [&](auto& value) {
      using Type = std::decay_t<decltype(value)>;
      require_intact(row < values.rows());
      const double found = values(row++, column);
      require_intact(std::is_floating_point_v<Type> ||
                     (found >= 0 && found < 1e9));
      value = static_cast<Type>(found);
    });
    require_intact(row == values.rows() && is_sound(component, posterior));
    component.hyper.noise = posterior.supports[component.support]->frozen
                                ? Noise{1, 0, {}, {}}
                                : component.noise;
    ++column;
  }
  return components;
}

Rcpp::List write_support(const Series& series) {
  return named_list({{"x", to_matrix(series.x)},
                     {"values", to_matrix(series.values)},
                     {"weight", to_vector(series.weight)},
                     {"known", to_vector(series.known)},
                     {"frozen", Rf_ScalarInteger(series.frozen ? 1 : 0)}});
}

std::shared_ptr<const Series> read_support(SEXP stored,
                                           const Posterior& posterior) {
  auto series = std::make_shared<Series>();
  series->x = numbers(field(stored, "x"));
  series->values = numbers(field(stored, "values"));
  series->trend = posterior.trend;
  series->frozen = number(field(stored, "frozen")) != 0;
  const Index n = series->size();
  const auto read_optional = [&](const char* name) -> Vector {
    const auto values = numbers(field(stored, name));
    require_intact(values.cols() == 1 &&
                   (values.size() == 0 || values.size() == n) &&
                   values.allFinite() && (values.array() >= 0).all());
    return values;
  };
  series->weight = read_optional("weight");
  series->known = read_optional("known");
  const double* x = series->x.data();
  require_intact(n > 0 &&
                 series->x.rows() == posterior.trend.frame.span.size() &&
                 series->values.cols() == n && series->values.rows() > 0 &&
                 series->columns() == posterior.standard.offset.size() + 1 &&
                 series->x.allFinite() && series->values.allFinite() &&
                 (series->x.rows() > 1 || std::is_sorted(x, x + n)));
  return series;
}

Rcpp::List write_reports(const std::vector<Report>& reports) {
  const auto count = static_cast<Index>(reports.size());
  const auto column = [&](auto result, const auto& get) -> Rcpp::RObject {
    for (Index i = 0; i < count; ++i) result[i] = get(reports[i]);
    return result;
  };
  const auto reals = [&](const std::function<double(const Report&)>& get) {
    return column(Rcpp::NumericVector(count), [&](const Report& report) {
      return std::isnan(get(report)) ? NA_REAL : get(report);
    });
  };
  const auto integers = [&](const std::function<Index(const Report&)>& get) {
    return column(Rcpp::IntegerVector(count), [&](const Report& report) {
      return static_cast<int>(get(report));
    });
  };
  const auto words = [&](const std::function<const char*(const Report&)>& get) {
    return column(Rcpp::CharacterVector(count), get);
  };
  const auto memory = [&](NoiseKind kind) {
    return reals([kind](auto& r) {
      return r.noise == kind ? r.setting.memory : kMissing;
    });
  };
  Matrix lengths(count, reports.front().setting.lengthscale.size());
  for (Index i = 0; i < count; ++i)
    lengths.row(i) = reports[i].setting.lengthscale;
  return named_list(
      {{"kernel",
        integers([](auto& r) { return static_cast<Index>(r.kernel) + 1; })},
       {"noise", words([](auto& r) { return noise_name(r.noise); })},
       {"lambda", reals([](auto& r) { return r.lambda; })},
       {"sigma2", reals([](auto& r) { return r.setting.sigma2; })},
       {"variance", reals([](auto& r) { return r.setting.variance; })},
       {"lengthscale",
        to_matrix(lengths.array().isNaN().select(NA_REAL, lengths))},
       {"share", reals([](auto& r) {
          return r.setting.share > 0 ? r.setting.share : kMissing;
        })},
       {"timescale", memory(NoiseKind::kAr1)},
       {"d", memory(NoiseKind::kLongMemory)},
       {"logLik", reals([](auto& r) { return r.log_likelihood; })},
       {"loo", reals([](auto& r) { return r.loo; })},
       {"weight", reals([](auto& r) { return r.weight; })},
       {"parameters", integers([](auto& r) { return r.parameters; })},
       {"solver",
        words([](auto& r) { return r.linear ? "statespace" : "cholesky"; })},
       {"nodes", integers([](auto& r) { return r.nodes; })},
       {"error", reals([](auto& r) { return r.error; })},
       {"jitter", reals([](auto& r) { return r.jitter; })}});
}

}  // namespace

Rcpp::List write_fit(const Fit& fit, SEXP model) {
  const Posterior& posterior = fit.posterior;
  const Frame& frame = posterior.trend.frame;
  Rcpp::List supports(posterior.supports.size());
  for (R_xlen_t i = 0; i < supports.size(); ++i)
    supports[i] = write_support(*posterior.supports[i]);
  Rcpp::CharacterVector screened;
  for (const NoiseKind kind : fit.screened)
    screened.push_back(noise_name(kind));
  Matrix place(frame.span.size(), 2);
  place << frame.shift, frame.centre;
  return named_list({{"candidates", write_reports(fit.reports)},
                     {"screened", screened},
                     {"df", Rf_ScalarReal(fit.df)},
                     {"resolution", Rf_ScalarReal(fit.resolution)},
                     {"centre", to_vector(frame.shift + frame.centre)},
                     {"span", to_vector(frame.span)},
                     {"place", to_matrix(place)},
                     {"offset", to_vector(posterior.standard.offset)},
                     {"unit", Rf_ScalarReal(posterior.standard.unit)},
                     {"model", model},
                     {"supports", supports},
                     {"components", write_components(posterior.components)},
                     {"optima", write_components(posterior.optima)}});
}

Posterior read_posterior(SEXP stored) {
  const auto span = numbers(field(stored, "span"));
  const auto place = numbers(field(stored, "place"));
  const auto offset = numbers(field(stored, "offset"));
  const double unit = number(field(stored, "unit"));
  const Index inputs = span.rows();
  require_intact(inputs > 0 && inputs <= kMaxInputs && span.cols() == 1 &&
                 span.allFinite() && span.minCoeff() > 0 &&
                 place.rows() == inputs && place.cols() == 2 &&
                 place.allFinite() && offset.cols() == 1 &&
                 offset.allFinite() && unit > 0 && std::isfinite(unit));
  Posterior posterior;
  posterior.model = read_solving(field(stored, "model"), inputs);
  posterior.trend = {posterior.model.trend, {place.col(0), place.col(1), span}};
  posterior.standard = {offset, unit};
  for (SEXP support : elements(field(stored, "supports"))) {
    posterior.supports.push_back(read_support(support, posterior));
  }
  posterior.components =
      read_components(field(stored, "components"), posterior);
  posterior.optima = read_components(field(stored, "optima"), posterior);
  return posterior;
}

}  // namespace gpderiv::r
