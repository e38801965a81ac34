#include "inference/candidate.h"

#include <cmath>
#include <utility>

namespace gpderiv {
namespace {

// Gains in log units at which a climb stops: for a peak that anchors the
// quadrature, for the optimum that "bayes" only reports, and for that of "eb".
constexpr double kPeakTolerance = 1e-4;
constexpr double kReportTolerance = 5e-3;
constexpr double kOptimumTolerance = 1e-6;

}  // namespace

Candidate::Candidate(const Context& context, const Engine& engine,
                     const KernelSpec& spec, NoiseKind kind, Ground ground)
    : context_(context),
      engine_(engine),
      ground_(std::move(ground)),
      space_(context, engine, spec, kind, ground_.noise),
      bayes_(context.model.bayes) {}

Objective Candidate::objective(int level, bool bayes) const {
  return {context_, engine_,         space_, *ground_.pyramid->at(level).series,
          bayes,    ground_.absorbed};
}

Objective Candidate::quick(int level, bool bayes) const {
  if (!lean_) return objective(level, bayes);
  return {context_, engine_, space_, *lean_, bayes};
}

// Many adjust terms on a long series cost far more than y does, and their
// least-squares values, which y is already rid of, barely move the peak.
void Candidate::set_adjust_aside() {
  const Series& all = ground_.pyramid->exact();
  if (ground_.level != Pyramid::kExact || context_.model.tol == 0 ||
      space_.size() == 0 || all.size() < 20000 || all.values.rows() < 8)
    return;
  lean_ = Series{all.x,      all.values.bottomRows(1),
                 all.weight, all.known,
                 all.trend,  all.remainder};
  lean_->remainder.gram = all.remainder.gram.bottomRightCorner(1, 1);
}

// Whether the adjust terms can stay aside: they must be few beside the degrees
// of freedom of f, and must fit about as well as their best values do.
bool Candidate::confirm(Peak& peak) {
  const auto [whole, whole_df] =
      objective(Pyramid::kExact, bayes_).describe(peak.at);
  const double rss = quick(Pyramid::kExact, bayes_).evaluate({peak.at})[0].rss;
  const double tol = context_.model.tol;
  df = whole_df;
  peak.value = whole.value;
  return static_cast<double>(whole.coefficients.size()) < tol * df &&
         rss < (1 + tol / 2) * whole.rss;
}

std::shared_ptr<const Series> Candidate::support() const {
  return ground_.pyramid->at(level_).series;
}

int Candidate::noise_parameters() const {
  return kind() == NoiseKind::kAr1 || kind() == NoiseKind::kLongMemory ? 2 : 0;
}

int Candidate::parameters() const {
  const int held = ground_.noise ? noise_parameters() + 1 : 0;
  return static_cast<int>(space_.size()) + (space_.scale_free() ? 1 : held);
}

// A bin hides the part of f that is not a cubic. Its variance over that of the
// bin's noise is the information lost, and the mean moves by up to twice the
// root.
double Candidate::reduction_error(const Setting& setting, int level) const {
  const Reduction& reduction = ground_.pyramid->at(level);
  if (reduction.widest == 0) return 0;
  const double white = ground_.noise ? 1 : space_.hyper(setting).noise.white;
  const double hidden =
      setting.variance *
      engine_.kernel->unresolved(reduction.widest, setting.lengthscale[0]);
  return 2 * std::sqrt(hidden * reduction.heaviest / white *
                       ground_.pyramid->surprise(level));
}

// The first level in [from, to] that is accurate at all the points, or `to`.
int Candidate::level_for(const Objective::Points& points, int from,
                         int to) const {
  if (ground_.level) return *ground_.level;
  int level = std::min(from, to);
  for (const Point& at : points) {
    const Setting setting = space_.setting(space_.clamp(at));
    while (level < to && reduction_error(setting, level) > context_.model.tol) {
      ++level;
    }
  }
  return level;
}

int Candidate::start_level() const {
  return ground_.level ? *ground_.level : ground_.pyramid->start();
}

void Candidate::give_up_below(double log_evidence) {
  least_useful_ = std::max(least_useful_, log_evidence - 2 * kHopeless);
}

// Climbs at `level`, and again at finer ones while the peak asks for them.
Peak Candidate::refine(Peak peak, int& level) {
  for (int reached = -1; reached != level;) {
    reached = level;
    peak = climb(quick(level, bayes_), peak, kPeakTolerance, least_useful_);
    if (lean_ && !confirm(peak)) {
      lean_.reset();
      reached = -1;
    }
    level = level_for({peak.at}, level, Pyramid::kExact);
  }
  return peak;
}

void Candidate::search() {
  set_adjust_aside();
  std::vector<std::pair<Peak, int>> found;
  for (const Peak& start : find_starts()) {
    int level =
        space_.size() == 0 ? 0 : level_for({start.at}, 0, start_level());
    const Peak peak = refine(start, level);
    found.emplace_back(peak, level);
    give_up_below(peak.value);
  }
  std::stable_sort(
      found.begin(), found.end(),
      [](const auto& a, const auto& b) { return higher(a.first, b.first); });
  for (const auto& [peak, level] : found) {
    const auto is_same = [&at = peak.at](const Peak& kept) {
      return distance(kept, at) < 3;
    };
    if (!peaks_.empty() &&
        (!bayes_ || peak.value < peaks_[0].value - kHopeless ||
         std::any_of(peaks_.begin(), peaks_.end(), is_same))) {
      continue;
    }
    peaks_.push_back(peak);
    level_ = std::max(level_, level);
  }
  // Where the exact series is cheap, there is no reason to approximate it.
  const bool linear = engine_.solver->linear();
  const Index cheap = bayes_ ? 0 : linear ? 2000 : 300;
  if (!ground_.level && ground_.pyramid->exact().size() <= cheap) {
    level_ = Pyramid::kExact;
  }
  if (!bayes_) return maximise(kOptimumTolerance);
  if (space_.size() == 0)
    peaks_[0].value = objective(level_, true).values({Point()})[0];
  for (const Peak& peak : peaks_) {
    log_evidence = log_sum(log_evidence, laplace(peak) + ground_.log_volume);
  }
}

// Those whose uncertainty shows in the posterior of f. A variance that rests on
// m degrees of freedom is known to sqrt(2 / m), and adds about 2 / m to that of
// f.
std::vector<Index> Candidate::uncertain_axes(const Peak& peak) const {
  constexpr double kPlenty = 3000;
  std::vector<Index> axes;
  if (peaks_.size() == 1 && df * context_.model.tol > 20) return axes;
  const double memory = setting_at(peak).memory;
  const bool noise_is_known = context_.rows > kPlenty &&
                              kind() != NoiseKind::kLongMemory &&
                              memory * kPlenty < context_.scales.extent[0];
  for (Index k = 0; k < space_.size(); ++k) {
    const Space::Role role = space_.axes()[k].role;
    if (!noise_is_known || role == Space::Role::kLength ||
        role == Space::Role::kRatio || role == Space::Role::kVariance ||
        space_.size() == 1) {
      axes.push_back(k);
    }
  }
  return axes;
}

void Candidate::average() {
  for (bool accurate = false; !accurate;) {
    const Objective posterior = objective(level_, true);
    nodes.clear();
    log_evidence = -kInfinity;

    for (const Peak& peak : peaks_) {
      nodes.push_back(integrate(posterior, peak, uncertain_axes(peak)));
      for (Node& node : nodes.back()) {
        node.log_weight += ground_.log_volume;
        log_evidence = log_sum(log_evidence, node.log_weight);
      }
    }
    error = 0;
    for (const std::vector<Node>& about_peak : nodes) {
      for (const Node& node : about_peak) {
        if (node.log_weight == -kInfinity) continue;
        error += std::exp(node.log_weight - log_evidence) *
                 reduction_error(node.evaluation.setting, level_);
      }
    }
    accurate = ground_.level || !(error > context_.model.tol);
    if (!accurate) ++level_;
    if (space_.scale_free()) dof = posterior.dof();
  }
}

void Candidate::maximise(double tolerance) {
  constexpr double kChargePerParameter = 1.5;
  const Objective likelihood = quick(level_, false);
  Peak peak = peaks_.front();
  peak.at = space_.clamp(objective(level_, bayes_).fold(peak.at));
  peak = climb(likelihood, peak, tolerance);
  const std::optional<Point> noiseless = space_.without_noise(peak.at);
  if (noiseless &&
      likelihood.values({*noiseless})[0] > peak.value - kOptimumTolerance) {
    peak.at = *noiseless;
  }
  std::tie(optimum, df) = objective(level_, false).describe(peak.at);
  if (bayes_) return;
  log_evidence =
      optimum.log_likelihood - kChargePerParameter * noise_parameters();
  error = reduction_error(optimum.setting, level_);
}

void Candidate::finish(bool averaged) {
  if (!bayes_) return;
  constexpr double kLongSeries = 1e4;
  const bool idle = !averaged && engine_.kernel && context_.rows > kLongSeries;
  maximise(idle ? kLooseTolerance : kReportTolerance);
  if (averaged) average();
}

}  // namespace gpderiv
