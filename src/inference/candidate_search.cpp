// How a candidate finds its modes.
#include <algorithm>
#include <cmath>

#include "inference/candidate.h"
#include "inference/readings.h"

namespace gpderiv {
namespace {

// The gain, in log units, at which a climb has found a peak.
constexpr double kPeakTolerance = 2e-4;
constexpr double kWarpTolerance = 5e-3;
constexpr double kSketchTolerance = 1e-2;
// A mode this far below another, in log units, has no weight to speak of.
constexpr double kNegligible = 7;
// A climb rarely gains more than this many times what its next step expects.
constexpr double kOptimism = 5;
// Peaks within this many standard deviations are the same.
constexpr double kSameMode = 3;
constexpr std::size_t kMostStarts = 3;
constexpr double kFineStride = 3;
constexpr double kCoarseStride = 9;

// Slow noise with a small share of the variance leaves no mark on the scatter
// that the guesses come from, and hides in a mode's curve as wiggles.
Objective::Points with_faint_noise(const Space& space, const NoiseTerm& term,
                                   const Mode& mode) {
  Objective::Points points;
  const Setting& found = mode.at.setting;
  const Point slowest = term.guesses().back().shape;
  for (const double odds : {0.015, 0.053}) {
    for (const double factor : {1.0, 3.0}) {
      points.push_back(space.point({factor * found.variance,
                                    factor * found.lengthscale,
                                    {found.noise.sigma2, odds, slowest}}));
    }
  }
  return points;
}

}  // namespace

bool Candidate::is_fast(const Vector& at) const {
  return gpderiv::is_fast(context_.scales, *engine_.kernel,
                          space_.setting(space_.clamp(at)));
}

// The height that a peak near `at` must reach to matter. A fast mode may turn
// out to be another reading, so it sets no bar for a slow one.
double Candidate::bar_for(const Vector& at) const {
  const bool fast = is_fast(at);
  double bar = bar_;
  for (const Mode& mode : modes) {
    if (fast || !is_fast(mode.peak.at)) {
      bar = std::max(bar, mode.peak.value - kNegligible);
    }
  }
  return bar;
}

// Of a climb whose next step expects this gain. A warp's bar is in evidence,
// and most of its many axes cost some.
bool Candidate::cannot_matter(const Peak& here, double gain) const {
  const double hope = kOptimism * gain;
  if (here.value + hope < bar_for(here.at) - kNegligible) return true;
  return space_.warp() && laplace(here) + data_.log_volume + hope < warp_bar_;
}

// Climbs on the coarsest level that serves, and again while the peak asks for a
// finer one.
void Candidate::ascend(Peak peak) {
  const auto is_known = [&](const Vector& at, double within) {
    return std::any_of(modes.begin(), modes.end(), [&](const Mode& mode) {
      return distance(mode.peak, at) < within;
    });
  };
  const Abandon abandon = [&](const Peak& here, double gain) {
    return cannot_matter(here, gain) || is_known(here.at, kSameMode / 2);
  };
  const double tolerance = std::max(haste, data_.sketch    ? kSketchTolerance
                                           : space_.warp() ? kWarpTolerance
                                                           : kPeakTolerance);
  int level = data_.finest_level < Pyramid::kExact
                  ? data_.finest_level
                  : level_for({peak.at}, 0, data_.scan_level);
  if (space_.size() == 0)
    level = level_for({peak.at}, level, data_.finest_level);
  for (int reached = -1; reached != level && space_.size() > 0;) {
    reached = level;
    const std::optional<Peak> found =
        climb(quick(level, bayes_), peak, tolerance, abandon,
              haste > 0 ? Curvature::kCarried : Curvature::kMeasured);

    if (!found) return;
    peak = *found;
    level = level_for({peak.at}, level, data_.finest_level);
    if (&data_.pyramid->at(level) == &data_.pyramid->at(reached)) break;
  }
  const auto same =
      std::find_if(modes.begin(), modes.end(), [&](const Mode& mode) {
        return distance(mode.peak, peak.at) < kSameMode;
      });
  if (same != modes.end() && !higher(peak, same->peak)) return;
  if (same != modes.end()) modes.erase(same);
  Mode mode = describe(peak, level, bayes_);
  if (space_.size() == 0) mode.peak.value = peak.value = mode.at.value;
  if (space_.size() > 0 && !is_lean_enough(mode)) {
    mode = describe(*climb(objective(level, bayes_), peak, kPeakTolerance),
                    level, bayes_);
    mode.peak.value = peak.value;
  }
  if (mode.at.value == -kInfinity) return;
  modes.insert(
      std::find_if(modes.begin(), modes.end(),
                   [&](const Mode& other) { return higher(peak, other.peak); }),
      mode);
}

std::vector<Peak> Candidate::scan(const std::vector<NoiseSetting>& noises,
                                  double stride, bool with_smoothest) const {
  const Scales& scales = context_.scales;
  const auto points =
      static_cast<double>(data_.pyramid->at(data_.scan_level).series->size());
  int level = 0;
  return scan_for_hills(
      context_, space_,
      {noises, stride, std::max(scales.spacing, scales.extent[0] / points),
       with_smoothest},
      [&](const Objective::Points& row) {
        level = level_for(row, level, data_.scan_level);
        return quick(level, bayes_).values(row);
      });
}

// The highest few. A scan misses a peak's height by more when the likelihood is
// steep.
void Candidate::climb_hills(const std::vector<Peak>& hills) {
  const double margin = kNegligible + std::sqrt(context_.scales.rows);
  for (std::size_t k = 0; k < std::min(hills.size(), kMostStarts); ++k) {
    if (hills[k].value >= hills.front().value - margin) ascend(hills[k]);
  }
}

// Each evaluation of a large surface costs a dense factorisation, so its hills
// are found on a few of its rows. Empty if those do not resolve f.
std::vector<Peak> Candidate::scan_few_rows() const {
  constexpr Index kFewRows = 400;
  const Series& all = data_.pyramid->exact();
  if (all.x.rows() == 1 || all.size() < 2 * kFewRows ||
      context_.model.tol == 0 || !space_.has_lengthscale()) {
    return {};
  }
  Candidate few(context_, engine_, term_,
                unreduced(context_, thin(all, kFewRows)));
  few.search();
  if (few.modes.empty() || few.modes.front().df > kFewRows / 3.0) return {};
  std::vector<Peak> starts;
  for (const Mode& mode : few.modes) starts.push_back({mode.peak.at});
  // The roughest f, which the few rows cannot see.
  const auto inputs = static_cast<double>(all.x.rows());
  Setting rough = few.modes.front().at.setting;
  rough.lengthscale =
      2 * std::pow(all.rows(), -1 / inputs) * context_.scales.extent;
  rough.variance = rough.noise.sigma2 + context_.scales.known;
  starts.push_back({space_.point(rough)});
  for (Peak& start : starts) {
    start.value = objective(Pyramid::kExact, bayes_).values({start.at})[0];
  }
  std::stable_sort(starts.begin(), starts.end(), higher);
  return starts;
}

// Whether a start differs from a known mode by little but the curve's variance.
bool Candidate::is_explained(const Peak& start) const {
  return std::any_of(modes.begin(), modes.end(), [&](const Mode& mode) {
    return (mode.peak.at - start.at).head(space_.plain_size() - 1).norm() < 1;
  });
}

// Climbs from those modes of a sketch that may matter. False if the data belie
// one of them, so that the sketch is no guide.
bool Candidate::climb_sketched(const Sketch& sketch, const Candidate* white) {
  // By how much, in log units, a sketch is seldom wrong near its anchor.
  constexpr double kDoubt = 1.5;
  Candidate rough(context_, engine_, term_, sketched(data_, sketch));
  rough.search(bar_, white);
  bool trusted = true;
  for (const Mode& mode : rough.modes) {
    double least = bar_;
    for (const Mode& found : modes) {
      if (is_fast(mode.peak.at) || !is_fast(found.peak.at)) {
        least = std::max(least, found.log_evidence - kNegligible);
      }
    }
    if (mode.log_evidence + kDoubt < least) continue;
    ascend({mode.peak.at, -kInfinity, mode.peak.curvature});
    trusted =
        trusted &&
        mode.log_evidence <
            std::max(bar_, modes.empty() ? bar_ : modes.front().log_evidence) +
                kNegligible + std::sqrt(context_.scales.rows) / 4;
  }
  return trusted;
}

// A long series judges a guess at correlated noise so harshly that the scan
// says little about the curve. So a coarse scan serves to fit the noise, and a
// fine one with that noise looks for the curve.
void Candidate::search(double bar, const Candidate* white,
                       const Sketch* sketch) {
  bar_ = bar;
  if (space_.size() == 0) return ascend({});
  if (sketch && climb_sketched(*sketch, white)) return;
  const std::vector<Peak> starts = scan_few_rows();
  if (!starts.empty()) return climb_hills(starts);
  if (!space_.has_correlation()) {
    return climb_hills(
        scan(data_.folded ? std::vector{*data_.folded} : term_.guesses(),
             kFineStride));
  }
  const std::vector<Peak> first = scan(term_.guesses(), kCoarseStride, true);
  ascend(first.back());
  climb_hills({first.begin(), first.end() - 1});
  if (white && !white->modes.empty()) {
    Setting start = white->modes.front().at.setting;
    start.noise = term_.guesses().front();
    const Peak beside = best_of({space_.point(start)});
    if (beside.value > bar_for(beside.at) - kNegligible &&
        !is_explained(beside))
      ascend(beside);
  }
  if (modes.empty() || space_.amplitude() == 0) return;
  if (term_.standing().rank == Rank::kCorrelated && term_.share_prior()) {
    const Peak faint = best_of(with_faint_noise(space_, term_, modes.front()));
    if (faint.value > bar_for(faint.at) - kNegligible && !is_explained(faint))
      ascend(faint);
  }
  const auto slow =
      std::find_if(modes.begin(), modes.end(),
                   [&](const Mode& mode) { return !is_fast(mode.peak.at); });
  std::vector<NoiseSetting> noises{
      (slow != modes.end() ? *slow : modes.front()).at.setting.noise};
  if (const auto briefer = term_.briefer(noises[0])) noises.push_back(*briefer);
  std::vector<Peak> hills = scan(noises, kFineStride);
  const auto is_idle = [&](const Peak& hill) {
    return is_explained(hill) || hill.value < bar_for(hill.at) - kNegligible;
  };
  hills.erase(std::remove_if(hills.begin(), hills.end(), is_idle), hills.end());
  climb_hills(hills);
}

void Candidate::track(const Candidate& guide, double warp_bar) {
  warp_bar_ = warp_bar;
  const double units =
      square(guide.context_.scales.unit / context_.scales.unit);
  for (const Mode& mode : guide.modes) {
    if (mode.log_evidence < guide.log_evidence() - kNegligible) continue;
    Setting start = mode.at.setting;
    start.variance *= units;
    start.noise.sigma2 *= units;
    Peak peak{space_.point(start)};
    if (mode.peak.at.size() == space_.size()) {
      // The point that is squeezed to it.
      peak.at += mode.peak.at - guide.space_.point(mode.at.setting);
      peak.curvature = mode.peak.curvature;
    }
    ascend(peak);
  }
}

// The first warp is the design's own, under which the best length-scale
// differs.
void Candidate::bend(const Candidate& plainer, const Mode& mode, double bar) {
  warp_bar_ = bar;
  Setting start = mode.at.setting;
  if (const std::optional<WarpPrior>& milder = plainer.space_.warp()) {
    // A stronger warp lies far along a curved ridge, where each step expects
    // only a little of the whole gain.
    warp_bar_ -= 2 * kNegligible;
    // The data's part of the curvature grows with the cosines' size.
    Vector sizes = Vector::Ones(space_.size());
    sizes.segment(space_.plain_size(), Variation::kCosines)
        .setConstant(space_.warp()->size / milder->size);
    Matrix curvature =
        sizes.asDiagonal() * mode.peak.curvature.matrix() * sizes.asDiagonal();
    curvature.diagonal().array() += 1 - sizes.array().square();
    return ascend(
        {mode.peak.at.cwiseQuotient(sizes), -kInfinity, spectrum(curvature)});
  }
  Objective::Points points;
  for (const double factor : {1.0, 0.5, 2.0, 4.0}) {
    start.lengthscale = factor * mode.at.setting.lengthscale;
    points.push_back(space_.point(start));
  }
  // The plain curve may have been bent out of shape by a narrow feature.
  for (const double length : {0.1, 0.3}) {
    for (const double variance : {1.0, 10.0}) {
      points.push_back(space_.point(
          {variance * Scales::kTotal, length * context_.scales.extent,
           term_.is_white() ? term_.guesses()[0] : start.noise}));
    }
  }
  ascend(best_of(points));
}

Peak Candidate::best_of(const Objective::Points& points) const {
  const int level = level_for({points.front()}, 0, data_.scan_level);
  const std::vector<double> values = quick(level, bayes_).values(points);
  const auto best = std::max_element(values.begin(), values.end());
  return {points[best - values.begin()], *best};
}

void Candidate::follow(const Candidate& leader) {
  const bool alike =
      space_.has_lengthscale() && leader.space_.has_lengthscale();
  std::vector<NoiseSetting> noises;
  for (const Mode& mode : leader.modes) {
    if (!mode.admitted ||
        mode.log_evidence < leader.log_evidence() - 2 * kNegligible) {
      continue;
    }
    noises.push_back(mode.at.setting.noise);
    if (!alike) continue;
    Peak start = best_of(points_about(space_, mode.at.setting));
    if (bayes_ && leader.space_.size() == space_.size())
      start.curvature = mode.peak.curvature;
    ascend(start);
  }
  if (alike && !modes.empty() && !space_.warp() &&
      engine_.kernel->smoothness() > leader.engine_.kernel->smoothness() &&
      modes.front().at.setting.lengthscale[0] < context_.scales.extent[0] / 5) {
    // A smoother kernel may leave to the noise a wiggle that the leader
    // follows.
    Objective::Points points;
    Setting start = modes.front().at.setting;
    for (const double factor : {3.0, 6.0}) {
      for (const double variance : {1.0, 10.0}) {
        points.push_back(
            space_.point({variance * start.variance, factor * start.lengthscale,
                          start.noise}));
      }
    }
    const Peak smoother = best_of(points);
    if (smoother.value > bar_for(smoother.at) - 2 * kNegligible)
      ascend(smoother);
  }
  if (alike) return;
  if (space_.size() == 0) return ascend({});
  climb_hills(scan(noises, kFineStride));
}

}  // namespace gpderiv
