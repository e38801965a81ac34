#include "posterior/assembly.h"

#include "support/algebra.h"
#include "support/workers.h"

namespace gpderiv {

void for_each_bundle(const Posterior& posterior,
                     const std::vector<Engine>& engines,
                     const std::vector<Component>& components, bool shared,
                     const std::function<void(const Bundle&)>& work) {
  const auto splines = [](const Hyper& hyper) {
    return hyper.warp ? &hyper.warp->splines() : nullptr;
  };
  std::vector<Bundle> bundles;
  for (std::size_t i = 0; i < components.size(); ++i) {
    const Solver& solver = *engines[components[i].kernel].solver;
    const Series& support = posterior.support(components[i]);
    Hyper hyper = as_solved(components[i].hyper, support);
    const Bundle* last = bundles.empty() ? nullptr : &bundles.back();
    if (last == nullptr || &last->solver != &solver ||
        &last->support != &support || last->batch.size() == solver.width() ||
        !hyper.noise.is_shaped_like(last->batch.front().noise) ||
        splines(hyper) != splines(last->batch.front())) {
      bundles.push_back({i, {}, solver, support});
    }
    bundles.back().batch.push_back(std::move(hyper));
  }
  for_each_task(bundles.size(), shared && all_linear(engines),
                [&](std::size_t i) { work(bundles[i]); });
}

Assembly::Assembly(const Series& support, const Query& query, bool joint)
    : standard_(support.standard),
      terms_(Matrix::Zero(query.size(), support.columns() - 1)) {
  terms_.leftCols(support.trend.size()) =
      support.trend.at(query.sites).transpose();
  const Absorbed* absorbed =
      query.adjust.size() > 0 ? support.absorbed.get() : nullptr;
  if (absorbed) {
    Absorbed::Parts parts = absorbed->split(query.adjust, joint);
    terms_.middleCols(support.trend.size(), parts.seen.rows()) =
        parts.seen.transpose();
    terms_.rightCols(1) = parts.unseen_lengths;
    unseen_ = std::move(parts.unseen);
  } else if (query.adjust.size() > 0) {
    terms_.rightCols(query.adjust.rows()) = query.adjust.transpose();
  }
  offsets_ = times(terms_, standard_.offset);
  if (absorbed)
    offsets_ += query.adjust.transpose().lazyProduct(absorbed->mean);
  if (!query.subject.empty()) subjects_.emplace(support, query);
}

// f = smooth(y) + (terms - smooth(X)) coefficients.
Assembly::Linear Assembly::regression(const Vector& coefficients,
                                      const Matrix& root,
                                      const Matrix& means) const {
  Matrix left = terms_ - means.leftCols(terms_.cols());
  Vector own = means.rightCols(1);
  if (subjects_) {
    left += subjects_->means().leftCols(terms_.cols());
    own += subjects_->means().rightCols(1);
  }
  return {standard_.unit * (own + times(left, coefficients)) + offsets_,
          standard_.unit * times(left, root)};
}

Assembly::Linear Assembly::complete(const Vector& coefficients,
                                    const Matrix& root,
                                    const Matrix& means) const {
  Linear linear = regression(coefficients, root, means);
  const auto append = [&](Index kept, const Matrix& rest) {
    linear.loadings.conservativeResize(Eigen::NoChange, kept + rest.cols());
    linear.loadings.rightCols(rest.cols()) = standard_.unit * rest;
  };
  if (subjects_) append(root.cols(), subjects_->loadings());
  if (unseen_.size() > 0)
    append(root.cols() - 1, root(root.size() - 1) * unseen_.transpose());
  return linear;
}

Smoothed Assembly::moments(const Vector& coefficients, const Matrix& root,
                           const Smoothed& smoothed) const {
  const Linear linear = regression(coefficients, root, smoothed.means);
  Vector variance = smoothed.variance.cwiseMax(0);
  if (subjects_) variance += subjects_->variances();
  return {linear.mean, square(standard_.unit) * variance +
                           linear.loadings.rowwise().squaredNorm()};
}

Smoothed curve_moments(const Solver& solver, const Series& support,
                       const Hyper& hyper, const Vector& coefficients,
                       const Matrix& root, const Query& query) {
  return Assembly(support, query)
      .moments(coefficients, root,
               solver.smooth(support, {as_solved(hyper, support)}, query.sites)
                   .front());
}

Moments site_moments(const Posterior& posterior,
                     const std::vector<Engine>& engines,
                     const std::vector<Component>& components,
                     const Query& query) {
  const auto count = static_cast<Index>(components.size());
  Moments moments{Matrix(count, query.size()), Matrix(count, query.size())};
  for_each_bundle(
      posterior, engines, components, true, [&](const Bundle& bundle) {
        const Assembly assembly(bundle.support, query);
        auto row = static_cast<Index>(bundle.first);
        for (const Smoothed& smoothed :
             bundle.solver.smooth(bundle.support, bundle.batch, query.sites)) {
          const Smoothed own = assembly.moments(components[row].coefficients,
                                                components[row].root, smoothed);
          moments.means.row(row) = own.means.col(0);
          moments.variances.row(row++) = own.variance;
        }
      });
  return moments;
}

void for_each_joint(const Posterior& posterior,
                    const std::vector<Component>& components,
                    const Query& query, bool shared,
                    const JointVisitor& visit) {
  const std::vector<Engine> engines =
      make_engines(posterior.model, posterior.frame());
  for_each_bundle(
      posterior, engines, components, shared, [&](const Bundle& bundle) {
        const Assembly assembly(bundle.support, query, true);
        std::size_t index = bundle.first;
        for (const std::unique_ptr<Joint>& joint :
             bundle.solver.joint(bundle.support, bundle.batch, query.sites)) {
          const Component& component = components[index];
          visit(index++,
                assembly.complete(component.coefficients, component.root,
                                  joint->means()),
                *joint);
        }
      });
}

}  // namespace gpderiv
