#include "data/sample.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "data/sort.h"
#include "support/algebra.h"

namespace gpderiv {
namespace {

constexpr Index kChunkRows = 512;
// Statistics that only guide the search look at about this many points.
constexpr Index kGlance = 2000;

using Column = Eigen::Map<const Vector>;

void require_squarable(bool squarable) {
  if (!squarable) {
    throw std::invalid_argument(
        "The data are too large or too small to square in double precision. "
        "Rescale y to between 1e-90 and 1e90, and the range of x to between "
        "1e-40 and 1e40.");
  }
}

// Z'Z for the columns Z of a series.
Matrix cross_products(const Series& series) {
  constexpr Index kFewColumns = 8;
  const Index columns = series.columns();
  Matrix gram = Matrix::Zero(columns, columns);
  for (Index first = 0; first < series.size(); first += kChunkRows) {
    const Matrix chunk =
        series.design(first, std::min(kChunkRows, series.size() - first));
    if (columns > kFewColumns) {
      gram += outer(chunk.transpose(), chunk.transpose());
      continue;
    }
    for (Index j = 0; j < columns; ++j) {
      for (Index i = j; i < columns; ++i) {
        gram(i, j) += chunk.col(i).dot(chunk.col(j));
      }
    }
  }
  return gram.selfadjointView<Eigen::Lower>();
}

// Takes the least-squares fit from y, and scales what is left to variance 1.
void standardise(Sample& sample) {
  Series& series = sample.series;
  const Index p = series.columns() - 1;
  const Matrix gram = cross_products(series);
  Matrix design = gram.topLeftCorner(p, p);
  auto y = series.values.row(series.values.rows() - 1);
  require_squarable(gram.allFinite() && gram(p, p) <= 1e200 &&
                    (gram(p, p) >= 1e-200 || y.isZero(0)));
  const Vector lengths = design.diagonal().cwiseSqrt();
  if (!factorise(design) ||
      (design.diagonal().array() < 1e-7 * lengths.array()).any()) {
    throw std::invalid_argument(
        "The data cannot tell the terms of `trend` and `adjust` apart. Use a "
        "lower `trend` or fewer terms.");
  }
  sample.log_det_design = 2 * design.diagonal().array().log().sum();
  const Vector contrast = residual_weights(gram);
  double rss = 0;
  for (Index first = 0; first < series.size(); first += kChunkRows) {
    const Index count = std::min(kChunkRows, series.size() - first);
    const Vector residual = series.design(first, count) * contrast;
    y.segment(first, count) = residual.transpose();
    rss += residual.squaredNorm();
  }
  const double rounding = square(kEpsilon) * (gram(p, p) > 0 ? gram(p, p) : 1);
  const double unit = std::sqrt((rss + rounding) / series.rows());
  y *= 1 / unit;
  series.known /= square(unit);
  const Index rows = series.values.rows();
  series.remainder.gram = Matrix::Zero(rows, rows);
  sample.standard = {-contrast.head(p), unit};
  sample.rounding = rounding / square(unit);
}

// Copies the rows in order of x, and returns that order if it is needed.
std::vector<std::uint32_t> arrange(const Rows& rows, bool keep_rows,
                                   Series& series) {
  const Index n = rows.count;
  const Point& shift = series.trend.frame.shift;
  series.x.resize(rows.inputs, n);
  series.values.resize(rows.terms + 1, n);
  series.known.resize(rows.se != nullptr ? n : 0);
  std::vector<std::uint32_t> order;
  if (rows.inputs == 1 && !std::is_sorted(rows.x, rows.x + n)) {
    if (!keep_rows && rows.terms == 0 && rows.se == nullptr) {
      sort_pairs(rows.x, rows.y, n, series.x.data(), series.values.data());
      series.x.array() -= shift[0];
      return order;
    }
    order = sort_order(rows.x, n);
  }
  const auto gather = [&](const double* from, auto to, double less) {
    for (Index i = 0; i < n; ++i)
      to[i] = from[order.empty() ? i : order[i]] - less;
  };
  for (Index j = 0; j < rows.inputs; ++j) {
    gather(rows.x + j * n, series.x.row(j), shift[j]);
  }
  for (Index j = 0; j < rows.terms; ++j) {
    gather(rows.adjust + j * n, series.values.row(j), 0);
  }
  gather(rows.y, series.values.row(rows.terms), 0);
  if (rows.se != nullptr) gather(rows.se, series.known.data(), 0);
  series.known = series.known.array().square();
  return order;
}

double quantile(std::vector<double>& values, double probability) {
  const auto last = static_cast<double>(values.size() - 1);
  const auto at = values.begin() + static_cast<Index>(probability * last);
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

}  // namespace

Frame frame_of(const Rows& rows) {
  constexpr Index kMedianOf = 31;
  Frame frame{Point(rows.inputs), Point(rows.inputs), Point(rows.inputs)};
  for (Index j = 0; j < rows.inputs; ++j) {
    const Column x(rows.x + j * rows.count, rows.count);
    // A median stays among the bulk of x even beside a far outlier.
    std::vector<double> some;
    const Index stride = std::max<Index>(rows.count / kMedianOf, 1);
    for (Index i = 0; i < rows.count; i += stride) some.push_back(x[i]);
    frame.shift[j] = quantile(some, 0.5);
    const double lowest = x.minCoeff() - frame.shift[j];
    const double highest = x.maxCoeff() - frame.shift[j];
    frame.centre[j] = (lowest + highest) / 2;
    frame.span[j] = highest > lowest ? highest - lowest : 1;
  }
  return frame;
}

Sample prepare(const Rows& rows, int degree, bool keep_rows) {
  Sample sample;
  sample.series.trend = {degree, frame_of(rows)};
  const Point& span = sample.series.trend.frame.span;
  require_squarable((span.array() >= 1e-40 && span.array() < 1e40).all());
  std::vector<std::uint32_t> order = arrange(rows, keep_rows, sample.series);
  if (keep_rows) sample.rows = std::move(order);
  standardise(sample);
  return sample;
}

Scales measure(const Series& series) {
  const Index n = series.size();
  const auto y = series.values.row(series.values.rows() - 1);
  const double* x = series.x.data();
  Scales scales;
  if (series.known.size() > 0) {
    scales.known = series.known.mean();
    scales.least_known = series.known.minCoeff();
  }
  scales.distinct = static_cast<double>(n);
  scales.extent = series.trend.frame.span;
  if (series.x.rows() > 1) return scales;

  // The middle four fifths of x are safe from a far outlier.
  const double bulk = x[n - 1 - n / 10] - x[n / 10];
  if (bulk > 0) scales.extent[0] = std::min(scales.extent[0], 4 * bulk);
  const double tie = 1e-9 * scales.extent[0];
  Index ties = 0;
  for (Index i = 1; i < n; ++i) ties += x[i] - x[i - 1] <= tie ? 1 : 0;
  scales.distinct -= static_cast<double>(ties);
  scales.spacing = scales.extent[0] / std::max(scales.distinct - 1, 1.0);

  std::vector<double> gaps{scales.spacing};
  double sum = 0;
  double count = 0;
  for (Index i = 1; i < n; i += 1 + n / kGlance) {
    if (x[i] - x[i - 1] > tie) gaps.push_back(x[i] - x[i - 1]);
    if (i + 1 == n) break;
    // The miss of a line through the two neighbours.
    const double width = x[i + 1] - x[i - 1];
    const double right = width > tie ? (x[i] - x[i - 1]) / width : 0.5;
    sum += square((1 - right) * y[i - 1] + right * y[i + 1] - y[i]) /
           (square(1 - right) + square(right) + 1);
    ++count;
  }
  scales.short_gap = quantile(gaps, 0.25);
  if (sum > 0) scales.rough = sum / count;
  return scales;
}

}  // namespace gpderiv
