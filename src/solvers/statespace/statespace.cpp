// The state-space solver: exact, and linear in the number of points.
#include <cmath>
#include <string>

#include "solvers/statespace/sizes.h"

namespace gpderiv::statespace {
namespace {

template <template <class> class Job, class Task>
void run_any(const Task& task) {
  if (wide_lanes() && run_fixed(task)) return;
  Job<AnySize> job(task);
  run_in_lanes(job);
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
    in_lanes(series, batch, [&](const Problem& problem, Index at, int count) {
      run_any<Likelihood>(LikelihoodTask{problem, &results[at], count});
    });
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
    in_lanes(series, batch, [&](const Problem& problem, Index at, int count) {
      run_any<Likelihood>(LikelihoodTask{
          problem, &whitened[at], count, Wanted{&results[at], count},
          [&](int lane) { return contrasts(at + lane, whitened[at + lane]); }});
    });
    return results;
  }

  std::vector<Smoothed> smooth(const Series& series, const Batch& batch,
                               const Sites& sites) const override {
    constexpr Index kSegment = 4096;
    const Stops stops(sites);
    std::vector<Smoothed> results = room(series, batch, sites);
    if (markov_.order == 0) return results;
    in_lanes(series, batch, [&](const Problem& problem, Index at, int count) {
      Links links;
      run_any<Smoother>(
          SmootherTask{problem, stops, kSegment, links, &results[at], count});
    });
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
    in_lanes(series, batch, [&](const Problem& problem, Index at, int count) {
      require_room(problem, stops->size());
      const auto links = std::make_shared<Links>();
      run_any<Smoother>(SmootherTask{problem, *stops, stops->size(), *links,
                                     &moments[at], count});
      for (int lane = 0; lane < count; ++lane) {
        results[at + lane] = make_chain(stops, links, problem.process, lane,
                                        std::move(moments[at + lane].means));
      }
    });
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
    run_any<Likelihood>(LikelihoodTask{problem, &result.whitened, 1,
                                       Wanted{nullptr, 0, &result}});
    return result;
  }

  double noise_floor(Index /*points*/) const override { return 1e-26; }
  std::size_t width() const override { return kLanes; }
  bool linear() const override { return true; }

 private:
  // Calls work(problem, first, count) on each set of lanes.
  template <class Work>
  void in_lanes(const Series& series, const Batch& batch,
                const Work& work) const {
    constexpr Index kWorthThreads = 2000;
    const std::size_t sets = (batch.size() + kLanes - 1) / kLanes;
    for_each_task(sets, series.size() > kWorthThreads, [&](std::size_t set) {
      const std::size_t first = set * kLanes;
      const std::size_t count = std::min(width(), batch.size() - first);
      work(Problem{series, Process(markov_, &batch[first], count), exact_},
           static_cast<Index>(first), static_cast<int>(count));
    });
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
