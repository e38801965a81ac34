// The polynomial kernel (x'z + offset)^degree. Shape: degree, offset.
#include <cmath>
#include <stdexcept>

#include "model/kernels/basis.h"

namespace gpderiv {
namespace {

class Polynomial final : public Basis {
 public:
  Polynomial(const Shape& shape, const Frame& frame)
      : Basis(frame), offset_(shape_within(shape, 1, 0, kInfinity)) {
    const int degree = static_cast<int>(shape_within(shape, 0, 0, 100));
    double terms = 1;
    for (Index j = 1; j <= frame.span.size(); ++j) {
      terms *= 1 + degree / static_cast<double>(j);
    }
    if (terms > 5000) {
      throw std::invalid_argument(
          "`kernel_poly()` may have 5,000 terms at most. Use a lower `degree` "
          "or fewer predictors.");
    }
    add_terms({}, degree, factorial(degree));
  }

  double smoothness() const override { return kInfinity; }
  double natural_length(double /*lengthscale*/) const override {
    return 2 * frame().span[0];
  }

 private:
  struct Term {
    std::vector<int> powers;
    double weight;
  };

  // The multinomial theorem, one input at a time.
  void add_terms(std::vector<int> powers, int left, double count) {
    if (static_cast<Index>(powers.size()) == frame().span.size()) {
      const double variance = count * monomial(offset_, left) / factorial(left);
      terms_.push_back({powers, std::sqrt(variance)});
      return;
    }
    powers.push_back(0);
    for (int power = 0; power <= left; ++power) {
      powers.back() = power;
      add_terms(powers, left - power, count / factorial(power));
    }
  }

  Matrix basis(const Sites& sites) const override {
    Matrix result(sites.size(), static_cast<Index>(terms_.size()));
    for (Index k = 0; k < result.cols(); ++k) {
      for (Index i = 0; i < sites.size(); ++i) {
        result(i, k) = terms_[k].weight;
        for (Index input = 0; input < sites.x.rows(); ++input) {
          result(i, k) *=
              monomial(sites.x(input, i) + frame().shift[input],
                       terms_[k].powers[input], sites.order(input, i));
        }
      }
    }
    return result;
  }

  double offset_;
  std::vector<Term> terms_;
};

const bool kPolyKnown = Kernels::add<Polynomial>("poly");

}  // namespace
}  // namespace gpderiv
