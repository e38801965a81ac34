// Least-squares cubics in bins of a sorted series that has no `known` errors.
#ifndef GPDERIV_DATA_BINS_H_
#define GPDERIV_DATA_BINS_H_

#include <functional>

#include "data/series.h"
#include "model/warp.h"

namespace gpderiv {

struct Bin {
  static constexpr Index kTerms = 4;
  enum class Fit { kNone, kMean, kCubic };

  // Four points or fewer need no fit, and tied ones only their mean.
  Fit fit = Fit::kNone;
  Index first = 0;
  Index count = 0;
  // Within the bin, t = (x - middle) / half runs from -1 to 1.
  double middle = 0;
  double half = 0;
  double weight = 0;
  // The three-term recurrence of the polynomials that are orthonormal on the
  // points, and the fit's coefficients in them, for each row of `values`.
  Eigen::Vector4d diagonal;
  Eigen::Vector3d off_diagonal;
  Eigen::Matrix<double, kTerms, Eigen::Dynamic> coefficients;
  // Points by rows of `values`; only the first `count` points are in use.
  Matrix residuals;

  Index terms() const {
    return fit == Fit::kNone ? count : fit == Fit::kMean ? 1 : kTerms;
  }
};

// Column j of `vectors` holds the orthonormal polynomials at node j, times the
// root of that node's share of the weight.
struct GaussRule {
  Eigen::Vector4d places;
  Eigen::Matrix4d vectors;
};

// Of a bin that has a cubic.
GaussRule gauss_rule(const Bin& bin);

// How wide a bin may be: in x or, if there is one, on a clock.
struct Width {
  double most;
  const Warp* clock = nullptr;

  double between(double left, double right) const {
    if (clock == nullptr) return right - left;
    const Splines& splines = clock->splines();
    return clock->at(right, splines.cell_of(right)) -
           clock->at(left, splines.cell_of(left));
  }
};

// Halves the series until each bin is no wider than `width`, holds no jump and
// determines its cubic well, and visits the bins in order.
void for_each_bin(const Series& series, const Width& width,
                  const std::function<void(const Bin&)>& visit);

// How many bins of at most `width` there are.
Index count_bins(const Series& series, const Width& width);

}  // namespace gpderiv

#endif  // GPDERIV_DATA_BINS_H_
