#include "data/absorb.h"

#include <cmath>
#include <utility>

#include "support/algebra.h"

namespace gpderiv {

Absorbed::Parts Absorbed::split(const Eigen::Ref<const Matrix>& values,
                                bool with_unseen) const {
  Matrix whitened = times_sparse(whitener, values);
  Parts parts{times_sparse(basis, whitened), Matrix(), Vector()};
  parts.unseen_lengths =
      (whitened.colwise().squaredNorm() - parts.seen.colwise().squaredNorm())
          .cwiseMax(0)
          .cwiseSqrt();
  if (with_unseen)
    parts.unseen = whitened - times(basis.transpose(), parts.seen);
  return parts;
}

Matrix Absorbed::loadings() const {
  return times_sparse(basis, whitener).transpose();
}

// Levels that share no row have products of zero, which merging ties leaves as
// rounding errors.
Matrix adjust_whitener(const Series& rows) {
  const Index p = rows.values.rows() - 1;
  const Index first = rows.trend.size();
  Matrix gram = rows.cross_products(rows.weight).block(first, first, p, p) +
                rows.remainder.gram.topLeftCorner(p, p);
  const Vector lengths = gram.diagonal().cwiseSqrt();
  gram = (gram.array().abs() < 1e-13 * outer(lengths, lengths).array())
             .select(0, gram);
  factorise(gram);
  return inverse_root(gram).transpose();
}

// With A = R' (the nodes' columns) W^1/2 and A'A = U L U', Q is A U L^-1/2.
std::shared_ptr<const Series> absorb(const Series& nodes,
                                     const Matrix& whitener) {
  const Index p = whitener.rows();
  const Vector roots = nodes.weight.cwiseSqrt();
  const Matrix whitened =
      times_sparse(whitener, nodes.values.topRows(p)) * roots.asDiagonal();
  const Spectrum axes = spectrum(gram_of(whitened));
  const Index m = (axes.values.array() > 1e-10).count();
  const Vector shares = axes.values.tail(m).cwiseMin(1);
  const Matrix vectors = axes.vectors.rightCols(m);
  const Matrix basis =
      times(whitened, vectors * shares.cwiseSqrt().cwiseInverse().asDiagonal());

  const Remainder& before = nodes.remainder;
  const Vector pull = times(whitener, before.gram.col(p).head(p));
  const Vector seen = times(basis.transpose(), pull);
  const Vector unseen = pull - times(basis, seen);
  Series series = nodes;
  series.values.setZero(m + 2, nodes.size());
  series.values.topRows(m) = shares.cwiseSqrt().asDiagonal() *
                             vectors.transpose() *
                             roots.cwiseInverse().asDiagonal();
  series.y() = nodes.y();

  Matrix gram = Matrix::Identity(m + 2, m + 2);
  gram.diagonal().head(m) -= shares;
  gram.col(m + 1).head(m) = seen;
  gram.row(m + 1).head(m) = seen;
  gram(m + 1, m + 1) = before.gram(p, p) - unseen.squaredNorm();
  series.remainder = {gram, before.rows - static_cast<double>(p - m - 1),
                      before.log_det - log_det_of(whitener)};

  const Standard& standard = nodes.standard;
  series.standard.offset.setZero(series.columns() - 1);
  series.standard.offset.head(nodes.trend.size()) =
      standard.offset.head(nodes.trend.size());
  series.absorbed = std::make_shared<const Absorbed>(
      Absorbed{standard.offset.tail(p) +
                   standard.unit * times(whitener.transpose(), unseen),
               whitener, basis.transpose()});
  return std::make_shared<const Series>(std::move(series));
}

}  // namespace gpderiv
