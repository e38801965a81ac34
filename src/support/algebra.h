// Algebra on small matrices, safe on any thread. Eigen's decompositions are
// slow to compile, so they are instantiated once, behind these functions.
#ifndef GPDERIV_SUPPORT_ALGEBRA_H_
#define GPDERIV_SUPPORT_ALGEBRA_H_

#include <vector>

#include "support/matrix.h"

namespace gpderiv {

// Beyond this, products of columns are worth blocking for the cache, and take
// long enough to look for an interrupt between them.
constexpr Index kManyColumns = 48;

// a b' and a b.
Matrix outer(const Matrix& a, const Matrix& b);
Matrix times(const Matrix& a, const Matrix& b);

// a'a.
Matrix gram_of(const Matrix& a);

// Adds a'W a, where W has `weights` on its diagonal, or ones if that is null.
// Columns that are mostly zero, as a factor's are, cost next to nothing.
void add_gram(const Eigen::Ref<const Matrix>& a, const double* weights,
              Eigen::Ref<Matrix> gram);
// a b, for a `b` that may be mostly zero.
Matrix times_sparse(const Matrix& a, const Eigen::Ref<const Matrix>& b);

// a'a, of a matrix that is given a row at a time.
class BlockedGram {
 public:
  double* next_row(Index columns);
  Matrix take(Index columns);

 private:
  void flush(Index columns);

  Matrix rows_;  // Transposed.
  Index filled_ = 0;
  Matrix sum_;
};

// The value of this rank, from 0. The smaller ones are moved before it.
double ranked(std::vector<double>& values, std::size_t rank);
// The sum of the logs of positive numbers.
double log_product(const Vector& factors);
// Overwrites `a` with its lower Cholesky factor; false if not positive.
bool factorise(Matrix& a);
// log|L L'|, for a triangular L.
inline double log_det_of(const Eigen::Ref<const Matrix>& triangle) {
  return 2 * triangle.diagonal().array().log().sum();
}

// The upper triangular R with R R' = (lower lower')^-1.
Matrix inverse_root(const Matrix& lower);

struct Spectrum {
  Vector values;
  Matrix vectors;

  bool empty() const { return values.size() == 0; }
  Matrix matrix() const {
    return outer(vectors * values.asDiagonal(), vectors);
  }
};
Spectrum spectrum(const Matrix& symmetric);

// (-b, 1), where b is the least-squares fit of the last column on the others,
// from their cross-products. Directions that they leave open get zero.
Vector residual_weights(const Matrix& gram);

}  // namespace gpderiv

#endif  // GPDERIV_SUPPORT_ALGEBRA_H_
