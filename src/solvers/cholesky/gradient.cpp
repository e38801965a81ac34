// The gradient is sum_ij W_ij dV_ij, with W = V^-1 - (V^-1 Z C)(V^-1 Z C)'. As
// dV is block tridiagonal, only those blocks of W are needed.
#include "solvers/cholesky/band.h"
#include "support/host.h"
#include "support/workers.h"

namespace gpderiv::cholesky {

using host::Use;

void Band::add_gradient(const Matrix& weights, const Panel& a, const Panel& b,
                        Gradient& gradient) const {
  const auto against = [&](const Matrix& change) {
    checkpoint();
    return weights.cwiseProduct(change).sum();
  };
  gradient.log_variance += against(curve_covariance(a.sites, b.sites));
  for (Index input = 0; input < hyper_.lengthscale.size(); ++input) {
    if (std::isnan(hyper_.lengthscale[input])) continue;
    gradient.log_lengthscale[input] +=
        hyper_.variance *
        against(within_segments(
            kernel_.stretch_slope(a.sites, b.sites, hyper_.lengthscale, input),
            a.sites, b.sites));
  }
  for (int k = 0; k < hyper_.noise.count; ++k) {
    const Block& noise = hyper_.noise.blocks[k];
    const auto in_log_of = [&](double Block::*parameter) {
      constexpr double kStep = 1e-5;
      Block up = noise;
      Block down = noise;
      up.*parameter *= std::exp(kStep);
      down.*parameter *= std::exp(-kStep);
      return against(noise_covariance(up, a, b) -
                     noise_covariance(down, a, b)) /
             (2 * kStep);
    };
    Gradient::OfBlock& sums = gradient.blocks[k];
    sums.log_variance += against(noise_covariance(noise, a, b));
    sums.log_timescale += in_log_of(&Block::timescale);
    if (noise.cyclic()) sums.log_period += in_log_of(&Block::period);
  }
}

Gradient Band::gradient(const Matrix& contrasts) const {
  Gradient result;
  result.log_lengthscale = Point::Zero(hyper_.lengthscale.size());
  result.row_variances.resize(series_.size());
  const auto weights = [&](Matrix inverse, const Panel& a, const Panel& b) {
    host::add_product(
        -1, host::product(a.solved, Use::kPlain, contrasts, Use::kPlain),
        Use::kPlain,
        host::product(b.solved, Use::kPlain, contrasts, Use::kPlain),
        Use::kTransposed, inverse);
    return inverse;
  };
  for (std::size_t j = 0; j < blocks_.size(); ++j) {
    const Panel& block = blocks_[j];
    const Matrix own = weights(block.inverse, block, block);
    result.row_variances.segment(block.first, own.rows()) = own.diagonal();
    add_gradient(own, block, block, result);
    if (j + 1 == blocks_.size()) break;
    const Panel& next = blocks_[j + 1];
    add_gradient(2 * weights(block.beside, block, next), block, next, result);
  }
  for (Index i = 0; i < series_.size(); ++i) {
    result.white += result.row_variances[i] / series_.weight_at(i);
  }
  return result;
}

}  // namespace gpderiv::cholesky
