#include "support/algebra.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>

namespace gpderiv {

Matrix outer(const Matrix& a, const Matrix& b) { return a * b.transpose(); }

Matrix times(const Matrix& a, const Matrix& b) {
  constexpr Index kWorthBlocking = 8;
  if (std::min({a.rows(), a.cols(), b.cols()}) < kWorthBlocking) {
    return a.lazyProduct(b);
  }
  return outer(a, b.transpose());
}

Matrix gram_of(const Matrix& a) {
  Matrix result = Matrix::Zero(a.cols(), a.cols());
  result.selfadjointView<Eigen::Lower>().rankUpdate(a.transpose());
  return result.selfadjointView<Eigen::Lower>();
}

bool factorise(Matrix& a) {
  const Eigen::LLT<Matrix> factor(a);
  a = factor.matrixL();
  return factor.info() == Eigen::Success && a.allFinite();
}

Matrix inverse_root(const Matrix& lower) {
  Matrix inverse = Matrix::Identity(lower.rows(), lower.rows());
  if (lower.size() > 0) {
    lower.triangularView<Eigen::Lower>().solveInPlace(inverse);
  }
  return inverse.transpose();
}

Spectrum spectrum(const Matrix& symmetric) {
  if (symmetric.size() == 0) return {};
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(symmetric);
  return {solver.eigenvalues(), solver.eigenvectors()};
}

Vector residual_weights(const Matrix& gram) {
  const Index p = gram.rows() - 1;
  const Vector unit = gram.diagonal().head(p).unaryExpr(
      [](double sum) { return sum > 0 ? 1 / std::sqrt(sum) : 0.0; });
  const Spectrum parts = spectrum(unit.asDiagonal() * gram.topLeftCorner(p, p) *
                                  unit.asDiagonal());
  const Vector target = unit.cwiseProduct(gram.row(p).head(p).transpose());
  Vector solution = Vector::Zero(p);
  for (Index k = 0; k < p; ++k) {
    if (parts.values[k] < 1e-13) continue;
    solution += parts.vectors.col(k) *
                (parts.vectors.col(k).dot(target) / parts.values[k]);
  }
  Vector weights = Vector::Ones(p + 1);
  weights.head(p) = -unit.cwiseProduct(solution);
  return weights;
}

}  // namespace gpderiv
