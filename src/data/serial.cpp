// The score of an AR(1) term sums w_i r_i w_j r_j k_ij over i > j, where k
// decays with the lag. Running averages give it in one pass, a time scale to a
// lane. Fitting cubics gives it a negative mean, which is taken off.
#include "data/serial.h"

#include <cmath>

#include "data/bins.h"
#include "support/lanes.h"

namespace gpderiv {
namespace {

struct Tally {
  const Series& series;
  Lanes rate;
  const Bin* bin = nullptr;
  Vector residuals = Vector();
  Lanes score = 0;
  Lanes bias = 0;      // In units of the noise variance.
  Lanes variance = 0;  // In units of its square.
  double rss = 0;
  double dof = 0;

  GPDERIV_INLINE void run() {
    const double* x = series.x.data() + bin->first;
    Lanes past = 0;
    Lanes past_weight = 0;
    Lanes past_square = 0;
    Lanes products = 0;
    Lanes pairs = 0;
    Lanes squares = 0;
    double sum = 0;
    for (Index i = 0; i < bin->count; ++i) {
      const Lanes lag = rate * (i > 0 ? x[i] - x[i - 1] : 0);
      const Lanes kept = 1 / (1 + lag * (1 + lag * 0.5));
      const double weight = series.weight_at(bin->first + i);
      const double pull = weight * residuals[i];
      products += past * kept * pull;
      pairs += past_weight * kept * weight;
      squares += past_square * (kept * kept) * weight;
      past = past * kept + pull;
      past_weight = past_weight * kept + weight;
      past_square = past_square * (kept * kept) + weight;
      sum += pull * residuals[i];
    }
    // A cubic's leverage is 4 / weight on average, less towards the bin's ends.
    const Lanes reach = rate * (2 * bin->half);
    const Lanes leverage = Bin::kTerms / bin->weight * (reach / (reach + 4));
    score += products;
    bias += pairs * leverage;
    variance += squares;
    rss += sum;
    dof += static_cast<double>(bin->count - Bin::kTerms);
  }
};

}  // namespace

double largest_serial_score(const Series& series, double width,
                            const Vector& response, double spacing,
                            double longest) {
  constexpr Index kLeastPoints = 12;
  // Past this share of a bin, the mean of the score is not known well enough.
  constexpr double kLongestShare = 1. / 30;
  const double shortest = 0.7 * spacing;
  const double ratio =
      std::max(std::min(longest, width * kLongestShare) / shortest, 1.0);
  Tally tally{series, 0};
  for (int lane = 0; lane < kLanes; ++lane) {
    tally.rate.values[lane] =
        std::pow(ratio, -lane / (kLanes - 1.0)) / shortest;
  }
  for_each_bin(series, {width}, [&](const Bin& bin) {
    if (bin.fit != Bin::Fit::kCubic || bin.count < kLeastPoints) return;
    tally.bin = &bin;
    if (tally.residuals.size() < bin.count) {
      tally.residuals.resize(bin.residuals.rows());
    }
    auto residuals = tally.residuals.head(bin.count);
    residuals.setZero();
    for (Index row = 0; row < response.size(); ++row) {
      residuals += response[row] * bin.residuals.col(row).head(bin.count);
    }
    run_in_lanes(tally);
  });
  if (!(tally.rss > 0)) return 0;
  double highest = 0;
  for (int lane = 0; lane < kLanes; ++lane) {
    const double z =
        (tally.score[lane] * tally.dof / tally.rss + tally.bias[lane]) /
        std::sqrt(tally.variance[lane] + 1e-12);
    highest = std::max(highest, z);
  }
  return highest;
}

}  // namespace gpderiv
