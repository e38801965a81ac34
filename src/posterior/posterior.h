// A fit: a weighted set of Gaussian components. Empirical Bayes is a set of
// one.
#ifndef GPDERIV_POSTERIOR_POSTERIOR_H_
#define GPDERIV_POSTERIOR_POSTERIOR_H_

#include <memory>
#include <vector>

#include "data/sample.h"
#include "inference/model.h"

namespace gpderiv {

struct Component {
  std::size_t kernel = 0;
  std::size_t support = 0;
  double weight = 0;
  // Finite where the scale is integrated over, which gives Student's t.
  double dof = kInfinity;
  Hyper hyper;  // As its support's solver takes it.
  Noise noise;  // As the data have it.
  Vector coefficients;
  Matrix root;  // Of their covariance.

  // The variance over the squared scale.
  double inflation() const { return 1 / (1 - 2 / dof); }
};

struct Posterior {
  // Only its kernels, solver and tol are needed once it is fitted.
  Model model;
  Trend trend;
  Standard standard;
  // The data, reduced as far as some component allows.
  std::vector<std::shared_ptr<const Series>> supports;
  std::vector<Component> components;
  // Each candidate at its empirical-Bayes optimum, best first.
  std::vector<Component> optima;
};

// Sites, with the values of the adjust terms there: none for their reference.
struct Query {
  Sites sites;
  Matrix adjust;  // Terms by sites.

  Index size() const { return sites.size(); }
};

}  // namespace gpderiv

#endif  // GPDERIV_POSTERIOR_POSTERIOR_H_
