// With p columns X and residual sum of squares rss, minus twice the restricted
// log-likelihood is, but for a constant,
//   log|V| + log|X'V^-1 X| + rss,
// and if V's scale is free, (n - p) log(rss) takes the place of rss.
#include "inference/objective.h"

#include <cmath>
#include <utility>

#include "support/algebra.h"
#include "support/workers.h"

namespace gpderiv {
namespace {

double softplus(double t) {
  return std::max(t, 0.0) +
         (std::abs(t) < 37 ? std::log1p(std::exp(-std::abs(t))) : 0);
}

// log(a / b) for close values; zero if they are equal, infinite or missing.
double log_change(double a, double b) {
  return a < b || a > b ? 2 * (a - b) / (a + b) : 0;
}

// What the gradient's function gains from `b` to a nearby `a`.
double change(const Gradient& gradient, const Hyper& a, const Hyper& b) {
  double sum = gradient.log_variance * log_change(a.variance, b.variance) +
               gradient.white * (a.noise.white - b.noise.white);
  for (Index j = 0; j < a.lengthscale.size(); ++j) {
    sum += gradient.log_lengthscale[j] *
           log_change(a.lengthscale[j], b.lengthscale[j]);
  }
  for (int k = 0; k < a.noise.count; ++k) {
    const Block& to = a.noise.blocks[k];
    const Block& from = b.noise.blocks[k];
    const Gradient::OfBlock& slope = gradient.blocks[k];
    sum += slope.log_variance * log_change(to.variance, from.variance) +
           slope.log_timescale * log_change(to.timescale, from.timescale) +
           slope.log_period * log_change(to.period, from.period);
  }
  return sum;
}

}  // namespace

Objective::Objective(const Context& context, const Engine& engine,
                     const Space& space, const Series& series, bool bayes)
    : Objective(context, *engine.solver, space, series, bayes,
                series.rows() - static_cast<double>(series.columns() - 1)) {}

Objective::Objective(const Context& context, const Sketch& sketch,
                     const Space& space, bool bayes)
    : Objective(context, sketch, space, sketch.series(), bayes, sketch.dof()) {}

Objective::Objective(const Context& context, const Whitener& whitener,
                     const Space& space, const Series& series, bool bayes,
                     double dof)
    : context_(context),
      whitener_(whitener),
      space_(space),
      series_(series),
      bayes_(bayes),
      dof_(dof) {
  const double half = dof_ / 2;
  if (bayes && space.scale_free()) {
    log_volume_ = std::lgamma(half) - half * std::log(half) + half;
  }
  for (Index k = 0; bayes && k < space.plain_size(); ++k) {
    const Space::Axis& axis = space.axes()[k];
    log_volume_ += std::log(-std::expm1(axis.lower - axis.upper));
  }
}

Vector Objective::squeeze(const Vector& at) const {
  Vector inside = at;
  for (Index k = 0; bayes_ && k < space_.plain_size(); ++k) {
    const Space::Axis& axis = space_.axes()[k];
    inside[k] += softplus(axis.lower - at[k]) - softplus(at[k] - axis.upper);
  }
  return inside;
}

// With the log of the slope of squeeze().
double Objective::log_prior(const Vector& at, const Setting& setting) const {
  if (!bayes_) return 0;
  double sum = log_volume_ + space_.log_prior(setting);
  for (Index k = 0; k < space_.plain_size(); ++k) {
    const Space::Axis& axis = space_.axes()[k];
    sum -= softplus(axis.lower - at[k]) + softplus(at[k] - axis.upper);
  }
  return sum;
}

Evaluation Objective::prepare(const Vector& at) const {
  Evaluation evaluation;
  evaluation.setting = space_.setting(squeeze(at));
  evaluation.jitter = space_.jitter(evaluation.setting);
  evaluation.hyper = space_.hyper(evaluation.setting);
  return evaluation;
}

Batch Objective::batch_of(const std::vector<Evaluation>& evaluations) const {
  Batch batch;
  batch.reserve(evaluations.size());
  for (const Evaluation& each : evaluations) {
    batch.push_back(as_solved(each.hyper, series_));
  }
  return batch;
}

void Objective::solve(std::vector<Evaluation>& evaluations,
                      bool coefficients) const {
  std::vector<Whitened> whitened =
      whitener_.whiten(series_, batch_of(evaluations));
  for (std::size_t i = 0; i < whitened.size(); ++i) {
    regress(whitened[i], coefficients, evaluations[i]);
  }
}

double Objective::rounding(const Setting& setting) const {
  const double noise = setting.noise.sigma2 + context_.scales.known;
  return context_.rounding / (noise > 0 ? noise : setting.variance);
}

// The Cholesky factor of Z'V^-1 Z holds log|X'V^-1 X|, the coefficients and, in
// its last entry, the residual sum of squares.
void Objective::regress(Whitened& whitened, bool coefficients,
                        Evaluation& evaluation) const {
  evaluation.log_det = kInfinity;
  if (!std::isfinite(whitened.log_det)) return;
  Matrix& gram = whitened.gram;
  const Index p = gram.rows() - 1;
  const Remainder& remainder = series_.remainder;
  const double white = series_.remainder_variance(evaluation.hyper.noise.white);
  double log_det = whitened.log_det + remainder.log_det;
  if (remainder.rows > 0 || series_.folded || series_.pooling) {
    const Index rows = remainder.gram.rows();
    gram.bottomRightCorner(rows, rows) += remainder.gram / white;
    log_det += remainder.rows * std::log(white);
  }
  const double yy = gram(p, p);
  gram(p, p) = 2 * yy + 1;  // Factorises even when the fit is perfect.
  if (!factorise(gram)) return;
  evaluation.rss =
      std::max(yy - gram.row(p).head(p).squaredNorm(), 16 * kEpsilon * yy) +
      rounding(evaluation.setting);
  evaluation.log_det = log_det + log_det_of(gram.topLeftCorner(p, p));
  if (!coefficients) return;
  evaluation.root = inverse_root(gram.topLeftCorner(p, p));
  evaluation.coefficients =
      times(evaluation.root, gram.row(p).head(p).transpose());
}

void Objective::score(const Vector& at, Evaluation& evaluation) const {
  const double misfit = space_.scale_free()
                            ? dof_ * (1 + std::log(evaluation.rss / dof_))
                            : evaluation.rss;
  const double log_likelihood =
      -(dof_ * kLogTwoPi + evaluation.log_det + misfit) / 2;
  const double value = log_likelihood + log_prior(at, evaluation.setting);
  if (!std::isfinite(value)) return;
  evaluation.log_likelihood = log_likelihood;
  evaluation.value = value;
}

void Objective::rescale(Evaluation& evaluation) const {
  if (!space_.scale_free()) return;
  const double scale = evaluation.rss / dof_;
  evaluation.setting.variance *= scale;
  evaluation.setting.noise.sigma2 *= scale;
  evaluation.hyper.variance *= scale;
  evaluation.hyper.noise.rescale(scale);
  evaluation.jitter *= scale;
  evaluation.root *= std::sqrt(scale);
}

// Calls work(first, evaluations) for each set of points that is solved
// together.
void Objective::for_each_set(const Points& points, const SetWork& work) const {
  constexpr Index kWorthThreads = 25;
  for_each_range(static_cast<Index>(points.size()), static_cast<Index>(width()),
                 whitener_.linear() && series_.size() > kWorthThreads,
                 [&](Index first, Index end) {
                   std::vector<Evaluation> set;
                   set.reserve(end - first);
                   for (Index i = first; i < end; ++i)
                     set.push_back(prepare(points[i]));
                   work(first, set);
                 });
}

std::vector<Evaluation> Objective::run(const Points& points,
                                       bool coefficients) const {
  std::vector<Evaluation> evaluations(points.size());
  for_each_set(points, [&](std::size_t at, std::vector<Evaluation>& set) {
    solve(set, coefficients);
    for (Evaluation& each : set) {
      score(points[at], each);
      evaluations[at++] = std::move(each);
    }
  });
  return evaluations;
}

std::vector<double> Objective::values(const Points& points) const {
  std::vector<double> result;
  for (const Evaluation& each : run(points, false)) {
    result.push_back(each.value);
  }
  return result;
}

std::vector<Evaluation> Objective::evaluate(const Points& points) const {
  std::vector<Evaluation> evaluations = run(points, true);
  for (Evaluation& each : evaluations) rescale(each);
  return evaluations;
}

// The derivative of the deviance in rss.
double Objective::misfit_slope(const Evaluation& evaluation) const {
  return space_.scale_free() ? dof_ / evaluation.rss : 1;
}

// The deviance changes as log|V| + tr(C' Z'V^-1 Z C) does, where C has the root
// of (X'V^-1 X)^-1 and then the weights that turn Z into residuals.
Matrix Objective::contrasts(const Evaluation& evaluation) const {
  const Index p = series_.columns() - 1;
  Matrix result = Matrix::Zero(p + 1, p + 1);
  if (evaluation.value == -kInfinity) return result;
  result.topLeftCorner(p, p) = evaluation.root;
  result.col(p) << -evaluation.coefficients, 1;
  result.col(p) *= std::sqrt(misfit_slope(evaluation));
  return result;
}

// From the solver's gradient to the objective's. The map from a point to its
// hyperparameters and prior costs next to nothing, so it is differenced, and no
// term needs derivatives of its own.
Vector Objective::chain(const Vector& at, const Evaluation& evaluation,
                        Gradient& gradient) const {
  constexpr double kStep = 1e-5;
  const Remainder& remainder = series_.remainder;
  if (remainder.rows > 0 && !series_.folded && !series_.pooling) {
    const double white = evaluation.hyper.noise.white;
    const Matrix weights =
        contrasts(evaluation).bottomRows(remainder.gram.rows());
    const double lost =
        weights.cwiseProduct(times(remainder.gram, weights)).sum();
    gradient.white += (remainder.rows - lost / white) / white;
  }
  Vector result(at.size());
  Vector moved = squeeze(at);
  const auto visit = [&](Index k, double step, double& rest) {
    const double own = std::exchange(moved[k], moved[k] + step);
    const Setting setting = space_.setting(moved);
    rest = (bayes_ ? space_.log_prior(setting) : 0) -
           misfit_slope(evaluation) * rounding(setting) / 2;
    moved[k] = own;
    return as_solved(space_.unwarped(setting), series_);
  };
  if (const std::optional<WarpPrior>& prior = space_.warp()) {
    const Vector speeds =
        evaluation.hyper.warp->pull_back(series_.x.data(), gradient.places);
    const Vector& z = evaluation.setting.warp;
    result.tail(z.size()) =
        -z - prior->basis.transpose().lazyProduct(speeds) / 2;
  }
  for (Index k = 0; k < space_.plain_size(); ++k) {
    double above = 0;
    double below = 0;
    const double deviance =
        change(gradient, visit(k, kStep, above), visit(k, -kStep, below));
    result[k] = (above - below - deviance / 2) / (2 * kStep);
    if (!bayes_) continue;
    const double raised = logistic(space_.axes()[k].lower - at[k]);
    const double lowered = logistic(at[k] - space_.axes()[k].upper);
    result[k] = result[k] * (1 - raised - lowered) + raised - lowered;
  }
  return result;
}

std::vector<Slope> Objective::slopes(const Points& points, bool by_row) const {
  std::vector<Slope> result(points.size());
  for_each_set(points, [&](std::size_t first, std::vector<Evaluation>& set) {
    std::vector<Gradient> gradients = whitener_.gradient(
        series_, batch_of(set),
        [&](std::size_t i, Whitened& whitened) {
          regress(whitened, true, set[i]);
          score(points[first + i], set[i]);
          return contrasts(set[i]);
        },
        by_row || space_.warp());
    for (std::size_t i = 0; i < set.size(); ++i) {
      const Vector& at = points[first + i];
      result[first + i] = {set[i].value,
                           set[i].value > -kInfinity
                               ? chain(at, set[i], gradients[i])
                               : Vector::Constant(at.size(), kMissing),
                           std::move(gradients[i])};
    }
  });
  return result;
}

// The degrees of freedom are tr(P K) = d log_det / d log variance.
std::pair<Evaluation, double> Objective::describe(const Vector& at) const {
  constexpr double kStep = 0.01;
  std::vector<Evaluation> pair(2, prepare(at));
  pair[1].hyper.variance *= std::exp(-kStep);
  solve(pair, true);
  const double df = (pair[0].log_det - pair[1].log_det) / kStep;
  score(at, pair[0]);
  rescale(pair[0]);
  return {pair[0], df > 0 ? std::min(df, dof_) : 0};
}

}  // namespace gpderiv
