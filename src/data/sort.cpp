// A comparison sort would cost several times the rest of a long fit. This one
// deals the rows into equal ranges of x, twice or more, and ends by insertion.
#include "data/sort.h"

#include <algorithm>
#include <numeric>

#include "support/workers.h"

namespace gpderiv {
namespace {

template <class Load>
struct Run {
  double* x;
  Load* load;
  Index count;
};

// Deals (x, load) into `to`, and returns where each of the buckets ends.
template <class Load>
std::vector<std::uint32_t> deal(const double* x, const Load* load,
                                const Run<Load>& to, Index buckets) {
  const Eigen::Map<const Vector> all(x, to.count);
  const double lowest = all.minCoeff();
  const double rate = std::min(
      (static_cast<double>(buckets) - 0.5) / (all.maxCoeff() - lowest), 1e300);
  const auto bucket = [&](Index i) {
    return static_cast<Index>((x[i] - lowest) * rate);
  };
  std::vector<std::uint32_t> next(buckets + 1, 0);
  for (Index i = 0; i < to.count; ++i) ++next[bucket(i) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (Index i = 0; i < to.count; ++i) {
    const std::uint32_t slot = next[bucket(i)]++;
    to.x[slot] = x[i];
    to.load[slot] = load[i];
  }
  return next;
}

template <class Load>
void insert_each(const Run<Load>& run) {
  for (Index i = 1; i < run.count; ++i) {
    const double x = run.x[i];
    const Load load = run.load[i];
    Index slot = i;
    for (; slot > 0 && run.x[slot - 1] > x; --slot) {
      run.x[slot] = run.x[slot - 1];
      run.load[slot] = run.load[slot - 1];
    }
    run.x[slot] = x;
    run.load[slot] = load;
  }
}

template <class Load>
void sort_into(const double* x, const Load* load, const Run<Load>& to) {
  constexpr Index kInCache = 32768;
  constexpr Index kFew = 32;
  const bool large = to.count > kInCache;
  const std::vector<std::uint32_t> ends =
      deal(x, load, to,
           large ? std::min<Index>(to.count / 4096, 1024) : 2 * to.count);
  const auto finish = [&](std::size_t bucket) {
    const Index first = bucket > 0 ? ends[bucket - 1] : 0;
    const Run<Load> run{to.x + first, to.load + first, ends[bucket] - first};
    if (!large && run.count <= kFew) return;
    if (run.count == to.count) return insert_each(run);  // x is all but tied.
    if (std::is_sorted(run.x, run.x + run.count)) return;
    const std::vector<double> x_copy(run.x, run.x + run.count);
    const std::vector<Load> load_copy(run.load, run.load + run.count);
    sort_into(x_copy.data(), load_copy.data(), run);
  };
  if (large) return for_each_task(ends.size(), true, finish);
  for (std::size_t bucket = 0; bucket < ends.size(); ++bucket) finish(bucket);
  insert_each(to);
}

}  // namespace

std::vector<std::uint32_t> sort_order(const double* x, Index count) {
  std::vector<std::uint32_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<std::uint32_t> order(count);
  Vector sorted(count);
  sort_into(x, rows.data(), {sorted.data(), order.data(), count});
  return order;
}

void sort_pairs(const double* x, const double* y, Index count, double* sorted_x,
                double* sorted_y) {
  sort_into(x, y, {sorted_x, sorted_y, count});
}

}  // namespace gpderiv
