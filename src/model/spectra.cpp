#include "model/spectra.h"

namespace gpderiv {
namespace {

// (1 / pi) int w^2 S(w) dw, by the midpoint rule in log w, from half a cycle
// over the record. Past the sampling's own frequency the data say nothing.
template <class Signal, class Rest>
RateVariance integrate_rate(const Scales& scales, const Signal& signal,
                            const Rest& rest) {
  constexpr double kStep = 0.5;
  const double resolved = kPi / scales.spacing;
  const double stride = std::exp(kStep);
  RateVariance sums{0, 0};
  double omega = kPi / scales.extent[0];
  for (; omega < 4 * resolved; omega *= stride) {
    const double own = signal(omega);
    const double part = own * monomial(omega, 3) * kStep / kPi;
    sums.prior += part;
    sums.posterior += omega < resolved ? part / (1 + own / rest(omega)) : part;
    if (part < 1e-3 * sums.posterior || !(part > 0)) break;
  }
  return sums;
}

}  // namespace

double white_spectrum(const Noise& noise, const Scales& scales, double known) {
  return (noise.white + noise.independent_part(known)) * scales.extent[0] /
         scales.rows;
}

double noise_spectrum(const Noise& noise, const Scales& scales, double known,
                      double omega) {
  double sum = white_spectrum(noise, scales, known);
  for (const Block& block : noise) {
    sum += square(noise.loading_at(1, known)) * block.spectrum(omega);
  }
  return sum;
}

RateVariance curve_rate_variance(const Kernel& kernel, const Hyper& hyper,
                                 const Scales& scales) {
  const auto noise = [&](double omega) {
    return noise_spectrum(hyper.noise, scales, scales.known, omega);
  };
  RateVariance result = integrate_rate(
      scales,
      [&](double omega) {
        return hyper.variance * kernel.spectrum(omega, hyper.lengthscale[0]);
      },
      noise);
  const double extent = scales.extent[0];
  result.posterior += 12 * noise(kPi / extent) / monomial(extent, 3);
  return result;
}

RateVariance block_rate_variance(const Noise& noise, const Scales& scales) {
  return integrate_rate(
      scales, [&](double omega) { return noise.blocks[0].spectrum(omega); },
      [&](double) { return white_spectrum(noise, scales, scales.known); });
}

}  // namespace gpderiv
