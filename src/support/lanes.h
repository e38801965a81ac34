// Four doubles that move together, one for each of four hyperparameter values.
// Code written with them is compiled twice, portably and for AVX2, and
// run_in_lanes() picks at run time.
#ifndef GPDERIV_SUPPORT_LANES_H_
#define GPDERIV_SUPPORT_LANES_H_

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "support/matrix.h"

// Inlining is what carries a routine into the AVX2 caller's instruction set.
#define GPDERIV_LAMBDA __attribute__((always_inline))
#define GPDERIV_INLINE inline GPDERIV_LAMBDA

// Windows does not align the stack for AVX.
#if defined(__x86_64__) && !defined(_WIN32)
#define GPDERIV_AVX2 1
#else
#define GPDERIV_AVX2 0
#endif

namespace gpderiv {

inline constexpr int kLanes = 4;

struct alignas(32) Lanes {
  using Values = double __attribute__((vector_size(32)));
  using Bits = std::uint64_t __attribute__((vector_size(32)));
  Values values;

  Lanes() = default;
  GPDERIV_INLINE Lanes(double all) : values{all, all, all, all} {}
  GPDERIV_INLINE Lanes(const Values& each) : values(each) {}
  GPDERIV_INLINE double operator[](int lane) const { return values[lane]; }
  GPDERIV_INLINE void operator+=(const Lanes& other) { values += other.values; }
  GPDERIV_INLINE void operator-=(const Lanes& other) { values -= other.values; }
  GPDERIV_INLINE void operator*=(const Lanes& other) { values *= other.values; }
};

GPDERIV_INLINE Lanes operator+(const Lanes& a, const Lanes& b) {
  return a.values + b.values;
}
GPDERIV_INLINE Lanes operator-(const Lanes& a, const Lanes& b) {
  return a.values - b.values;
}
GPDERIV_INLINE Lanes operator*(const Lanes& a, const Lanes& b) {
  return a.values * b.values;
}
GPDERIV_INLINE Lanes operator/(const Lanes& a, const Lanes& b) {
  return a.values / b.values;
}

// `below` where a < b, else `otherwise`.
GPDERIV_INLINE Lanes if_less(const Lanes& a, const Lanes& b, const Lanes& below,
                             const Lanes& otherwise) {
  const Lanes::Bits mask = -((Lanes::Bits)(a - b).values >> 63);
  return (Lanes::Values)((mask & (Lanes::Bits)below.values) |
                         (~mask & (Lanes::Bits)otherwise.values));
}

GPDERIV_INLINE double largest(const Lanes& a) {
  return std::max(std::max(a[0], a[1]), std::max(a[2], a[3]));
}

struct Decay {
  Lanes kept;  // exp(-h)
  Lanes lost;  // 1 - exp(-h), accurate for small h
};

// For 0 <= h < 700. The C library has no exponential for vectors.
GPDERIV_INLINE Decay decay(const Lanes& h) {
  constexpr double kRound = 0x1.8p52;
  const Lanes rounded = kRound - h * 1.4426950408889634;
  const Lanes power = rounded - kRound;
  const Lanes r =
      (power * -0x1.62e42feep-1 - h) - power * 0x1.a39ef35793c76p-33;
  const Lanes r2 = r * r;
  const Lanes r4 = r2 * r2;
  const Lanes low = (1. / 2 + r * (1. / 6)) + r2 * (1. / 24 + r * (1. / 120));
  const Lanes middle =
      (1. / 720 + r * (1. / 5040)) + r2 * (1. / 40320 + r * (1. / 362880));
  const Lanes high = (1. / 3628800 + r * (1. / 39916800)) +
                     r2 * (1. / 479001600 + r * (1. / 6227020800));
  const Lanes excess = r + r2 * (low + r4 * (middle + r4 * high));
  const Lanes scale =
      (Lanes::Values)(((Lanes::Bits)rounded.values + 1023) << 52);
  return {scale + scale * excess, (1 - scale) - scale * excess};
}

// The log of a long product of positive numbers, with no log for each factor.
class LogProduct {
 public:
  GPDERIV_INLINE void multiply(const Lanes& factor) {
    constexpr std::uint64_t kOne = std::uint64_t{1023} << 52;
    const Lanes::Bits bits = (Lanes::Bits)(mantissa_ * factor).values;
    exponent_ += (bits >> 52) - 1023;
    mantissa_ = (Lanes::Values)(((bits << 12) >> 12) | kOne);
  }
  double log(int lane) const {
    const auto exponent = static_cast<std::int64_t>(exponent_[lane]);
    return std::log(mantissa_[lane]) +
           static_cast<double>(exponent) * std::log(2.0);
  }

 private:
  Lanes mantissa_ = 1;
  Lanes::Bits exponent_ = {};
};

// Set to keep to the portable code on a processor that has AVX2.
inline bool portable_lanes = false;

// `Job::run()` must be GPDERIV_INLINE.
#if GPDERIV_AVX2
inline bool wide_lanes() {
  return !portable_lanes && __builtin_cpu_supports("avx2") &&
         __builtin_cpu_supports("fma");
}
template <class Job>
__attribute__((target("avx2,fma"))) void run_wide(Job& job) {
  job.run();
}
#else
inline bool wide_lanes() { return !portable_lanes; }
template <class Job>
void run_wide(Job& job) {
  job.run();
}
#endif

template <class Job>
void run_in_lanes(Job& job) {
  if (wide_lanes()) return run_wide(job);
  job.run();
}

}  // namespace gpderiv

#endif  // GPDERIV_SUPPORT_LANES_H_
