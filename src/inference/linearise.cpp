#include "inference/linearise.h"

#include <cmath>
#include <tuple>
#include <utility>

#include "data/working.h"
#include "inference/pilot.h"
#include "posterior/assembly.h"
#include "support/algebra.h"
#include "support/workers.h"

namespace gpderiv {
namespace {

// Pseudo-data have settled once renewing them moves the curve by less than this
// many posterior sds, in root mean square.
constexpr double kSettled = 0.05;
constexpr int kMostSearches = 8;
constexpr int kMostSweeps = 30;
// Sites that are all renewed at once overshoot, unless they go only part way.
// The step halves, down to the least, whenever it fails to shrink the movement.
constexpr double kDamping = 0.8;
constexpr double kLeastDamping = 0.1;
constexpr Index kPerTask = 4096;
// On a link's scale, this variance is as good as no knowledge.
constexpr double kVaguest = 400;

// In the natural parameters.
Normal move_towards(const Normal& from, const Normal& to, double damping) {
  const double old_part = (1 - damping) / from.variance;
  const double new_part = damping / to.variance;
  return {(old_part * from.mean + new_part * to.mean) / (old_part + new_part),
          1 / (old_part + new_part)};
}

double movement(const Smoothed& from, const Smoothed& to) {
  const auto sd = [](const Smoothed& each) {
    return (each.variance.array() + 1e-300).sqrt();
  };
  return std::sqrt((((to.means - from.means).col(0).array() / sd(to)).square() +
                    (sd(from) / sd(to) - 1).square())
                       .mean());
}

// A few hundred of the rows, by which to judge movement.
Series some_of(const Series& rows) { return thin(rows, 200); }

// The coefficients' flat prior is improper where a term meets no events, as
// with a weekday of zeros. Jeffreys' prior mends that by adding half its
// leverage to each point's events (Firth 1993). It fades here with the variance
// of the regression, so that it acts only where less than an event informs it.
Vector paddings(const Series& rows, Vector precisions) {
  const Index p = rows.columns() - 1;
  Matrix gram = rows.cross_products(precisions).topLeftCorner(p, p);
  if (p == 0 || !factorise(gram)) return Vector::Zero(rows.size());
  const Matrix root = inverse_root(gram);
  for_each_range(rows.size(), kPerTask, true, [&](Index first, Index end) {
    const Eigen::ArrayXd doubts =
        times_sparse(rows.design(first, end - first).leftCols(p), root)
            .rowwise()
            .squaredNorm();
    precisions.segment(first, end - first).array() *=
        doubts / 2 * doubts.min(1);
  });
  return precisions;
}

}  // namespace

Lineariser::Lineariser(Task& task) : task_(task) {
  const Rows& rows = task.rows;
  if (task.model.likelihood.empty() && rows.x_se == nullptr) return;
  const Sorted sorted = sort_rows(rows, true);
  const auto column = [&](const double* values) -> Vector {
    return Vector::NullaryExpr(values ? rows.count : 0, [&](Index i) {
      return values[sorted.row_of(i)];
    });
  };
  y_ = column(rows.y);
  trials_ = column(rows.trials);
  offset_ = column(rows.offset);
  known_ = column(rows.se).array().square();
  x_variance_ = column(rows.x_se).array().square();
  if (task.model.likelihood.empty()) return;
  const double largest = y_.cwiseAbs().maxCoeff();
  const double scatter = std::sqrt(measure(sorted.series).scatter.front());
  likelihood_ = Likelihoods::make(task.model.likelihood,
                                  {std::min(scatter, largest / 8), largest});
  task.relief.setZero(rows.count);
  sites_.resize(rows.count);
  for_each_range(rows.count, kPerTask, true, [&](Index first, Index end) {
    for (Index i = first; i < end; ++i)
      sites_[i] = likelihood_->start(datum(i));
  });
}

PseudoData Lineariser::start() const {
  PseudoData pseudo;
  if (likelihood_) write_sites(pseudo);
  return pseudo;
}

// Additive noise is measured against the root mean square of y, so that scales
// have a mean square inverse near 1, as the priors take them to.
void Lineariser::write_sites(PseudoData& pseudo) const {
  const Index n = y_.size();
  const auto variances = Vector::NullaryExpr(
      n, [&](Index i) { return likelihood_ ? sites_[i].variance : 1; });
  if (!is_additive()) {
    pseudo.known = variances;
  } else if (known_.size() > 0) {
    pseudo.known = known_.cwiseProduct(variances);
  } else {
    pseudo.known.setZero(n);
  }
  if (x_share_.size() > 0) pseudo.known += x_share_;
  if (!likelihood_) return;
  pseudo.y = Vector::NullaryExpr(
      n, [&](Index i) { return sites_[i].mean - offset(i); });
  if (!is_additive()) return;
  pseudo.scale = (variances * y_.cwiseAbs2().mean()).cwiseSqrt();
  if (pseudo.known.isZero(0)) pseudo.known = Vector();
}

// Leaving a point out gives its cavity, once its site's own variance is taken
// off.
void Lineariser::match_sites(const Trial& trial, const Series& rows,
                             const LeftOut& left_out, const Noise& noise) {
  const double unit = rows.standard.unit;
  const double least = 1e-10 + square(unit) * noise.white;
  const Vector padding =
      paddings(rows, Vector::NullaryExpr(rows.size(), [&](Index point) {
                 return 1 / sites_[trial.row_of(point)].variance;
               }));
  for_each_range(rows.size(), kPerTask, true, [&](Index first, Index end) {
    for (Index point = first; point < end; ++point) {
      const Index i = trial.row_of(point);
      const double sd = unit * left_out.sd(point);
      Normal cavity{sites_[i].mean - sd * left_out.scores[point],
                    std::max(square(sd) - sites_[i].variance,
                             least / rows.weight_at(point))};
      if (!(cavity.variance < kVaguest)) {
        // It keeps its pull, so a far and vague mean must come nearer.
        const double shift =
            (cavity.mean - sites_[i].mean) * kVaguest / cavity.variance;
        cavity = {sites_[i].mean + (std::isfinite(shift) ? shift : 0),
                  kVaguest};
      }
      const Site site = likelihood_->match(datum(i, padding[point]), cavity);
      if (!std::isfinite(site.pseudo.mean + site.pseudo.variance + site.relief))
        continue;
      sites_[i] = move_towards(sites_[i], site.pseudo, damping_);
      task_.relief[i] = site.relief;
    }
  });
}

// The cavity is the curve less the row's site, as if the noise were white.
void Lineariser::match_additive_sites(const Series& rows, const Smoothed& curve,
                                      const Noise& noise, double unit) {
  // Under correlated noise, the site could seem to hold more than the whole.
  constexpr double kLeastShare = 0.05;
  const Vector variances = Vector::NullaryExpr(y_.size(), [&](Index i) {
    return square(unit) *
           noise.variance_at(rows.scale_at(i), rows.known_at(i) / square(unit));
  });
  const Vector padding = paddings(rows, variances.cwiseInverse());
  for (Index i = 0; i < y_.size(); ++i) {
    const double own = variances[i];
    const double mean = curve.means(i, 0) + offset(i);
    const double variance =
        curve.variance[i] / std::max(1 - curve.variance[i] / own, kLeastShare);
    const Normal cavity{mean + variance * (mean - sites_[i].mean) / own,
                        std::min(variance, kVaguest)};
    const Normal site =
        likelihood_
            ->match({y_[i], 1, padding[i], own / sites_[i].variance}, cavity)
            .pseudo;
    if (std::isfinite(site.mean + site.variance))
      sites_[i] = move_towards(sites_[i], site, damping_);
  }
}

// Renews the sites, with the trial's hyperparameters, until they settle.
void Lineariser::propagate(const Trial& trial) {
  const auto [candidate, mode] = trial.search.best();
  // With white noise in a long series, a site hardly moves any cavity.
  if (!is_additive() && !trial.population && mode.at.hyper.noise.count == 0 &&
      pilot_serves(candidate, mode, trial.series(), task_.model.tol)) {
    damping_ = 1;
    return match_sites(trial, trial.series(), trial.left_out(),
                       mode.at.hyper.noise);
  }
  const Solver& solver = *candidate.engine().solver;
  Component fitted = as_component(mode.at);
  Adaptation adaptation = trial.adaptation;
  const Series sorted = task_.sorted();
  const Series judged = is_additive() ? sorted : some_of(sorted);
  const Noise noise = trial.row_noise(trial.search.best());
  std::optional<Smoothed> last;
  double last_moved = kInfinity;
  damping_ = kDamping;
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
    Series rows = sorted;
    adapt_rows(adaptation, rows);
    if (!trial.points.empty()) rows = rows.subset(trial.points);
    standardise_as(trial.series().standard, rows);
    Series nodes;
    std::shared_ptr<const Members> members;
    if (trial.population)
      std::tie(nodes, members) = trial.population->pool(rows);
    const Series& support = members ? nodes : rows;
    std::tie(fitted.coefficients, fitted.root) =
        regress(solver, support, fitted.hyper);
    const auto expected = [&](const Series& asked) {
      return expected_rows(solver, support, fitted, asked, members);
    };
    const Smoothed curve = expected(judged);
    if (last) {
      const double moved = movement(*last, curve) / damping_;
      if (moved < kSettled / 4) break;
      if (moved > last_moved) damping_ = std::max(damping_ / 2, kLeastDamping);
      last_moved = moved;
    }
    last = curve;
    if (is_additive()) {
      Series all = sorted;
      adapt_rows(adaptation, all);
      match_additive_sites(all, curve, noise, rows.standard.unit);
    } else {
      match_sites(trial, rows,
                  members ? leave_out_pooled(nodes, rows, expected(rows))
                          : leave_out(solver, rows, fitted.hyper,
                                      fitted.coefficients, fitted.root),
                  noise);
    }
    write_sites(adaptation.pseudo);
  }
}

// To first order, an error in x adds f'(x)^2 times its variance to that of y.
PseudoData Lineariser::renew(const Trial& trial) {
  PseudoData pseudo;
  if (x_variance_.size() > 0) {
    const Smoothed rate = trial.rate(task_.sorted());
    x_share_ =
        x_variance_.cwiseProduct(rate.means.col(0).cwiseAbs2() + rate.variance);
  }
  if (likelihood_) propagate(trial);
  write_sites(pseudo);
  return pseudo;
}

// Where the rows are all noise, their lines are so flat that a curve far above
// them, cancelled by correlated noise, can seem to fit. The lines do not hold
// there, so a search that ends there is no improvement.
bool Lineariser::is_possible(const Smoothed& curve) const {
  if (!likelihood_ || !is_additive()) return true;
  const double highest = Vector::NullaryExpr(y_.size(), [&](Index i) {
                           return std::log(std::abs(y_[i])) - offset(i);
                         }).maxCoeff();
  return curve.means.maxCoeff() < highest + 1;
}

std::unique_ptr<Trial> Lineariser::settle(std::unique_ptr<Trial> trial) {
  if (y_.size() == 0) return trial;
  const Series judged = some_of(task_.sorted());
  for (int search = 0; search < kMostSearches; ++search) {
    Adaptation adaptation = trial->adaptation;
    adaptation.pseudo = renew(*trial);
    const Smoothed before = trial->expected(judged);
    std::unique_ptr<Trial> next;
    try {
      next = std::make_unique<Trial>(
          task_, std::move(adaptation), task_.sorted(), trial.get(),
          search > 0 ? Effort::kTracking : Effort::kFull);
    } catch (const Unfittable& cause) {
      if (x_variance_.size() == 0) throw;
      throw Unfittable(
          std::string("The data could be fitted without `x_se`, but not with "
                      "it. Check that it is in the units of x. ") +
          cause.what());
    }
    const Smoothed after = next->expected(judged);
    if (is_possible(before) && !is_possible(after)) break;
    trial = std::move(next);
    if (movement(before, after) < 2 * kSettled) break;
  }
  return trial;
}

}  // namespace gpderiv
