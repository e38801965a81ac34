#include "posterior/draws.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "support/algebra.h"
#include "support/workers.h"

namespace gpderiv {
namespace {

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

// New subjects' deviations at sorted rows, and white noise that they share.
Vector draw_subjects(const Pooling& pooling, const Series& rows, double shared,
                     Normals& normals) {
  const Deviations& deviations = *pooling.deviations;
  const Index subjects =
      1 + *std::max_element(rows.subject.begin(), rows.subject.end());
  const Matrix coefficients = times(deviations.root(pooling.spread),
                                    normals.take(deviations.size(), subjects));
  const Matrix common = normals.take(rows.size(), 1);
  Vector result(rows.size());
  for (Index i = 0, first = 0; i < rows.size(); ++i) {
    if (rows.x(0, i) > rows.x(0, first)) first = i;
    result[i] =
        std::sqrt(shared) * common(first) +
        deviations.at(rows.x(0, i), 0).dot(coefficients.col(rows.subject[i]));
  }
  return result;
}

// Calls visit(block, which draws) on blocks of draws by sites.
template <class Visit>
void for_each_block(const Posterior& posterior, const Query& query, Index count,
                    Normals& normals, const Visit& visit) {
  const Index block_size = std::clamp<Index>(4000000 / query.size(), 32, 512);
  const Allotment allotment = allot(posterior, count, normals);
  const auto draw_from = [&](std::size_t index, const Assembly::Linear& linear,
                             Joint& joint) {
    const Component& component = allotment.components[index];
    const std::vector<Index>& draws = allotment.draws[index];
    const double unit = posterior.support(component).standard.unit;
    const Matrix loadings = linear.loadings / unit;
    const auto all = static_cast<Index>(draws.size());
    const std::unique_ptr<Normals> own =
        normals.for_component(allotment.places[index]);
    Normals& source = own ? *own : normals;
    for (Index first = 0; first < all; first += block_size) {
      checkpoint();
      const Index size = std::min(block_size, all - first);
      Matrix block = joint.deviations(size, source);
      block += outer(source.take(size, loadings.cols()), loadings);
      const Vector scales = unit * draw_scales(component, size, source);
      for (Index site = 0; site < block.cols(); ++site) {
        block.col(site) =
            block.col(site).cwiseProduct(scales).array() + linear.mean[site];
      }
      visit(block, &draws[first]);
    }
  };
  for_each_joint(posterior, allotment.components, query,
                 normals.for_component(0) && query.subject.empty(), draw_from);
}

}  // namespace

Matrix posterior_draws(const Posterior& posterior, const Query& query,
                       Index count, Normals& normals) {
  Matrix result(query.size(), count);
  for_each_block(posterior, query, count, normals,
                 [&](const Matrix& block, const Index* draws) {
                   // A cache line of draws at a time.
                   constexpr Index kLine = 8;
                   for (Index first = 0; first < block.rows(); first += kLine) {
                     const Index end = std::min(first + kLine, block.rows());
                     for (Index site = 0; site < block.cols(); ++site) {
                       for (Index i = first; i < end; ++i)
                         result(site, draws[i]) = block(i, site);
                     }
                   }
                 });
  return result;
}

Matrix noise_draws(const Posterior& posterior, const Sorted& sorted,
                   Index count, Normals& normals) {
  const Series& series = sorted.series;
  const Vector x = series.x.row(0);
  const Allotment allotment = allot(posterior, count, normals);
  Matrix result(series.size(), count);
  for (std::size_t index = 0; index < allotment.draws.size(); ++index) {
    const Component& component = allotment.components[index];
    const Series& support = posterior.support(component);
    const Noise& all = component.hyper.noise;
    const Noise noise =
        support.pooling
            ? Noise{support.pooling->spread.white, 0, {}, Loading::kOne}
            : all;
    const double unit = support.standard.unit;
    for (const Index draw : allotment.draws[index]) {
      const double size = unit * draw_scales(component, 1, normals)[0];
      Vector blocks = draw_blocks(all, x, normals);
      if (support.pooling) {
        blocks += draw_subjects(*support.pooling, series, all.white, normals);
      }
      const Matrix white = normals.take(x.size(), 1);
      for (Index i = 0; i < x.size(); ++i) {
        const double scale = posterior.adaptation.scale_at(x[i]);
        const double known = series.known_at(i) / square(unit);
        const double sd = std::sqrt(noise.white * square(scale) +
                                    noise.independent_part(known));
        result(sorted.row_of(i), draw) =
            size * (sd * white(i) + noise.loading_at(scale, known) * blocks[i]);
      }
    }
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
  Series nothing;
  nothing.x.resize(sites.x.rows(), 0);
  nothing.values.resize(1, 0);
  nothing.trend.frame = frame;
  return engine.solver->joint(nothing, {hyper}, sites)
      .front()
      ->deviations(count, normals)
      .transpose();
}

}  // namespace gpderiv
