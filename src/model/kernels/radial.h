// Kernels phi(|z|^2 / 2) of the scaled lag z, in any number of inputs.
#ifndef GPDERIV_MODEL_KERNELS_RADIAL_H_
#define GPDERIV_MODEL_KERNELS_RADIAL_H_

#include "model/kernels/kernel.h"

namespace gpderiv {

class Radial : public Kernel {
 public:
  // z = stretch * lag / lengthscale.
  Radial(const Frame& frame, double stretch)
      : Kernel(frame), stretch_(stretch) {}

  Matrix covariance(const Sites& a, const Sites& b,
                    const Point& lengthscale) const final;
  Matrix stretch_slope(const Sites& a, const Sites& b, const Point& lengthscale,
                       Index input) const final;
  double amplitude(const Point& /*lengthscale*/) const final { return 1; }

 protected:
  // |phi^(k)| at |z|^2 = squared; the sign is (-1)^k.
  virtual double profile(int k, double squared) const = 0;
  double stretch() const { return stretch_; }

 private:
  struct Lag;
  double expand(const Lag& lag, Index input, int k, double factor) const;

  double stretch_;
};

}  // namespace gpderiv

#endif  // GPDERIV_MODEL_KERNELS_RADIAL_H_
