#include "inference/candidate.h"

#include <cmath>
#include <utility>

#include "inference/reduction_error.h"

namespace gpderiv {
namespace {

// What "eb" takes from the likelihood for each parameter of correlated noise.
constexpr double kChargePerParameter = 1.5;

bool fixes_parameter(const KernelSpec& kernel) {
  return kernel.variance.fixed() ||
         std::any_of(kernel.lengthscale.begin(), kernel.lengthscale.end(),
                     [](const Limits& limits) { return limits.fixed(); });
}

}  // namespace

void require_likelihood(const Model& model, bool computed) {
  if (computed) return;
  const bool fixed =
      model.lambda.fixed() || model.sigma2.fixed() ||
      std::any_of(model.kernels.begin(), model.kernels.end(), fixes_parameter);
  throw Unfittable(
      std::string("The likelihood cannot be computed for this model. ") +
      (fixed ? "Leave its fixed parameters to be estimated, or bring them "
               "nearer the data's scale."
             : "Look for a value in the data that is far from all the rest."));
}

Candidate::Candidate(const Context& context, const Engine& engine,
                     const NoiseTerm& term, Data data,
                     std::optional<WarpPrior> warp)
    : context_(context),
      engine_(engine),
      term_(term),
      data_(std::move(data)),
      space_(context, engine, term, data_.folded, std::move(warp)),
      bayes_(context.model.bayes) {}

Objective Candidate::objective(int level, bool bayes) const {
  if (data_.sketch) return {context_, *data_.sketch, space_, bayes};
  return {context_, engine_, space_, *data_.pyramid->solved_at(level), bayes};
}

bool Candidate::is_lean(int level) const {
  constexpr Index kManyTerms = 6;
  const Series& series = *data_.pyramid->at(level).series;
  const Index terms = series.values.rows() - 1;
  return terms >= kManyTerms && !series.folded && !series.pooling &&
         !data_.sketch &&
         static_cast<double>(terms) <
             context_.model.tol / 2 * static_cast<double>(series.size()) &&
         &series == &data_.pyramid->exact();
}

Objective Candidate::quick(int level, bool bayes) const {
  if (!is_lean(level)) return objective(level, bayes);
  return {context_, engine_, space_, data_.pyramid->without_adjust(), bayes};
}

// The least-squares values must fit about as well as the best ones do.
bool Candidate::is_lean_enough(const Mode& mode) const {
  return !is_lean(mode.level) ||
         quick(mode.level, bayes_).evaluate({mode.peak.at})[0].rss <
             (1 + context_.model.tol / 2) * mode.at.rss;
}

int Candidate::noise_parameters() const {
  return static_cast<int>(term_.parameters().size()) +
         (term_.share_prior() ? 1 : 0);
}

int Candidate::parameters() const {
  const int held = data_.folded ? noise_parameters() + 1 : 0;
  return static_cast<int>(space_.size()) + (space_.scale_free() ? 1 : held);
}

double Candidate::log_evidence() const {
  double sum = -kInfinity;
  for (const Mode& mode : modes) {
    if (!mode.admitted) continue;
    sum = bayes_ ? log_add(sum, mode.log_evidence)
                 : std::max(sum, mode.log_evidence);
  }
  return sum;
}

double Candidate::error_at(const Hyper& hyper, int level) const {
  return binning_error(*engine_.kernel,
                       as_solved(hyper, data_.pyramid->exact()), *data_.pyramid,
                       level);
}

// The first level in [from, to] that is accurate at all the points, or `to`.
int Candidate::level_for(const Objective::Points& points, int from,
                         int to) const {
  if (data_.sketch) return to;
  int level = std::min(from, to);
  for (const Vector& at : points) {
    const Hyper hyper = space_.hyper(space_.setting(space_.clamp(at)));
    // Noise that bins would hide whole is not worth making them for.
    for (const Block& block : hyper.noise) {
      if (!data_.folded && block.timescale < 30 * context_.scales.spacing) {
        return to;
      }
    }
    // Coarser bins serve a warp until integrate() finishes its climb.
    const double allowed = context_.model.tol * (space_.warp() ? 8 : 1);
    while (level < to && error_at(hyper, level) > allowed) ++level;
  }
  return level;
}

Mode Candidate::describe(const Peak& peak, int level, bool bayes) const {
  const auto [at, df] = objective(level, bayes).describe(peak.at);
  const double log_evidence =
      bayes ? laplace({peak.at, at.value, peak.curvature}) + data_.log_volume
            : at.log_likelihood - kChargePerParameter * noise_parameters();
  return {peak,         level, at, df,
          log_evidence, true,  {}, error_at(at.hyper, level)};
}

void Candidate::integrate(Mode& mode, bool hold_noise) const {
  const std::vector<Index> axes = uncertain_axes(space_, mode.peak, hold_noise);
  const auto is_finest = [&] {
    return data_.pyramid->at(mode.level).series.get() ==
           &data_.pyramid->exact();
  };
  if (is_lean(mode.level)) mode.peak.value = mode.at.value;
  if (space_.warp()) {
    while (!is_finest() &&
           error_at(mode.at.hyper, mode.level) > context_.model.tol)
      ++mode.level;
    const bool admitted = mode.admitted;
    mode = describe(*climb(objective(mode.level, true), mode.peak, 1e-3),
                    mode.level, true);
    mode.admitted = admitted;
  }
  for (;;) {
    const Objective posterior = objective(mode.level, true);
    mode.nodes = space_.warp() ? sample_about(posterior, mode.peak)
                               : gpderiv::integrate(posterior, mode.peak, axes);
    mode.log_evidence = -kInfinity;
    for (Node& node : mode.nodes) {
      node.log_weight += data_.log_volume;
      mode.log_evidence = log_add(mode.log_evidence, node.log_weight);
    }
    mode.error = 0;
    for (const Node& node : mode.nodes) {
      if (node.log_weight == -kInfinity) continue;
      mode.error += std::exp(node.log_weight - mode.log_evidence) *
                    error_at(node.evaluation.hyper, mode.level);
    }
    if (!(mode.error > context_.model.tol) || is_finest()) return;
    // Absorbed terms have other columns at each level.
    mode.at = objective(++mode.level, true).evaluate({mode.peak.at})[0];
  }
}

Mode Candidate::maximise(const Mode& mode, double tolerance) const {
  // The paper's estimator is not approximated where that would save only
  // milliseconds.
  const Index cheap = engine_.solver->linear() ? 2000 : 300;
  const int level = !bayes_ && data_.pyramid->exact().size() <= cheap
                        ? Pyramid::kExact
                        : mode.level;
  if (space_.size() == 0 && !bayes_ &&
      support(mode) == data_.pyramid->solved_at(level))
    return mode;
  const Objective likelihood =
      is_lean_enough(mode) ? quick(level, false) : objective(level, false);
  Peak peak = mode.peak;
  peak.at = space_.clamp(objective(level, bayes_).squeeze(peak.at));
  // Correlated noise has flat ridges, which only a prior would tilt. Where one
  // ends in noise with no memory there is often a second maximum.
  const bool ridged =
      !bayes_ && space_.has_correlation() && level == Pyramid::kExact;
  if (space_.size() > 0) {
    peak = *climb(likelihood, peak, tolerance, {},
                  bayes_   ? Curvature::kCarried
                  : ridged ? Curvature::kEveryStep
                           : Curvature::kMeasured);
  }
  Setting brief = space_.setting(peak.at);
  if (ridged && brief.noise.shape.size() > 0) {
    brief.noise.shape[0] *= kEpsilon;
    const Peak other =
        *climb(likelihood, {space_.clamp(space_.point(brief))}, tolerance);
    if (other.value > peak.value + tolerance) peak = other;
  }
  const std::optional<Vector> noiseless = space_.without_noise(peak.at);
  if (noiseless && likelihood.values({*noiseless})[0] > peak.value - 1e-6) {
    peak.at = *noiseless;
  }
  Mode result = describe(peak, level, false);
  result.admitted = mode.admitted;
  return result;
}

}  // namespace gpderiv
