// Many adjust terms, as a factor of many levels gives, on fewer nodes.
//
// Let the rows give the terms the cross-products (R R')^-1, and write their
// coefficients as R g. The m nodes see only m directions Q of g, which become
// the columns of the reduced series. The remainder alone informs the others,
// whose posterior is then normal, with the remainder's variance in each.
#ifndef GPDERIV_DATA_ABSORB_H_
#define GPDERIV_DATA_ABSORB_H_

#include <memory>

#include "data/series.h"

namespace gpderiv {

// The terms' coefficients are mean + unit R (Q a + s (I - Q Q') z), in the
// user's units, for standard normal z. Here a are those of the columns but the
// last. That one is zero at every node, so its coefficient has the sd s.
struct Absorbed {
  Vector mean;
  Matrix whitener;  // R'
  Matrix basis;     // Q'

  // Of the terms' `values` at some sites, which are its columns.
  struct Parts {
    Matrix seen;    // Q'R' values
    Matrix unseen;  // (I - Q Q') R' values, if asked for.
    Vector unseen_lengths;
  };
  Parts split(const Eigen::Ref<const Matrix>& values, bool with_unseen) const;
  // R Q, which takes a to the terms.
  Matrix loadings() const;
};

// R', for the adjust terms of these rows.
Matrix adjust_whitener(const Series& rows);
// `nodes` are a reduction of those rows.
std::shared_ptr<const Series> absorb(const Series& nodes,
                                     const Matrix& whitener);

// How many adjust terms a series stands for.
inline Index adjust_terms(const Series& series) {
  return series.absorbed ? series.absorbed->mean.size()
                         : series.values.rows() - series.latent - 1;
}

}  // namespace gpderiv

#endif  // GPDERIV_DATA_ABSORB_H_
