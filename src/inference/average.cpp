#include "inference/average.h"

#include <cmath>
#include <numeric>

#include "inference/fold.h"
#include "inference/readings.h"
#include "model/spectra.h"
#include "posterior/residuals.h"
#include "support/workers.h"

namespace gpderiv {
namespace {

// Gains in log units at which the climb to an empirical-Bayes optimum stops:
// for the estimate itself, and for one that is only reported.
constexpr double kEstimateTolerance = 1e-6;
constexpr double kReportTolerance = 0.02;

// A candidate with what it adds to the fit.
struct Share {
  const Entry* entry;
  Mode optimum;
  double loo = kMissing;
  double weight = 0;
};

struct Piece {
  Share* share;
  const Mode* mode;
  const Node* node;
};

class Averager {
 public:
  Averager(Trial& trial, const Task& task)
      : task_(task),
        context_(trial.context),
        model_(task.model),
        sample_(*trial.sample),
        population_(trial.population),
        engines_(task.engines),
        search_(trial.search) {
    fit_.posterior.model = model_;
    fit_.posterior.adaptation = trial.adaptation;
    fit_.posterior.members = trial.members();
    fit_.other_cutoff = search_.other_cutoff;
  }

  Fit build() {
    finish_candidates();
    if (model_.bayes) add_nodes();
    if (model_.select_by_loo) score_by_loo(task_.sorted());
    std::stable_sort(
        shares_.begin(), shares_.end(),
        [&](const Share& a, const Share& b) { return rank(a) > rank(b); });
    if (!model_.bayes) shares_.front().weight = 1;
    describe_curve();
    if (model_.bayes) maximise_leader();
    for (const Share& share : shares_) {
      fit_.posterior.optima.push_back(
          component(*share.entry, share.optimum, share.optimum.at));
      fit_.reports.push_back(report(share));
    }
    if (!model_.bayes) fit_.posterior.components = {fit_.posterior.optima[0]};
    if (model_.bayes && population_) {
      population_->average_over_spread(sample_.series, engines_,
                                       fit_.posterior);
    }
    list_screened();
    return std::move(fit_);
  }

 private:
  std::pair<double, double> rank(const Share& share) const {
    if (model_.bayes) return {share.weight, share.entry->log_weight()};
    return {share.optimum.admitted ? 1 : 0,
            model_.select_by_loo ? -share.loo : share.optimum.log_evidence};
  }

  // For a mode whose weight is well under tol, Laplace's approximation is good
  // enough, and its peak serves for all its nodes.
  void finish_candidates() {
    std::vector<Entry*> found;
    double best = -kInfinity;
    for (Entry& entry : search_.entries) {
      if (entry.candidate->modes.empty()) continue;
      found.push_back(&entry);
      best = std::max(best, entry.log_weight());
    }
    require_likelihood(model_, best > -kInfinity);
    const double light = best + std::log(std::max(model_.tol / 5, 1e-8));

    shares_.resize(found.size());
    for_each_task(found.size(), all_linear(engines_), [&](std::size_t i) {
      Entry& entry = *found[i];
      Candidate& candidate = *entry.candidate;
      for (Mode& mode : candidate.modes) {
        if (!model_.bayes || !mode.admitted) continue;
        if (entry.log_prior + mode.log_evidence < light) {
          mode.nodes = {{mode.at, mode.log_evidence}};
        } else {
          candidate.integrate(mode, is_settled(entry.noise_doubt));
        }
      }
      const Mode& mode = *std::max_element(
          candidate.modes.begin(), candidate.modes.end(),
          [](const Mode& a, const Mode& b) {
            return std::make_pair(a.admitted, a.log_evidence) <
                   std::make_pair(b.admitted, b.log_evidence);
          });
      shares_[i] = {&entry, model_.bayes
                                ? mode
                                : candidate.maximise(mode, kEstimateTolerance)};
    });
    add_progress(0.3);
  }

  // For the fit's likelihood and residuals. A warp has too many parameters to
  // do without their prior, and without it a climb can slide into another
  // reading.
  void maximise_leader() {
    Share& leader = shares_.front();
    const Candidate& candidate = *leader.entry->candidate;
    if (candidate.space().warp()) return;
    Mode optimum = candidate.maximise(leader.optimum, kReportTolerance);
    if (same_reading(optimum, leader.optimum))
      leader.optimum = std::move(optimum);
  }

  Component component(const Entry& entry, const Mode& mode,
                      const Evaluation& at) {
    auto& supports = fit_.posterior.supports;
    const std::shared_ptr<const Series> support =
        entry.candidate->support(mode);
    const auto index = static_cast<std::size_t>(
        std::find(supports.begin(), supports.end(), support) -
        supports.begin());
    if (index == supports.size()) supports.push_back(support);
    return {entry.kernel, index,           1,      kInfinity,
            at.hyper,     at.coefficients, at.root};
  }

  // A node of negligible weight gives it to its peak, and such a peak is left
  // out.
  void add_nodes() {
    std::vector<Piece> pieces;
    const std::vector<double> weights = weigh_nodes(pieces);
    const double negligible = std::max(model_.tol / 100, 1e-12);
    std::vector<Component>& components = fit_.posterior.components;
    double total = 0;
    for (std::size_t first = 0; first < pieces.size();
         first += pieces[first].mode->nodes.size()) {
      const auto [share, mode, peak] = pieces[first];
      const double* own = &weights[first];
      const double sum = std::accumulate(own, own + mode->nodes.size(), 0.0);
      if (!(sum > negligible)) continue;
      share->weight += sum;
      total += sum;
      const std::size_t heaviest =
          std::max_element(own, own + mode->nodes.size()) - own;
      double spare = 0;
      for (std::size_t k = 0; k < mode->nodes.size(); ++k) {
        if (k != heaviest && own[k] <= negligible) spare += own[k];
      }
      const Candidate& candidate = *share->entry->candidate;
      for (std::size_t k = 0; k < mode->nodes.size(); ++k) {
        if (k != heaviest && own[k] <= negligible) continue;
        components.push_back(
            component(*share->entry, *mode, mode->nodes[k].evaluation));
        components.back().weight = own[k] + (k == heaviest ? spare : 0);
        if (candidate.space().scale_free()) {
          components.back().dof = candidate.objective(mode->level, true).dof();
        }
        if (const double doubt = share->entry->noise_doubt; is_settled(doubt)) {
          components.back().dof = std::min(components.back().dof, 2 / doubt);
        }
      }
    }
    require_likelihood(model_, total > 0 && std::isfinite(total));
    for (Share& share : shares_) share.weight /= total;
    for (Component& each : components) each.weight /= total;
  }

  // Lists every node, and returns their weights.
  std::vector<double> weigh_nodes(std::vector<Piece>& pieces) {
    double log_total = -kInfinity;
    for (const Share& share : shares_) {
      log_total = log_add(log_total, share.entry->log_weight());
    }
    // The rate's sd is known only for a stationary curve.
    const bool warped =
        std::any_of(shares_.begin(), shares_.end(), [&](const Share& share) {
          return share.entry->candidate->space().warp() &&
                 share.entry->log_weight() > log_total - 3;
        });
    std::vector<double> weights;
    std::vector<double> sds;
    for (Share& share : shares_) {
      const Kernel& kernel = *share.entry->candidate->engine().kernel;
      for (const Mode& mode : share.entry->candidate->modes) {
        for (const Node& node : mode.nodes) {
          pieces.push_back({&share, &mode, &node});
          weights.push_back(
              std::exp(node.log_weight + share.entry->log_prior - log_total));
          if (!search_.weighs_readings() || warped) continue;
          sds.push_back(
              weights.back() > 0
                  ? std::sqrt(curve_rate_variance(kernel, node.evaluation.hyper,
                                                  context_.scales)
                                  .posterior)
                  : 0);
        }
      }
    }
    fade_stray_components(sds, weights);
    return weights;
  }

  void score_by_loo(const Series& rows) {
    for (Share& share : shares_) {
      const Component optimum =
          component(*share.entry, share.optimum, share.optimum.at);
      const Eigen::ArrayXd loo =
          residuals(fit_.posterior, engines_, optimum, rows).loo;
      share.loo = loo.isNaN().select(0, loo.square()).sum() /
                  static_cast<double>((!loo.isNaN()).count());
    }
  }

  Report report(const Share& share) const {
    const Candidate& candidate = *share.entry->candidate;
    const Evaluation& at = share.optimum.at;
    const NoiseSetting& noise = at.setting.noise;
    const double rows = sample_.series.rows();
    const double unit = context_.scales.unit;
    const double dof = rows - static_cast<double>(sample_.series.columns() - 1);
    Report result{
        share.entry->kernel,
        model_.noises[share.entry->noise],
        at.hyper.lengthscale,
        {{"lambda", noise.sigma2 / (rows * at.hyper.variance)},
         {"sigma2", noise.sigma2 * square(unit)},
         {"variance", at.hyper.variance * square(unit)},
         {"share", noise.odds > 0 ? noise.odds / (1 + noise.odds) : kMissing},
         {"logLik", at.log_likelihood + sample_.log_det_design / 2 -
                        dof * std::log(unit)},
         {"loo", share.loo},
         {"weight", share.weight},
         {"error", share.optimum.error},
         {"jitter", at.jitter * square(unit)}},
        candidate.parameters(),
        candidate.engine().solver->linear(),
        candidate.support(share.optimum)->size()};
    if (at.hyper.warp)
      result.numbers["warp"] = top_speed(*at.hyper.warp) /
                               std::exp(at.hyper.warp->log_speeds().minCoeff());
    for (const Mode& mode : candidate.modes) {
      if (!mode.nodes.empty()) result.numbers["error"] = mode.error;
      if (!mode.nodes.empty()) break;
    }
    if (population_) {
      const double white = population_->nodes()->pooling->spread.white;
      result.numbers["shared"] = result.numbers["sigma2"];
      result.numbers["sigma2"] = white * square(unit);
      result.numbers["lambda"] = white / (rows * at.hyper.variance);
      result.numbers["error"] =
          population_->binning_error(*candidate.engine().kernel, at.hyper);
      result.parameters += population_->parameters();
    }
    const double* value = noise.shape.data();
    for (const Parameter& each :
         search_.term(share.entry->noise).parameters()) {
      result.numbers[each.name] = *value++;
    }
    return result;
  }

  // f has one degree of freedom for each length of x that it resolves.
  void describe_curve() {
    fit_.df = static_cast<double>(sample_.series.trend.size());
    double sharpest = 1;
    for (const Share& share : shares_) {
      fit_.df += share.weight * share.optimum.df;
      const Hyper& hyper = share.optimum.at.hyper;
      if (hyper.warp && share.weight > 0.01)
        sharpest = std::max(sharpest,
                            top_speed(*hyper.warp) / mean_speed(*hyper.warp));
    }
    const Point& extent = context_.scales.extent;
    fit_.resolution =
        extent[0] / std::pow(std::max(fit_.df, 1.0),
                             1.0 / static_cast<double>(extent.size()));
    fit_.finest = fit_.resolution / sharpest;
  }

  void list_screened() {
    for (const std::string& name : model_.noises) {
      const auto uses = [&](const Report& each) { return each.noise == name; };
      if (std::none_of(fit_.reports.begin(), fit_.reports.end(), uses)) {
        fit_.screened.push_back(name);
      }
    }
  }

  const Task& task_;
  const Context& context_;
  const Model& model_;
  const Sample& sample_;
  const std::optional<Population>& population_;
  const std::vector<Engine>& engines_;
  Search& search_;
  std::vector<Share> shares_;
  Fit fit_;
};

}  // namespace

Fit average(Trial& trial, const Task& task) {
  return Averager(trial, task).build();
}

}  // namespace gpderiv
