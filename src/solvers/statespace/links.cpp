#include "solvers/statespace/links.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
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

// An upper triangular root of one lane, by rows. Without pivoting, draws change
// as little as the covariance does. The high orders go first, since over a
// short step the low ones are mostly rounding. The variances are raised by one
// part in 1e11, to outweigh that.
void small_root(const Lanes* covariance, Index n, int lane, double* root) {
  for (Index j = n - 1; j >= 0; --j) {
    for (Index i = j; i >= 0; --i) {
      double sum = covariance[i * n + j][lane];
      if (i == j) sum = sum * (1 + 1e-11) + 1e-280;
      for (Index k = j + 1; k < n; ++k)
        sum -= root[i * n + k] * root[j * n + k];
      const double pivot = root[j * n + j];
      root[i * n + j] = i == j      ? std::sqrt(std::max(sum, 0.0))
                        : pivot > 0 ? sum / pivot
                                    : 0;
    }
  }
}

// One step back along the chain: state <- gain state + root shocks, for four
// draws at a time. The matrices have a row for each draw.
struct DrawStep {
  static constexpr Index kMost = AnySize::kStates;

  GPDERIV_INLINE void run() {
    const Index n = state.cols();
    const auto load = [](const double* from) GPDERIV_LAMBDA {
      Lanes::Values values;
      std::memcpy(&values, from, sizeof values);
      return Lanes(values);
    };
    for (Index first = 0; first < state.rows(); first += kLanes) {
      Lanes next[kMost];
      for (Index i = 0; i < n; ++i) {
        Lanes carried = 0;
        Lanes added = 0;
        for (Index j = 0; j < n; ++j)
          carried += gain[i * n + j] * load(&state(first, j));
        for (Index j = i; j < n; ++j)
          added += root[i * n + j] * load(&shocks(first, j));
        next[i] = carried + added;
      }
      for (Index i = 0; i < n; ++i)
        std::memcpy(&state(first, i), &next[i].values, sizeof(Lanes));
    }
  }

  Matrix& state;
  Matrix shocks = {};
  std::array<double, kMost* kMost> gain = {};
  std::array<double, kMost* kMost> root = {};
};

class Chain final : public Joint {
 public:
  Chain(std::shared_ptr<const Stops> stops, std::shared_ptr<Links> links,
        const Process& process, int lane, Matrix means)
      : stops_(std::move(stops)),
        links_(std::move(links)),
        lane_(lane),
        means_(std::move(means)),
        loadings_(Matrix::Zero(links_->states, means_.rows())) {
    for (Index q = 0; q < stops_->size(); ++q) {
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
      const Matrix gain = lane_matrix(links_->gain(q), links_->states, lane_);
      state = lane_matrix(links_->spread(q), links_->states, lane_) +
              outer(times(gain, state), gain);
      cross = host::product(gain, Use::kPlain, cross, Use::kPlain);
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
    const Index n = links_->states;
    Matrix result = Matrix::Zero(draws, means_.rows());
    Matrix state = Matrix::Zero((draws + kLanes - 1) / kLanes * kLanes, n);
    DrawStep step{state};
    for (Index q = stops_->size() - 1; q >= 0; --q) {
      for (Index k = 0; k < n * n; ++k)
        step.gain[k] = links_->gain(q)[k][lane_];
      small_root(links_->spread(q), n, lane_, step.root.data());
      step.shocks = normals.take(state.rows(), n);
      run_in_lanes(step);
      for (Index k = stops_->first[q]; k < stops_->first[q + 1]; ++k) {
        for (Index j = 0; j < state.cols(); ++j) {
          const double weight = loadings_(j, k);
          if (weight != 0)
            result.col(stops_->site[k]) += weight * state.col(j).head(draws);
        }
      }
    }
    return result;
  }

 private:
  std::shared_ptr<const Stops> stops_;
  std::shared_ptr<Links> links_;
  int lane_;
  Matrix means_;
  Matrix loadings_;  // A column for each site, in order of x.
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
                                  std::shared_ptr<Links> links,
                                  const Process& process, int lane,
                                  Matrix means) {
  return std::make_unique<Chain>(std::move(stops), std::move(links), process,
                                 lane, std::move(means));
}

}  // namespace gpderiv::statespace
