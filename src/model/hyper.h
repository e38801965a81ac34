// The terms of a model at one value of their parameters, as solvers take them:
// the curve, white noise, and blocks of correlated noise.
#ifndef GPDERIV_MODEL_HYPER_H_
#define GPDERIV_MODEL_HYPER_H_

#include <array>
#include <cmath>
#include <memory>

#include "model/warp.h"
#include "support/matrix.h"

namespace gpderiv {

// A stationary Markov process: Matern of smoothness order - 1/2, of which
// AR(1) is the first order. With a finite period, it is AR(1) times a cosine.
struct Block {
  int order = 1;
  double variance = 0;
  double timescale = 1;
  double period = kInfinity;

  bool cyclic() const { return period < kInfinity; }
  int states() const { return cyclic() ? 2 : order; }
  double rate() const { return std::sqrt(2 * order - 1) / timescale; }
  double frequency() const { return 2 * kPi / period; }
  double covariance(double lag) const;
  // The Fourier transform of the covariance, at an angular frequency.
  double spectrum(double omega) const;
};

// What multiplies the blocks in each row.
enum class Loading {
  kOne,
  kScale,      // The row's scale, which also multiplies its white noise.
  kKnownError  // Its known error, which then has no independent part.
};

struct Noise {
  static constexpr int kMaxStates = 6;
  double white = 0;
  int count = 0;
  std::array<Block, kMaxStates> blocks{};
  Loading loading = Loading::kScale;

  void add(const Block& block) { blocks[count++] = block; }
  const Block* begin() const { return blocks.data(); }
  const Block* end() const { return blocks.data() + count; }
  double correlated() const;
  // The lag past which its covariance is below rounding error.
  double reach() const;
  // Whether the two have the same states, and so can be solved together.
  bool is_shaped_like(const Noise& other) const;
  void rescale(double factor);

  // For a row whose known error has variance `known`.
  double loading_at(double scale, double known) const {
    return loading == Loading::kScale ? scale
           : loading == Loading::kOne ? 1
                                      : std::sqrt(known);
  }
  double independent_part(double known) const {
    return loading == Loading::kKnownError ? 0 : known;
  }
  double variance_at(double scale, double known) const {
    return white * square(scale) + independent_part(known) +
           correlated() * square(loading_at(scale, known));
  }
};

struct Hyper {
  double variance = 0;
  Point lengthscale;
  Noise noise;
  // The curve's own clock, if it has one.
  std::shared_ptr<const Warp> warp = {};
};

// The spectrum of a Matern process of unit variance, whose covariance falls as
// exp(-rate lag).
double matern_spectrum(double nu, double rate, double omega);

}  // namespace gpderiv

#endif  // GPDERIV_MODEL_HYPER_H_
