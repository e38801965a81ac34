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
Rcpp::List named_list(
    std::initializer_list<std::pair<const char*, Rcpp::RObject>> items);

const char* noise_name(NoiseKind kind);
KernelSpec read_kernel(SEXP spec, Index inputs);
// The part of a model that a posterior needs, and the whole.
Model read_solving(SEXP model, Index inputs);
Model read_model(SEXP model, Index inputs);
// A view, valid while `data` is.
Rows read_rows(SEXP data);
Sites read_sites(SEXP query, const Frame& frame,
                 const std::vector<KernelSpec>& kernels);
Query read_query(SEXP query, const Posterior& posterior);

// The stored form of a fit: format version 1. `model` is the list it came from.
Rcpp::List write_fit(const Fit& fit, SEXP model);
Posterior read_posterior(SEXP stored);

}  // namespace gpderiv::r

#endif  // GPDERIV_R_CONVERT_H_
