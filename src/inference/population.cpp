#include "inference/population.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "inference/candidate.h"
#include "inference/quadrature.h"
#include "posterior/residuals.h"
#include "support/algebra.h"
#include "support/workers.h"

namespace gpderiv {
namespace {

// So few distinct x are the nodes themselves.
constexpr double kFewPlaces = 48;
// The spread is found on this many subjects first, and with more it is known
// well enough to be held at its peak.
constexpr Index kManySubjects = 500;
constexpr double kSpreadTolerance = 5e-3;

bool are_tied(const Series& rows, double distinct) {
  return rows.rows() >= 1.5 * distinct;
}

// The algebra is cubic in the nodes or the subjects' coefficients.
void require_few_nodes(double distinct, Index coefficients) {
  constexpr double kMostNodes = 2000;
  if (std::min(distinct, static_cast<double>(coefficients)) > kMostNodes) {
    throw Unfittable(
        "With `subject`, shared noise and `tol = 0` take at most 2,000 "
        "distinct values of x, unless the subjects are fewer than 75. Use "
        "`noise = \"white\"` with the default `tol`, or average the rows over "
        "longer spans.");
  }
}

// The trend and adjust terms that the nodes have left, and the size of the
// rest.
Standard standard_of_nodes(Series nodes) {
  const Index columns = nodes.values.rows() - nodes.latent;
  nodes.values = Matrix(nodes.values.bottomRows(columns));
  const Vector precisions = nodes.known.cwiseInverse();
  const Matrix design =
      precisions.cwiseSqrt().asDiagonal() * nodes.design(0, nodes.size());
  Matrix gram = gram_of(design);
  gram.bottomRightCorner(columns, columns) +=
      nodes.remainder.gram.bottomRightCorner(columns, columns);
  const Vector weights = residual_weights(gram);
  const double squares =
      times(design, weights).squaredNorm() + static_cast<double>(nodes.size());
  return {-weights.head(weights.size() - 1),
          std::sqrt(squares / precisions.sum())};
}

}  // namespace

bool shares_places(const Series& rows, Index subjects) {
  const double distinct = measure(rows).distinct;
  return are_tied(rows, distinct) &&
         (distinct <= kFewPlaces ||
          rows.rows() / static_cast<double>(subjects) >= distinct / 10);
}

Population::Population(const Model& model, Sample& sample, Index subjects,
                       Index bins, const Population* guide, bool reshape)
    : of_rows_(make_context(model, sample)),
      cohort_(sample.series, subjects,
              guide ? guide->cohort_.deviations
                    : std::make_shared<const Deviations>(Deviations::for_design(
                          sample.series.trend.frame, sample.series.x.data(),
                          sample.series.size(), subjects))),
      bins_(model.shares_noise || model.tol == 0 ||
                    of_rows_.scales.distinct <= kFewPlaces
                ? 0
                : bins) {
  Series& rows = sample.series;
  if (bins_ == 0) {
    require_few_nodes(of_rows_.scales.distinct,
                      subjects * cohort_.deviations->size());
  }
  free_nodes_ = free_nodes(rows);
  if (!guide || reshape) shape_deviations(rows);
  peak_ = find_spread(rows, guide);
  require_likelihood(of_rows_.model, peak_.value > -kInfinity);
  const SpreadPosterior posterior(of_rows_, cohort_, free_nodes_);
  log_volume_ = laplace(peak_) - peak_.value + posterior.log_prior(peak_.at);
  const Standard further =
      standard_of_nodes(pool(rows, cohort_, posterior.spread(peak_.at)));
  standardise_further(further, rows);
  standardise_further(further, cohort_.members->rows);
  nodes_ = std::make_shared<const Series>(
      pool(rows, cohort_, posterior.spread(peak_.at)));
}

// Where subjects are seen at different x, the nodes take a third of the rows at
// most.
Nodes Population::free_nodes(const Series& rows) const {
  constexpr Index kRowsInBin = 12;
  constexpr Index kUsualBins = 8;
  const bool tied = bins_ == 0 && are_tied(rows, of_rows_.scales.distinct);
  return place_nodes(rows, Vector::Ones(rows.size()),
                     tied ? 0
                          : std::clamp<Index>(rows.size() / kRowsInBin, 1,
                                              std::max(bins_, kUsualBins)));
}

// From the population's curve at a guess of the spread, with its trend.
void Population::shape_deviations(const Series& rows) {
  const SpreadPosterior posterior(of_rows_, cohort_, free_nodes_);
  const Elimination pilot(cohort_, free_nodes_,
                          posterior.spread(posterior.start()));
  require_likelihood(of_rows_.model, pilot.deviance() < kInfinity);
  const Eigen::Map<const Vector> x(free_nodes_.x.data(), free_nodes_.size());
  const Vector trend =
      times(rows.trend.at(Sites::values_at(x.transpose())).transpose(),
            rows.standard.offset.head(rows.trend.size()));
  const Vector curve = pilot.node_values() + trend / rows.standard.unit;
  cohort_.deviations =
      std::make_shared<const Deviations>(cohort_.deviations->shaped_like(
          x, curve.array() - curve.mean(), pilot.precisions() / 2));
}

Peak Population::find_spread(const Series& rows,
                             const Population* guide) const {
  const SpreadPosterior posterior(of_rows_, cohort_, free_nodes_);
  const Index subjects = cohort_.members->size();
  if (guide) {
    return *climb(
        posterior,
        {posterior.within(guide->peak_.at), -kInfinity, guide->peak_.curvature},
        kSpreadTolerance, {}, Curvature::kCarried);
  }
  if (subjects <= kManySubjects) {
    return *climb(posterior, {posterior.start()}, kSpreadTolerance);
  }
  const Index stride = (subjects - 1) / kManySubjects + 1;
  std::vector<Index> chosen;
  for (Index i = 0; i < rows.size(); ++i) {
    if (rows.subject[i] % stride == 0) chosen.push_back(i);
  }
  Series some = rows.subset(chosen);
  for (Index& subject : some.subject) subject /= stride;
  const Cohort few(some, (subjects - 1) / stride + 1, cohort_.deviations);
  const Nodes nodes = free_nodes(some);
  Peak start = *climb(SpreadPosterior(of_rows_, few, nodes),
                      {posterior.start()}, kSpreadTolerance);
  start.curvature.values *= static_cast<double>(stride);
  return *climb(posterior, start,
                kSpreadTolerance * static_cast<double>(stride), {},
                Curvature::kCarried);
}

Series Population::pool(const Series& rows, const Cohort& cohort,
                        const Spread& spread) const {
  const Nodes nodes = place_nodes(
      rows, row_precisions(rows, spread.white, 0, rows.size()), bins_);
  const Elimination elimination(cohort, nodes, spread);
  if (!(elimination.deviance() < kInfinity)) {
    throw Unfittable(
        "With `subject`, the noise is so small beside the differences between "
        "subjects that rounding error swamps the likelihood. Fit each subject "
        "as a group, with `y ~ x | id`.");
  }
  return elimination.reduced(of_rows_.model.shares_noise, of_rows_.model.tol);
}

std::pair<Series, std::shared_ptr<const Members>> Population::pool(
    const Series& rows) const {
  Cohort cohort = cohort_;
  cohort.members =
      std::make_shared<Members>(gather(rows, cohort_.members->size()));
  return {pool(rows, cohort, nodes_->pooling->spread), cohort.members};
}

// Priors are measured against the noise of a row, as they are without subjects.
Context Population::context() const {
  Context context{of_rows_.model, measure(*nodes_), 0};
  Scales& scales = context.scales;
  scales.rows = static_cast<double>(nodes_->size());
  scales.known = 1 / nodes_->known.cwiseInverse().mean();
  scales.prior_known =
      nodes_->pooling->spread.white +
      of_rows_.scales.prior_known * square(of_rows_.scales.unit / scales.unit);
  scales.cutoff = of_rows_.scales.cutoff;
  scales.pooled = true;
  return context;
}

// As binning_error() has it for a series, in the worst bin.
double Population::binning_error(const Kernel& kernel,
                                 const Hyper& hyper) const {
  const Nodes& nodes = nodes_->pooling->nodes;
  double worst = 0;
  for (std::size_t bin = 0; bin < nodes.widths.size(); ++bin) {
    const double width = nodes.widths[bin];
    if (width == 0) continue;
    const double speed =
        hyper.warp ? hyper.warp->derivative(nodes.edges[bin] + width / 2, 1)
                   : 1;
    worst = std::max(
        worst,
        kernel.unresolved(width * speed, hyper.lengthscale[0]) *
            nodes_->known.segment<4>(nodes.firsts[bin]).cwiseInverse().sum());
  }
  return 2 * std::sqrt(hyper.variance * worst);
}

// The two posteriors are nearly independent. So each component, in parts if it
// is heavy, goes to the spread that is furthest short of its weight.
void Population::average_over_spread(const Series& rows,
                                     const std::vector<Engine>& engines,
                                     Posterior& posterior) const {
  if (cohort_.members->size() > kManySubjects) return;
  std::vector<SpreadNode> spreads =
      spread_nodes(SpreadPosterior(of_rows_, cohort_, free_nodes_), peak_);
  const std::size_t first = posterior.supports.size();
  posterior.supports.resize(first + spreads.size());
  for_each_task(spreads.size(), true, [&](std::size_t k) {
    posterior.supports[first + k] =
        std::make_shared<const Series>(pool(rows, cohort_, spreads[k].spread));
  });
  std::vector<Component> whole = std::exchange(posterior.components, {});
  std::stable_sort(whole.begin(), whole.end(),
                   [](const Component& a, const Component& b) {
                     return a.weight > b.weight;
                   });
  std::vector<Component>& parts = posterior.components;
  for (Component& component : whole) {
    const auto count = static_cast<int>(
        std::ceil(2 * component.weight * static_cast<double>(spreads.size())));
    component.weight /= count;
    for (int part = 0; part < count; ++part) {
      const auto neediest =
          std::max_element(spreads.begin(), spreads.end(),
                           [](const SpreadNode& a, const SpreadNode& b) {
                             return a.weight < b.weight;
                           });
      neediest->weight -= component.weight;
      component.support = first + (neediest - spreads.begin());
      parts.push_back(component);
    }
  }
  std::stable_sort(
      parts.begin(), parts.end(), [](const Component& a, const Component& b) {
        return std::tie(a.support, a.kernel) < std::tie(b.support, b.kernel);
      });
  for_each_task(parts.size(), all_linear(engines), [&](std::size_t k) {
    Component& part = parts[k];
    std::tie(part.coefficients, part.root) = regress(
        *engines[part.kernel].solver, posterior.support(part), part.hyper);
  });
}

}  // namespace gpderiv
