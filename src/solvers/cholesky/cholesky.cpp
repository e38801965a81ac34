// The Cholesky solver, for any kernel and any number of inputs.
#include <algorithm>
#include <utility>

#include "solvers/cholesky/band.h"
#include "support/host.h"

namespace gpderiv::cholesky {
namespace {

using host::Use;

class DenseJoint final : public Joint {
 public:
  DenseJoint(Matrix means, Matrix covariance)
      : means_(std::move(means)), covariance_(std::move(covariance)) {}

  const Matrix& means() const override { return means_; }
  Matrix covariance() const override { return covariance_; }
  Vector variances(const Matrix& weights) const override {
    return host::product(weights, Use::kPlain, covariance_, Use::kPlain)
        .cwiseProduct(weights)
        .rowwise()
        .sum();
  }
  Matrix deviations(Index draws, Normals& normals) override {
    if (root_.rows() == 0) root_ = host::pivoted_root(covariance_);
    return host::product(normals.take(draws, root_.cols()), Use::kPlain, root_,
                         Use::kTransposed);
  }

 private:
  Matrix means_;
  Matrix covariance_;
  Matrix root_;
};

// The sites whose nearest block to the left is each block.
std::vector<std::vector<Index>> sites_by_block(const Band& band,
                                               const Sites& sites) {
  const std::vector<Panel>& blocks = band.blocks();
  std::vector<std::vector<Index>> members(blocks.size());
  for (Index i = 0; i < sites.size(); ++i) {
    const auto after = std::partition_point(
        blocks.begin() + 1, blocks.end(), [&](const Panel& block) {
          return block.sites.x(0, 0) <= sites.x(0, i);
        });
    members[after - blocks.begin() - 1].push_back(i);
  }
  return members;
}

// Sites in block `home` covary only with it and its neighbours. Further on,
// L^-1 K is carried by the coupling alone, and V^-1 sums what is left of it.
Smoothed explain(const Band& band, std::size_t home, const Sites& sites) {
  const std::vector<Panel>& blocks = band.blocks();
  Smoothed result{Matrix::Zero(sites.size(), blocks[0].whitened.cols()),
                  Vector::Zero(sites.size())};
  Matrix cross;
  std::size_t j = home > 0 ? home - 1 : 0;
  for (; j < std::min(home + 2, blocks.size()); ++j) {
    cross = band.whiten_cross(j, sites, cross);
    host::add_product(1, cross, Use::kTransposed, blocks[j].whitened,
                      Use::kPlain, result.means);
    result.variance += cross.colwise().squaredNorm().transpose();
  }
  if (j == blocks.size()) return result;
  const Matrix tail =
      host::product(blocks[j].coupling, Use::kTransposed, cross, Use::kPlain);
  host::add_product(-1, tail, Use::kTransposed, blocks[j].solved, Use::kPlain,
                    result.means);
  const Matrix solved =
      host::product(blocks[j].inverse, Use::kPlain, tail, Use::kPlain);
  result.variance += tail.cwiseProduct(solved).colwise().sum().transpose();
  return result;
}

class Cholesky final : public Solver {
 public:
  Cholesky(const Kernel& kernel, bool exact) : kernel_(kernel), exact_(exact) {}

  std::vector<Whitened> whiten(const Series& series,
                               const Batch& batch) const override {
    std::vector<Whitened> results;
    for (const Hyper& hyper : batch) {
      results.push_back(Band(kernel_, series, hyper, exact_, false).whitened());
    }
    return results;
  }

  std::vector<Gradient> gradient(const Series& series, const Batch& batch,
                                 const Contrasts& contrasts,
                                 bool /*by_row*/) const override {
    std::vector<Gradient> results(batch.size());
    for (std::size_t i = 0; i < batch.size(); ++i) {
      Band band(kernel_, series, batch[i], exact_, true);
      Whitened whitened = band.whitened();
      const bool factorised = std::isfinite(whitened.log_det);
      const Matrix weights = contrasts(i, whitened);
      if (!factorised) continue;
      band.invert(0);
      results[i] = band.gradient(weights);
    }
    return results;
  }

  std::vector<Smoothed> smooth(const Series& series, const Batch& batch,
                               const Sites& sites) const override {
    std::vector<Smoothed> results;
    for (const Hyper& hyper : batch) {
      results.push_back(smooth_one(series, hyper, sites));
    }
    return results;
  }

  std::vector<std::unique_ptr<Joint>> joint(const Series& series,
                                            const Batch& batch,
                                            const Sites& sites) const override {
    if (sites.size() > kDenseLimit) {
      throw TooLarge(
          "The Cholesky solver gives joint results at 5,000 points at most. "
          "Ask for fewer or, for one input, use `kernel_matern()` with `nu` "
          "among 0.5, 1.5, ..., 9.5.");
    }
    std::vector<std::unique_ptr<Joint>> results;
    for (const Hyper& hyper : batch) {
      const Band band(kernel_, series, hyper, exact_, true);
      Matrix covariance = band.curve_covariance(sites, sites);
      Matrix means = Matrix::Zero(sites.size(), series.columns());
      Matrix cross;
      for (std::size_t j = 0; j < band.blocks().size(); ++j) {
        cross = band.whiten_cross(j, sites, cross);
        host::add_product(1, cross, Use::kTransposed, band.blocks()[j].whitened,
                          Use::kPlain, means);
        host::add_product(-1, cross, Use::kTransposed, cross, Use::kPlain,
                          covariance);
      }
      results.push_back(std::make_unique<DenseJoint>(std::move(means),
                                                     std::move(covariance)));
    }
    return results;
  }

  Precision precision(const Series& series, const Hyper& hyper,
                      bool /*complete*/) const override {
    Band band(kernel_, series, hyper, exact_, true);
    band.invert(0);
    Precision result{band.whitened(), Matrix(series.size(), series.columns()),
                     Vector(series.size()),
                     Matrix(series.size(), series.columns()), Vector()};
    for (const Panel& block : band.blocks()) {
      const Index count = block.sites.size();
      result.solved.middleRows(block.first, count) = block.solved;
      result.diagonal.segment(block.first, count) = block.inverse.diagonal();
      result.innovations.middleRows(block.first, count) = block.whitened;
    }
    return result;
  }

  // Rounding errors in K add up, over its weighted points, to about this
  // eigenvalue.
  double noise_floor(double weight) const override {
    return 4 * kEpsilon * (weight + 10);
  }
  std::size_t width() const override { return 1; }
  bool linear() const override { return false; }

 private:
  Smoothed smooth_one(const Series& series, const Hyper& hyper,
                      const Sites& sites) const {
    constexpr std::size_t kChunk = 512;
    Band band(kernel_, series, hyper, exact_, true);
    band.invert(2);
    Smoothed result{
        Matrix(sites.size(), series.columns()),
        hyper.variance * kernel_.variances(sites, hyper.lengthscale)};
    const std::vector<std::vector<Index>> members = sites_by_block(band, sites);
    for (std::size_t home = 0; home < members.size(); ++home) {
      for (std::size_t from = 0; from < members[home].size(); from += kChunk) {
        const Index* chosen = &members[home][from];
        const auto count =
            static_cast<Index>(std::min(kChunk, members[home].size() - from));
        const Smoothed part = explain(band, home, sites.subset(chosen, count));
        for (Index k = 0; k < count; ++k) {
          result.means.row(chosen[k]) = part.means.row(k);
          // The difference cannot be told from zero below its rounding error.
          double& variance = result.variance[chosen[k]];
          variance = std::max(variance - part.variance[k], kEpsilon * variance);
        }
      }
    }
    return result;
  }

  const Kernel& kernel_;
  bool exact_;
};

}  // namespace
}  // namespace gpderiv::cholesky

std::unique_ptr<gpderiv::Solver> gpderiv::make_cholesky(const Kernel& kernel,
                                                        bool exact) {
  return std::make_unique<cholesky::Cholesky>(kernel, exact);
}
