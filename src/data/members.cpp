#include "data/members.h"

#include <algorithm>
#include <numeric>

#include "support/algebra.h"

namespace gpderiv {

std::vector<Index> order_by_subject(const Series& rows) {
  std::vector<Index> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) {
    return rows.subject[a] < rows.subject[b];
  });
  return order;
}

Members gather(const Series& rows, Index subjects) {
  Members members{rows.subset(order_by_subject(rows)),
                  std::vector<Index>(subjects + 1)};
  for (const Index subject : rows.subject) ++members.starts[subject + 1];
  std::partial_sum(members.starts.begin(), members.starts.end(),
                   members.starts.begin());
  return members;
}

Vector row_precisions(const Series& rows, double white, Index first,
                      Index count) {
  return Vector::NullaryExpr(count, [&](Index j) {
    return 1 / (rows.known_at(first + j) + white / rows.weight_at(first + j));
  });
}

// With B the basis of standard normal coefficients and W the precisions, their
// posterior precision is I + B W B' = L L'. The whitener is L^-T, and the gain
// is L^-1 B W.
Member::Member(const Matrix& basis, const Matrix& prior,
               const Vector& precisions) {
  const Matrix scaled = times(prior.transpose(), basis);
  const Matrix weighted = scaled * precisions.asDiagonal();
  Matrix lower = outer(weighted, scaled);
  lower.diagonal().array() += 1;
  const bool sound = factorise(lower);
  whitener = inverse_root(lower);
  gain = times(whitener.transpose(), weighted);
  log_det =
      sound ? log_det_of(lower) - precisions.array().log().sum() : kInfinity;
}

}  // namespace gpderiv
