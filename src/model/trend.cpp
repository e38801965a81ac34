#include "model/trend.h"

namespace gpderiv {

Eigen::MatrixXi Trend::powers() const {
  const Index inputs = frame.span.size();
  Eigen::MatrixXi result = Eigen::MatrixXi::Zero(inputs, monomials());
  Index term = 1;
  for (Index j = 0; degree >= 1 && j < inputs; ++j) result(j, term++) = 1;
  for (Index j = 0; degree >= 2 && j < inputs; ++j) {
    for (Index k = j; k < inputs; ++k, ++term) {
      ++result(j, term);
      ++result(k, term);
    }
  }
  return result;
}

Matrix Trend::at(const Sites& sites) const {
  Matrix result = Matrix::Ones(size(), sites.size());
  if (frame.span.size() == 1) {
    double* entry = result.data();
    for (Index i = 0; i < sites.size(); ++i) {
      for_each_term(sites.x(0, i), sites.order(0, i),
                    [&](double value) { *entry++ = value; });
    }
    return result;
  }
  const Eigen::MatrixXi power = powers();
  for (Index input = 0; input < power.rows(); ++input) {
    const double rate = 1 / frame.span[input];
    for (Index i = 0; i < sites.size(); ++i) {
      const int order = sites.order(input, i);
      const double u = (sites.x(input, i) - frame.centre[input]) * rate;
      for (Index term = 0; term < power.cols(); ++term) {
        result(term, i) *=
            monomial(u, power(input, term), order) * monomial(rate, order);
      }
    }
  }
  return result;
}

}  // namespace gpderiv
