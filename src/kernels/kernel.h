// A kernel describes a covariance of unit variance, and its derivatives.
#ifndef GPDERIV_KERNELS_KERNEL_H_
#define GPDERIV_KERNELS_KERNEL_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/matrix.h"

namespace gpderiv {

// Where the data lie, for each input. The core works in x - shift, which keeps
// the digits of a far-off origin; `centre` is in those coordinates.
struct Frame {
  Point shift;
  Point centre;
  Point span;
};

// Derivatives of f at places: a column for each, a row for each input.
struct Sites {
  Matrix x;
  Eigen::MatrixXi order;

  static Sites values_at(const Matrix& x) {
    return {x, Eigen::MatrixXi::Zero(x.rows(), x.cols())};
  }
  Index size() const { return x.cols(); }
  Sites subset(const Index* chosen, Index count) const {
    Sites result{Matrix(x.rows(), count), Eigen::MatrixXi(x.rows(), count)};
    for (Index k = 0; k < count; ++k) {
      result.x.col(k) = x.col(chosen[k]);
      result.order.col(k) = order.col(chosen[k]);
    }
    return result;
  }
};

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

std::unique_ptr<Kernel> make_kernel(const std::string& family,
                                    const Shape& shape, const Frame& frame);

using KernelMaker = std::unique_ptr<Kernel> (*)(const Shape&, const Frame&);
bool add_family(const char* name, KernelMaker maker);

// A kernel's file calls this once, to make it known by name.
template <class Family>
bool register_family(const char* name) {
  return add_family(name, [](const Shape& shape, const Frame& frame) {
    return std::unique_ptr<Kernel>(new Family(shape, frame));
  });
}

// shape[index], which must lie in [lowest, highest].
double shape_within(const Shape& shape, std::size_t index, double lowest,
                    double highest);
// shape[index] as a place in the core's coordinates, or `otherwise` if NaN.
double shape_place(const Shape& shape, std::size_t index, const Frame& frame,
                   double otherwise);

}  // namespace gpderiv

#endif  // GPDERIV_KERNELS_KERNEL_H_
