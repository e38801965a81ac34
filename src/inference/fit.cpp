#include "inference/fit.h"

#include <cmath>
#include <numeric>

#include "inference/contest.h"
#include "posterior/residuals.h"

namespace gpderiv {
namespace {

// The prior variance of the rate, up to a factor.
double roughness(const Node& node) {
  const Setting& setting = node.evaluation.setting;
  return setting.variance / square(setting.lengthscale.minCoeff());
}

void require_likelihood(bool computed) {
  if (!computed) {
    throw std::runtime_error(
        "The likelihood cannot be computed for this model. Leave its fixed "
        "parameters to be estimated, or bring them nearer the data's scale.");
  }
}

class Builder {
 public:
  Builder(const Context& context, const std::vector<Engine>& engines,
          Outcome outcome)
      : context_(context),
        engines_(engines),
        entries_(std::move(outcome.entries)) {
    fit_.screened = std::move(outcome.screened);
    fit_.posterior = {context.model,
                      context.sample.series.trend,
                      context.sample.standard,
                      {},
                      {},
                      {}};
  }

  Fit build() {
    drop_failures();
    rank();
    double log_total = -kInfinity;
    for (const Entry& entry : entries_) {
      if (entry.candidate->nodes.empty()) continue;
      if (log_total == -kInfinity) {
        usual_roughness_ = roughness(entry.candidate->nodes[0][0]);
      }
      log_total = log_sum(log_total, entry.log_weight());
    }
    for (const Entry& entry : entries_) {
      fit_.posterior.optima.push_back(
          component(entry, entry.candidate->optimum, 1));
      fit_.reports.push_back(report(entry));
      fit_.reports.back().weight = add_nodes(entry, log_total);
    }
    if (!context_.model.bayes) {
      fit_.posterior.components = {fit_.posterior.optima.front()};
      fit_.reports.front().weight = 1;
    }
    normalise();
    describe(*entries_.front().candidate);
    return std::move(fit_);
  }

 private:
  void drop_failures() {
    const auto failed = [](const Entry& entry) {
      return entry.candidate->optimum.log_likelihood == -kInfinity;
    };
    entries_.erase(std::remove_if(entries_.begin(), entries_.end(), failed),
                   entries_.end());
    require_likelihood(std::any_of(
        entries_.begin(), entries_.end(),
        [](const Entry& entry) { return entry.log_weight() > -kInfinity; }));
  }

  void rank() {
    const bool by_loo = context_.model.select_by_loo && !context_.model.bayes;
    for (Entry& entry : entries_) {
      if (!by_loo) break;
      const Component optimum = component(entry, entry.candidate->optimum, 1);
      const Eigen::ArrayXd loo =
          residuals(fit_.posterior, engines_, optimum, context_.sample).loo;
      entry.loo = loo.isNaN().select(0, loo.square()).sum() /
                  static_cast<double>((!loo.isNaN()).count());
    }
    std::stable_sort(entries_.begin(), entries_.end(),
                     [&](const Entry& a, const Entry& b) {
                       if (!by_loo) return a.log_weight() > b.log_weight();
                       return std::make_pair(-a.log_prior, a.loo) <
                              std::make_pair(-b.log_prior, b.loo);
                     });
  }

  Component component(const Entry& entry, const Evaluation& at, double weight) {
    auto& supports = fit_.posterior.supports;
    const auto index = std::find(supports.begin(), supports.end(),
                                 entry.candidate->support()) -
                       supports.begin();
    if (index == static_cast<Index>(supports.size()))
      supports.push_back(entry.candidate->support());
    return {entry.kernel,    static_cast<std::size_t>(index),
            weight,          kInfinity,
            at.hyper,        at.noise,
            at.coefficients, at.root};
  }

  // A node of negligible weight gives it to its peak, and such a peak is left
  // out. One far rougher than the leading peak can widen the rate's sd despite
  // its weight, so it counts for more. Returns the weight that was added.
  double add_nodes(const Entry& entry, double log_total) {
    const double negligible = context_.model.tol / 100;
    const double negligible_peak = negligible / 3;
    const auto weight_of = [&](const Node& node) {
      return std::exp(node.log_weight + entry.log_prior - log_total);
    };
    const auto stake_of = [&](const Node& node) {
      return weight_of(node) *
             std::max(1.0, roughness(node) / usual_roughness_);
    };
    std::vector<Component>& components = fit_.posterior.components;
    double added = 0;
    for (const std::vector<Node>& nodes : entry.candidate->nodes) {
      double sum = 0;
      double stake = 0;
      for (const Node& node : nodes) {
        sum += weight_of(node);
        stake += stake_of(node);
      }
      if (!(stake > negligible_peak) || nodes.front().log_weight == -kInfinity)
        continue;
      added += sum;
      const std::size_t peak = components.size();
      for (const Node& node : nodes) {
        if (components.size() > peak && stake_of(node) <= negligible) {
          components[peak].weight += weight_of(node);
          continue;
        }
        components.push_back(
            component(entry, node.evaluation, weight_of(node)));
        components.back().dof = entry.candidate->dof;
      }
    }
    return added;
  }

  void normalise() {
    double total = 0;
    for (const Report& each : fit_.reports) total += each.weight;
    require_likelihood(total > 0 && std::isfinite(total));
    for (Report& each : fit_.reports) each.weight /= total;
    for (Component& each : fit_.posterior.components) each.weight /= total;
  }

  Report report(const Entry& entry) const {
    const Candidate& candidate = *entry.candidate;
    const Evaluation& optimum = candidate.optimum;
    const double unit = context_.sample.standard.unit;
    const double dof =
        context_.rows - static_cast<double>(optimum.coefficients.size());
    Setting setting = optimum.setting;
    setting.variance *= square(unit);
    setting.sigma2 *= square(unit);
    return {entry.kernel,
            candidate.kind(),
            setting,
            setting.sigma2 / (context_.rows * setting.variance),
            optimum.log_likelihood + context_.sample.log_det_design / 2 -
                dof * std::log(unit),
            entry.loo,
            0,
            candidate.parameters(),
            candidate.engine().solver->linear(),
            candidate.support()->size(),
            candidate.error,
            optimum.jitter * square(unit)};
  }

  // f has one degree of freedom for each length of x that it resolves.
  void describe(const Candidate& best) {
    const Trend& trend = fit_.posterior.trend;
    fit_.df = best.df + static_cast<double>(trend.size());
    const Point& extent = context_.scales.extent;
    fit_.resolution =
        extent[0] / std::pow(std::max(fit_.df, 1.0),
                             1.0 / static_cast<double>(extent.size()));
  }

  const Context& context_;
  const std::vector<Engine>& engines_;
  std::vector<Entry> entries_;
  Fit fit_;
  double usual_roughness_ = 0;
};

}  // namespace

Fit fit_rows(const Rows& rows, const Model& model) {
  const auto sample =
      std::make_shared<const Sample>(prepare(rows, model.trend, false));
  const Context context{model, *sample, measure(sample->series),
                        static_cast<double>(rows.count)};
  const std::vector<Engine> engines =
      make_engines(model, sample->series.trend.frame);
  const std::shared_ptr<const Series> series(sample, &sample->series);
  return Builder(context, engines, hold_contest(context, engines, series))
      .build();
}

}  // namespace gpderiv
