#include "solvers/statespace/strands.h"

#include "support/algebra.h"

namespace gpderiv::statespace {

// The state before a strand is its mean + root u, for standard normal u. The
// first strand starts with an endless step, and so needs none.
std::optional<Whitened> join(const std::array<Strand, kLanes>& strands) {
  constexpr double kMostCancellation = 1e6;
  const Index states = strands[0].means.rows();
  const Index columns = strands[0].means.cols() - states;
  Whitened sum{Matrix::Zero(columns, columns), 0};
  Vector gross = Vector::Zero(columns);
  Matrix change = Matrix::Zero(columns + states, columns + states);
  change.topLeftCorner(columns, columns).setIdentity();
  for (const Strand& strand : strands) {
    const Matrix gram =
        times(change.transpose(), times(strand.whitened.gram, change));
    Matrix lower = gram.bottomRightCorner(states, states) +
                   Matrix::Identity(states, states);
    if (!factorise(lower)) return {};
    const Matrix root = inverse_root(lower);
    const Matrix explained =
        times(root.transpose(), gram.bottomLeftCorner(states, columns));
    sum.gram += gram.topLeftCorner(columns, columns) - gram_of(explained);
    sum.log_det += strand.whitened.log_det + log_det_of(lower);
    gross += strand.whitened.gram.diagonal().head(columns);

    const Matrix means = times(strand.means, change);
    const Matrix carried = times(means.rightCols(states), root);
    Matrix covariance = strand.covariance + outer(carried, carried);
    if (!factorise(covariance)) return {};
    change.bottomLeftCorner(states, columns) =
        means.leftCols(columns) - times(carried, explained);
    change.bottomRightCorner(states, states) = covariance;
  }
  if (!(gross.array() <= kMostCancellation * sum.gram.diagonal().array()).all())
    return {};
  return sum;
}

}  // namespace gpderiv::statespace
