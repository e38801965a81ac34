// Heavy-tailed noise. Each row is an outlier with a small, unknown probability,
// and then misses the curve by a Cauchy amount, so that it says nothing of f.
#ifndef GPDERIV_INFERENCE_OUTLIERS_H_
#define GPDERIV_INFERENCE_OUTLIERS_H_

#include "inference/trial.h"

namespace gpderiv {

// A longer run of rows is a feature of the curve.
inline constexpr Index kLongestOutlierRun = 3;

struct Outlier {
  Index row;
  double size;
  double log_density;  // Of its value, as an outlier.
  double log_odds;
};

// The rows that a trial leaves out.
std::vector<Outlier> weigh_outliers(const Task& task, const Trial& trial);
// The log prior of leaving out a particular `count` of `rows`.
double outliers_log_prior(double count, double rows);

// Sets of rows that may be better left out than the trial's own.
std::vector<std::vector<Index>> propose_outliers(const Task& task,
                                                 const Trial& trial);


}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_OUTLIERS_H_
