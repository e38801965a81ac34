// Subjects' deviations, given the population's posterior.
//
// Let G be a subject's gain, and let its rows have the columns Z where the
// nodes have B Y. With the latent columns W and their shares S as in
// Elimination, its whitened coefficients are G (Z - B Y) c + L u + e. Here c
// weighs y against the adjust terms, u are the latent coefficients, and L = G B
// W / S. The rest, e, is independent of the population, and over all the
// subjects has the covariance I - L (1 - S) L'.
#ifndef GPDERIV_POSTERIOR_SUBJECTS_H_
#define GPDERIV_POSTERIOR_SUBJECTS_H_

#include <vector>

#include "posterior/posterior.h"

namespace gpderiv {

// The deviations at a query's sites, in the core's units.
class SubjectTerms {
 public:
  SubjectTerms(const Series& support, const Query& query);

  // Sites by the support's coefficients and then 1.
  const Matrix& means() const { return means_; }
  // Of the rest, at each site.
  Vector variances() const;
  // The rest is this times standard normal values. From the main thread only.
  Matrix loadings() const;

 private:
  Matrix means_;
  Matrix whitened_;  // For each site, its weights on e.
  // For each member that is asked about, its sites and L (1 - S)^1/2.
  std::vector<std::vector<Index>> sites_;
  std::vector<Matrix> overlaps_;
};

}  // namespace gpderiv

#endif  // GPDERIV_POSTERIOR_SUBJECTS_H_
