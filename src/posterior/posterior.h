// A fit: a weighted set of Gaussian components. Empirical Bayes is a set of
// one.
#ifndef GPDERIV_POSTERIOR_POSTERIOR_H_
#define GPDERIV_POSTERIOR_POSTERIOR_H_

#include <memory>
#include <vector>

#include "data/absorb.h"
#include "data/members.h"
#include "data/sample.h"
#include "model/adaptation.h"
#include "solvers/engine.h"

namespace gpderiv {

struct Component {
  std::size_t kernel = 0;
  std::size_t support = 0;
  double weight = 0;
  // Finite where the scale is integrated over, which gives Student's t.
  double dof = kInfinity;
  Hyper hyper;
  Vector coefficients;
  Matrix root;  // Of their covariance.

  // The variance over the squared scale.
  double inflation() const { return 1 / (1 - 2 / dof); }
};

struct Posterior {
  // Only its kernels, solver and tol are needed once it is fitted.
  Model model;
  Adaptation adaptation;
  // The data, reduced as far as some component allows.
  std::vector<std::shared_ptr<const Series>> supports;
  std::vector<Component> components;
  // Each candidate, best first, at its empirical-Bayes optimum. In a Bayesian
  // fit, all but the first are at their posterior modes.
  std::vector<Component> optima;
  // The fitted rows, if they are subjects'. A saved fit gives a query only
  // those that it needs.
  std::shared_ptr<const Members> members;

  const Series& support(const Component& component) const {
    return *supports[component.support];
  }
  const Frame& frame() const { return supports.front()->trend.frame; }
  Index adjust_terms() const {
    return gpderiv::adjust_terms(*supports.front());
  }
};

// Sites, with the values of the adjust terms there: none for their reference.
struct Query {
  Sites sites;
  Matrix adjust;  // Terms by sites.
  // The member whose curve each site asks for; empty for the population's. A
  // member with no rows is a new subject.
  std::vector<Index> subject = {};
  std::shared_ptr<const Members> members = {};

  Index size() const { return sites.size(); }
  Query part(Index first, Index count) const {
    const auto from = subject.begin() + (subject.empty() ? 0 : first);
    return {{sites.x.middleCols(first, count),
             sites.order.middleCols(first, count)},
            adjust.size() > 0 ? adjust.middleCols(first, count) : Matrix(),
            {from, from + (subject.empty() ? 0 : count)},
            members};
  }
};

}  // namespace gpderiv

#endif  // GPDERIV_POSTERIOR_POSTERIOR_H_
