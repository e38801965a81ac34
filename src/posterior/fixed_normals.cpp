// A band needs millions of normal values, and making each costs more than using
// it. So a column is a run of evenly spaced normal quantiles, shuffled once,
// times a run of signs, each from its own random start.
#include "posterior/fixed_normals.h"

#include <algorithm>

#include "support/host.h"

namespace gpderiv {
namespace {

constexpr Index kPoolSize = 32768;

// Each run is stored twice over, so that any start has a whole run after it.
struct Quantiles {
  Vector values = Vector(2 * kPoolSize);
  Vector signs = Vector(2 * kPoolSize);

  Quantiles() {
    std::mt19937_64 generator(kPoolSize);
    for (Index i = 0; i < kPoolSize; ++i) {
      values[i] = host::student_quantile(
          (static_cast<double>(i) + 0.5) / kPoolSize, kInfinity);
      signs[i] = i % 2 == 0 ? 1 : -1;
    }
    for (Vector* run : {&values, &signs}) {
      std::shuffle(run->data(), run->data() + kPoolSize, generator);
      run->tail(kPoolSize) = run->head(kPoolSize);
    }
  }
};

}  // namespace

Matrix FixedNormals::take(Index rows, Index columns) {
  static const Quantiles pool;
  // Its own generator, so that a column more or less changes no later value.
  std::minstd_rand starts(static_cast<unsigned>(generator_()));
  const auto start = [&] { return static_cast<Index>(starts() % kPoolSize); };
  Matrix result(rows, columns);
  for (Index j = 0; j < columns; ++j) {
    for (Index first = 0; first < rows; first += kPoolSize) {
      const Index count = std::min(kPoolSize, rows - first);
      const auto values = pool.values.segment(start(), count);
      result.col(j).segment(first, count) =
          values.cwiseProduct(pool.signs.segment(start(), count));
    }
  }
  return result;
}

double FixedNormals::chi_squared(double dof) {
  return std::chi_squared_distribution<double>(dof)(generator_);
}

double FixedNormals::uniform() {
  return std::uniform_real_distribution<double>()(generator_);
}

}  // namespace gpderiv
