#include "solvers/statespace/links.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "support/algebra.h"
#include "support/host.h"
#include "support/workers.h"

namespace gpderiv::statespace {
namespace {

using host::Use;

Matrix lane_matrix(const Lanes* rows, Index states, int lane) {
  Matrix result(states, states);
  for (Index i = 0; i < states; ++i) {
    for (Index j = 0; j < states; ++j) result(i, j) = (*rows++)[lane];
  }
  return result;
}

// Without pivoting, draws change as little as the covariance does. The high
// orders go first, since over a short step the low ones are mostly rounding.
// The variances are raised by one part in 1e11, to outweigh that.
Matrix small_root(Matrix covariance) {
  covariance.diagonal() = covariance.diagonal().array() * (1 + 1e-11) + 1e-280;
  covariance.reverseInPlace();
  factorise(covariance);
  return covariance.reverse();
}

class Chain final : public Joint {
 public:
  Chain(std::shared_ptr<const Stops> stops, Links& links,
        const Process& process, int lane, Matrix means)
      : stops_(std::move(stops)),
        means_(std::move(means)),
        loadings_(Matrix::Zero(links.states, means_.rows())) {
    for (Index q = 0; q < stops_->size(); ++q) {
      gains_.push_back(lane_matrix(links.gain(q), links.states, lane));
      spreads_.push_back(lane_matrix(links.spread(q), links.states, lane));
      for (Index k = stops_->first[q]; k < stops_->first[q + 1]; ++k) {
        const int order = stops_->order[k];
        Lanes weights[Markov::kMaxOrder];
        process.chain_rule(stops_->places[q], order, weights);
        for (int j = 0; j <= order; ++j) loadings_(j, k) = weights[j][lane];
      }
    }
  }

  const Matrix& means() const override { return means_; }

  // `cross` holds the covariance of the state with each site already passed.
  Matrix covariance() const override {
    const Index count = means_.rows();
    Matrix result(count, count);
    Matrix state = Matrix::Zero(loadings_.rows(), loadings_.rows());
    Matrix cross = Matrix::Zero(loadings_.rows(), count);
    for (Index q = stops_->size() - 1; q >= 0; --q) {
      checkpoint();
      const Matrix carried = gains_[q].lazyProduct(state);
      state = spreads_[q] + carried.lazyProduct(gains_[q].transpose());
      cross = host::product(gains_[q], Use::kPlain, cross, Use::kPlain);
      for (Index k = stops_->first[q + 1] - 1; k >= stops_->first[q]; --k) {
        const auto loading = loadings_.col(k);
        cross.col(k) = state.lazyProduct(loading);
        for (Index later = k; later < count; ++later) {
          const Index i = stops_->site[k];
          const Index j = stops_->site[later];
          result(i, j) = result(j, i) = loading.dot(cross.col(later));
        }
      }
    }
    return result;
  }

  Matrix deviations(Index draws, Normals& normals) override {
    for (std::size_t q = roots_.size(); q < spreads_.size(); ++q) {
      roots_.push_back(small_root(spreads_[q]));
    }
    Matrix result = Matrix::Zero(draws, means_.rows());
    Matrix state = Matrix::Zero(draws, loadings_.rows());
    for (Index q = stops_->size() - 1; q >= 0; --q) {
      state = host::product(state, Use::kPlain, gains_[q], Use::kTransposed);
      host::add_product(1, normals.take(draws, roots_[q].cols()), Use::kPlain,
                        roots_[q], Use::kTransposed, state);
      for (Index k = stops_->first[q]; k < stops_->first[q + 1]; ++k) {
        for (Index j = 0; j < state.cols(); ++j) {
          const double weight = loadings_(j, k);
          if (weight != 0) result.col(stops_->site[k]) += weight * state.col(j);
        }
      }
    }
    return result;
  }

 private:
  std::shared_ptr<const Stops> stops_;
  Matrix means_;
  Matrix loadings_;  // A column for each site, in order of x.
  std::vector<Matrix> gains_;
  std::vector<Matrix> spreads_;
  std::vector<Matrix> roots_;
};

}  // namespace

Stops::Stops(const Sites& sites) : site(sites.size()) {
  std::iota(site.begin(), site.end(), 0);
  const auto before = [&](Index a, Index b) {
    return sites.x(0, a) < sites.x(0, b);
  };
  if (!std::is_sorted(site.begin(), site.end(), before)) {
    std::stable_sort(site.begin(), site.end(), before);
  }
  for (Index k = 0; k < sites.size(); ++k) {
    const double place = sites.x(0, site[k]);
    if (places.empty() || place > places.back()) {
      places.push_back(place);
      first.push_back(k);
    }
    order.push_back(sites.order(0, site[k]));
  }
  first.push_back(sites.size());
}

std::unique_ptr<Joint> make_chain(std::shared_ptr<const Stops> stops,
                                  Links& links, const Process& process,
                                  int lane, Matrix means) {
  return std::make_unique<Chain>(std::move(stops), links, process, lane,
                                 std::move(means));
}

}  // namespace gpderiv::statespace
