// Newton's method, written here because it fills the solver's spare lanes with
// probes of the curvature, and ends with the curvature that quadrature needs.
#ifndef GPDERIV_INFERENCE_CLIMB_H_
#define GPDERIV_INFERENCE_CLIMB_H_

#include <functional>

#include "inference/objective.h"

namespace gpderiv {

struct Peak {
  Vector at;
  double value = -kInfinity;
  Matrix curvature = {};  // Minus the Hessian; empty if not yet known.
};

inline bool higher(const Peak& a, const Peak& b) { return a.value > b.value; }

// Whether to abandon a climb at a place, given the gain that it expects.
using Abandon = std::function<bool(const Peak&, double)>;

// Climbs until a step would gain less than `tolerance`; empty if abandoned.
std::optional<Peak> climb(const Objective& objective, const Peak& start,
                          double tolerance, const Abandon& abandon = {});

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_CLIMB_H_
