#include "data/sample.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "data/sort.h"
#include "support/algebra.h"

namespace gpderiv {
namespace {

// Statistics that only guide the search look at about this many points.
constexpr Index kGlance = 2000;

// On the scale of a link, so that pseudo-data that are all alike still have a
// unit.
constexpr double kLeastPseudoVariance = 1e-6;

constexpr Index kLongestLag = 128;
using Column = Eigen::Map<const Vector>;

void require_squarable(bool squarable) {
  if (!squarable) {
    throw Unfittable(
        "The data are too large or too small to square in double precision. "
        "Rescale y to between 1e-90 and 1e90, and the range of x to between "
        "1e-40 and 1e40.");
  }
}

// y <- y - X offset; returns the sum of the squares that are left.
double subtract(const Vector& offset, Series& series) {
  Vector contrast(offset.size() + 1);
  contrast << -offset, 1;
  double rss = 0;
  for (Index first = 0; first < series.size(); first += kChunkRows) {
    const Index count = std::min(kChunkRows, series.size() - first);
    const Vector residual = series.design(first, count) * contrast;
    series.y().segment(first, count) = residual.transpose();
    rss += residual.squaredNorm();
  }
  return rss;
}

void rescale(const Standard& standard, Series& series) {
  series.y() *= 1 / standard.unit;
  series.known /= square(standard.unit);
  series.remainder.gram.setZero(series.values.rows(), series.values.rows());
  series.standard = standard;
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
    if (!keep_rows && rows.terms == 0 && rows.se == nullptr &&
        rows.subjects == 0) {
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
  for (Index i = 0; rows.subjects > 0 && i < n; ++i) {
    series.subject.push_back(
        static_cast<Index>(rows.subject[order.empty() ? i : order[i]]) - 1);
  }
  return order;
}

double quantile(std::vector<double>& values, double probability) {
  const auto last = static_cast<double>(values.size() - 1);
  return ranked(values, static_cast<std::size_t>(probability * last));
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

Sorted sort_rows(const Rows& rows, bool keep_rows) {
  Sorted sorted;
  sorted.series.trend.frame = frame_of(rows);
  const Point& span = sorted.series.trend.frame.span;
  require_squarable((span.array() >= 1e-40 && span.array() < 1e40).all());
  std::vector<std::uint32_t> order = arrange(rows, keep_rows, sorted.series);
  if (keep_rows) sorted.rows = std::move(order);
  return sorted;
}

// Pseudo-data are weighted, since those that say nothing may lie anywhere.
Sample standardise(Series raw, bool pseudo) {
  Sample sample{std::move(raw)};
  Series& series = sample.series;
  const Index p = series.columns() - 1;
  sample.pseudo = pseudo;
  Vector weights;
  if (pseudo) {
    weights = series.weight.size() > 0 && series.known.size() == 0
                  ? series.weight
                  : series.known.cwiseMax(1e-300).cwiseInverse();
    weights = (weights / weights.mean()).cwiseMax(1e-8);
  }
  const Matrix gram = series.cross_products(weights);
  Matrix design = gram.topLeftCorner(p, p);
  const auto y = series.y();
  require_squarable(gram.allFinite() && gram(p, p) <= 1e200 &&
                    (gram(p, p) >= 1e-200 || y.isZero(0)));
  const Vector lengths = design.diagonal().cwiseSqrt();
  if (!factorise(design) ||
      (design.diagonal().array() < 1e-7 * lengths.array()).any()) {
    throw Unfittable(
        "The data cannot tell the terms of `trend` and `adjust` apart. Use a "
        "lower `trend` or fewer terms" +
        std::string(series.trend.breaks.empty()
                        ? "."
                        : ", or leave more values of x between `breaks`."));
  }
  sample.log_det_design = log_det_of(design);
  const Vector offset = -residual_weights(gram).head(p);
  double rss = subtract(offset, series);
  if (pseudo)
    rss = y.cwiseAbs2().dot(weights) + series.rows() * kLeastPseudoVariance;
  // Rounding errors follow a pattern, so they do not average out over the rows.
  const double rounding =
      square(kEpsilon) * series.rows() * (gram(p, p) > 0 ? gram(p, p) : 1);
  const double unit = std::sqrt((rss + rounding) / series.rows());
  rescale({offset, unit}, series);
  sample.rounding = rounding / square(unit);
  return sample;
}

void standardise_as(const Standard& standard, Series& series) {
  subtract(standard.offset, series);
  rescale(standard, series);
}

void standardise_further(const Standard& further, Series& series) {
  const Standard first = series.standard;
  standardise_as(further, series);
  series.standard = {first.offset + first.unit * further.offset,
                     first.unit * further.unit};
}

Standard standard_of_rows(const Series& nodes) {
  const Vector& all = nodes.standard.offset;
  Vector offset = all.tail(all.size() - nodes.latent);
  offset.head(nodes.trend.size()) = all.head(nodes.trend.size());
  return {offset, nodes.standard.unit};
}

// The variance of white noise that would miss the line through the points `lag`
// places to either side by as much. It rests on the smaller four fifths of the
// misses, so outliers and narrow features do not count, unless they are all.
double scatter_at(const Series& series, Index lag, double tie) {
  constexpr double kKept = 0.8;
  constexpr double kKeptMeanSquare = 0.438;  // Of a standard normal.
  const double* x = series.x.data();
  const auto y = series.y();
  const Index stride = 1 + series.size() / (lag == 1 ? kGlance : kGlance / 4);
  std::vector<double> squares;
  for (Index i = lag; i + lag < series.size(); i += stride) {
    const double width = x[i + lag] - x[i - lag];
    const double right = width > tie ? (x[i] - x[i - lag]) / width : 0.5;
    squares.push_back(
        square((1 - right) * y[i - lag] + right * y[i + lag] - y[i]) /
        (square(1 - right) / series.weight_at(i - lag) +
         square(right) / series.weight_at(i + lag) + 1 / series.weight_at(i)));
  }
  if (squares.empty()) return 0;
  quantile(squares, kKept);
  const Column all(squares.data(), static_cast<Index>(squares.size()));
  const double robust =
      all.head(1 +
               static_cast<Index>(kKept * static_cast<double>(all.size() - 1)))
          .mean() /
      kKeptMeanSquare;
  return robust > 1e-12 * all.mean() ? robust : all.mean();
}

std::vector<double> scatter_by_lag(const Series& series, double tie,
                                   Index longest) {
  std::vector<double> scatter;
  for (Index lag = 1; lag == 1 || (lag <= longest && 4 * lag < series.size());
       lag *= 2) {
    scatter.push_back(scatter_at(series, lag, tie));
  }
  return scatter;
}

Scales measure(const Series& series) {
  const Index n = series.size();
  const double* x = series.x.data();
  Scales scales;
  scales.unit = series.standard.unit;
  scales.rows = series.rows();
  scales.weight = std::max(scales.rows, series.weight.sum());
  if (series.known.size() > 0) {
    scales.prior_known = scales.known = series.known.mean();
    scales.least_known = series.known.minCoeff();
  }
  scales.distinct = static_cast<double>(n);
  scales.extent = scales.span = series.trend.frame.span;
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
  for (Index i = 1; i < n; i += 1 + n / kGlance) {
    if (x[i] - x[i - 1] > tie) gaps.push_back(x[i] - x[i - 1]);
  }
  scales.short_gap = quantile(gaps, 0.25);
  const std::vector<double> scatter = scatter_by_lag(series, tie, kLongestLag);
  if (scatter.front() > 0) scales.scatter = scatter;
  return scales;
}

}  // namespace gpderiv
