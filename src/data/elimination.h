// Integrates the subjects' deviations out of their rows.
//
// Let B carry values at the nodes to the rows, Z be the adjust columns and y,
// and R the covariance of the deviations and the rows' own noise, a block for
// each subject. The rows then say of the nodes what data P^-1 B'R^-1 Z of
// precision P = B'R^-1 B would. Without deviations P would be a diagonal D,
// and with them P^-1 = D^-1 + W W'. So the nodes are an ordinary series with
// known errors, in which W is a few more columns with standard normal
// coefficients. That prior joins the remainder, and every solver serves.
#ifndef GPDERIV_DATA_ELIMINATION_H_
#define GPDERIV_DATA_ELIMINATION_H_

#include <functional>
#include <memory>
#include <vector>

#include "data/members.h"

namespace gpderiv {

// The rows of a trial, with what does not depend on the spread.
struct Cohort {
  Cohort(const Series& rows, Index subjects,
         std::shared_ptr<const Deviations> deviations);

  std::shared_ptr<Members> members;
  std::shared_ptr<const Deviations> deviations;
  Matrix basis;  // A column for each of the members' rows.
};

class Elimination {
 public:
  // The cohort and the nodes must outlive it.
  Elimination(const Cohort& cohort, const Nodes& nodes, const Spread& spread);

  // Minus twice the restricted log-likelihood, but for a constant, where the
  // values at the nodes and the adjust terms have flat priors.
  double deviance() const { return deviance_; }
  // The estimate of those values.
  Vector node_values() const;
  // The deviance's derivative in the log of a factor on the whole covariance.
  double scale_slope() const;
  // H, such that a change dR in Deviations::root() changes the deviance by
  // 2 tr(H R^-1 dR).
  Matrix root_slope() const;
  const Vector& precisions() const { return diagonal_; }
  // The series of nodes. A column of W that is the share S of a variance moves
  // a mean by sqrt(S) sds, and is left out if that is less than `tol`.
  Series reduced(bool shared, double tol) const;

 private:
  // A subject's gain on the columns of B that its rows touch, and then of Z.
  struct Loads {
    std::vector<Index> columns;
    Matrix gains;
  };

  Member member(Index i) const;
  Loads loads(Index i, const Member& member) const;
  Matrix plain_products() const;
  Matrix sum_over_subjects(
      Index rows, Index columns,
      const std::function<void(Index, Matrix&)>& add) const;
  void solve_by_nodes(Matrix& products);
  void solve_by_subjects(Matrix& products);

  const Cohort& cohort_;
  const Nodes& nodes_;
  Spread spread_;
  Matrix prior_;
  // The algebra is done among the nodes or among the subjects' coefficients,
  // whichever are fewer.
  bool by_nodes_;
  Vector diagonal_;  // D
  // With U the subjects' gains on D^-1/2 at the nodes, D^-1/2 P D^-1/2 is
  // I - U'U. The overlap is U'U by nodes, and otherwise U U'.
  Matrix overlap_;
  Matrix gains_;    // U, unless by nodes.
  Matrix inverse_;  // Of P, or else of I - U U'.
  Matrix data_;     // Nodes by columns of Z.
  Remainder remainder_;
  Matrix contrasts_;  // As Gradient has them, for the remainder.
  double rss_ = 0;
  double deviance_ = kInfinity;
};

}  // namespace gpderiv

#endif  // GPDERIV_DATA_ELIMINATION_H_
