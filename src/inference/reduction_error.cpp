// A bin keeps the projection of its points on cubics, and drops the rest. Let
// the latent process have mean square h in that rest, and the bin a total
// weight W, under white noise of variance s. Then e = h W / s is the
// signal-to-noise ratio of what is dropped, and so the share of the information
// that is lost. Data that add a share e to a normal posterior's precision move
// its mean by sqrt(e) standard deviations, in root mean square. The estimate is
// twice that, for the widest and heaviest bin.
#include "inference/reduction_error.h"

#include "model/variation.h"

namespace gpderiv {
namespace {

// Of a block, as Kernel::unresolved() is of the curve. A cubic misses about
// 1/28 of the variance that Brownian motion gains over the width.
double unresolved(const Block& block, double width) {
  const double turned = std::hypot(block.rate(), block.frequency()) * width;
  return block.variance *
         std::min(
             monomial(turned / 14, block.cyclic() ? 1 : 2 * block.order - 1),
             1.0);
}

}  // namespace

double binning_error(const Kernel& kernel, const Hyper& hyper, Pyramid& pyramid,
                     int level) {
  const Reduction& reduction = pyramid.at(level);
  if (reduction.widest == 0) return 0;
  double width = reduction.widest;
  if (hyper.warp) {
    // The width on the clock at which the heaviest bin would hide as much as
    // the worst does.
    const double power = 1 / (2 * std::min(kernel.smoothness(), 4.0));
    const Width clock{0, hyper.warp.get()};
    const Vector& knots = hyper.warp->splines().knots();
    width = 0;
    for (const auto& [left, right, weight] : reduction.spans) {
      const double ticks = clock.between(left, right);
      if (ticks > width)
        width = std::max(width,
                         ticks * std::pow(weight / reduction.heaviest, power));
    }
    // A bin must not hide the warp's own wiggles.
    if (reduction.widest >
        (knots[knots.size() - 1] - knots[0]) / Variation::kCosines / 1.9)
      return kInfinity;
  }
  double hidden =
      hyper.variance * kernel.unresolved(width, hyper.lengthscale[0]);
  for (const Block& block : hyper.noise) {
    hidden += unresolved(block, reduction.widest);
  }
  return 2 * std::sqrt(hidden * pyramid.worst_excess(level) *
                       reduction.heaviest / hyper.noise.white);
}

}  // namespace gpderiv
