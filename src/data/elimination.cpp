#include "data/elimination.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "support/algebra.h"
#include "support/workers.h"

namespace gpderiv {
namespace {

// Subjects whose gains are multiplied out together.
constexpr Index kSubjectsAtOnce = 32;

}  // namespace

Cohort::Cohort(const Series& rows, Index subjects,
               std::shared_ptr<const Deviations> deviations)
    : members(std::make_shared<Members>(gather(rows, subjects))),
      deviations(std::move(deviations)),
      basis(this->deviations->size(), rows.size()) {
  for (Index j = 0; j < rows.size(); ++j) {
    basis.col(j) = this->deviations->at(members->rows.x(0, j), 0);
  }
}

Elimination::Elimination(const Cohort& cohort, const Nodes& nodes,
                         const Spread& spread)
    : cohort_(cohort),
      nodes_(nodes),
      spread_(spread),
      prior_(cohort.deviations->root(spread)),
      by_nodes_(nodes.edges.size() < nodes.x.size() ||
                nodes.size() <= cohort.members->size() * prior_.rows()) {
  // A term that the nodes already hold keeps this share of its information.
  constexpr double kRidge = 1e-9;
  Matrix products = plain_products();
  const Index m = nodes.size();
  const Index p = cohort.members->rows.values.rows() - 1;
  const Vector ridge = kRidge * products.diagonal().segment(m, p);
  diagonal_ = products.diagonal().head(m);
  by_nodes_ ? solve_by_nodes(products) : solve_by_subjects(products);
  if (!std::isfinite(remainder_.log_det)) return;
  remainder_.gram = products.bottomRightCorner(p + 1, p + 1) -
                    times(products.bottomLeftCorner(p + 1, m), data_);
  remainder_.rows = static_cast<double>(cohort.basis.cols() - m);
  Matrix lower = remainder_.gram.topLeftCorner(p, p);
  lower.diagonal() += ridge;
  if (!factorise(lower)) return;
  const Matrix root = inverse_root(lower);
  const Vector explained =
      times(root.transpose(), remainder_.gram.col(p).head(p));
  contrasts_.setIdentity(p + 1, p + 1);
  contrasts_.topLeftCorner(p, p) = root;
  contrasts_.col(p).head(p) = -times(root, explained);
  rss_ = std::max(remainder_.gram(p, p) - explained.squaredNorm(), 0.0);
  deviance_ =
      remainder_.log_det + rss_ + 2 * lower.diagonal().array().log().sum();
}

Member Elimination::member(Index i) const {
  const Members& members = *cohort_.members;
  const Index first = members.starts[i];
  return {cohort_.basis.middleCols(first, members.count(i)), prior_,
          row_precisions(members.rows, spread_.white, first, members.count(i))};
}

// A subject's gain on each column of B and Z.
Matrix Elimination::loads(Index i, const Member& member) const {
  const Members& members = *cohort_.members;
  const Matrix& values = members.rows.values;
  Matrix result = Matrix::Zero(prior_.rows(), nodes_.size() + values.rows());
  for (Index j = 0; j < members.count(i); ++j) {
    const Index row = members.starts[i] + j;
    const Nodes::Weights weights = nodes_.at(members.rows.x(0, row));
    for (Index a = 0; a < weights.count; ++a) {
      result.col(weights.first + a) += weights.values[a] * member.gain.col(j);
    }
    for (Index c = 0; c < values.rows(); ++c) {
      result.col(nodes_.size() + c) += values(c, row) * member.gain.col(j);
    }
  }
  return result;
}

Matrix Elimination::stacked_loads(Index first, Index end,
                                  double& log_det) const {
  const Index k = prior_.rows();
  Matrix result((end - first) * k,
                nodes_.size() + cohort_.members->rows.values.rows());
  for (Index i = first; i < end; ++i) {
    const Member own = member(i);
    log_det += own.log_det;
    result.middleRows((i - first) * k, k) = loads(i, own);
  }
  return result;
}

// Of the columns of B and Z, under the rows' own noise alone.
Matrix Elimination::plain_products() const {
  const Series& rows = cohort_.members->rows;
  const Index m = nodes_.size();
  const Index c = rows.values.rows();
  const Vector precisions = row_precisions(rows, spread_.white, 0, rows.size());
  Matrix products = Matrix::Zero(m + c, m + c);
  for (Index j = 0; j < rows.size(); ++j) {
    const auto [first, count, weights] = nodes_.at(rows.x(0, j));
    for (Index a = 0; a < count; ++a) {
      const double weight = precisions[j] * weights[a];
      for (Index b = a; b < count; ++b) {
        products(first + b, first + a) += weight * weights[b];
      }
      products.col(first + a).tail(c) += weight * rows.values.col(j);
    }
  }
  products.bottomRightCorner(c, c) =
      outer(rows.values * precisions.asDiagonal(), rows.values);
  return products.selfadjointView<Eigen::Lower>();
}

// The parts depend on the number of subjects alone, so that threads change no
// digit.
Matrix Elimination::sum_over_parts(
    const std::function<Matrix(Index, Index)>& part) const {
  const Index subjects = cohort_.members->size();
  const Index parts = subjects < 2 * kSubjectsAtOnce ? 1 : 2;
  std::vector<Matrix> sums(parts);
  for_each_task(sums.size(), true, [&](std::size_t task) {
    const auto index = static_cast<Index>(task);
    const Index end = (index + 1) * subjects / parts;
    for (Index i = index * subjects / parts; i < end; i += kSubjectsAtOnce) {
      const Matrix more = part(i, std::min(i + kSubjectsAtOnce, end));
      sums[task] = sums[task].size() > 0 ? Matrix(sums[task] + more) : more;
      checkpoint();
    }
  });
  return parts > 1 ? Matrix(sums[0] + sums[1]) : sums[0];
}

void Elimination::solve_by_nodes(Matrix& products) {
  const Index m = nodes_.size();
  const Index size = products.rows();
  // The log-determinant rides in a further column.
  const Matrix taken = sum_over_parts([&](Index first, Index end) {
    Matrix sums = Matrix::Zero(size, size + 1);
    sums.leftCols(size) = gram_of(stacked_loads(first, end, sums(0, size)));
    return sums;
  });
  products -= taken.leftCols(size);
  const Vector unit = diagonal_.cwiseSqrt().cwiseInverse();
  overlap_ = unit.asDiagonal() * taken.topLeftCorner(m, m) * unit.asDiagonal();
  Matrix lower = products.topLeftCorner(m, m);
  remainder_.log_det = kInfinity;
  if (!factorise(lower)) return;
  remainder_.log_det =
      taken(0, size) + 2 * lower.diagonal().array().log().sum();
  inverse_root_ = inverse_root(lower);
  data_ = times(inverse_root_, times(inverse_root_.transpose(),
                                     products.topRightCorner(m, size - m)));
}

// By Woodbury's identity, (I - U'U)^-1 = I + U'(I - U U')^-1 U.
void Elimination::solve_by_subjects(Matrix& products) {
  const Index m = nodes_.size();
  const Index c = products.rows() - m;
  double log_det = diagonal_.array().log().sum();
  const Matrix all = stacked_loads(0, cohort_.members->size(), log_det);
  products.bottomRows(c) -= times(all.rightCols(c).transpose(), all);
  const Vector unit = diagonal_.cwiseSqrt().cwiseInverse();
  gains_ = all.leftCols(m) * unit.asDiagonal();
  overlap_ = gram_of(gains_.transpose());
  Matrix lower = Matrix::Identity(all.rows(), all.rows()) - overlap_;
  remainder_.log_det = kInfinity;
  if (!factorise(lower)) return;
  remainder_.log_det = log_det + 2 * lower.diagonal().array().log().sum();
  inverse_root_ = inverse_root(lower);
  const Matrix scaled =
      unit.asDiagonal() * products.bottomLeftCorner(c, m).transpose();
  const Matrix solved = times(
      inverse_root_, times(inverse_root_.transpose(), times(gains_, scaled)));
  data_ = unit.asDiagonal() * (scaled + times(gains_.transpose(), solved));
}

Vector Elimination::node_values() const {
  return times(data_, contrasts_.rightCols(1));
}

double Elimination::scale_slope() const {
  return remainder_.rows - static_cast<double>(contrasts_.cols() - 1) - rss_;
}

// H sums I - E[v v'] over the subjects' standard normal coefficients v.
Matrix Elimination::root_slope() const {
  const Index m = nodes_.size();
  const Index k = prior_.rows();
  return sum_over_parts([&](Index first, Index end) {
    Matrix sum = Matrix::Identity(k, k) * static_cast<double>(end - first);
    for (Index i = first; i < end; ++i) {
      const Member own = member(i);
      const Matrix all = loads(i, own);
      const Matrix left =
          times(all.rightCols(data_.cols()) - times(all.leftCols(m), data_),
                contrasts_);
      const Matrix doubt = by_nodes_ ? times(all.leftCols(m), inverse_root_)
                                     : inverse_root_.middleRows(i * k, k);
      Matrix moments = outer(doubt, doubt) + outer(left, left);
      if (by_nodes_) moments.diagonal().array() += 1;
      sum -= outer(times(own.whitener, moments), own.whitener);
    }
    return sum;
  });
}

// If U'U = Q S Q', then W = D^-1/2 Q (S / (1 - S))^1/2.
Series Elimination::reduced(bool shared, double tol) const {
  const Spectrum parts = spectrum(overlap_);
  const Index r = (parts.values.array() > std::max(tol, 1e-11)).count();
  const Eigen::ArrayXd shares = parts.values.tail(r).array().min(1 - 1e-14);
  const Matrix vectors = parts.vectors.rightCols(r);
  const Matrix scaled =
      by_nodes_ ? Matrix(vectors * shares.sqrt().matrix().asDiagonal())
                : times(gains_.transpose(), vectors);
  const Series& rows = cohort_.members->rows;
  const Index c = data_.cols();
  Series series;
  series.x = Eigen::Map<const Matrix>(nodes_.x.data(), 1, nodes_.size());
  series.known = diagonal_.cwiseInverse();
  series.values.resize(r + c, nodes_.size());
  series.values.topRows(r) = (1 - shares).rsqrt().matrix().asDiagonal() *
                             scaled.transpose() *
                             series.known.cwiseSqrt().asDiagonal();
  series.values.bottomRows(c) = data_.transpose();
  series.trend = rows.trend;
  series.latent = r;
  series.standard = {Vector::Zero(series.columns() - 1), rows.standard.unit};
  series.standard.offset.head(rows.trend.size()) =
      rows.standard.offset.head(rows.trend.size());
  series.standard.offset.tail(c - 1) = rows.standard.offset.tail(c - 1);
  series.remainder = {Matrix::Identity(r + c, r + c),
                      remainder_.rows + static_cast<double>(r),
                      remainder_.log_det};
  series.remainder.gram.bottomRightCorner(c, c) = remainder_.gram;
  series.pooling = std::make_shared<const Pooling>(
      Pooling{cohort_.deviations, spread_, nodes_, shared});
  return series;
}

}  // namespace gpderiv
