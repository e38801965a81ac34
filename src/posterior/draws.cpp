#include "posterior/draws.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "support/host.h"
#include "support/workers.h"

namespace gpderiv {
namespace {

using host::Use;

// The components that were drawn, and the draws that each is to make.
struct Allotment {
  std::vector<Component> components;
  std::vector<Index> places;  // In the posterior.
  std::vector<std::vector<Index>> draws;
};

Allotment allot(const Posterior& posterior, Index count, Normals& normals) {
  std::vector<double> cumulative;
  for (const Component& component : posterior.components) {
    cumulative.push_back(component.weight +
                         (cumulative.empty() ? 0 : cumulative.back()));
  }
  std::map<Index, std::vector<Index>> chosen;
  for (Index draw = 0; draw < count; ++draw) {
    const auto at = std::upper_bound(cumulative.begin(), cumulative.end() - 1,
                                     normals.uniform());
    chosen[at - cumulative.begin()].push_back(draw);
  }
  Allotment allotment;
  for (auto& [index, draws] : chosen) {
    allotment.components.push_back(posterior.components[index]);
    allotment.places.push_back(index);
    allotment.draws.push_back(std::move(draws));
  }
  return allotment;
}

// Student's t is a normal whose scale is drawn too.
Vector draw_scales(const Component& component, Index count, Normals& normals) {
  Vector scales = Vector::Ones(count);
  for (Index i = 0; component.dof < kInfinity && i < count; ++i) {
    scales[i] = std::sqrt(component.dof / normals.chi_squared(component.dof));
  }
  return scales;
}

// Calls visit(block, which draws) on blocks of draws by sites.
template <class Visit>
void for_each_block(const Posterior& posterior, const Query& query, Index count,
                    Normals& normals, const Visit& visit) {
  const Index block_size = std::clamp<Index>(4000000 / query.size(), 32, 512);
  const std::vector<Engine> engines =
      make_engines(posterior.model, posterior.trend.frame);
  const Assembly assembly(posterior, engines, query);
  const Allotment allotment = allot(posterior, count, normals);
  const auto draw_from = [&](std::size_t index, Joint& joint) {
    const Component& component = allotment.components[index];
    const std::vector<Index>& draws = allotment.draws[index];
    const Assembly::Linear linear = assembly.complete(component, joint.means());
    const Matrix loadings = linear.loadings / posterior.standard.unit;
    const auto all = static_cast<Index>(draws.size());
    normals.begin(allotment.places[index]);
    for (Index first = 0; first < all; first += block_size) {
      checkpoint();
      const Index size = std::min(block_size, all - first);
      Matrix block = joint.deviations(size, normals);
      host::add_product(1, normals.take(size, loadings.cols()), Use::kPlain,
                        loadings, Use::kTransposed, block);
      const Vector scales =
          posterior.standard.unit * draw_scales(component, size, normals);
      for (Index site = 0; site < block.cols(); ++site) {
        block.col(site) =
            block.col(site).cwiseProduct(scales).array() + linear.mean[site];
      }
      visit(block, &draws[first]);
    }
  };
  assembly.for_each_bundle(
      allotment.components, false, [&](const Bundle& bundle) {
        std::size_t index = bundle.first;
        for (const std::unique_ptr<Joint>& joint :
             bundle.solver.joint(bundle.support, bundle.batch, query.sites)) {
          draw_from(index++, *joint);
        }
      });
}

// Draws by sites, with no data.
Matrix unconditioned(const Solver& solver, const Hyper& hyper,
                     const Frame& frame, const Sites& sites, Index count,
                     Normals& normals) {
  Series nothing;
  nothing.x.resize(sites.x.rows(), 0);
  nothing.values.resize(1, 0);
  nothing.trend.frame = frame;
  return solver.joint(nothing, {hyper}, sites)
      .front()
      ->deviations(count, normals);
}

}  // namespace

Matrix posterior_draws(const Posterior& posterior, const Query& query,
                       Index count, Normals& normals) {
  Matrix result(query.size(), count);
  for_each_block(posterior, query, count, normals,
                 [&](const Matrix& block, const Index* draws) {
                   for (Index i = 0; i < block.rows(); ++i)
                     result.col(draws[i]) = block.row(i);
                 });
  return result;
}

Extremes extremes(const Posterior& posterior, const Query& query,
                  const Vector& centre, const Vector& scale, Index count,
                  Normals& normals) {
  Extremes result{Vector::Constant(count, -kInfinity),
                  Vector::Constant(count, kInfinity),
                  Eigen::VectorXi::Zero(count), Eigen::VectorXi::Zero(count)};
  for_each_block(posterior, query, count, normals,
                 [&](const Matrix& block, const Index* draws) {
                   for (int site = 0; site < block.cols(); ++site) {
                     const double rate = scale[site] > 0 ? 1 / scale[site] : 0;
                     for (Index i = 0; i < block.rows(); ++i) {
                       const double value =
                           (block(i, site) - centre[site]) * rate;
                       const Index draw = draws[i];
                       if (value > result.highest[draw]) {
                         result.highest[draw] = value;
                         result.where_highest[draw] = site;
                       }
                       if (value < result.lowest[draw]) {
                         result.lowest[draw] = value;
                         result.where_lowest[draw] = site;
                       }
                     }
                   }
                 });
  return result;
}

Matrix noise_draws(const Posterior& posterior, const Sites& sites, Index count,
                   Normals& normals) {
  const Engine alone;
  const Allotment allotment = allot(posterior, count, normals);
  Matrix result(sites.size(), count);
  for (std::size_t index = 0; index < allotment.draws.size(); ++index) {
    const Component& component = allotment.components[index];
    const std::vector<Index>& draws = allotment.draws[index];
    const auto size = static_cast<Index>(draws.size());
    Matrix block =
        std::sqrt(component.noise.white) * normals.take(size, sites.size());
    if (component.noise.terms > 0) {
      block += unconditioned(*alone.solver, {0, Point(), component.noise},
                             posterior.trend.frame, sites, size, normals);
    }
    const Vector scales =
        posterior.standard.unit * draw_scales(component, size, normals);
    for (Index i = 0; i < size; ++i)
      result.col(draws[i]) = scales[i] * block.row(i);
  }
  return result;
}

Matrix prior_draws(const KernelSpec& spec, const Frame& frame,
                   const Sites& sites, Index count, Normals& normals) {
  const Engine engine(spec, frame, SolverChoice::kAuto, true);
  Hyper hyper{spec.variance.clamp(1), frame.span, {}};
  for (std::size_t j = 0; j < spec.lengthscale.size(); ++j) {
    double& length = hyper.lengthscale[static_cast<Index>(j)];
    length = spec.lengthscale[j].clamp(length);
  }
  return unconditioned(*engine.solver, hyper, frame, sites, count, normals)
      .transpose();
}

}  // namespace gpderiv
