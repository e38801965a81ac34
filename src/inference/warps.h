// The search for a warp that lets the curve's smoothness vary along x.
#ifndef GPDERIV_INFERENCE_WARPS_H_
#define GPDERIV_INFERENCE_WARPS_H_

#include "inference/candidate.h"

namespace gpderiv {

struct Warped {
  std::unique_ptr<Candidate> candidate;  // Null if it has no weight.
  double prior = 0;                      // Beside 1 for no warp.
  // The part of that which the data gave before the search.
  double eligibility = 0;
};

bool can_warp(const Candidate& candidate);

// From a mode of the plain candidate. `bar` is the log evidence to beat. A
// `guide`, if not null, is the same warp of like data. `haste` is as a
// candidate has it.
Warped search_warps(const Context& context, const Variation& variation,
                    const Candidate& plain, const Mode& start, double bar,
                    const Warped* guide, double haste);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_WARPS_H_
