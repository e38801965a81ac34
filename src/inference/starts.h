#ifndef GPDERIV_INFERENCE_STARTS_H_
#define GPDERIV_INFERENCE_STARTS_H_

#include "inference/objective.h"

namespace gpderiv {

struct ScanRow {
  Objective::Points points;
  std::vector<std::size_t> noises;  // Which guess each point has.
};

// Guesses at the noise, from the variance of y about its neighbours.
std::vector<Setting> noise_guesses(const Scales& scales, NoiseKind kind);
// Better ones, from the noise that was fitted beside too smooth a curve.
std::vector<Setting> noise_variants(const Scales& scales, NoiseKind kind,
                                    const Setting& fitted);

// Points to scan before climbing, in rows that run from a smooth f to a rough
// one. `spacing` is the finest detail that the data to be scanned hold.
std::vector<ScanRow> scan_rows(const Context& context, const Space& space,
                               const std::vector<Setting>& noises,
                               double spacing);

// Points to try near another kernel's peak.
Objective::Points points_about(const Space& space, const Setting& peak);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_STARTS_H_
