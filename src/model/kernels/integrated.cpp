// The integral of a rate whose covariance is exp(-(r / lengthscale)^power),
// taken from the middle of the data, plus a random constant. Shape: power.
#include <cmath>

#include "model/kernels/kernel.h"
#include "support/host.h"
#include "support/tabulated.h"

namespace gpderiv {
namespace {

class Integrated final : public Kernel {
 public:
  Integrated(const Shape& shape, const Frame& frame)
      : Kernel(frame),
        power_(shape_within(shape, 0, 1e-300, 2)),
        once_([this](double t) { return moment(0, t); }),
        twice_([this](double t) { return t * moment(0, t) - moment(1, t); }) {}

  Matrix covariance(const Sites& a, const Sites& b,
                    const Point& lengthscale) const override {
    const double length = lengthscale[0];
    const double centre = frame().centre[0];
    return pairwise(a, b, [&](Index i, Index j) {
      const double u = (a.x(0, i) - centre) / length;
      const double v = (b.x(0, j) - centre) / length;
      if (a.order(0, i) > 0 && b.order(0, j) > 0) {
        return std::exp(-std::pow(std::abs(u - v), power_));
      }
      if (a.order(0, i) > 0) return length * (once(u) - once(u - v));
      if (b.order(0, j) > 0) return length * (once(v) - once(v - u));
      return square(frame().span[0]) +
             square(length) * (twice(u) + twice(v) - twice(u - v));
    });
  }
  double smoothness() const override { return 1 + power_ / 2; }

 private:
  // The integral of s^k exp(-s^power) from 0 to t.
  double moment(int k, double t) const {
    return host::lower_gamma((k + 1) / power_, std::pow(t, power_)) / power_;
  }
  // The rate's correlation integrated once and twice from 0.
  double once(double t) const { return std::copysign(once_(std::abs(t)), t); }
  double twice(double t) const { return twice_(std::abs(t)); }

  double power_;
  Tabulated once_;
  Tabulated twice_;
};

const bool kIntegratedKnown = Kernels::add<Integrated>("integrated");

}  // namespace
}  // namespace gpderiv
