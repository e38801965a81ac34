#include "posterior/subjects.h"

#include <map>
#include <string>
#include <utility>

#include "support/algebra.h"
#include "support/host.h"

namespace gpderiv {
namespace {

// Z - B Y, with no part for the trend, which the nodes carry exactly.
Matrix left_by_nodes(const Series& support, const Members& members, Index i) {
  const Series& rows = members.rows;
  Matrix left = Matrix::Zero(support.values.rows(), members.count(i));
  left.bottomRows(rows.values.rows()) =
      rows.values.middleCols(members.starts[i], left.cols());
  for (Index j = 0; j < left.cols(); ++j) {
    const auto [first, count, weights] =
        support.pooling->nodes.at(rows.x(0, members.starts[i] + j));
    for (Index a = 0; a < count; ++a) {
      left.col(j) -= weights[a] * support.values.col(first + a);
    }
  }
  return left;
}

}  // namespace

SubjectTerms::SubjectTerms(const Series& support, const Query& query) {
  const Pooling& pooling = *support.pooling;
  const Deviations& deviations = *pooling.deviations;
  const Members& members = *query.members;
  const Matrix prior = deviations.root(pooling.spread);
  const Index r = support.latent;
  // S / (1 - S), from the lengths of the latent columns.
  const Eigen::ArrayXd odds = times(support.values.topRows(r).cwiseAbs2(),
                                    support.known.cwiseInverse());
  std::map<Index, std::vector<Index>> asked;
  for (Index site = 0; site < query.size(); ++site) {
    asked[query.subject[site]].push_back(site);
  }
  means_.setZero(query.size(), support.columns());
  whitened_.setZero(deviations.size(), query.size());
  for (auto& [i, sites] : asked) {
    const Index first = members.starts[i];
    Matrix basis(deviations.size(), members.count(i));
    for (Index j = 0; j < basis.cols(); ++j) {
      basis.col(j) = deviations.at(members.rows.x(0, first + j), 0);
    }
    const Member member(basis, prior,
                        row_precisions(members.rows, pooling.spread.white,
                                       first, basis.cols()));
    Matrix gains = outer(member.gain, left_by_nodes(support, members, i));
    gains.leftCols(gains.cols() - 1) *= -1;
    gains.leftCols(r) *= (1 + 1 / odds).matrix().asDiagonal();
    const Matrix root = times(prior, member.whitener);
    for (const Index site : sites) {
      whitened_.col(site) = root.transpose().lazyProduct(
          deviations.at(query.sites.x(0, site), query.sites.order(0, site)));
      means_.row(site).tail(gains.cols()) =
          whitened_.col(site).transpose().lazyProduct(gains);
    }
    overlaps_.emplace_back(gains.leftCols(r) *
                           (1 + odds).rsqrt().matrix().asDiagonal());
    sites_.push_back(std::move(sites));
  }
}

Vector SubjectTerms::variances() const {
  Vector result = whitened_.colwise().squaredNorm();
  for (std::size_t i = 0; i < sites_.size(); ++i) {
    for (const Index site : sites_[i]) {
      result[site] -= overlaps_[i]
                          .transpose()
                          .lazyProduct(whitened_.col(site))
                          .squaredNorm();
    }
  }
  return result.cwiseMax(0);
}

Matrix SubjectTerms::loadings() const {
  constexpr Index kMostCoefficients = 5000;
  const Index k = whitened_.rows();
  const Index size = k * static_cast<Index>(sites_.size());
  if (size == 0) return Matrix::Zero(whitened_.cols(), 0);
  if (size > kMostCoefficients) {
    throw TooLarge("Joint results take at most " +
                   std::to_string(kMostCoefficients / k) +
                   " of this fit's subjects at a time. Ask about fewer.");
  }
  Matrix stacked(size, overlaps_.front().cols());
  for (std::size_t i = 0; i < sites_.size(); ++i) {
    stacked.middleRows(k * static_cast<Index>(i), k) = overlaps_[i];
  }
  const Matrix root = host::pivoted_root(Matrix::Identity(size, size) -
                                         outer(stacked, stacked));
  Matrix result = Matrix::Zero(whitened_.cols(), root.cols());
  for (std::size_t i = 0; i < sites_.size(); ++i) {
    for (const Index site : sites_[i]) {
      result.row(site) = whitened_.col(site).transpose().lazyProduct(
          root.middleRows(k * static_cast<Index>(i), k));
    }
  }
  return result;
}

}  // namespace gpderiv
