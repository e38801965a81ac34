// No Gaussian process, which leaves the curve to the trend.
#include "model/kernels/kernel.h"

namespace gpderiv {
namespace {

class NoProcess final : public Kernel {
 public:
  NoProcess(const Shape& /*shape*/, const Frame& frame) : Kernel(frame) {}

  Matrix covariance(const Sites& a, const Sites& b,
                    const Point& /*lengthscale*/) const override {
    return Matrix::Zero(a.size(), b.size());
  }
  double smoothness() const override { return kInfinity; }
  std::optional<double> settled_lengthscale() const override {
    return kMissing;
  }
  double natural_length(double /*lengthscale*/) const override {
    return frame().span[0];
  }
  double spectrum(double /*omega*/, double /*lengthscale*/) const override {
    return 0;
  }
  std::optional<Markov> markov() const override { return Markov(); }
  double amplitude(const Point& /*lengthscale*/) const override { return 0; }
};

const bool kNoProcessKnown = Kernels::add<NoProcess>("none");

}  // namespace
}  // namespace gpderiv
