// Integration over the hyperparameters about a peak of their posterior.
#ifndef GPDERIV_INFERENCE_QUADRATURE_H_
#define GPDERIV_INFERENCE_QUADRATURE_H_

#include <vector>

#include "inference/climb.h"

namespace gpderiv {

struct Node {
  Evaluation evaluation;
  double log_weight;
};

// Nodes spread along the given axes, the peak itself first. The weights sum to
// the evidence, with Laplace's approximation along the other axes.
std::vector<Node> integrate(const Objective& objective, const Peak& peak,
                            const std::vector<Index>& axes);
// The log evidence by Laplace's approximation.
double laplace(const Peak& peak);
// The distance from a peak in its standard deviations.
double distance(const Peak& peak, const Point& at);

double log_sum(double log_a, double log_b);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_QUADRATURE_H_
