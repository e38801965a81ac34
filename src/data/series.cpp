#include "data/series.h"

#include "support/algebra.h"

namespace gpderiv {

Matrix Series::design(Index first, Index count) const {
  Matrix result(count, columns());
  result.rightCols(values.rows()) = values.middleCols(first, count).transpose();
  if (x.rows() > 1 || trend.size() > trend.monomials()) {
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

Matrix Series::cross_products(const Vector& weights) const {
  Matrix gram = Matrix::Zero(columns(), columns());
  for (Index first = 0; first < size(); first += kChunkRows) {
    add_gram(design(first, std::min(kChunkRows, size() - first)),
             weights.size() > 0 ? &weights[first] : nullptr, gram);
  }
  return gram;
}

Series Series::slice(Index first, Index end) const {
  const auto entries_of = [&](const Vector& all) -> Vector {
    return all.size() > 0 ? all.segment(first, end - first) : Vector();
  };
  return {x.middleCols(first, end - first),
          values.middleCols(first, end - first),
          entries_of(weight),
          entries_of(known),
          entries_of(scale),
          trend,
          standard,
          remainder,
          folded};
}

Series Series::subset(const std::vector<Index>& chosen) const {
  const auto count = static_cast<Index>(chosen.size());
  const auto columns_of = [&](const Matrix& all) {
    Matrix part(all.rows(), count);
    for (Index k = 0; k < count; ++k) part.col(k) = all.col(chosen[k]);
    return part;
  };
  const auto entries_of = [&](const Vector& all) {
    Vector part(all.size() > 0 ? count : 0);
    for (Index k = 0; k < part.size(); ++k) part[k] = all[chosen[k]];
    return part;
  };
  Series part{columns_of(x),     columns_of(values), entries_of(weight),
              entries_of(known), entries_of(scale),  trend,
              standard,          remainder,          folded};
  for (Index k = 0; !subject.empty() && k < count; ++k) {
    part.subject.push_back(subject[chosen[k]]);
  }
  return part;
}

}  // namespace gpderiv
