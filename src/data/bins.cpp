#include "data/bins.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "support/lanes.h"
#include "support/workers.h"

namespace gpderiv {
namespace {

// Halves ranges of x until `accept(first, end)`, from left to right.
template <class Accept>
void bisect(const Series& series, const Width& width, const Accept& accept) {
  const double* x = series.x.data();
  std::vector<Index> ends{series.size()};
  for (Index first = 0; !ends.empty();) {
    const Index end = ends.back();
    if (width.between(x[first], x[end - 1]) <= width.most &&
        !series.trend.parts(x[first], x[end - 1]) && accept(first, end)) {
      first = end;
      ends.pop_back();
      continue;
    }
    const double middle = x[first] + (x[end - 1] - x[first]) / 2;
    ends.push_back((middle < x[end - 1]
                        ? std::upper_bound(x + first, x + end, middle)
                        : std::lower_bound(x + first, x + end, middle)) -
                   x);
  }
}

class CubicFit {
 public:
  CubicFit(const Series& series, Bin& bin) : series_(series), bin_(bin) {}

  GPDERIV_INLINE void run() {
    Lanes low = 0;
    Lanes high = 0;
    const double rate = bin_.half > 0 ? 1 / bin_.half : 0;
    const double* x = series_.x.data() + bin_.first;
    const Index rows = series_.values.rows();
    for (Index row = 0; row < rows; ++row) {
      const double* y = &series_.values(row, bin_.first);
      Lanes sums = 0;
      for (Index i = 0; i < bin_.count; ++i) {
        const double t = (x[i] - bin_.middle) * rate;
        const Lanes powers = Lanes(Lanes::Values{1, t, t * t, t * t * t}) *
                             series_.weight_at(bin_.first + i);
        sums += powers * y[i * rows];
        if (row > 0) continue;
        low += powers;
        high += powers * square(t * t);
      }
      if (row == 0 && !orthogonalise(low, high)) return;
      const Eigen::Vector4d cubic = solve(sums, row);
      double* residual = &bin_.residuals(0, row);
      for (Index i = 0; i < bin_.count; ++i) {
        const double t = (x[i] - bin_.middle) * rate;
        residual[i] = y[i * rows] - (cubic[0] + t * cubic[1]) -
                      t * t * (cubic[2] + t * cubic[3]);
      }
    }
    sound = true;
  }

  bool sound = false;

 private:
  // Golub and Welsch: the recurrence, from the Cholesky factor of the moments.
  bool orthogonalise(const Lanes& low, const Lanes& high) {
    constexpr double kLeastPivot = 1e-5;
    bin_.weight = low[0];
    if (bin_.fit == Bin::Fit::kMean) return true;
    for (int i = 0; i < Bin::kTerms; ++i) {
      for (int j = i; j <= Bin::kTerms; ++j) {
        double sum =
            (i + j < kLanes ? low[i + j] : high[i + j - kLanes]) / low[0];
        for (int k = 0; k < i; ++k) sum -= upper_(k, i) * upper_(k, j);
        if (j == i && !(sum > kLeastPivot)) return false;
        upper_(i, j) = j == i ? std::sqrt(sum) : sum / upper_(i, i);
      }
      bin_.diagonal[i] = upper_(i, i + 1) / upper_(i, i);
      if (i == 0) continue;
      bin_.diagonal[i] -= upper_(i - 1, i) / upper_(i - 1, i - 1);
      bin_.off_diagonal[i - 1] = upper_(i, i) / upper_(i - 1, i - 1);
    }
    return true;
  }

  // Sets the orthonormal coefficients, and returns those of 1, t, t^2 and t^3.
  Eigen::Vector4d solve(const Lanes& sums, Index row) {
    Eigen::Vector4d solution(sums[0], sums[1], sums[2], sums[3]);
    solution /= bin_.weight;
    const bool cubic = bin_.fit == Bin::Fit::kCubic;
    const auto upper =
        upper_.leftCols<Bin::kTerms>().triangularView<Eigen::Upper>();
    if (cubic) upper.transpose().solveInPlace(solution);
    bin_.coefficients.col(row) = solution;
    if (cubic) upper.solveInPlace(solution);
    return solution;
  }

  const Series& series_;
  Bin& bin_;
  Eigen::Matrix<double, Bin::kTerms, Bin::kTerms + 1> upper_;
};

}  // namespace

GaussRule gauss_rule(const Bin& bin) {
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix4d> jacobi;
  jacobi.computeFromTridiagonal(bin.diagonal, bin.off_diagonal);
  return {bin.middle + bin.half * jacobi.eigenvalues().array().max(-1).min(1),
          jacobi.eigenvectors()};
}

void for_each_bin(const Series& series, const Width& width,
                  const std::function<void(const Bin&)>& visit) {
  const double* x = series.x.data();
  Bin bin;
  bin.coefficients.resize(Bin::kTerms, series.values.rows());
  bisect(series, width, [&](Index first, Index end) {
    bin.first = first;
    bin.count = end - first;
    bin.half = (x[end - 1] - x[first]) / 2;
    bin.middle = x[first] + bin.half;
    bin.fit = bin.half == 0 && bin.count > 1 ? Bin::Fit::kMean
              : bin.count > Bin::kTerms      ? Bin::Fit::kCubic
                                             : Bin::Fit::kNone;
    if (bin.fit != Bin::Fit::kNone) {
      if (bin.residuals.rows() < bin.count) {
        bin.residuals.resize(bin.count + bin.count / 8, series.values.rows());
      }
      CubicFit fit(series, bin);
      run_in_lanes(fit);
      if (!fit.sound) return false;
    }
    visit(bin);
    if (first >> 12 != end >> 12) checkpoint();
    return true;
  });
}

Index count_bins(const Series& series, const Width& width) {
  Index bins = 0;
  bisect(series, width,
         [&](Index /*first*/, Index /*end*/) { return ++bins > 0; });
  return bins;
}

}  // namespace gpderiv
