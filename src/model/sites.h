// Places in the predictors' space.
#ifndef GPDERIV_MODEL_SITES_H_
#define GPDERIV_MODEL_SITES_H_

#include "support/matrix.h"

namespace gpderiv {

// Where the data lie, for each input. The core works in x - shift, which keeps
// the digits of a far-off origin; `centre` is in those coordinates.
struct Frame {
  Point shift;
  Point centre;
  Point span;
};

// Derivatives of f at places: a column for each, a row for each input.
struct Sites {
  Matrix x;
  Eigen::MatrixXi order;

  static Sites values_at(const Matrix& x) {
    return {x, Eigen::MatrixXi::Zero(x.rows(), x.cols())};
  }
  Index size() const { return x.cols(); }
  Sites subset(const Index* chosen, Index count) const {
    Sites result{Matrix(x.rows(), count), Eigen::MatrixXi(x.rows(), count)};
    for (Index k = 0; k < count; ++k) {
      result.x.col(k) = x.col(chosen[k]);
      result.order.col(k) = order.col(chosen[k]);
    }
    return result;
  }
};

}  // namespace gpderiv

#endif  // GPDERIV_MODEL_SITES_H_
