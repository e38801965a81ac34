#ifndef GPDERIV_INFERENCE_STARTS_H_
#define GPDERIV_INFERENCE_STARTS_H_

#include "inference/objective.h"

namespace gpderiv {

// Points to scan before climbing, in rows that run from a smooth f to a rough
// one. A row's best point that beats its neighbours' is a start. `spacing` is
// the finest detail that the data to be scanned hold.
std::vector<Objective::Points> scan_rows(const Context& context,
                                         const Space& space, double spacing);

// Points to try near another kernel's peak.
Objective::Points points_about(const Space& space, const Setting& peak);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_STARTS_H_
