// Special functions, BLAS and LAPACK, which the host program supplies.
// Call them from the main thread only.
#ifndef GPDERIV_SUPPORT_HOST_H_
#define GPDERIV_SUPPORT_HOST_H_

#include "support/matrix.h"

namespace gpderiv::host {

double modified_bessel(double x, double order);
// The lower incomplete gamma function, not regularised.
double lower_gamma(double shape, double x);
// Student's t, which is the normal when `dof` is infinite.
double student_cdf(double t, double dof);
double student_density(double t, double dof);
double student_quantile(double probability, double dof);

enum class Use { kPlain, kTransposed };

// target += factor * a * b, with each operand used as stated.
void add_product(double factor, const Matrix& a, Use use_a, const Matrix& b,
                 Use use_b, Matrix& target);
// Overwrites the lower triangle with its factor; false if not positive.
bool cholesky(Matrix& a);
// target <- lower^-1 target.
void solve_lower(const Matrix& lower, Use use, Matrix& target);
// (lower lower')^-1.
Matrix inverse_from_cholesky(Matrix lower);
// R with R R' = covariance, and as many columns as its numerical rank.
Matrix pivoted_root(Matrix covariance);

inline Matrix product(const Matrix& a, Use use_a, const Matrix& b, Use use_b) {
  Matrix result = Matrix::Zero(use_a == Use::kPlain ? a.rows() : a.cols(),
                               use_b == Use::kPlain ? b.cols() : b.rows());
  add_product(1, a, use_a, b, use_b, result);
  return result;
}

}  // namespace gpderiv::host

#endif  // GPDERIV_SUPPORT_HOST_H_
