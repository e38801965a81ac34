// The state-space solver: exact, and linear in the number of points.
#include <algorithm>
#include <cmath>
#include <string>

#include "solvers/statespace/independent.h"
#include "solvers/statespace/sizes.h"

namespace gpderiv::statespace {
namespace {

template <template <class> class Job, class Task>
void run_any(const Task& task) {
  if (wide_lanes() && run_fixed(task)) return;
  Job<AnySize> job(task);
  run_in_lanes(job);
}

void run_likelihood(const LikelihoodTask& task) {
  if (!run_independent(task)) run_any<Likelihood>(task);
}

// A joint law holds the links of every stop at once.
void require_room(const Problem& problem, Index stops) {
  constexpr double kMostGigabytes = 2;
  const Links links{
      AnySize(problem.process).states, problem.series.columns(), {}};
  const double gigabytes =
      1e-9 * static_cast<double>(stops * links.stride()) * sizeof(Lanes);
  if (gigabytes > kMostGigabytes) {
    throw TooLarge(
        "A joint result at " + std::to_string(stops) + " places would need " +
        std::to_string(std::lround(gigabytes)) +
        " GB for this fit, and the limit is 2. Ask about fewer at a time.");
  }
}

// The law of a curve that has no Gaussian process.
class Nothing final : public Joint {
 public:
  explicit Nothing(Matrix zeros) : zeros_(std::move(zeros)) {}

  const Matrix& means() const override { return zeros_; }
  Matrix covariance() const override {
    return Matrix::Zero(zeros_.rows(), zeros_.rows());
  }
  Vector variances(const Matrix& weights) const override {
    return Vector::Zero(weights.rows());
  }
  Matrix deviations(Index draws, Normals& /*normals*/) override {
    return Matrix::Zero(draws, zeros_.rows());
  }

 private:
  Matrix zeros_;
};

class StateSpace final : public Solver {
 public:
  StateSpace(const Markov& markov, bool exact)
      : markov_(markov), exact_(exact) {}

  std::vector<Whitened> whiten(const Series& series,
                               const Batch& batch) const override {
    std::vector<Whitened> results(batch.size());
    if (whiten_in_strands(series, batch, results)) return results;
    run_likelihood({pose(series, batch), results.data(), lanes_of(batch)});
    return results;
  }

  std::vector<Gradient> gradient(const Series& series, const Batch& batch,
                                 const Contrasts& contrasts,
                                 bool by_row) const override {
    std::vector<Whitened> whitened(batch.size());
    std::vector<Gradient> results(batch.size());
    for (Gradient& each : results) {
      each.places.resize(by_row ? series.size() : 0);
      each.row_variances.resize(each.places.size());
    }
    run_likelihood({pose(series, batch), whitened.data(), lanes_of(batch),
                    Wanted{results.data(), lanes_of(batch)},
                    [&](int lane) { return contrasts(lane, whitened[lane]); }});
    return results;
  }

  std::vector<Smoothed> smooth(const Series& series, const Batch& batch,
                               const Sites& sites) const override {
    constexpr Index kSegment = 4096;
    const Stops stops(sites);
    std::vector<Smoothed> results = room(series, batch, sites);
    if (markov_.order == 0) return results;
    Links links;
    run_any<Smoother>(SmootherTask{pose(series, batch), stops, kSegment, links,
                                   results.data(), lanes_of(batch)});
    return results;
  }

  std::vector<std::unique_ptr<Joint>> joint(const Series& series,
                                            const Batch& batch,
                                            const Sites& sites) const override {
    const auto stops = std::make_shared<const Stops>(sites);
    std::vector<Smoothed> moments = room(series, batch, sites);
    std::vector<std::unique_ptr<Joint>> results(batch.size());
    if (markov_.order == 0) {
      for (auto& each : results) {
        each = std::make_unique<Nothing>(moments.front().means);
      }
      return results;
    }
    const Problem problem = pose(series, batch);
    require_room(problem, stops->size());
    const auto links = std::make_shared<Links>();
    run_any<Smoother>(SmootherTask{problem, *stops, stops->size(), *links,
                                   moments.data(), lanes_of(batch)});
    for (int lane = 0; lane < lanes_of(batch); ++lane) {
      results[lane] = make_chain(stops, links, problem.process, lane,
                                 std::move(moments[lane].means));
    }
    return results;
  }

  Precision precision(const Series& series, const Hyper& hyper,
                      bool complete) const override {
    const Index n = complete ? series.size() : 0;
    Precision result{{},
                     Matrix(series.size(), series.columns()),
                     Vector(n),
                     Matrix(n, series.columns()),
                     Vector(n)};
    const Problem problem{series, Process(markov_, &hyper, 1), exact_};
    run_likelihood({problem, &result.whitened, 1, Wanted{nullptr, 0, &result}});
    return result;
  }

  double noise_floor(double /*weight*/) const override { return 1e-26; }
  std::size_t width() const override { return kLanes; }
  bool linear() const override { return true; }

 private:
  // One or two values would leave most of the lanes idle. False unless it
  // served.
  bool whiten_in_strands(const Series& series, const Batch& batch,
                         std::vector<Whitened>& results) const {
    constexpr Index kLeastPoints = 20000;
    if (series.size() < kLeastPoints || batch.size() > 2 || !wide_lanes() ||
        !markov_.damped || batch[0].warp || !series.trend.breaks.empty() ||
        series.columns() > kManyColumns)
      return false;
    for_each_task(batch.size(), true, [&](std::size_t i) {
      std::array<Strand, kLanes> strands;
      if (run_fixed(StrandsTask{pose(series, {batch[i]}), strands}))
        results[i] = join(strands).value_or(Whitened());
    });
    return std::all_of(
        results.begin(), results.end(),
        [](const Whitened& each) { return each.log_det < kInfinity; });
  }

  static int lanes_of(const Batch& batch) {
    return static_cast<int>(batch.size());
  }

  Problem pose(const Series& series, const Batch& batch) const {
    return {series, Process(markov_, batch.data(), batch.size()), exact_};
  }

  static std::vector<Smoothed> room(const Series& series, const Batch& batch,
                                    const Sites& sites) {
    std::vector<Smoothed> results(batch.size());
    for (Smoothed& result : results) {
      result.means.setZero(sites.size(), series.columns());
      result.variance.setZero(sites.size());
    }
    return results;
  }

  Markov markov_;
  bool exact_;
};

}  // namespace
}  // namespace gpderiv::statespace

std::unique_ptr<gpderiv::Solver> gpderiv::make_statespace(const Markov& markov,
                                                          bool exact) {
  return std::make_unique<statespace::StateSpace>(markov, exact);
}
