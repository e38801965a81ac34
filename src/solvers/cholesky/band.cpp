#include "solvers/cholesky/band.h"

#include <algorithm>
#include <cmath>

#include "support/algebra.h"
#include "support/host.h"
#include "support/workers.h"

namespace gpderiv::cholesky {

using host::Use;

Band::Band(const Kernel& kernel, const Series& series, const Hyper& hyper,
           bool exact, bool keep)
    : kernel_(kernel), series_(series), hyper_(hyper) {
  if (!exact && series.x.rows() == 1) {
    reach_ = std::max(kernel.reach(hyper.lengthscale[0]), hyper.noise.reach());
  }
  partition();
  whitened_ = {Matrix::Zero(series.columns(), series.columns()), 0};
  for (std::size_t j = 0; j < blocks_.size(); ++j) {
    checkpoint();
    if (!factorise(j)) {
      whitened_.log_det = kInfinity;
      return;
    }
    if (!keep && j > 0) blocks_[j - 1] = Panel();
  }
}

void Band::require_factor() const {
  if (whitened_.log_det < kInfinity) return;
  throw std::runtime_error(
      "The fit is damaged: its covariance cannot be factorised.");
}

void Band::partition() {
  constexpr Index kLeastBlock = 32;
  // A band may take the memory of a dense matrix at the limit, a few times.
  constexpr double kMostEntries = 4.0 * kDenseLimit * kDenseLimit;
  const Index n = series_.size();
  const double* x = series_.x.data();
  double entries = 0;
  for (Index first = 0; first < n;) {
    Index end = n;
    if (std::isfinite(reach_)) {
      end = std::upper_bound(x + first, x + n, x[first] + reach_) - x;
      end = std::min(std::max(end, first + kLeastBlock), n);
    }
    entries += square(static_cast<double>(end - first));
    if (end - first > kDenseLimit || entries > kMostEntries) {
      throw TooLarge(
          "This model needs a dense matrix of more than 5,000 points, which is "
          "the Cholesky solver's limit. Use fewer rows or, for one input, "
          "`kernel_matern()` with `nu` among 0.5, 1.5, ..., 9.5 and the "
          "default `gp_control()`.");
    }
    Panel block{};
    block.first = first;
    block.sites = Sites::values_at(series_.x.middleCols(first, end - first));
    blocks_.push_back(std::move(block));
    first = end;
  }
}

Matrix Band::within_segments(Matrix covariance, const Sites& a,
                             const Sites& b) const {
  const Trend& trend = series_.trend;
  for (Index j = 0; !trend.breaks.empty() && j < b.size(); ++j) {
    for (Index i = 0; i < a.size(); ++i) {
      if (trend.segment(a.x(0, i)) != trend.segment(b.x(0, j))) {
        covariance(i, j) = 0;
      }
    }
  }
  return covariance;
}

Matrix Band::curve_covariance(const Sites& a, const Sites& b) const {
  Matrix result = kernel_.covariance(a, b, hyper_.lengthscale);
  result *= hyper_.variance;
  return within_segments(std::move(result), a, b);
}

Matrix Band::noise_covariance(const Block& noise, const Panel& a,
                              const Panel& b) const {
  const auto loading = [&](Index i) {
    return hyper_.noise.loading_at(series_.scale_at(i), series_.known_at(i));
  };
  Matrix result(a.sites.size(), b.sites.size());
  for (Index j = 0; j < b.sites.size(); ++j) {
    for (Index i = 0; i < a.sites.size(); ++i) {
      result(i, j) = loading(a.first + i) * loading(b.first + j) *
                     noise.covariance(a.sites.x(0, i) - b.sites.x(0, j));
    }
  }
  return result;
}

Matrix Band::covariance(const Panel& a, const Panel& b) const {
  Matrix result = curve_covariance(a.sites, b.sites);
  for (const Block& noise : hyper_.noise) {
    result += noise_covariance(noise, a, b);
  }
  return result;
}

bool Band::factorise(std::size_t j) {
  Panel& block = blocks_[j];
  block.lower = covariance(block, block);
  for (Index i = 0; i < block.sites.size(); ++i) {
    block.lower(i, i) +=
        hyper_.noise.independent_part(series_.known_at(block.first + i)) +
        hyper_.noise.white / series_.weight_at(block.first + i);
  }
  block.whitened = series_.design(block.first, block.sites.size());
  if (j > 0) {
    const Panel& before = blocks_[j - 1];
    block.coupling = covariance(before, block);
    host::solve_lower(before.lower, Use::kPlain, block.coupling);
    host::add_product(-1, block.coupling, Use::kTransposed, block.coupling,
                      Use::kPlain, block.lower);
    host::add_product(-1, block.coupling, Use::kTransposed, before.whitened,
                      Use::kPlain, block.whitened);
  }
  if (!host::cholesky(block.lower)) return false;
  host::solve_lower(block.lower, Use::kPlain, block.whitened);
  host::add_product(1, block.whitened, Use::kTransposed, block.whitened,
                    Use::kPlain, whitened_.gram);
  whitened_.log_det += log_det_of(block.lower);
  return true;
}

// Takahashi's recursion: with T = L_jj^-T L_(j+1, j)', the diagonal block of
// V^-1 is (L_jj L_jj')^-1 + T (the next one) T'.
void Band::invert(std::size_t first) {
  require_factor();
  for (std::size_t j = blocks_.size(); j-- > first;) {
    checkpoint();
    Panel& block = blocks_[j];
    block.inverse = host::inverse_from_cholesky(block.lower);
    block.solved = block.whitened;
    if (j + 1 < blocks_.size()) {
      const Panel& next = blocks_[j + 1];
      Matrix link = next.coupling;
      host::solve_lower(block.lower, Use::kTransposed, link);
      block.beside =
          -host::product(link, Use::kPlain, next.inverse, Use::kPlain);
      host::add_product(-1, block.beside, Use::kPlain, link, Use::kTransposed,
                        block.inverse);
      host::add_product(-1, next.coupling, Use::kPlain, next.solved,
                        Use::kPlain, block.solved);
    }
    host::solve_lower(block.lower, Use::kTransposed, block.solved);
  }
}

Matrix Band::whiten_cross(std::size_t j, const Sites& sites,
                          const Matrix& before) const {
  checkpoint();
  require_factor();
  const Panel& block = blocks_[j];
  Matrix cross = curve_covariance(block.sites, sites);
  if (before.size() > 0) {
    host::add_product(-1, block.coupling, Use::kTransposed, before, Use::kPlain,
                      cross);
  }
  host::solve_lower(block.lower, Use::kPlain, cross);
  return cross;
}

}  // namespace gpderiv::cholesky
