// R's lists to the core's types. Everything is checked, because a saved fit may
// have been damaged.
#ifndef GPDERIV_R_CONVERT_H_
#define GPDERIV_R_CONVERT_H_

#include "inference/fit.h"
// Rcpp comes after Eigen, whose names its macros would change.
#include <Rcpp/Lightest>

namespace gpderiv::r {

void require_intact(bool intact);

// The element of a list, or NULL.
SEXP field(SEXP list, const char* name);
Eigen::Map<const Matrix> numbers(SEXP values);
double number(SEXP value);
std::string word(SEXP value);
std::vector<SEXP> elements(SEXP list);

Rcpp::NumericVector to_vector(const Eigen::Ref<const Matrix>& values);
Rcpp::NumericVector to_matrix(const Matrix& values);
// With R's NA for each NaN.
Matrix with_na(const Matrix& values);
using Named = std::vector<std::pair<const char*, Rcpp::RObject>>;
Rcpp::List named_list(const Named& items);

KernelSpec read_kernel(SEXP spec, Index inputs);
// The part of a model that a posterior needs, and the whole.
Model read_solving(SEXP model, Index inputs);
Model read_model(SEXP model, Index inputs);
// A view, valid while `data` is.
Rows read_rows(SEXP data);
Sites read_sites(SEXP query, const Frame& frame,
                 const std::vector<KernelSpec>& kernels);
Query read_query(SEXP query, const Posterior& posterior);

// The stored form of a fit: format version 2. `model` is the list it came from.
Rcpp::List write_fit(const Fit& fit, SEXP model);
// Without the pseudo-data, which only residuals need.
Posterior read_posterior(SEXP stored);
PseudoData read_pseudo_data(SEXP stored, Index rows);

}  // namespace gpderiv::r

#endif  // GPDERIV_R_CONVERT_H_
