// A long series pins down its noise far better than its signal. So the noise is
// fitted once, to the residuals from bin cubics, and folded into weights. The
// result is white weighted data, which can be reduced like any other.
#ifndef GPDERIV_INFERENCE_FROZEN_H_
#define GPDERIV_INFERENCE_FROZEN_H_

#include "inference/candidate.h"

namespace gpderiv {

// The series with ties merged, if they are common, and its reductions.
std::shared_ptr<Pyramid> make_pyramid(const Context& context,
                                      std::shared_ptr<const Series> series);

class Freezer {
 public:
  Freezer(const Context& context, std::shared_ptr<Pyramid> data);

  // For correlation within bins, with known errors allowed for.
  double serial_score() { return pilot_->serial_score(); }
  // Empty if the noise cannot be told from the signal in this way.
  std::optional<Ground> freeze(NoiseKind kind);
  // The log-likelihood by which frozen AR(1) noise beat white noise.
  double gain() const { return gain_; }

 private:
  int pilot_level(NoiseKind kind);
  Series residuals(int level, double& absorbed) const;

  const Context& context_;
  std::shared_ptr<Pyramid> data_;
  std::shared_ptr<Pyramid> pilot_;
  double gain_ = 0;
};

// Whether f, with so many degrees of freedom, is smooth beside the noise's time
// scale, as freezing takes it to be.
bool stays_frozen(const Context& context, const Candidate& candidate);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_FROZEN_H_
