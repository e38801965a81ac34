#include "inference/objective.h"

#include <cmath>

#include "inference/priors.h"
#include "solvers/cholesky/slope.h"
#include "support/algebra.h"

namespace gpderiv {
namespace {

double softplus(double t) {
  return std::max(t, 0.0) +
         (std::abs(t) < 37 ? std::log1p(std::exp(-std::abs(t))) : 0);
}

void scale_noise(double factor, Noise& noise) {
  noise.white *= factor;
  for (double& variance : noise.variance) variance *= factor;
}

}  // namespace

Objective::Objective(const Context& context, const Engine& engine,
                     const Space& space, const Series& series, bool bayes,
                     double absorbed)
    : context_(context),
      engine_(engine),
      space_(space),
      series_(series),
      bayes_(bayes),
      absorbed_(absorbed),
      dof_(series.rows() - static_cast<double>(series.columns() - 1) -
           absorbed) {
  const double half = dof_ / 2;
  if (bayes && space.scale_free()) {
    scale_volume_ = std::lgamma(half) - half * std::log(half) + half;
  }
}

Point Objective::fold(const Point& at) const {
  Point folded = at;
  for (Index k = 0; bayes_ && k < at.size(); ++k) {
    const Space::Axis& axis = space_.axes()[k];
    folded[k] += softplus(axis.lower - at[k]) - softplus(at[k] - axis.upper);
  }
  return folded;
}

Evaluation Objective::prepare(const Point& at) const {
  Evaluation evaluation;
  evaluation.setting = space_.setting(fold(at));
  evaluation.jitter = space_.jitter(evaluation.setting);
  evaluation.hyper = space_.hyper(evaluation.setting);
  evaluation.noise = evaluation.hyper.noise;
  if (series_.frozen) evaluation.hyper.noise = Noise{1, 0, {}, {}};
  return evaluation;
}

void Objective::solve(std::vector<Evaluation>& evaluations,
                      bool coefficients) const {
  Batch batch;
  batch.reserve(evaluations.size());
  for (const Evaluation& each : evaluations) batch.push_back(each.hyper);
  std::vector<Whitened> whitened = engine_.solver->whiten(series_, batch);
  for (std::size_t i = 0; i < batch.size(); ++i) {
    regress(whitened[i], coefficients, evaluations[i]);
  }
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
  const double white = evaluation.hyper.noise.white;
  double log_det = whitened.log_det + remainder.log_det;
  if (remainder.rows > 0 || series_.frozen) {
    const Index rows = remainder.gram.rows();
    gram.bottomRightCorner(rows, rows) += remainder.gram / white;
    log_det += remainder.rows * std::log(white);
  }
  // Each absorbed term is as precise as a constant is, point for point.
  if (absorbed_ > 0)
    log_det += absorbed_ * std::log(gram(0, 0) / series_.rows());

  const double noise = evaluation.setting.sigma2 + context_.scales.known;
  const double yy = gram(p, p);
  gram(p, p) = 2 * yy + 1;  // Factorises even when the fit is perfect.
  if (!factorise(gram)) return;
  evaluation.rss =
      std::max(yy - gram.row(p).head(p).squaredNorm(), 16 * kEpsilon * yy) +
      context_.sample.rounding /
          (noise > 0 ? noise : evaluation.setting.variance);
  evaluation.log_det =
      log_det + 2 * gram.diagonal().head(p).array().log().sum();
  if (!coefficients) return;
  evaluation.root = inverse_root(gram.topLeftCorner(p, p));
  evaluation.coefficients =
      times(evaluation.root, gram.row(p).head(p).transpose());
}

void Objective::score(const Point& at, Evaluation& evaluation) const {
  const double misfit = space_.scale_free()
                            ? dof_ * (1 + std::log(evaluation.rss / dof_))
                            : evaluation.rss;
  const double log_likelihood =
      -(dof_ * kLogTwoPi + evaluation.log_det + misfit) / 2;
  double value = log_likelihood;
  if (bayes_) {
    value += scale_volume_ + log_prior(context_, space_, evaluation.setting);
    for (Index k = 0; k < at.size(); ++k) {  // The log of the fold's slope.
      const Space::Axis& axis = space_.axes()[k];
      value += std::log(-std::expm1(axis.lower - axis.upper)) -
               softplus(axis.lower - at[k]) - softplus(at[k] - axis.upper);
    }
  }
  if (!std::isfinite(value)) return;
  evaluation.log_likelihood = log_likelihood;
  evaluation.value = value;
}

void Objective::rescale(Evaluation& evaluation) const {
  if (!space_.scale_free()) return;
  const double scale = evaluation.rss / dof_;
  evaluation.setting.variance *= scale;
  evaluation.setting.sigma2 *= scale;
  evaluation.hyper.variance *= scale;
  evaluation.jitter *= scale;
  scale_noise(scale, evaluation.hyper.noise);
  scale_noise(scale, evaluation.noise);
  evaluation.root *= std::sqrt(scale);
}

std::vector<Evaluation> Objective::run(const Points& points,
                                       bool coefficients) const {
  std::vector<Evaluation> evaluations;
  evaluations.reserve(points.size());
  for (const Point& at : points) evaluations.push_back(prepare(at));
  solve(evaluations, coefficients);
  for (std::size_t i = 0; i < points.size(); ++i)
    score(points[i], evaluations[i]);
  return evaluations;
}

std::vector<double> Objective::values(const Points& points) const {
  std::vector<double> result;
  for (const Evaluation& each : run(points, false))
    result.push_back(each.value);
  return result;
}

std::vector<Evaluation> Objective::evaluate(const Points& points) const {
  std::vector<Evaluation> evaluations = run(points, true);
  for (Evaluation& each : evaluations) rescale(each);
  return evaluations;
}

std::vector<double> Objective::values_near(const Point& middle,
                                           const Points& points) const {
  using cholesky::Slope;
  if (!expands()) return values(points);
  const Evaluation centre = run({middle}, true).front();
  if (centre.value == -kInfinity || centre.hyper.noise.white == 0) {
    return values(points);
  }
  const Slope slope(*engine_.kernel, series_, centre.hyper, centre.root,
                    centre.coefficients);
  std::vector<double> result;
  for (const Point& at : points) {
    Evaluation near = prepare(at);
    const Vector step =
        Slope::coordinates(near.hyper) - Slope::coordinates(centre.hyper);
    near.log_det = centre.log_det + slope.log_det.dot(step);
    near.rss = centre.rss + slope.rss.dot(step) +
               step.dot(slope.curvature.lazyProduct(step)) / 2;
    score(at, near);
    result.push_back(near.value);
  }
  return result;
}

// The degrees of freedom are tr(P K) = d log_det / d log variance.
std::pair<Evaluation, double> Objective::describe(const Point& at) const {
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
