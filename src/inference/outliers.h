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
  double sd;  // Of a row that is no outlier.
  double log_odds;
};

// From the median square. Outliers inflate the fitted noise, and so hide each
// other.
double robust_variance(const Vector& values);

// The rows that a trial leaves out.
std::vector<Outlier> weigh_outliers(const Task& task, const Trial& trial);
// Of their being outliers, and of their values as such.
double outliers_log_density(const Task& task, const Trial& trial);

// Those of the trial's that would still be outliers under another scale of the
// noise.
std::vector<Index> still_outliers(const Task& task, const Trial& trial,
                                  const Adaptation& rescaled);

// Sets of rows that may be better left out than the trial's own.
std::vector<std::vector<Index>> propose_outliers(const Task& task,
                                                 const Trial& trial);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_OUTLIERS_H_
