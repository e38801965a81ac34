// From rows to a posterior, with a report on each candidate.
#ifndef GPDERIV_INFERENCE_FIT_H_
#define GPDERIV_INFERENCE_FIT_H_

#include <vector>

#include "inference/space.h"
#include "posterior/posterior.h"

namespace gpderiv {

// A candidate at its empirical-Bayes optimum, in the user's units.
struct Report {
  std::size_t kernel;
  NoiseKind noise;
  Setting setting;
  double lambda;
  double log_likelihood;
  double loo;
  double weight;
  int parameters;
  bool linear;
  Index nodes;
  double error;
  double jitter;
};

struct Fit {
  Posterior posterior;
  std::vector<Report> reports;  // Best first.
  std::vector<NoiseKind> screened;
  double df = 0;
  double resolution = 0;
};

Fit fit_rows(const Rows& rows, const Model& model);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_FIT_H_
