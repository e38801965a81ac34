// A hyperparameter: its name, transform, limits and prior.
#ifndef GPDERIV_MODEL_PARAMETER_H_
#define GPDERIV_MODEL_PARAMETER_H_

#include <algorithm>
#include <cmath>

#include "support/matrix.h"

namespace gpderiv {

struct Limits {
  double lower = 0;
  double upper = kInfinity;

  bool fixed() const { return lower == upper; }
  bool free() const { return lower == 0 && upper == kInfinity; }
  Limits times(double factor) const { return {lower * factor, upper * factor}; }
  double clamp(double value) const {
    return std::min(std::max(value, lower), upper);
  }
};

// The law of every default prior. The density of log(r) is proportional to
// (r / scale)^rise / (1 + r / scale)^(rise + fall): nearly flat in the middle,
// with a chosen slope in each tail.
class BetaPrime {
 public:
  BetaPrime(double scale, double rise, double fall)
      : scale_(scale),
        rise_(rise),
        fall_(fall),
        constant_(std::log(std::tgamma(rise + fall) / std::tgamma(rise) /
                           std::tgamma(fall))) {}

  // The same law, with its upper tail steeper by `fall` from `knee` on.
  BetaPrime steepened(double knee, double fall) const {
    constexpr double kStep = 0.5;
    BetaPrime result = *this;
    result.knee_ = knee;
    result.extra_fall_ = fall;
    double mass = 0;
    const double stride = std::exp(kStep);
    for (double r = std::min(scale_, knee) / 100; r < 100 * knee; r *= stride) {
      mass += kStep * std::exp(result.log_density(r));
    }
    result.constant_ -= std::log(mass);
    return result;
  }

  double log_density(double r) const {
    const double ratio = r / scale_;
    return constant_ + rise_ * std::log(ratio) -
           (rise_ + fall_) * std::log1p(ratio) -
           (extra_fall_ > 0 ? extra_fall_ / 2 * std::log1p(square(r / knee_))
                            : 0);
  }

 private:
  double scale_;
  double rise_;
  double fall_;
  double constant_;
  double knee_ = kInfinity;
  double extra_fall_ = 0;
};

// A prior that the user gives.
struct GammaPrior {
  bool inverse;
  double shape;
  double rate;

  // Of log(value).
  double log_density(double value) const {
    const double scaled = inverse ? rate / value : rate * value;
    return shape * std::log(scaled) - scaled - std::lgamma(shape);
  }
};

// The limits and the prior apply to r, and the search runs over log(r). It is
// the value itself or, below a finite ceiling, value / (ceiling - value).
struct Parameter {
  const char* name;
  Limits limits;
  BetaPrime prior;
  double ceiling = kInfinity;

  double to_ratio(double value) const {
    return ceiling < kInfinity ? value / (ceiling - value) : value;
  }
  double from_ratio(double r) const {
    return ceiling < kInfinity ? ceiling * r / (1 + r) : r;
  }
};

}  // namespace gpderiv

#endif  // GPDERIV_MODEL_PARAMETER_H_
