// The core's special functions and large matrix algebra, from R's own.
#define USE_FC_LEN_T
#ifndef R_NO_REMAP
#define R_NO_REMAP
#endif
#include <algorithm>
#include <cmath>
#include <vector>

#include "support/host.h"
// R's headers come last, since they define short macros.
#include <R_ext/BLAS.h>
#include <R_ext/Lapack.h>
#include <Rmath.h>

namespace gpderiv::host {
namespace {

int extent(Index size) { return static_cast<int>(size); }
const char* flag(Use use) { return use == Use::kPlain ? "N" : "T"; }

}  // namespace

double modified_bessel(double x, double order) {
  std::vector<double> work(static_cast<std::size_t>(order) + 2);
  return Rf_bessel_k_ex(x, order, 1, work.data());
}

double lower_gamma(double shape, double x) {
  return std::exp(Rf_pgamma(x, shape, 1, 1, 1) + std::lgamma(shape));
}

double student_cdf(double t, double dof) { return Rf_pt(t, dof, 1, 0); }
double student_density(double t, double dof) { return Rf_dt(t, dof, 0); }
double student_quantile(double probability, double dof) {
  return Rf_qt(probability, dof, 1, 0);
}

void add_product(double factor, const Matrix& a, Use use_a, const Matrix& b,
                 Use use_b, Matrix& target) {
  if (a.size() == 0 || b.size() == 0) return;
  const int rows = extent(target.rows());
  const int columns = extent(target.cols());
  const int inner = extent(use_a == Use::kPlain ? a.cols() : a.rows());
  const int stride_a = extent(a.rows());
  const int stride_b = extent(b.rows());
  const double one = 1;
  F77_CALL(dgemm)
  (flag(use_a), flag(use_b), &rows, &columns, &inner, &factor, a.data(),
   &stride_a, b.data(), &stride_b, &one, target.data(), &rows FCONE FCONE);
}

bool cholesky(Matrix& a) {
  const int n = extent(a.rows());
  int info = 0;
  F77_CALL(dpotrf)("L", &n, a.data(), &n, &info FCONE);
  return info == 0 && a.diagonal().allFinite();
}

void solve_lower(const Matrix& lower, Use use, Matrix& target) {
  const int n = extent(lower.rows());
  const int columns = extent(target.cols());
  const double one = 1;
  F77_CALL(dtrsm)
  ("L", "L", flag(use), "N", &n, &columns, &one, lower.data(), &n,
   target.data(), &n FCONE FCONE FCONE FCONE);
}

Matrix inverse_from_cholesky(Matrix lower) {
  const int n = extent(lower.rows());
  int info = 0;
  F77_CALL(dpotri)("L", &n, lower.data(), &n, &info FCONE);
  return lower.selfadjointView<Eigen::Lower>();
}

// Scaled to a correlation first, so that small variances keep their digits.
Matrix pivoted_root(Matrix covariance) {
  if (!covariance.allFinite())
    return covariance;  // So that draws overflow too.
  const int n = extent(covariance.rows());
  // A slight tilt keeps rounding from choosing among equal pivots.
  const Vector sd =
      covariance.diagonal().cwiseMax(1e-300).cwiseSqrt().cwiseProduct(
          Vector::LinSpaced(n, 1, 1.01));
  const Vector rate = sd.cwiseInverse();
  covariance = (rate.asDiagonal() * covariance * rate.asDiagonal())
                   .cwiseMin(1)
                   .cwiseMax(-1);
  std::vector<int> pivots(n);
  std::vector<double> work(2 * pivots.size());
  double tolerance = 1e-10;
  int rank = 0;
  int info = 0;
  F77_CALL(dpstrf)
  ("L", &n, covariance.data(), &n, pivots.data(), &rank, &tolerance,
   work.data(), &info FCONE);
  Matrix root = Matrix::Zero(n, rank);
  for (int j = 0; j < rank; ++j) {
    for (int i = j; i < n; ++i) {
      root(pivots[i] - 1, j) = sd[pivots[i] - 1] * covariance(i, j);
    }
  }
  return root;
}

}  // namespace gpderiv::host
