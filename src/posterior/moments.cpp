#include "posterior/moments.h"

#include "support/algebra.h"
#include "support/host.h"

namespace gpderiv {
namespace {

using host::Use;

// With subjects, `noise` is what they share, and a row has its own beside it.
double new_row_variance(const Series& support, const Noise& noise, double scale,
                        double known) {
  if (!support.pooling) return noise.variance_at(scale, known);
  return noise.variance_at(1, 0) +
         Noise{support.pooling->spread.white}.variance_at(scale, known);
}

double unit_of(const Posterior& posterior, std::size_t index) {
  return posterior.support(posterior.components[index]).standard.unit;
}

// The moments of a mixture, one component at a time, as in Welford's method.
class Pool {
 public:
  explicit Pool(Index size)
      : law{Vector::Zero(size), Matrix::Zero(size, size)} {}

  // `inflation` multiplies the part's covariance.
  void add(double weight, const Gaussian& part, double inflation) {
    const Vector change = part.mean - law.mean;
    const double share = weight / (total += weight);
    law.mean += share * change;
    law.covariance +=
        share * (inflation * part.covariance - law.covariance +
                 (1 - share) * change.lazyProduct(change.transpose()));
  }

  Gaussian law;
  double total = 0;
};

// From the law of a support's own coefficients to that of the trend's monomials
// and the adjust terms, in the user's units.
Gaussian in_terms(const Series& support, const Gaussian& own) {
  const Index monomials = support.trend.monomials();
  const Index adjust = adjust_terms(support);
  const Absorbed* absorbed = support.absorbed.get();
  const double unit = support.standard.unit;
  Matrix change = Matrix::Zero(monomials + adjust, own.mean.size());
  change.topLeftCorner(monomials, monomials).setIdentity();
  const Matrix loadings =
      absorbed ? absorbed->loadings() : Matrix::Identity(adjust, adjust);
  change.block(monomials, support.trend.size() + support.latent, adjust,
               loadings.cols()) = loadings;
  Gaussian law{
      times(change, support.standard.offset + unit * own.mean),
      square(unit) *
          times_sparse(
              times_sparse(own.covariance, change.transpose()).transpose(),
              change.transpose())};
  if (!absorbed) return law;
  law.mean.tail(adjust) += absorbed->mean;
  Matrix unseen = -outer(loadings, loadings);
  add_gram(absorbed->whitener, nullptr, unseen);
  law.covariance.bottomRightCorner(adjust, adjust) +=
      square(unit) * own.covariance(own.covariance.size() - 1) * unseen;
  return law;
}

}  // namespace

std::vector<Marginal> marginals(const Posterior& posterior, const Query& query,
                                double level,
                                const std::optional<Vector>& new_se) {
  const std::vector<Engine> engines =
      make_engines(posterior.model, posterior.frame());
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
    const Query part = query.part(first, count);
    Moments moments = site_moments(posterior, engines, components, part);
    for (std::size_t k = 0; new_se && k < components.size(); ++k) {
      const Series& support = posterior.support(components[k]);
      const double unit = square(support.standard.unit);
      for (Index i = 0; i < count; ++i) {
        moments.variances(static_cast<Index>(k), i) +=
            unit *
            new_row_variance(support, components[k].hyper.noise,
                             posterior.adaptation.scale_at(part.sites.x(0, i)),
                             square((*new_se)[first + i]) / unit);
      }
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
  for_each_joint(
      posterior, posterior.components, query, false,
      [&](std::size_t index, const Assembly::Linear& linear, Joint& joint) {
        const auto row = static_cast<Index>(index);
        moments.means.row(row) = times(weights, linear.mean).transpose();
        moments.variances.row(row) =
            square(unit_of(posterior, index)) *
                joint.variances(weights).cwiseMax(0) +
            times(weights, linear.loadings).rowwise().squaredNorm();
      });
  return Mixture(posterior.components, level).summarise(moments);
}

Gaussian joint_moments(const Posterior& posterior, const Query& query) {
  Pool pool(query.size());
  for_each_joint(
      posterior, posterior.components, query, false,
      [&](std::size_t index, const Assembly::Linear& linear, Joint& joint) {
        Gaussian law{linear.mean,
                     joint.covariance() * square(unit_of(posterior, index))};
        law.covariance.diagonal() = law.covariance.diagonal().cwiseMax(0);
        host::add_product(1, linear.loadings, Use::kPlain, linear.loadings,
                          Use::kTransposed, law.covariance);
        const Component& component = posterior.components[index];
        pool.add(component.weight, law, component.inflation());
      });
  return pool.law;
}

Gaussian coefficient_moments(const Posterior& posterior) {
  Pool pool(posterior.supports.front()->trend.monomials() +
            posterior.adjust_terms());
  for (const std::shared_ptr<const Series>& support : posterior.supports) {
    Pool own(support->columns() - 1);
    for (const Component& each : posterior.components) {
      if (&posterior.support(each) != support.get()) continue;
      own.add(each.weight, {each.coefficients, outer(each.root, each.root)},
              each.inflation());
    }
    if (own.total > 0) pool.add(own.total, in_terms(*support, own.law), 1);
  }
  return pool.law;
}

}  // namespace gpderiv
