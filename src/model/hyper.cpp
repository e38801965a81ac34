#include "model/hyper.h"

#include <algorithm>

namespace gpderiv {

double matern_spectrum(double nu, double rate, double omega) {
  return 2 * std::sqrt(kPi) * std::tgamma(nu + 0.5) / std::tgamma(nu) / rate *
         std::pow(1 + square(omega / rate), -nu - 0.5);
}

// Rasmussen and Williams (2006), equation 4.16.
double Block::covariance(double lag) const {
  const double t = std::min(rate() * std::abs(lag), 150.0);
  const int p = order - 1;
  double term = 1;
  double sum = 1;
  for (int k = 1; k <= p; ++k) {
    term *= 2 * t * (p - k + 1) / (k * (2 * p - k + 1));
    sum += term;
  }
  return variance * sum * std::exp(-t) *
         (cyclic() ? std::cos(frequency() * lag) : 1);
}

double Block::spectrum(double omega) const {
  const auto about = [&](double centre) {
    return variance * matern_spectrum(order - 0.5, rate(), omega - centre);
  };
  return cyclic() ? (about(frequency()) + about(-frequency())) / 2 : about(0);
}

double Noise::correlated() const {
  double sum = 0;
  for (const Block& block : *this) sum += block.variance;
  return sum;
}

double Noise::reach() const {
  constexpr double kTimescales = 36;
  double longest = 0;
  for (const Block& block : *this) longest = std::max(longest, block.timescale);
  return kTimescales * longest;
}

bool Noise::is_shaped_like(const Noise& other) const {
  return loading == other.loading &&
         std::equal(begin(), end(), other.begin(), other.end(),
                    [](const Block& a, const Block& b) {
                      return a.order == b.order && a.cyclic() == b.cyclic();
                    });
}

void Noise::rescale(double factor) {
  white *= factor;
  for (Block& block : blocks) block.variance *= factor;
}

}  // namespace gpderiv
