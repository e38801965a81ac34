// The functions that R calls. Each converts, calls the core and converts back.
#include <numeric>

#include "data/nines.h"
#include "posterior/draws.h"
#include "posterior/fixed_normals.h"
#include "posterior/moments.h"
#include "posterior/residuals.h"
#include "r_call.h"
#include "support/algebra.h"

namespace gpderiv::r {
namespace {

class RandomNormals final : public Normals {
 public:
  Matrix take(Index rows, Index columns) override {
    Matrix result(rows, columns);
    std::generate_n(result.data(), result.size(), R::norm_rand);
    return result;
  }
  double chi_squared(double dof) override { return R::rchisq(dof); }
  double uniform() override { return R::unif_rand(); }

 private:
  Rcpp::RNGScope scope_;
};

std::unique_ptr<Normals> make_normals(int stream) {
  if (stream == NA_INTEGER) return std::make_unique<RandomNormals>();
  return std::make_unique<FixedNormals>(stream);
}

void require_finite(bool finite) {
  if (!finite) {
    throw std::range_error(
        "The answer overflows double precision. Ask about values of x nearer "
        "to the data or, if they are near, fit the model again.");
  }
}

Rcpp::NumericVector write_answer(const Matrix& values) {
  require_finite(values.allFinite());
  return to_matrix(values);
}

Rcpp::List write_marginals(const std::vector<Marginal>& marginals) {
  for (const Marginal& each : marginals) {
    require_finite(std::isfinite(each.estimate + each.std_error));
  }
  const auto column = [&](double Marginal::*member) {
    Rcpp::NumericVector values = Rcpp::no_init(marginals.size());
    std::transform(marginals.begin(), marginals.end(), values.begin(),
                   [&](const Marginal& each) {
                     return std::isnan(each.*member) ? NA_REAL : each.*member;
                   });
    return values;
  };
  return named_list({{"estimate", column(&Marginal::estimate)},
                     {"std.error", column(&Marginal::std_error)},
                     {"conf.low", column(&Marginal::conf_low)},
                     {"conf.high", column(&Marginal::conf_high)},
                     {"p.positive", column(&Marginal::p_positive)}});
}

Sorted read_fitted_rows(SEXP data, const Posterior& posterior) {
  const Rows rows = read_rows(data);
  require_intact(numbers(field(data, "x")).allFinite() &&
                 rows.inputs == posterior.frame().span.size() &&
                 rows.terms == posterior.adjust_terms() &&
                 (rows.subjects > 0) ==
                     (posterior.supports.front()->pooling != nullptr));
  return sort_rows(rows, true);
}

// One value, or one for each site.
Vector per_site(SEXP values, Index sites) {
  const auto given = numbers(values);
  require_intact(given.cols() == 1 &&
                 (given.size() == 1 || given.size() == sites));
  return given.size() == sites ? Vector(given)
                               : Vector::Constant(sites, given(0));
}

}  // namespace
}  // namespace gpderiv::r

using namespace gpderiv;
using namespace gpderiv::r;

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit(SEXP datasets, SEXP model, int threads, bool progress) {
  // Fits are handed over in rounds, so that few are held twice.
  constexpr std::size_t kRound = 256;
  std::vector<Rows> rows;
  for (SEXP data : elements(datasets)) rows.push_back(read_rows(data));
  Rcpp::List result(rows.size());
  if (rows.empty()) return result;
  Call call(threads, progress ? static_cast<double>(rows.size()) : 0);
  const Model asked = read_model(model, rows[0].inputs);
  const Point ones = Point::Ones(rows[0].inputs);
  const bool shared = all_linear(make_engines(asked, {ones, ones, ones}));
  for (std::size_t first = 0; first < rows.size(); first += kRound) {
    std::vector<Fit> fits(std::min(kRound, rows.size() - first));
    std::vector<std::string> failures(fits.size());
    for_each_task(fits.size(), shared, [&](std::size_t i) {
      try {
        fits[i] = fit_rows(rows[first + i], asked);
      } catch (const std::exception& failure) {
        failures[i] = failure.what();
      }
    });
    for (std::size_t i = 0; i < fits.size(); ++i) {
      result[static_cast<R_xlen_t>(first + i)] =
          failures[i].empty() ? SEXP(write_fit(fits[i], model))
                              : Rcpp::wrap(failures[i]);
    }
  }
  call.bar.close();
  return result;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_marginals(SEXP posterior, SEXP query, double level, SEXP new_se,
                         int threads) {
  const Call call(threads);
  const Posterior fit = read_posterior(posterior);
  const Query asked = read_query(query, posterior, fit);
  std::optional<Vector> errors;
  if (!Rf_isNull(new_se)) errors = per_site(new_se, asked.size());
  return write_marginals(marginals(fit, asked, level, errors));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_functionals(SEXP posterior, SEXP query, SEXP weights,
                           double level) {
  const Call call;
  const Posterior fit = read_posterior(posterior);
  const Query asked = read_query(query, posterior, fit);
  require_intact(asked.size() > 0 && numbers(weights).cols() == asked.size());
  return write_marginals(functionals(fit, asked, numbers(weights), level));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_covariance(SEXP posterior, SEXP query) {
  const Call call;
  const Posterior fit = read_posterior(posterior);
  const Query asked = read_query(query, posterior, fit);
  return write_answer(asked.size() > 0 ? joint_moments(fit, asked).covariance
                                       : Matrix());
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_coefficients(SEXP posterior) {
  const Gaussian law = coefficient_moments(read_posterior(posterior));
  return named_list({{"mean", to_vector(law.mean)},
                     {"covariance", write_answer(law.covariance)}});
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_draws(SEXP posterior, SEXP query, int n, int stream,
                              int threads) {
  const Call call(threads);
  const Posterior fit = read_posterior(posterior);
  const Query asked = read_query(query, posterior, fit);
  if (asked.size() == 0) return to_matrix(Matrix(0, n));
  return write_answer(posterior_draws(fit, asked, n, *make_normals(stream)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_residuals(SEXP posterior, SEXP data, int candidate) {
  const Call call;
  Posterior fit = read_posterior(posterior);
  const Sorted sorted = read_fitted_rows(data, fit);
  std::vector<Index> everyone(read_rows(data).subjects);
  std::iota(everyone.begin(), everyone.end(), 1);
  if (!everyone.empty()) fit.members = read_members(posterior, fit, everyone);
  fit.adaptation.pseudo = read_pseudo_data(posterior, sorted.series.size());
  require_intact(candidate > 0 &&
                 static_cast<std::size_t>(candidate) <= fit.optima.size());
  const Residuals found = residuals(fit, make_engines(fit.model, fit.frame()),
                                    fit.optima[candidate - 1], sorted.series);
  const auto by_row = [&](const Vector& values) {
    Vector result(values.size());
    for (Index i = 0; i < values.size(); ++i)
      result[sorted.row_of(i)] = values[i];
    return to_vector(with_na(result));
  };
  return named_list(
      {{"loo", by_row(found.loo)}, {"whitened", by_row(found.whitened)}});
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_noise_draws(SEXP posterior, SEXP data, int n) {
  const Call call;
  const Posterior fit = read_posterior(posterior);
  return write_answer(noise_draws(fit, read_fitted_rows(data, fit), n,
                                  *make_normals(NA_INTEGER)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_prior_draws(SEXP spec, SEXP query, int n) {
  const Call call;
  const auto x = numbers(field(query, "x"));
  if (x.rows() == 0) return to_matrix(Matrix(0, n));
  require_intact(x.cols() <= kMaxInputs && x.allFinite());
  const Frame frame = frame_of({x.rows(), x.cols(), 0, x.data()});
  const KernelSpec kernel = read_kernel(spec, x.cols());
  return write_answer(prior_draws(kernel, frame,
                                  read_sites(query, frame, {kernel}), n,
                                  *make_normals(NA_INTEGER)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_gram(SEXP columns) {
  const Call call;
  const auto values = numbers(columns);
  Matrix gram = Matrix::Zero(values.cols(), values.cols());
  add_gram(values, nullptr, gram);
  return to_matrix(gram);
}

// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_nines(Rcpp::NumericVector y) {
  return find_nines(y.begin(), y.size());
}
