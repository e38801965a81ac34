// Matrix types and constants that the whole core shares.
#ifndef GPDERIV_SUPPORT_MATRIX_H_
#define GPDERIV_SUPPORT_MATRIX_H_

#include <Eigen/Core>
#include <cmath>
#include <limits>

namespace gpderiv {

using Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

inline constexpr int kMaxInputs = 12;

// A few numbers held without allocation: hyperparameters or length-scales.
class Point : public Eigen::Matrix<double, Eigen::Dynamic, 1, Eigen::DontAlign,
                                   kMaxInputs + 4, 1> {
 public:
  // Copies take the spare room too, so it is never left unset.
  explicit Point(Index size) : Matrix(Matrix::Zero(MaxRowsAtCompileTime)) {
    resize(size);
  }
  Point() : Point(0) {}
  template <class Values>
  Point(const Eigen::DenseBase<Values>& values) : Point(values.size()) {
    Matrix::operator=(values);
  }
};

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
inline constexpr double kPi = 3.14159265358979323846;
inline constexpr double kGolden = 0.6180339887498949;
inline constexpr double kLogTwoPi = 1.8378770664093454836;

constexpr double square(double value) { return value * value; }

inline double logistic(double log_odds) {
  return 1 / (1 + std::exp(-log_odds));
}

// The k-th of some places in [0, 1) that cannot fall in line with a cycle.
inline double golden_place(Index k) {
  const double turns = static_cast<double>(k) * kGolden;
  return turns - static_cast<double>(static_cast<Index>(turns));
}

constexpr double factorial(int n) {
  double product = 1;
  for (int k = 2; k <= n; ++k) product *= k;
  return product;
}

// The derivative of x^power of the given order.
constexpr double monomial(double x, int power, int order = 0) {
  double product = order > power ? 0 : 1;
  for (int k = 0; k < order; ++k) product *= power - k;
  for (int k = order; k < power; ++k) product *= x;
  return product;
}

}  // namespace gpderiv

#endif  // GPDERIV_SUPPORT_MATRIX_H_
