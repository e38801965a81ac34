#include "data/elimination.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "support/algebra.h"
#include "support/workers.h"

namespace gpderiv {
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
  deviance_ = remainder_.log_det + rss_ + log_det_of(lower);
}

Member Elimination::member(Index i) const {
  const Members& members = *cohort_.members;
  const Index first = members.starts[i];
  return {cohort_.basis.middleCols(first, members.count(i)), prior_,
          row_precisions(members.rows, spread_.white, first, members.count(i))};
}

Elimination::Loads Elimination::loads(Index i, const Member& member) const {
  const Members& members = *cohort_.members;
  const Matrix& values = members.rows.values;
  const Index c = values.rows();
  Loads result{{},
               Matrix::Zero(prior_.rows(),
                            std::min(4 * members.count(i), nodes_.size()) + c)};
  std::vector<Index>& columns = result.columns;
  for (Index j = 0; j < members.count(i); ++j) {
    const auto [first, count, weights] =
        nodes_.at(members.rows.x(0, members.starts[i] + j));
    const bool is_new = columns.empty() || columns.back() < first;
    for (Index a = 0; is_new && a < count; ++a) columns.push_back(first + a);
    for (Index a = 0; a < count; ++a) {
      result.gains.col(static_cast<Index>(columns.size()) - count + a) +=
          weights[a] * member.gain.col(j);
    }
  }
  for (Index k = 0; k < c; ++k) columns.push_back(nodes_.size() + k);
  result.gains.conservativeResize(Eigen::NoChange,
                                  static_cast<Index>(columns.size()));
  result.gains.rightCols(c) = member.gain.lazyProduct(
      values.middleCols(members.starts[i], members.count(i)).transpose());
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

// In two halves whatever the threads, so that they change no digit.
Matrix Elimination::sum_over_subjects(
    Index rows, Index columns,
    const std::function<void(Index, Matrix&)>& add) const {
  constexpr Index kWorthThreads = 60;
  const Index subjects = cohort_.members->size();
  std::vector<Matrix> sums(2, Matrix::Zero(rows, columns));
  for_each_task(2, subjects > kWorthThreads, [&](std::size_t half) {
    for (auto i = static_cast<Index>(half); i < subjects; i += 2) {
      add(i, sums[half]);
      if (i % 256 < 2) checkpoint();
    }
  });
  return sums[0] + sums[1];
}

void Elimination::solve_by_nodes(Matrix& products) {
  const Index m = nodes_.size();
  const Index size = products.rows();
  // The log-determinant rides in a further column.
  const Matrix taken =
      sum_over_subjects(size, size + 1, [&](Index i, Matrix& sums) {
        const Member own = member(i);
        const auto [columns, gains] = loads(i, own);
        const Matrix gram = gram_of(gains);
        for (Index b = 0; b < gram.cols(); ++b) {
          for (Index a = 0; a < gram.rows(); ++a)
            sums(columns[a], columns[b]) += gram(a, b);
        }
        sums(0, size) += own.log_det;
      });
  products -= taken.leftCols(size);
  const Vector unit = diagonal_.cwiseSqrt().cwiseInverse();
  overlap_ = unit.asDiagonal() * taken.topLeftCorner(m, m) * unit.asDiagonal();
  Matrix lower = products.topLeftCorner(m, m);
  remainder_.log_det = kInfinity;
  if (!factorise(lower)) return;
  remainder_.log_det = taken(0, size) + log_det_of(lower);
  inverse_ = gram_of(inverse_root(lower).transpose());
  data_ = times(inverse_, products.topRightCorner(m, size - m));
}

// By Woodbury's identity, (I - U'U)^-1 = I + U'(I - U U')^-1 U.
void Elimination::solve_by_subjects(Matrix& products) {
  const Index m = nodes_.size();
  const Index c = products.rows() - m;
  double log_det = diagonal_.array().log().sum();
  const Index k = prior_.rows();
  Matrix all = Matrix::Zero(cohort_.members->size() * k, m + c);
  for (Index i = 0; i < cohort_.members->size(); ++i) {
    const Member own = member(i);
    const auto [columns, gains] = loads(i, own);
    for (Index a = 0; a < gains.cols(); ++a)
      all.col(columns[a]).segment(i * k, k) = gains.col(a);
    log_det += own.log_det;
  }
  products.bottomRows(c) -= times(all.rightCols(c).transpose(), all);
  const Vector unit = diagonal_.cwiseSqrt().cwiseInverse();
  gains_ = all.leftCols(m) * unit.asDiagonal();
  overlap_ = gram_of(gains_.transpose());
  Matrix lower = Matrix::Identity(all.rows(), all.rows()) - overlap_;
  remainder_.log_det = kInfinity;
  if (!factorise(lower)) return;
  remainder_.log_det = log_det + log_det_of(lower);
  inverse_ = gram_of(inverse_root(lower).transpose());
  const Matrix scaled =
      unit.asDiagonal() * products.bottomLeftCorner(c, m).transpose();
  const Matrix solved = times(inverse_, times(gains_, scaled));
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
  const Index k = prior_.rows();
  const Index c = data_.cols();
  return sum_over_subjects(k, k, [&](Index i, Matrix& sum) {
    const Member own = member(i);
    const Loads all = loads(i, own);
    const Index touched = all.gains.cols() - c;
    const Matrix gains = all.gains.leftCols(touched);
    Matrix left = all.gains.rightCols(c);
    for (Index a = 0; a < touched; ++a)
      left -= gains.col(a).lazyProduct(data_.row(all.columns[a]));
    left = times(left, contrasts_);
    Matrix moments = outer(left, left);
    if (by_nodes_) {
      const Matrix doubt =
          Matrix::NullaryExpr(touched, touched, [&](Index a, Index b) {
            return inverse_(all.columns[a], all.columns[b]);
          });
      moments += outer(outer(gains, doubt), gains) + Matrix::Identity(k, k);
    } else {
      moments += inverse_.block(i * k, i * k, k, k);
    }
    sum += Matrix::Identity(k, k) -
           outer(times(own.whitener, moments), own.whitener);
  });
}

// If U'U = Q S Q', then W = D^-1/2 Q (S / (1 - S))^1/2.
Series Elimination::reduced(bool shared, double tol) const {
  const Spectrum parts = spectrum(overlap_);
  const Index r = (parts.values.array() > std::max(square(tol), 1e-11)).count();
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
