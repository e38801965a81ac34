#include "data/series.h"

namespace gpderiv {

Matrix Trend::at(const Sites& sites) const {
  const Index inputs = frame.span.size();
  Matrix result(size(), sites.size());
  Index term = 0;
  // u_first u_second, where an index of -1 stands for the factor 1.
  const auto add_term = [&](Index first, Index second) {
    auto row = result.row(term++);
    row.setOnes();
    for (Index input = 0; input < inputs; ++input) {
      const int power = (first == input ? 1 : 0) + (second == input ? 1 : 0);
      const double rate = 1 / frame.span[input];
      for (Index i = 0; i < sites.size(); ++i) {
        const int order = sites.order(input, i);
        const double u = (sites.x(input, i) - frame.centre[input]) * rate;
        row[i] *= monomial(u, power, order) * monomial(rate, order);
      }
    }
  };
  if (degree >= 0) add_term(-1, -1);
  for (Index j = 0; degree >= 1 && j < inputs; ++j) add_term(j, -1);
  for (Index j = 0; degree >= 2 && j < inputs; ++j) {
    for (Index k = j; k < inputs; ++k) add_term(j, k);
  }
  return result;
}

Matrix Series::design(Index first, Index count) const {
  Matrix result(count, columns());
  result.rightCols(values.rows()) = values.middleCols(first, count).transpose();
  if (x.rows() > 1) {
    result.leftCols(trend.size()) =
        trend.at(Sites::values_at(x.middleCols(first, count))).transpose();
    return result;
  }
  // Long series come here, so one input takes whole columns at a time.
  const Eigen::Map<const Eigen::ArrayXd> place(x.data() + first, count);
  if (trend.degree >= 0) result.col(0).setOnes();
  for (Index k = 1; k <= trend.degree; ++k) {
    result.col(k) = result.col(k - 1).array() *
                    (place - trend.frame.centre[0]) * (1 / trend.frame.span[0]);
  }
  return result;
}

}  // namespace gpderiv
