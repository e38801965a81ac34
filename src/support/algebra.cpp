#include "support/algebra.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <utility>
#include <vector>

#include "support/lanes.h"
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
  if (a.size() > 0)
    result.selfadjointView<Eigen::Lower>().rankUpdate(a.transpose());
  return result.selfadjointView<Eigen::Lower>();
}

void add_gram(const Eigen::Ref<const Matrix>& a, const double* weights,
              Eigen::Ref<Matrix> gram) {
  constexpr Index kFewColumns = 8;
  constexpr Index kRowsAtOnce = 96;
  const Eigen::Map<const Vector> all(weights, weights ? a.rows() : 0);
  if (a.cols() <= kFewColumns) {
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index i = j; i < a.cols(); ++i) {
        const auto products = a.col(i).cwiseProduct(a.col(j));
        gram(j, i) = gram(i, j) += weights ? products.dot(all) : products.sum();
      }
    }
    return;
  }
  for (Index first = 0; first < a.rows(); first += kRowsAtOnce) {
    const auto rows =
        a.middleRows(first, std::min(kRowsAtOnce, a.rows() - first));
    std::vector<Index> used;
    for (Index j = 0; j < a.cols(); ++j) {
      if (!rows.col(j).isZero(0)) used.push_back(j);
    }
    Matrix packed(rows.rows(), static_cast<Index>(used.size()));
    for (Index j = 0; j < packed.cols(); ++j) packed.col(j) = rows.col(used[j]);
    if (weights)
      packed.array().colwise() *=
          all.segment(first, rows.rows()).array().sqrt();
    const Matrix part = gram_of(packed);
    for (Index j = 0; j < part.cols(); ++j) {
      for (Index i = 0; i < part.rows(); ++i)
        gram(used[i], used[j]) += part(i, j);
    }
  }
}

Matrix times_sparse(const Matrix& a, const Eigen::Ref<const Matrix>& b) {
  Matrix result = Matrix::Zero(a.rows(), b.cols());
  for (Index j = 0; j < b.cols(); ++j) {
    checkpoint();
    for (Index k = 0; k < b.rows(); ++k) {
      if (b(k, j) != 0) result.col(j) += b(k, j) * a.col(k);
    }
  }
  return result;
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

double ranked(std::vector<double>& values, std::size_t rank) {
  std::nth_element(values.begin(), values.begin() + static_cast<Index>(rank),
                   values.end());
  return values[rank];
}

double log_product(const Vector& factors) {
  LogProduct product;
  const auto at = [&](Index i) { return i < factors.size() ? factors[i] : 1; };
  for (Index i = 0; i < factors.size(); i += kLanes)
    product.multiply(Lanes::Values{at(i), at(i + 1), at(i + 2), at(i + 3)});
  return product.log(0) + product.log(1) + product.log(2) + product.log(3);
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
