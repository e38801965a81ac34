#include "r_convert.h"

#include <array>
#include <cstring>
#include <limits>

namespace gpderiv::r {
namespace {

constexpr std::array<const char*, 3> kSolverNames{"auto", "statespace",
                                                  "cholesky"};

template <class Choice, std::size_t Count>
Choice choose(const std::string& name,
              const std::array<const char*, Count>& names) {
  const auto found = std::find(names.begin(), names.end(), name);
  require_intact(found != names.end());
  return static_cast<Choice>(found - names.begin());
}

std::vector<Limits> read_limits(SEXP pairs) {
  const auto values = numbers(pairs);
  std::vector<Limits> limits;
  for (Index i = 0; i + 1 < values.size(); i += 2) {
    limits.push_back({values(i), values(i + 1)});
    require_intact(values(i) >= 0 && values(i) <= values(i + 1));
  }
  return limits;
}

Limits read_one_limit(SEXP pair) {
  require_intact(Rf_xlength(pair) == 2);
  return read_limits(pair).front();
}

std::optional<GammaPrior> read_prior(SEXP prior) {
  if (Rf_isNull(prior)) return {};
  return GammaPrior{word(field(prior, "family")) == "inv_gamma",
                    number(field(prior, "shape")),
                    number(field(prior, "rate"))};
}

// NULL stands for no columns.
const double* columns_of(SEXP values, Index rows, Index& columns) {
  columns = 0;
  if (Rf_isNull(values)) return nullptr;
  const auto matrix = numbers(values);
  require_intact(matrix.rows() == rows);
  columns = matrix.cols();
  return matrix.data();
}

}  // namespace

void require_intact(bool intact) {
  if (!intact)
    throw std::invalid_argument("The fit is damaged: fit the model again.");
}

std::vector<SEXP> elements(SEXP list) {
  require_intact(TYPEOF(list) == VECSXP);
  std::vector<SEXP> result(Rf_xlength(list));
  for (R_xlen_t i = 0; i < Rf_xlength(list); ++i)
    result[i] = VECTOR_ELT(list, i);
  return result;
}

SEXP field(SEXP list, const char* name) {
  require_intact(TYPEOF(list) == VECSXP);
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t i = 0; i < Rf_xlength(names); ++i) {
    if (std::strcmp(CHAR(STRING_ELT(names, i)), name) == 0)
      return VECTOR_ELT(list, i);
  }
  return R_NilValue;
}

Eigen::Map<const Matrix> numbers(SEXP values) {
  require_intact(TYPEOF(values) == REALSXP);
  const bool matrix = Rf_isMatrix(values) == TRUE;
  const Index rows = matrix ? Rf_nrows(values) : Rf_xlength(values);
  return {REAL(values), rows, matrix ? Rf_ncols(values) : 1};
}

double number(SEXP value) {
  require_intact(Rf_isNumeric(value) == TRUE && Rf_xlength(value) == 1);
  return Rf_asReal(value);
}

std::string word(SEXP value) {
  require_intact(TYPEOF(value) == STRSXP && Rf_xlength(value) == 1);
  return CHAR(STRING_ELT(value, 0));
}

Vector read_vector(SEXP list, const char* name, Index size, double lowest,
                   double highest) {
  const auto values = numbers(field(list, name));
  require_intact(values.cols() == 1 && values.rows() == size &&
                 (values.array() >= lowest && values.array() <= highest).all());
  return values;
}

Index length_of(SEXP list, const char* name) {
  return Rf_xlength(field(list, name));
}

Matrix read_matrix(SEXP stored, Index rows, Index columns) {
  const auto values = numbers(stored);
  require_intact(values.rows() == rows && values.cols() == columns &&
                 values.allFinite());
  return values;
}

std::vector<double> read_places(SEXP stored, const char* name) {
  const Vector places = read_vector(stored, name, length_of(stored, name),
                                    std::numeric_limits<double>::lowest());
  std::vector<double> result(places.data(), places.data() + places.size());
  require_intact(std::is_sorted(result.begin(), result.end()));
  return result;
}

std::shared_ptr<const Splines> read_splines(SEXP stored) {
  const std::vector<double> knots = read_places(stored, "knots");
  if (knots.empty()) return nullptr;
  require_intact(knots.size() > 1 &&
                 std::adjacent_find(knots.begin(), knots.end()) == knots.end());
  return std::make_shared<const Splines>(
      Eigen::Map<const Vector>(knots.data(), static_cast<Index>(knots.size())));
}

Rcpp::NumericVector to_vector(const Eigen::Ref<const Matrix>& values) {
  Rcpp::NumericVector result = Rcpp::no_init(values.size());
  std::copy_n(values.data(), values.size(), result.begin());
  return result;
}

Rcpp::NumericVector to_matrix(const Matrix& values) {
  Rcpp::NumericVector result = to_vector(values);
  result.attr("dim") = Rcpp::Dimension(values.rows(), values.cols());
  return result;
}

Matrix with_na(const Matrix& values) {
  return values.array().isNaN().select(NA_REAL, values);
}

Rcpp::List named_list(const Named& items) {
  Rcpp::List result(items.size());
  Rcpp::CharacterVector names(items.size());
  R_xlen_t i = 0;
  for (const auto& [name, value] : items) {
    names[i] = name;
    result[i++] = value;
  }
  result.names() = names;
  return result;
}

KernelSpec read_kernel(SEXP spec, Index inputs) {
  const auto shape = numbers(field(spec, "shape"));
  KernelSpec kernel{word(field(spec, "family")),
                    Shape(shape.data(), shape.data() + shape.size()),
                    read_one_limit(field(spec, "variance")),
                    read_limits(field(spec, "lengthscale"))};
  require_intact(kernel.lengthscale.empty() ||
                 static_cast<Index>(kernel.lengthscale.size()) == inputs);
  return kernel;
}

Model read_solving(SEXP model, Index inputs) {
  Model result;
  for (SEXP spec : elements(field(model, "kernels"))) {
    result.kernels.push_back(read_kernel(spec, inputs));
  }
  result.solver =
      choose<SolverChoice>(word(field(model, "solver")), kSolverNames);
  result.tol = number(field(model, "tol"));
  const double trend = number(field(model, "trend"));
  require_intact(!result.kernels.empty() && result.tol >= 0 && trend >= -1 &&
                 trend <= 2);
  result.trend = static_cast<int>(trend);
  return result;
}

Model read_model(SEXP model, Index inputs) {
  Model result = read_solving(model, inputs);
  result.noises = Rcpp::as<std::vector<std::string>>(field(model, "noises"));
  result.likelihood = word(field(model, "likelihood"));
  result.breaks = Rcpp::as<std::vector<double>>(field(model, "breaks"));
  const auto adapts = Rcpp::as<std::vector<std::string>>(field(model, "adapt"));
  const auto has = [&](const char* name) {
    return std::count(adapts.begin(), adapts.end(), name) > 0;
  };
  result.adapts = {has("smoothness"), has("outliers"), has("variance"),
                   has("steps")};
  result.cutoff = number(field(model, "cutoff"));
  result.bayes = word(field(model, "method")) == "bayes";
  result.select_by_loo = word(field(model, "select")) == "loo";
  result.lambda = read_one_limit(field(model, "lambda"));
  result.sigma2 = read_one_limit(field(model, "sigma2"));
  result.lambda_prior = read_prior(field(field(model, "priors"), "lambda"));
  result.sigma2_prior = read_prior(field(field(model, "priors"), "sigma2"));
  return result;
}

Rows read_rows(SEXP data) {
  const auto x = numbers(field(data, "x"));
  if (x.cols() > kMaxInputs) {
    throw std::invalid_argument("A formula may have 12 predictors at most.");
  }
  Rows rows{x.rows(), x.cols(), 0, x.data()};
  Index columns = 0;
  rows.se = columns_of(field(data, "se"), rows.count, columns);
  rows.x_se = columns_of(field(data, "x_se"), rows.count, columns);
  rows.offset = columns_of(field(data, "offset"), rows.count, columns);
  rows.trials = columns_of(field(data, "trials"), rows.count, columns);
  rows.subject = columns_of(field(data, "subject"), rows.count, columns);
  if (rows.subject != nullptr) {
    const Eigen::Map<const Vector> codes(rows.subject, rows.count);
    require_intact(
        x.cols() == 1 &&
        (codes.array() >= 1 && codes.array() <= static_cast<double>(rows.count))
            .all());
    rows.subjects = static_cast<Index>(codes.maxCoeff());
  }
  rows.y = columns_of(field(data, "y"), rows.count, columns);
  rows.adjust = columns_of(field(data, "adjust"), rows.count, rows.terms);
  require_intact(x.size() > 0 && columns == 1);
  return rows;
}

Sites read_sites(SEXP query, const Frame& frame,
                 const std::vector<KernelSpec>& kernels) {
  const auto x = numbers(field(query, "x"));
  const Rcpp::IntegerVector orders(field(query, "deriv"));
  require_intact(x.cols() == frame.shift.size() && orders.size() == x.size() &&
                 x.allFinite());
  Sites sites{
      x.transpose().colwise() - frame.shift,
      Eigen::Map<const Eigen::MatrixXi>(orders.begin(), x.rows(), x.cols())
          .transpose()};
  if (sites.size() == 0) return sites;
  require_intact(sites.order.minCoeff() >= 0);
  for (const KernelSpec& spec : kernels) {
    require_intact(sites.order.colwise().sum().maxCoeff() <
                   Kernels::make(spec.family, spec.shape, frame)->smoothness());
  }
  return sites;
}

Query read_query(SEXP query, SEXP stored, const Posterior& posterior) {
  Sites sites = read_sites(query, posterior.frame(), posterior.model.kernels);
  Index terms = 0;
  const double* adjust =
      columns_of(field(query, "adjust"), sites.size(), terms);
  require_intact(terms == 0 || terms == posterior.adjust_terms());
  Matrix values =
      Eigen::Map<const Matrix>(adjust, sites.size(), terms).transpose();
  Query result{std::move(sites), std::move(values)};
  SEXP subject = field(stored, "focus");
  if (!Rf_isNull(subject)) read_subjects(subject, stored, posterior, result);
  return result;
}

}  // namespace gpderiv::r
