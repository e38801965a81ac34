// Integration over the hyperparameters about a peak of their posterior.
#ifndef GPDERIV_INFERENCE_QUADRATURE_H_
#define GPDERIV_INFERENCE_QUADRATURE_H_

#include <vector>

#include "inference/objective.h"

namespace gpderiv {

struct Node {
  Evaluation evaluation;
  double log_weight;
};

// The axes whose uncertainty shows in the posterior of f.
std::vector<Index> uncertain_axes(const Space& space, const Peak& peak,
                                  bool hold_noise);
// A lower triangular root of the covariance that a peak's curvature implies.
Matrix covariance_root(const Peak& peak);

// A parameter whose log has a posterior sd of s adds about s^2 / 4 to the
// variance of f, so one that is known this well is held at the peak.
inline constexpr double kWellKnown = 0.07;

// Nodes spread along the given axes. The weights sum to
// the evidence, with Laplace's approximation along the other axes.
std::vector<Node> integrate(const Objective& objective, const Peak& peak,
                            const std::vector<Index>& axes);
// The same for many axes, with nodes of equal weight from Laplace's
// approximation.
std::vector<Node> sample_about(const Objective& objective, const Peak& peak);
// How many times wider than its curvature says a posterior is, on the side
// where it has fallen by `fall` at `radius` standard deviations.
double half_axis_stretch(double radius, double fall);

// The log evidence by Laplace's approximation.
double laplace(const Peak& peak);
// The distance from a peak in its standard deviations.
double distance(const Peak& peak, const Vector& at);

// log(a + b).
double log_add(double log_a, double log_b);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_QUADRATURE_H_
