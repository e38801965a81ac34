// A band needs millions of normal values, and making each costs more than using
// it. So a column is a run of evenly spaced normal quantiles, shuffled once,
// times a run of signs, each from its own random start.
//
// The standard fixes what its generators return, but not what its shuffle and
// distributions make of that, so those are written here.
#include "posterior/fixed_normals.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/host.h"

namespace gpderiv {
namespace {

constexpr Index kPoolSize = 32768;

Index index_below(Index limit, std::mt19937_64& generator) {
  return static_cast<Index>(generator() % static_cast<unsigned>(limit));
}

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
      for (Index i = kPoolSize - 1; i > 0; --i) {
        std::swap((*run)[i], (*run)[index_below(i + 1, generator)]);
      }
      run->tail(kPoolSize) = run->head(kPoolSize);
    }
  }
};

const Quantiles& quantile_pool() {
  static const Quantiles pool;
  return pool;
}

}  // namespace

FixedNormals::FixedNormals(std::uint64_t stream)
    : stream_(stream), generator_(stream) {
  quantile_pool();
}

Matrix FixedNormals::take(Index rows, Index columns) {
  const Quantiles& pool = quantile_pool();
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

// Twice a gamma of shape dof / 2, by Marsaglia and Tsang's (2000) rejection. It
// needs dof >= 2, as a Student's t with a variance has.
double FixedNormals::chi_squared(double dof) {
  const double mode = dof / 2 - 1.0 / 3;
  while (true) {
    const double normal =
        quantile_pool().values[index_below(kPoolSize, generator_)];
    const double root = 1 + normal / std::sqrt(9 * mode);
    if (root <= 0) continue;
    const double cube = root * root * root;
    const double bound =
        square(normal) / 2 + mode * (1 - cube + std::log(cube));
    if (std::log(uniform()) < bound) return 2 * mode * cube;
  }
}

// The middle of one of 2^52 equal cells, so never 0 or 1.
double FixedNormals::uniform() {
  return (static_cast<double>(generator_() >> 12U) + 0.5) * kEpsilon;
}

}  // namespace gpderiv
