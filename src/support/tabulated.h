// A costly smooth function of t > 0, interpolated to rounding error.
#ifndef GPDERIV_SUPPORT_TABULATED_H_
#define GPDERIV_SUPPORT_TABULATED_H_

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "support/matrix.h"

namespace gpderiv {

// Holds a Chebyshev series for each quarter of an octave, made on first use, so
// a table belongs to one thread.
class Tabulated {
 public:
  explicit Tabulated(std::function<double(double)> function)
      : function_(std::move(function)) {}

  double operator()(double t) const {
    int octave = 0;
    const double position = (std::frexp(t, &octave) - 0.5) * 2 * kPieces;
    if (!(t > 0) || std::isinf(t) || std::abs(octave) >= kOctaves) {
      return function_(t);
    }
    const int piece = static_cast<int>(position);
    const Series& series = find(octave, piece);
    const double u = 2 * (position - piece) - 1;
    double next = 0;
    double after = 0;
    for (int k = kTerms - 1; k > 0; --k) {
      after = std::exchange(next, (series[k] - after) + 2 * u * next);
    }
    return series[0] / 2 + u * next - after;
  }

 private:
  static constexpr int kTerms = 14;
  static constexpr int kPieces = 4;
  static constexpr int kOctaves = 40;
  using Series = std::array<double, kTerms>;

  const Series& find(int octave, int piece) const {
    int& slot = slots_[(octave + kOctaves) * kPieces + piece];
    if (slot == 0) {
      series_.push_back(expand(octave, piece));
      slot = static_cast<int>(series_.size());
    }
    return series_[slot - 1];
  }

  Series expand(int octave, int piece) const {
    const auto at = [&](double u) {
      const double position = piece + (u + 1) / 2;
      return function_(std::ldexp(0.5 + position / (2 * kPieces), octave));
    };
    // Expanding the change from the middle keeps rounding errors small.
    const double middle = at(0);
    Series series{2 * middle};
    for (int j = 0; j < kTerms; ++j) {
      const double angle = kPi * (j + 0.5) / kTerms;
      const double change = (at(std::cos(angle)) - middle) * 2 / kTerms;
      for (int k = 0; k < kTerms; ++k)
        series[k] += change * std::cos(k * angle);
    }
    return series;
  }

  std::function<double(double)> function_;
  mutable std::array<int, std::size_t{2} * kOctaves * kPieces> slots_{};
  mutable std::vector<Series> series_;
};

}  // namespace gpderiv

#endif  // GPDERIV_SUPPORT_TABULATED_H_
