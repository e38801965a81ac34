// The functions that R calls on a matrix of draws, a column for each path.
#include <Rcpp.h>

#include <algorithm>
#include <stdexcept>

#include "summaries/paths.h"

namespace {

void require_conformable(bool conformable) {
  if (!conformable)
    throw std::invalid_argument("The draws do not match their grid.");
}

// Rows of the draws after those of the yardstick are ignored.
gpderiv::paths::Yardstick read_yardstick(const Rcpp::List& yardstick,
                                         const Rcpp::NumericMatrix& draws,
                                         const Rcpp::NumericVector& roughness) {
  const R_xlen_t size = Rf_xlength(yardstick["centre"]);
  require_conformable(size <= draws.nrow() && roughness.size() == draws.ncol());
  const auto column = [&](const char* name) {
    SEXP values = yardstick[name];
    require_conformable(TYPEOF(values) == REALSXP &&
                        Rf_xlength(values) == size);
    return REAL(values);
  };
  return {static_cast<std::size_t>(size), column("centre"), column("scale"),
          column("reach")};
}

const double* path_in(const Rcpp::NumericMatrix& draws, R_xlen_t column) {
  return draws.begin() + column * draws.nrow();
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_largest_deviations(const Rcpp::NumericMatrix& draws,
                                           const Rcpp::NumericVector& roughness,
                                           const Rcpp::List& yardstick) {
  const auto judge = read_yardstick(yardstick, draws, roughness);
  Rcpp::NumericVector result(draws.ncol());
  for (R_xlen_t j = 0; j < result.size(); ++j) {
    result[j] = gpderiv::paths::largest_deviation(path_in(draws, j),
                                                  roughness[j], judge);
  }
  return result;
}

// `strength` has a column for claims of above, and one for below.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_strongest_refuted(const Rcpp::NumericMatrix& draws,
                                          const Rcpp::NumericVector& roughness,
                                          const Rcpp::List& yardstick,
                                          const Rcpp::NumericMatrix& strength) {
  const auto judge = read_yardstick(yardstick, draws, roughness);
  require_conformable(strength.ncol() == 2 &&
                      static_cast<std::size_t>(strength.nrow()) == judge.size);
  Rcpp::NumericVector result(draws.ncol());
  for (R_xlen_t j = 0; j < result.size(); ++j) {
    const auto refuted = [&](double side, R_xlen_t column) {
      return gpderiv::paths::strongest_refuted(path_in(draws, j), roughness[j],
                                               judge, side,
                                               path_in(strength, column));
    };
    result[j] = std::max(refuted(1, 0), refuted(-1, 1));
  }
  return result;
}

// A copy of the data frame `shape` for each draw, whose rows are the curve and
// then any rate. The second and third columns take those, the rate times
// `scale`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_draw_frames(const Rcpp::NumericMatrix& draws,
                           const Rcpp::List& shape, double scale) {
  require_conformable(shape.size() == 3);
  const R_xlen_t size = Rf_xlength(shape[1]);
  const bool rated = draws.nrow() == 2 * size;
  require_conformable(rated || draws.nrow() == size);
  Rcpp::List frames(draws.ncol());
  for (R_xlen_t j = 0; j < frames.size(); ++j) {
    SEXP frame = SET_VECTOR_ELT(frames, j, Rf_shallow_duplicate(shape));
    const auto column = [&](R_xlen_t k) {
      return REAL(SET_VECTOR_ELT(frame, k, Rf_allocVector(REALSXP, size)));
    };
    const double* path = path_in(draws, j);
    std::copy_n(path, size, column(1));
    if (!rated) continue;
    std::transform(path + size, path + 2 * size, column(2),
                   [&](double rate) { return scale * rate; });
  }
  return frames;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_tops(const Rcpp::NumericMatrix& draws,
                    const Rcpp::NumericVector& x) {
  require_conformable(x.size() > 0 && x.size() == draws.nrow());
  Rcpp::NumericVector at(draws.ncol());
  Rcpp::NumericVector height(draws.ncol());
  for (R_xlen_t j = 0; j < at.size(); ++j) {
    const auto top = gpderiv::paths::top_of(path_in(draws, j), x.begin(),
                                            static_cast<std::size_t>(x.size()));
    at[j] = top.at;
    height[j] = top.height;
  }
  return Rcpp::List::create(Rcpp::Named("at") = at,
                            Rcpp::Named("height") = height);
}
