// Where climbs begin: the hills of a scan from a smooth curve to a rough one.
#ifndef GPDERIV_INFERENCE_STARTS_H_
#define GPDERIV_INFERENCE_STARTS_H_

#include <functional>
#include <vector>

#include "inference/objective.h"

namespace gpderiv {

struct ScanPlan {
  std::vector<NoiseSetting> noises;
  // The length-scale shrinks by this factor from one row to the next.
  double stride;
  // The finest detail that the data to be scanned hold.
  double spacing;
  // Whether the best of the first row follows the hills, in place of any hill
  // that it is. A slow reading may lie there, however poor its first guess.
  bool with_smoothest;
};

using Evaluate = std::function<std::vector<double>(const Objective::Points&)>;

// The local maxima along the rows, highest first. `evaluate` gets the rows in
// turn, and may throw TooLarge.
std::vector<Peak> scan_for_hills(const Context& context, const Space& space,
                                 const ScanPlan& plan,
                                 const Evaluate& evaluate);

// Points to try near another kernel's peak.
Objective::Points points_about(const Space& space, const Setting& peak);

// About `count` of the points of a series, spread evenly.
Series thin(const Series& all, Index count);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_STARTS_H_
