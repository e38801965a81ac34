// The squared exponential kernel.
#include <cmath>

#include "model/kernels/radial.h"

namespace gpderiv {
namespace {

class SquaredExponential final : public Radial {
 public:
  SquaredExponential(const Shape& /*shape*/, const Frame& frame)
      : Radial(frame, 1) {}

  double smoothness() const override { return kInfinity; }
  double reach(double lengthscale) const override { return 9 * lengthscale; }
  double spectrum(double omega, double lengthscale) const override {
    return std::sqrt(2 * kPi) * lengthscale *
           std::exp(-square(omega * lengthscale) / 2);
  }

 private:
  // The far tail is cut to spare the factorisation subnormal numbers.
  double profile(int /*k*/, double squared) const override {
    return squared < 300 ? std::exp(-squared / 2) : 0;
  }
};

const bool kSeKnown = Kernels::add<SquaredExponential>("se");

}  // namespace
}  // namespace gpderiv
