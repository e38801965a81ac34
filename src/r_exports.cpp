// The functions that R calls. Each converts, calls the core and converts back.
#include <chrono>
#include <cstdlib>

#include "data/nines.h"
#include "posterior/draws.h"
#include "posterior/fixed_normals.h"
#include "posterior/moments.h"
#include "posterior/residuals.h"
#include "r_convert.h"
#include "support/lanes.h"
#include "support/workers.h"

namespace gpderiv::r {
namespace {

// R's text progress bar, which appears once work has lasted two seconds.
class ProgressBar {
 public:
  explicit ProgressBar(double total) : total_(total) {}

  void update(double done) {
    if (total_ == 0 || Time::now() - start_ < std::chrono::seconds(2)) return;
    const Rcpp::Environment utils = Rcpp::Environment::namespace_env("utils");
    if (bar_.isNULL())
      bar_ = Rcpp::Function("txtProgressBar", utils)(Rcpp::Named("style") = 3);
    Rcpp::Function("setTxtProgressBar", utils)(bar_,
                                               std::min(done / total_, 1.0));
  }
  void close() {
    if (bar_.isNULL()) return;
    update(total_);
    Rcpp::Function("close", R_BaseEnv)(bar_);
  }

 private:
  using Time = std::chrono::steady_clock;
  double total_;
  Time::time_point start_ = Time::now();
  Rcpp::RObject bar_;
};

// For as long as a call runs, it can be interrupted.
struct Call {
  explicit Call(int threads = 1, double total = 0)
      : bar(total), workers(threads, [this](double done) {
          Rcpp::checkUserInterrupt();
          bar.update(done);
        }) {
    portable_lanes = std::getenv("GPDERIV_PORTABLE") != nullptr;
  }
  ProgressBar bar;
  Workers workers;
};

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
  const Query asked = read_query(query, fit);
  std::optional<Vector> errors;
  if (!Rf_isNull(new_se)) errors = per_site(new_se, asked.size());
  return write_marginals(marginals(fit, asked, level, errors));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_functionals(SEXP posterior, SEXP query, SEXP weights,
                           double level) {
  const Call call;
  const Posterior fit = read_posterior(posterior);
  const Query asked = read_query(query, fit);
  require_intact(asked.size() > 0 && numbers(weights).cols() == asked.size());
  return write_marginals(functionals(fit, asked, numbers(weights), level));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_covariance(SEXP posterior, SEXP query) {
  const Call call;
  const Posterior fit = read_posterior(posterior);
  const Query asked = read_query(query, fit);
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
Rcpp::NumericVector cpp_draws(SEXP posterior, SEXP query, int n, int stream) {
  const Call call;
  const Posterior fit = read_posterior(posterior);
  const Query asked = read_query(query, fit);
  if (asked.size() == 0) return to_matrix(Matrix(0, n));
  return write_answer(posterior_draws(fit, asked, n, *make_normals(stream)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_extremes(SEXP posterior, SEXP query, SEXP centre, SEXP scale,
                        int n, int stream) {
  const Call call;
  const Posterior fit = read_posterior(posterior);
  const Query asked = read_query(query, fit);
  require_intact(asked.size() > 0);
  const Extremes found =
      extremes(fit, asked, per_site(centre, asked.size()),
               per_site(scale, asked.size()), n, *make_normals(stream));
  require_finite(found.highest.allFinite() && found.lowest.allFinite());
  const auto positions = [](const Eigen::VectorXi& sites) {
    const Eigen::VectorXi from_one = sites.array() + 1;
    return Rcpp::IntegerVector(from_one.data(),
                               from_one.data() + from_one.size());
  };
  return named_list({{"max", to_vector(found.highest)},
                     {"which_max", positions(found.where_highest)},
                     {"min", to_vector(found.lowest)},
                     {"which_min", positions(found.where_lowest)}});
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_residuals(SEXP posterior, SEXP data, int candidate) {
  const Call call;
  const Posterior fit = read_posterior(posterior);
  const Rows rows = read_rows(data);
  require_intact(numbers(field(data, "x")).allFinite());
  const Sample sample = prepare(rows, fit.trend.degree, true);
  require_intact(candidate > 0 &&
                 static_cast<std::size_t>(candidate) <= fit.optima.size() &&
                 sample.series.x.rows() == fit.trend.frame.span.size() &&
                 sample.standard.offset.size() == fit.standard.offset.size());
  const Residuals found =
      residuals(fit, make_engines(fit.model, fit.trend.frame),
                fit.optima[candidate - 1], sample);
  const auto by_row = [&](const Vector& values) {
    Rcpp::NumericVector result(values.size());
    for (Index i = 0; i < values.size(); ++i) {
      result[sample.rows.empty() ? i : sample.rows[i]] =
          std::isnan(values[i]) ? NA_REAL : values[i];
    }
    return result;
  };
  return named_list(
      {{"loo", by_row(found.loo)}, {"whitened", by_row(found.whitened)}});
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_noise_draws(SEXP posterior, SEXP x, int n) {
  const Call call;
  const Posterior fit = read_posterior(posterior);
  const auto places = numbers(x);
  const Point& shift = fit.trend.frame.shift;
  require_intact(places.size() > 0 && places.cols() == shift.size() &&
                 places.allFinite());
  return write_answer(
      noise_draws(fit, Sites::values_at(places.transpose().colwise() - shift),
                  n, *make_normals(NA_INTEGER)));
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
std::vector<int> cpp_nines(Rcpp::NumericVector y) {
  return find_nines(y.begin(), y.size());
}
