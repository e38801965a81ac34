#include "support/algebra.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <utility>

#include "support/workers.h"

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
  if (a.cols() > kManyColumns) checkpoint();
  Matrix result = Matrix::Zero(a.cols(), a.cols());
  result.selfadjointView<Eigen::Lower>().rankUpdate(a.transpose());
  return result.selfadjointView<Eigen::Lower>();
}

double* BlockedGram::next_row(Index columns) {
  if (filled_ == rows_.cols()) flush(columns);
  return &rows_(0, filled_++);
}

Matrix BlockedGram::take(Index columns) {
  flush(columns);
  return std::move(sum_);
}

void BlockedGram::flush(Index columns) {
  constexpr Index kRowsInBlock = 256;
  if (filled_ > 0) sum_ += gram_of(rows_.leftCols(filled_).transpose());
  if (sum_.size() == 0) sum_.setZero(columns, columns);
  rows_.resize(columns, kRowsInBlock);
  filled_ = 0;
}

bool factorise(Matrix& a) {
  if (a.rows() > kManyColumns) checkpoint();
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

// A ridge the size of the rounding errors closes the open directions, and a
// second solve takes its bias out of the others.
Vector residual_weights(const Matrix& gram) {
  const Index p = gram.rows() - 1;
  const Vector unit = gram.diagonal().head(p).unaryExpr(
      [](double sum) { return sum > 0 ? 1 / std::sqrt(sum) : 0.0; });
  const Matrix scaled =
      unit.asDiagonal() * gram.topLeftCorner(p, p) * unit.asDiagonal();
  const Vector target = unit.cwiseProduct(gram.row(p).head(p).transpose());
  Matrix lower = scaled;
  lower.diagonal().array() += 1e-14 * static_cast<double>(p + 10);
  const bool factorised = factorise(lower);
  Vector solution = Vector::Zero(p);
  for (int pass = 0; factorised && pass < 2; ++pass) {
    Matrix step = target - scaled.lazyProduct(solution);
    lower.triangularView<Eigen::Lower>().solveInPlace(step);
    lower.transpose().triangularView<Eigen::Upper>().solveInPlace(step);
    solution += step;
  }
  Vector weights = Vector::Ones(p + 1);
  weights.head(p) = -unit.cwiseProduct(solution);
  return weights;
}

}  // namespace gpderiv
