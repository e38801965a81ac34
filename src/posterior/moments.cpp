#include "posterior/moments.h"

#include "support/algebra.h"
#include "support/host.h"

namespace gpderiv {
namespace {

using host::Use;

// Calls visit(index, law) for each component.
template <class Visit>
void for_each_gaussian(const Posterior& posterior, const Query& query,
                       const Visit& visit) {
  const std::vector<Engine> engines =
      make_engines(posterior.model, posterior.trend.frame);
  const Assembly assembly(posterior, engines, query);
  assembly.for_each_bundle(
      posterior.components, false, [&](const Bundle& bundle) {
        std::size_t index = bundle.first;
        for (const std::unique_ptr<Joint>& joint :
             bundle.solver.joint(bundle.support, bundle.batch, query.sites)) {
          const Assembly::Linear linear =
              assembly.complete(posterior.components[index], joint->means());
          Gaussian law{linear.mean,
                       joint->covariance() * square(posterior.standard.unit)};
          law.covariance.diagonal() = law.covariance.diagonal().cwiseMax(0);
          host::add_product(1, linear.loadings, Use::kPlain, linear.loadings,
                            Use::kTransposed, law.covariance);
          visit(index++, law);
        }
      });
}

// The moments of a mixture, one component at a time, as in Welford's method.
class Pool {
 public:
  explicit Pool(Index size)
      : law{Vector::Zero(size), Matrix::Zero(size, size)} {}

  void add(const Component& component, const Gaussian& part) {
    const Vector change = part.mean - law.mean;
    const double share = component.weight / (weight_ + component.weight);
    law.mean += share * change;
    law.covariance +=
        component.weight * component.inflation() * part.covariance +
        weight_ * share * change.lazyProduct(change.transpose());
    weight_ += component.weight;
  }

  Gaussian law;

 private:
  double weight_ = 0;
};

}  // namespace

std::vector<Marginal> marginals(const Posterior& posterior, const Query& query,
                                double level,
                                const std::optional<Vector>& new_se) {
  const std::vector<Engine> engines =
      make_engines(posterior.model, posterior.trend.frame);
  const std::vector<Component>& components = posterior.components;
  const Mixture mixture(components, level);
  // Each chunk of sites costs a pass over the data, so chunks grow with them.
  Index chunk = 32768;
  for (const auto& support : posterior.supports)
    chunk = std::max(chunk, support->size() / 4);
  std::vector<Marginal> result;
  result.reserve(query.size());
  for (Index first = 0; first < query.size(); first += chunk) {
    const Index count = std::min(chunk, query.size() - first);
    const Query part{{query.sites.x.middleCols(first, count),
                      query.sites.order.middleCols(first, count)},
                     query.adjust.middleCols(first, count)};
    Moments moments = site_moments(posterior, engines, components, part);
    for (std::size_t k = 0; new_se && k < components.size(); ++k) {
      moments.variances.row(static_cast<Index>(k)).array() +=
          components[k].noise.total() * square(posterior.standard.unit) +
          new_se->segment(first, count).array().square().transpose();
    }
    const std::vector<Marginal> found = mixture.summarise(moments);
    result.insert(result.end(), found.begin(), found.end());
  }
  return result;
}

std::vector<Marginal> functionals(const Posterior& posterior,
                                  const Query& query, const Matrix& weights,
                                  double level) {
  const auto count = static_cast<Index>(posterior.components.size());
  Moments moments{Matrix(count, weights.rows()), Matrix(count, weights.rows())};
  for_each_gaussian(
      posterior, query, [&](std::size_t index, const Gaussian& law) {
        const auto row = static_cast<Index>(index);
        moments.means.row(row) = times(weights, law.mean).transpose();
        moments.variances.row(row) =
            host::product(weights, Use::kPlain, law.covariance, Use::kPlain)
                .cwiseProduct(weights)
                .rowwise()
                .sum()
                .cwiseMax(0);
      });
  return Mixture(posterior.components, level).summarise(moments);
}

Gaussian joint_moments(const Posterior& posterior, const Query& query) {
  Pool pool(query.size());
  for_each_gaussian(posterior, query,
                    [&](std::size_t index, const Gaussian& law) {
                      pool.add(posterior.components[index], law);
                    });
  return pool.law;
}

Gaussian coefficient_moments(const Posterior& posterior) {
  const Standard& standard = posterior.standard;
  Pool pool(standard.offset.size());
  for (const Component& component : posterior.components) {
    pool.add(component,
             {standard.offset + standard.unit * component.coefficients,
              square(standard.unit) * outer(component.root, component.root)});
  }
  return pool.law;
}

}  // namespace gpderiv
