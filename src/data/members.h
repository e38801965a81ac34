// Rows gathered by subject, and each subject's deviation given its own rows.
#ifndef GPDERIV_DATA_MEMBERS_H_
#define GPDERIV_DATA_MEMBERS_H_

#include <memory>
#include <vector>

#include "data/nodes.h"
#include "model/deviations.h"

namespace gpderiv {

// How a series of nodes stands for the rows of many subjects.
struct Pooling {
  std::shared_ptr<const Deviations> deviations;
  Spread spread;
  Nodes nodes;
  // Whether subjects are seen at the same x, and so may share noise there.
  bool shared;
};

struct Members {
  Index size() const { return static_cast<Index>(starts.size()) - 1; }
  Index count(Index member) const {
    return starts[member + 1] - starts[member];
  }

  Series rows;  // By subject, and then by x.
  std::vector<Index> starts{0};
};

// The points of a series by subject, and then as they were.
std::vector<Index> order_by_subject(const Series& rows);
Members gather(const Series& rows, Index subjects);

// One over the variance of each row's own noise.
Vector row_precisions(const Series& rows, double white, Index first,
                      Index count);

// Given what is left of its rows, e, a subject's deviation has the coefficients
// prior whitener (gain e + z), for standard normal z.
struct Member {
  // `basis` has a column for each row, and `prior` is Deviations::root().
  Member(const Matrix& basis, const Matrix& prior, const Vector& precisions);

  Matrix whitener;  // Upper triangular.
  Matrix gain;
  double log_det;  // Of the rows' covariance.
};

}  // namespace gpderiv

#endif  // GPDERIV_DATA_MEMBERS_H_
