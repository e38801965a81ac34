// R's lists to the core's types. Everything is checked, because a saved fit may
// have been damaged.
#ifndef GPDERIV_R_CONVERT_H_
#define GPDERIV_R_CONVERT_H_

#include "inference/fit.h"
// Rcpp comes after Eigen, whose names its macros would change.
#include <Rcpp/Lightest>
#include <limits>

namespace gpderiv::r {

void require_intact(bool intact);

// The element of a list, or NULL.
SEXP field(SEXP list, const char* name);
Eigen::Map<const Matrix> numbers(SEXP values);
double number(SEXP value);
std::string word(SEXP value);
std::vector<SEXP> elements(SEXP list);
Index length_of(SEXP list, const char* name);
// A vector of `size` numbers from `lowest` to `highest`.
Vector read_vector(SEXP list, const char* name, Index size, double lowest,
                   double highest = std::numeric_limits<double>::max());
Matrix read_matrix(SEXP stored, Index rows, Index columns);
// Sorted.
std::vector<double> read_places(SEXP stored, const char* name);
// Null if there are no knots.
std::shared_ptr<const Splines> read_splines(SEXP stored);

// Of whole columns.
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
// `stored` is what the posterior was read from. Its `focus`, if it has one,
// names the subjects that are asked about.
Query read_query(SEXP query, SEXP stored, const Posterior& posterior);

// The stored form of a fit: format version 2. `model` is the list it came from.
Rcpp::List write_fit(const Fit& fit, SEXP model);
// Without the pseudo-data and subjects' rows, which few calls need.
Posterior read_posterior(SEXP stored);
PseudoData read_pseudo_data(SEXP stored, Index rows);

// The parts of it that only a fit with subjects has.
Rcpp::List write_subjects(const Posterior& posterior);
Rcpp::List write_pooling(const Series& support);
std::shared_ptr<const Deviations> read_deviations(SEXP stored,
                                                  const Frame& frame);
void read_pooling(SEXP stored, std::shared_ptr<const Deviations> deviations,
                  Series& support);
// The rows of these subjects, counted from 1; 0 is a new one.
std::shared_ptr<const Members> read_members(SEXP stored,
                                            const Posterior& posterior,
                                            const std::vector<Index>& chosen);
// Gives each site its subject, as read_members() counts them, recycling.
void read_subjects(SEXP subject, SEXP stored, const Posterior& posterior,
                   Query& query);

}  // namespace gpderiv::r

#endif  // GPDERIV_R_CONVERT_H_
