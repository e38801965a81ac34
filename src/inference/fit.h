// From rows to a posterior, with a report on each candidate.
#ifndef GPDERIV_INFERENCE_FIT_H_
#define GPDERIV_INFERENCE_FIT_H_

#include <map>
#include <string>
#include <vector>

#include "posterior/posterior.h"

namespace gpderiv {

// A candidate, as in Posterior::optima, in the user's units.
struct Report {
  std::size_t kernel;
  std::string noise;
  Point lengthscale;
  // The other parameters and the figures of the fit, by name.
  std::map<std::string, double> numbers;
  int parameters;
  bool linear;
  Index nodes;
};

// An outlier or a step.
struct Event {
  bool is_step;
  Index row;  // As the rows were given; for a step, the first after it.
  double at;
  double size;
  double probability;
};

// What a fit's whitened residuals say of it.
struct Checks {
  double points = 0;
  double spread = kMissing;       // Their sd.
  double correlation = kMissing;  // Between neighbours.
  double drift = 0;  // Their largest partial sum, over the sd of the whole sum.
  double noise = kMissing;  // The noise's sd, over that of y about its trend.
  double loo = kMissing;    // The mean squared leave-one-out error.
};

struct Fit {
  Posterior posterior;
  std::vector<Report> reports;  // Best first.
  // The noise models that have no weight.
  std::vector<std::string> screened;
  std::vector<Event> events;
  Checks checks;
  double df = 0;
  double resolution = 0;
  // The same, where the curve is sharpest.
  double finest = 0;
  // The cutoff that selects a second reading of the data, or NaN.
  double other_cutoff = kMissing;
};

Fit fit_rows(const Rows& rows, const Model& asked);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_FIT_H_
