// A kernel describes a covariance of unit variance, and its derivatives.
#ifndef GPDERIV_MODEL_KERNELS_KERNEL_H_
#define GPDERIV_MODEL_KERNELS_KERNEL_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/sites.h"
#include "support/registry.h"

namespace gpderiv {

// The process (D + damping)^order f = white noise, with time in units of
// lengthscale / rate. An undamped one has independent unit derivatives at its
// origin; a damped one is stationary.
struct Markov {
  static constexpr int kMaxOrder = 10;
  int order = 0;
  double rate = 1;
  bool damped = true;
  double origin = 0;
};

class Kernel {
 public:
  explicit Kernel(Frame frame) : frame_(std::move(frame)) {}
  virtual ~Kernel() = default;

  virtual Matrix covariance(const Sites& a, const Sites& b,
                            const Point& lengthscale) const = 0;
  // nu, where what no polynomial follows over a width h has variance h^(2 nu).
  virtual double smoothness() const = 0;
  // Empty if the length-scale is to be estimated, else the value to use when
  // none is given: NaN for a kernel that has none.
  virtual std::optional<double> settled_lengthscale() const { return {}; }
  // A distance over which the covariance changes appreciably.
  virtual double natural_length(double lengthscale) const {
    return lengthscale;
  }
  // The distance past which the covariance is below rounding error.
  virtual double reach(double /*lengthscale*/) const { return kInfinity; }
  virtual std::optional<Markov> markov() const { return {}; }
  // For a stationary kernel of one input, the Fourier transform of the
  // covariance at an angular frequency; otherwise NaN.
  virtual double spectrum(double /*omega*/, double /*lengthscale*/) const {
    return kMissing;
  }
  // The derivative of the covariance of values in the log of one length-scale.
  virtual Matrix stretch_slope(const Sites& a, const Sites& b,
                               const Point& lengthscale, Index input) const;
  // The larger prior variance of f at the two ends of the data.
  virtual double amplitude(const Point& lengthscale) const;

  // The mean square of f that a cubic misses over `width`, for one input.
  double unresolved(double width, double lengthscale) const;
  Vector variances(const Sites& sites, const Point& lengthscale) const;

 protected:
  const Frame& frame() const { return frame_; }

  // The matrix of entry(i, j), half of it computed when `a` is `b`.
  template <class Entry>
  static Matrix pairwise(const Sites& a, const Sites& b, const Entry& entry) {
    Matrix result(a.size(), b.size());
    const bool symmetric = &a == &b;
    for (Index j = 0; j < b.size(); ++j) {
      for (Index i = symmetric ? j : 0; i < a.size(); ++i) {
        result(i, j) = entry(i, j);
        if (symmetric) result(j, i) = result(i, j);
      }
    }
    return result;
  }

 private:
  Frame frame_;
};

// The numbers that pick a kernel from its family; NaN asks for a default.
using Shape = std::vector<double>;

using Kernels = Registry<Kernel, Shape, Frame>;

// shape[index], which must lie in [lowest, highest].
double shape_within(const Shape& shape, std::size_t index, double lowest,
                    double highest);
// shape[index] as a place in the core's coordinates, or `otherwise` if NaN.
double shape_place(const Shape& shape, std::size_t index, const Frame& frame,
                   double otherwise);

}  // namespace gpderiv

#endif  // GPDERIV_MODEL_KERNELS_KERNEL_H_
