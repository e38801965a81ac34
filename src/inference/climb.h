// Newton's method, written here because it asks for its points in batches that
// fill the solver's lanes, and ends with the curvature that quadrature needs.
#ifndef GPDERIV_INFERENCE_CLIMB_H_
#define GPDERIV_INFERENCE_CLIMB_H_

#include "inference/objective.h"

namespace gpderiv {

struct Peak {
  Point at;
  double value = -kInfinity;
  Matrix curvature;  // Minus the Hessian; empty if not yet known.
};

inline bool higher(const Peak& a, const Peak& b) { return a.value > b.value; }

// Climbs until a step would gain less than `tolerance`, or the value
// `least_useful` is plainly out of reach.
Peak climb(const Objective& objective, Peak start, double tolerance,
           double least_useful = -kInfinity);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_CLIMB_H_
