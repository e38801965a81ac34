#include "posterior/assembly.h"

#include "support/algebra.h"
#include "support/workers.h"

namespace gpderiv {

Assembly::Assembly(const Posterior& posterior,
                   const std::vector<Engine>& engines, const Query& query)
    : posterior_(posterior),
      engines_(engines),
      terms_(Matrix::Zero(query.size(), posterior.standard.offset.size())) {
  terms_.leftCols(posterior.trend.size()) =
      posterior.trend.at(query.sites).transpose();
  if (query.adjust.size() > 0) {
    terms_.rightCols(query.adjust.rows()) = query.adjust.transpose();
  }
}

void Assembly::for_each_bundle(
    const std::vector<Component>& components, bool shared,
    const std::function<void(const Bundle&)>& work) const {
  std::vector<Bundle> bundles;
  for (std::size_t i = 0; i < components.size(); ++i) {
    const Component& component = components[i];
    const Solver& solver = *engines_[component.kernel].solver;
    const Series& support = *posterior_.supports[component.support];
    const Bundle* last = bundles.empty() ? nullptr : &bundles.back();
    if (last == nullptr || &last->solver != &solver ||
        &last->support != &support || last->batch.size() == solver.width() ||
        last->batch.front().noise.terms != component.hyper.noise.terms) {
      bundles.push_back({i, {}, solver, support});
    }
    bundles.back().batch.push_back(component.hyper);
  }
  for_each_task(bundles.size(), shared && all_linear(engines_),
                [&](std::size_t i) { work(bundles[i]); });
}

// f = smooth(y) + (terms - smooth(X)) coefficients.
Assembly::Linear Assembly::complete(const Component& component,
                                    const Matrix& means) const {
  const Standard& standard = posterior_.standard;
  const Matrix left = terms_ - means.leftCols(terms_.cols());
  return {standard.unit *
                  (means.rightCols(1) + times(left, component.coefficients)) +
              times(terms_, standard.offset),
          standard.unit * outer(left, component.root.transpose())};
}

Moments site_moments(const Posterior& posterior,
                     const std::vector<Engine>& engines,
                     const std::vector<Component>& components,
                     const Query& query) {
  const auto count = static_cast<Index>(components.size());
  Moments moments{Matrix(count, query.size()), Matrix(count, query.size())};
  const Assembly assembly(posterior, engines, query);
  assembly.for_each_bundle(components, true, [&](const Bundle& bundle) {
    auto row = static_cast<Index>(bundle.first);
    for (const Smoothed& smoothed :
         bundle.solver.smooth(bundle.support, bundle.batch, query.sites)) {
      const Assembly::Linear linear =
          assembly.complete(components[row], smoothed.means);
      moments.means.row(row) = linear.mean;
      moments.variances.row(row++) =
          square(posterior.standard.unit) * smoothed.variance.cwiseMax(0) +
          linear.loadings.rowwise().squaredNorm();
    }
  });
  return moments;
}

}  // namespace gpderiv
