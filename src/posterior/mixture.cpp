#include "posterior/mixture.h"

#include <array>
#include <cmath>

#include "support/host.h"
#include "support/workers.h"

namespace gpderiv {

// Student's t. A quantile of a mixture needs thousands of tail areas, so they
// are interpolated, to 1e-9, by cubics in s = t / (kBend + t).
class Mixture::Law {
 public:
  Law(double dof, double tail, bool tabulate)
      : critical(-host::student_quantile(tail, dof)) {
    for (int knot = 0; tabulate && knot < kKnots; ++knot) {
      const double t = kBend * knot / (kKnots - knot);
      area_[knot] = host::student_cdf(-t, dof);
      slope_[knot] =
          -host::student_density(t, dof) * square(kBend + t) / (kBend * kKnots);
    }
  }

  // The area above t, and the density there.
  std::pair<double, double> above(double t) const {
    // In this order, min() also keeps a NaN inside the table.
    const double rest = kBend / (kBend + std::min(1e9, std::abs(t)));
    const double position = (1 - rest) * kKnots;
    const int knot = static_cast<int>(position);
    const double u = position - knot;
    const double rise = area_[knot + 1] - area_[knot];
    const double second = 3 * rise - 2 * slope_[knot] - slope_[knot + 1];
    const double third = slope_[knot] + slope_[knot + 1] - 2 * rise;
    const double area =
        area_[knot] + u * (slope_[knot] + u * (second + u * third));
    const double slope = slope_[knot] + u * (2 * second + 3 * u * third);
    return {t > 0 ? area : 1 - area, -slope * square(rest) * (kKnots / kBend)};
  }

  const double critical;

 private:
  static constexpr int kKnots = 256;
  static constexpr double kBend = 2;
  std::array<double, kKnots + 1> area_{};
  std::array<double, kKnots + 1> slope_{};
};

struct Mixture::Slice {
  const double* means;
  const double* variances;
  std::vector<double> rates;  // One over the scales.
};

Mixture::Mixture(const std::vector<Component>& components, double level)
    : components_(components), tail_((1 - level) / 2) {
  if (std::isnan(level)) return;
  for (const Component& component : components) {
    std::unique_ptr<Law>& law = known_[component.dof];
    if (!law)
      law = std::make_unique<Law>(component.dof, tail_, components.size() > 1);
    laws_.push_back(law.get());
  }
}

Mixture::~Mixture() = default;

// Of side * f, above `at`.
std::pair<double, double> Mixture::tail_and_density(const Slice& slice,
                                                    double side,
                                                    double at) const {
  double area = 0;
  double density = 0;
  for (std::size_t k = 0; k < laws_.size(); ++k) {
    const auto [above, height] =
        laws_[k]->above((at - side * slice.means[k]) * slice.rates[k]);
    area += components_[k].weight * above;
    density += components_[k].weight * height * slice.rates[k];
  }
  return {area, density};
}

// Newton's method, kept between the components' own quantiles.
double Mixture::quantile(const Slice& slice, double side,
                         const Marginal& moments) const {
  double lowest = kInfinity;
  double highest = -kInfinity;
  for (std::size_t k = 0; k < laws_.size(); ++k) {
    const double own =
        side * slice.means[k] + laws_[k]->critical / slice.rates[k];
    lowest = std::min(lowest, own);
    highest = std::max(highest, own);
  }
  const double enough = 1e-5 * moments.std_error;
  double at = std::clamp(
      side * moments.estimate + laws_[0]->critical * moments.std_error, lowest,
      highest);
  for (int steps = 0; steps < 60 && highest > lowest; ++steps) {
    const auto [area, density] = tail_and_density(slice, side, at);
    (area > tail_ ? lowest : highest) = at;
    const double step = (area - tail_) / density;
    const bool inside = at + step >= lowest && at + step <= highest;
    at = inside ? at + step : (lowest + highest) / 2;
    if (inside && std::abs(step) < enough) break;
  }
  return side * at;
}

Marginal Mixture::summarise_one(const Slice& slice) const {
  double shift = 0;
  for (std::size_t k = 0; k < components_.size(); ++k) {
    shift += components_[k].weight * (slice.means[k] - slice.means[0]);
  }
  const double mean = slice.means[0] + shift;
  double variance = 0;
  for (std::size_t k = 0; k < components_.size(); ++k) {
    variance += components_[k].weight *
                (slice.variances[k] * components_[k].inflation() +
                 square(slice.means[k] - mean));
  }
  Marginal marginal{mean, std::sqrt(variance)};
  if (laws_.empty()) return marginal;
  marginal.conf_low = quantile(slice, -1, marginal);
  marginal.conf_high = quantile(slice, 1, marginal);
  marginal.p_positive =
      laws_.size() == 1
          ? host::student_cdf(mean * slice.rates[0], components_[0].dof)
          : std::clamp(tail_and_density(slice, 1, 0).first, 0.0, 1.0);
  return marginal;
}

std::vector<Marginal> Mixture::summarise(const Moments& moments) const {
  constexpr Index kPerTask = 25;
  const Index count = moments.means.cols();
  std::vector<Marginal> marginals(count);
  for_each_range(
      count, kPerTask, laws_.size() > 1, [&](Index first, Index end) {
        Slice slice{nullptr, nullptr, std::vector<double>(laws_.size())};
        for (Index i = first; i < end; ++i) {
          slice.means = &moments.means(0, i);
          slice.variances = &moments.variances(0, i);
          for (std::size_t k = 0; k < laws_.size(); ++k) {
            slice.rates[k] =
                1 / std::sqrt(std::max(slice.variances[k], 1e-300));
          }
          marginals[i] = summarise_one(slice);
        }
      });
  return marginals;
}

}  // namespace gpderiv
