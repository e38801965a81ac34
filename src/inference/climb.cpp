#include "inference/climb.h"

#include <array>
#include <cmath>

#include "support/algebra.h"

namespace gpderiv {
namespace {

// In log units, along each principal axis.
constexpr double kLongestStep = 2.5;

// A place on the way up.
struct Foothold {
  Peak peak;
  Vector gradient;
  // Along how many axes the curvature has been measured near here, and the
  // next.
  Index measured = 0;
  Index axis = 0;

  Index unmeasured() const {
    return std::max<Index>(peak.at.size() - measured, 0);
  }
};

// The BFGS update, which makes a curvature agree with how far the gradient fell
// over a step.
void correct(const Vector& step, const Vector& fall, Matrix& curvature) {
  const Vector expected = times(curvature, step);
  if (!(step.dot(fall) > 0 && step.dot(expected) > 0)) return;
  curvature += outer(fall, fall) / step.dot(fall) -
               outer(expected, expected) / step.dot(expected);
}

// Moves from `from` to `at`. The curvature is measured along `probes` of its
// principal axes, each in its turn, by differences of the gradient a
// hundredth of a standard deviation out; BFGS carries over the rest. Empty
// unless the move gains.
std::optional<Foothold> survey(const Landscape& landscape, const Foothold& from,
                               const Vector& at, Index probes) {
  // A step this short, in its gain and in log units, leaves the curvature as it
  // was measured.
  constexpr double kSlightGain = 0.01;
  constexpr double kShortStep = 0.1;
  const Index k = at.size();
  const Spectrum& axes = from.peak.curvature;
  const Vector steps =
      (0.01 / axes.values.array().abs().sqrt()).max(1e-5).min(0.01);
  const auto axis = [&](Index probe) { return (from.axis + probe) % k; };
  Landscape::Points points{at};
  for (Index j = 0; j < probes; ++j) {
    points.emplace_back(at + steps[axis(j)] * axes.vectors.col(axis(j)));
  }
  const std::vector<Slope> slopes = landscape.slopes(points);
  const Slope& here = slopes[0];
  if (at != from.peak.at && here.value <= from.peak.value) return {};

  const auto on_axes = [&](const Vector& vector) -> Vector {
    return axes.vectors.transpose().lazyProduct(vector);
  };
  Matrix bend = axes.values.asDiagonal();
  if (from.gradient.size() > 0) {
    correct(on_axes(at - from.peak.at), on_axes(from.gradient - here.gradient),
            bend);
  }
  for (Index j = 0; j < probes; ++j) {
    Vector fall =
        on_axes(here.gradient - slopes[j + 1].gradient) / steps[axis(j)];
    for (Index i = 0; i < j; ++i) {
      fall[axis(i)] = (fall[axis(i)] + bend(axis(i), axis(j))) / 2;
    }
    bend.col(axis(j)) = fall;
    bend.row(axis(j)) = fall.transpose();
  }
  if (!bend.allFinite() || !here.gradient.allFinite()) return {};
  Spectrum curvature = spectrum(bend);
  curvature.vectors = times(axes.vectors, curvature.vectors);
  const bool near = std::abs(here.value - from.peak.value) < kSlightGain &&
                    (at - from.peak.at).norm() < kShortStep;
  return Foothold{{at, here.value, std::move(curvature)},
                  here.gradient,
                  probes + (near ? from.measured : 0),
                  axis(probes)};
}

// The Newton step, uphill and of bounded length along each principal axis.
// Coordinates that press against a limit stay there.
Vector newton_step(const Landscape& landscape, const Foothold& here) {
  Matrix held;
  Vector gradient = here.gradient;
  const Vector nudged =
      landscape.within(here.peak.at + gradient.unaryExpr([](double slope) {
        return slope < 0 ? -1e-9 : 1e-9;
      }));
  for (Index k = 0; k < gradient.size(); ++k) {
    if (nudged[k] != here.peak.at[k]) continue;
    if (held.size() == 0) held = here.peak.curvature.matrix();
    gradient[k] = 0;
    held.row(k).setZero();
    held.col(k).setZero();
    held(k, k) = 1;
  }
  const Spectrum axes = held.size() > 0 ? spectrum(held) : here.peak.curvature;
  Vector step = Vector::Zero(gradient.size());
  for (Index k = 0; k < gradient.size(); ++k) {
    const double slope = axes.vectors.col(k).dot(gradient);
    const double bend = std::max(
        {std::abs(axes.values[k]), std::abs(slope) / kLongestStep, 1e-9});
    step += axes.vectors.col(k) * (slope / bend);
  }
  return step;
}

// Tries as many shorter steps at once as cost nothing more, until one gains.
std::optional<Peak> backtrack(const Landscape& landscape, const Peak& from,
                              const Vector& step) {
  constexpr std::array<double, 8> kLengths{0.6,  0.35,  0.2,   0.1,
                                           0.04, 0.012, 0.004, 0.001};
  const std::size_t width = landscape.width();
  for (std::size_t first = width > 1 ? 0 : 1; first < kLengths.size();
       first += std::max<std::size_t>(width, 2)) {
    Landscape::Points points;
    for (std::size_t i = first; i < first + width; ++i) {
      points.push_back(landscape.within(from.at + kLengths[i] * step));
    }
    const std::vector<double> values = landscape.values(points);
    const auto best = std::max_element(values.begin(), values.end());
    if (*best > from.value) {
      return Peak{points[best - values.begin()], *best, from.curvature};
    }
  }
  return {};
}

}  // namespace

std::optional<Peak> climb(const Landscape& landscape, const Peak& start,
                          double tolerance, const Abandon& abandon,
                          Curvature curvature) {
  constexpr int kMostSteps = 100;
  // The quadratic model is trusted to finish a step of up to this length.
  constexpr double kTrustedStep = 0.4;
  const Index k = start.at.size();

  const Index spare =
      curvature == Curvature::kEveryStep
          ? k
          : std::min(static_cast<Index>(landscape.width()) - 1, k);
  const bool informed = !start.curvature.empty();
  Foothold here{start, Vector()};
  if (!informed)
    here.peak.curvature = {Vector::Ones(k), Matrix::Identity(k, k)};
  const auto move_to = [&](const Vector& at, Index probes) {
    std::optional<Foothold> next = survey(landscape, here, at, probes);
    if (next) here = std::move(*next);
    return next.has_value();
  };
  if (!move_to(start.at, informed ? spare : k)) return start;
  for (Index steps = 1; steps < kMostSteps; ++steps) {
    const Vector step = newton_step(landscape, here);
    const double gain = here.gradient.dot(step) / 2;
    if (steps > 1 && abandon && abandon(here.peak, gain)) return {};
    const double before = here.peak.value;
    if (gain < tolerance) {
      if (here.unmeasured() > 0 && curvature != Curvature::kCarried &&
          move_to(here.peak.at, here.unmeasured())) {
        continue;
      }
      const Vector end = here.peak.at + step;
      if (step.norm() < kTrustedStep && landscape.within(end) == end) {
        return Peak{end, before + gain, here.peak.curvature};
      }
      break;
    }
    if (!move_to(landscape.within(here.peak.at + step), spare)) {
      std::optional<Peak> nearer = backtrack(landscape, here.peak, step);
      if (nearer && !move_to(nearer->at, spare)) return nearer;
    }
    // A stall may come from a stale curvature, and otherwise ends the climb.
    if (here.peak.value - before < tolerance / 100 &&
        (here.unmeasured() == 0 || !move_to(here.peak.at, here.unmeasured()))) {
      break;
    }
  }
  return here.peak;
}

}  // namespace gpderiv
