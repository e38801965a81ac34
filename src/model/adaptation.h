// How a series departs from the plain model. Vectors follow the sorted rows.
#ifndef GPDERIV_MODEL_ADAPTATION_H_
#define GPDERIV_MODEL_ADAPTATION_H_

#include <cmath>
#include <memory>
#include <vector>

#include "model/variation.h"

namespace gpderiv {

// Gaussian data that stand in for the rows, under another likelihood or with
// errors in x. An empty vector leaves the rows' own.
struct PseudoData {
  Vector y;
  Vector known;  // Variances.
  Vector scale;  // Of the noise.
};

struct Adaptation {
  // The basis of the noise's scale and of the curve's warps; null if neither
  // may vary.
  std::shared_ptr<const Splines> splines;
  // Coefficients of the log of the noise's scale; empty if it is constant.
  Vector log_scales;
  std::vector<Index> outliers;  // In order.
  std::vector<double> steps;    // In order.
  std::vector<Feature> features;
  PseudoData pseudo;
  // Oversampled noise is fitted at every so many rows.
  Index stride = 1;
  // Subjects that are seen at many different x are pooled in so many bins.
  Index bins = 8;

  double scale_at(double x) const {
    return log_scales.size() > 0 ? std::exp(splines->value(log_scales, x)) : 1;
  }
};

}  // namespace gpderiv

#endif  // GPDERIV_MODEL_ADAPTATION_H_
