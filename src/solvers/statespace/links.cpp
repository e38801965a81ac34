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
    const auto left = [&](Index i, double sum) {
      for (Index k = j + 1; k < n; ++k)
        sum -= root[i * n + k] * root[j * n + k];
      return sum;
    };
    const double variance =
        left(j, covariance[j * n + j][lane] * (1 + 1e-11) + 1e-280);
    const double pivot = root[j * n + j] = std::sqrt(std::max(variance, 0.0));
    const double inverse = pivot > 0 ? 1 / pivot : 0;
    for (Index i = 0; i < j; ++i)
      root[i * n + j] = left(i, covariance[i * n + j][lane]) * inverse;
  }
}

// One step back along the chain: state <- gain state + root shocks. The
// matrices have a row for each draw, and their rows are a multiple of kLanes.
struct DrawStep {
  static constexpr Index kMost = AnySize::kStates;

  GPDERIV_INLINE void run() {
    // Enough sums at once that none waits for its own last term.
    constexpr Index kSets = 4;
    Index first = 0;
    for (; first + kSets * kLanes <= state.rows(); first += kSets * kLanes)
      advance<kSets>(first);
    for (; first < state.rows(); first += kLanes) advance<1>(first);
  }

  template <Index Sets>
  GPDERIV_INLINE void advance(Index first) {
    const Index n = state.cols();
    Lanes next[kMost][Sets];
    for (Index i = 0; i < n; ++i) {
      Lanes sums[Sets] = {};
      const auto add = [&](double weight, const double* from) GPDERIV_LAMBDA {
#pragma GCC unroll 4
        for (Index set = 0; set < Sets; ++set) {
          Lanes::Values values;
          std::memcpy(&values, from + set * kLanes, sizeof values);
          sums[set] += weight * Lanes(values);
        }
      };
      for (Index j = 0; j < n; ++j) add(gain[i * n + j], &state(first, j));
      for (Index j = i; j < n; ++j) add(root[i * n + j], &shocks(first, j));
      std::copy_n(sums, Sets, next[i]);
    }
    for (Index i = 0; i < n; ++i)
      std::memcpy(&state(first, i), next[i], sizeof next[i]);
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

  // `pull` holds each sum's weights on the state, through the sites so far.
  Vector variances(const Matrix& weights) const override {
    const Index n = links_->states;
    Vector result = Vector::Zero(weights.rows());
    Matrix pull = Matrix::Zero(weights.rows(), n);
    for (Index q = 0; q < stops_->size(); ++q) {
      for (Index k = stops_->first[q]; k < stops_->first[q + 1]; ++k) {
        pull += weights.col(stops_->site[k])
                    .lazyProduct(loadings_.col(k).transpose());
      }
      result += times(pull, lane_matrix(links_->spread(q), n, lane_))
                    .cwiseProduct(pull)
                    .rowwise()
                    .sum();
      pull = times(pull, lane_matrix(links_->gain(q), n, lane_));
    }
    return result;
  }

  Matrix deviations(Index draws, Normals& normals) override {
    const Index n = links_->states;
    Matrix result(draws, means_.rows());
    Matrix state = Matrix::Zero((draws + kLanes - 1) / kLanes * kLanes, n);
    DrawStep step{state};
    for (Index q = stops_->size() - 1; q >= 0; --q) {
      for (Index k = 0; k < n * n; ++k)
        step.gain[k] = links_->gain(q)[k][lane_];
      small_root(links_->spread(q), n, lane_, step.root.data());
      step.shocks = normals.take(state.rows(), n);
      run_in_lanes(step);
      for (Index k = stops_->first[q]; k < stops_->first[q + 1]; ++k) {
        const int order = stops_->order[k];
        auto drawn = result.col(stops_->site[k]);
        drawn = loadings_(order, k) * state.col(order).head(draws);
        for (int j = 0; j < order; ++j) {
          if (loadings_(j, k) != 0)
            drawn += loadings_(j, k) * state.col(j).head(draws);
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
