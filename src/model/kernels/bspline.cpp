// The random series of cubic B-splines, whose end pieces continue past the
// boundary. Shape: interior knots, lower boundary, upper boundary.
#include <algorithm>
#include <unsupported/Eigen/Splines>

#include "model/kernels/basis.h"

namespace gpderiv {
namespace {

class BSpline final : public Basis {
 public:
  BSpline(const Shape& shape, const Frame& frame)
      : Basis(frame),
        pieces_(static_cast<Index>(shape_within(shape, 0, 0, 1e4)) + 1),
        knots_(pieces_ + 1 + 2 * kDegree) {
    const double half = frame.span[0] / 2;
    const double lower = shape_place(shape, 1, frame, frame.centre[0] - half);
    const double upper = shape_place(shape, 2, frame, frame.centre[0] + half);
    spacing_ = (upper - lower) / static_cast<double>(pieces_);
    for (Index k = 0; k < knots_.size(); ++k) {
      const Index step = std::clamp<Index>(k - kDegree, 0, pieces_);
      knots_[k] = lower + spacing_ * static_cast<double>(step);
    }
  }

  double smoothness() const override { return kDegree + 0.5; }
  double natural_length(double /*lengthscale*/) const override {
    return 4 * spacing_;
  }

 private:
  static constexpr Index kDegree = 3;
  using Spline = Eigen::Spline<double, 1, kDegree>;

  Matrix basis(const Sites& sites) const override {
    Matrix result = Matrix::Zero(sites.size(), pieces_ + kDegree);
    for (Index i = 0; i < sites.size(); ++i) {
      const double x = sites.x(0, i);
      const Index order = sites.order(0, i);
      if (order > kDegree) continue;
      result.row(i).segment(Spline::Span(x, kDegree, knots_) - kDegree,
                            kDegree + 1) =
          Spline::BasisFunctionDerivatives(x, order, kDegree, knots_)
              .row(order);
    }
    return result;
  }

  Index pieces_;
  Spline::KnotVectorType knots_;
  double spacing_ = 0;
};

const bool kBSplineKnown = Kernels::add<BSpline>("bspline");

}  // namespace
}  // namespace gpderiv
