#include "data/reduce.h"

#include <algorithm>

#include "support/algebra.h"

namespace gpderiv {
namespace {

class Reducer {
 public:
  explicit Reducer(const Series& series)
      : series_(series), rows_(series.values.rows()) {}

  void add(const Bin& bin) {
    for (Index j = 0; series_.scale.size() > 0 && j < bin.terms(); ++j) {
      scales_.push_back(series_.scale[bin.first + (2 * j + 1) * bin.count /
                                                      (2 * bin.terms())]);
    }
    if (bin.fit == Bin::Fit::kNone) {
      for (Index i = bin.first; i < bin.first + bin.count; ++i) {
        add_node(series_.x(0, i), series_.weight_at(i), series_.values.col(i));
      }
      return;
    }
    add_loss(bin);
    if (bin.fit == Bin::Fit::kMean) {
      return add_node(bin.middle, bin.weight, bin.coefficients.row(0));
    }
    result_.widest = std::max(result_.widest, 2 * bin.half);
    result_.heaviest = std::max(result_.heaviest, bin.weight);
    result_.spans.push_back(
        {bin.middle - bin.half, bin.middle + bin.half, bin.weight});
    const GaussRule rule = gauss_rule(bin);
    for (Index j = 0; j < Bin::kTerms; ++j) {
      const auto vector = rule.vectors.col(j);
      add_node(rule.places[j], bin.weight * square(vector[0]),
               bin.coefficients.transpose().lazyProduct(vector) / vector[0]);
    }
  }

  Reduction finish() {
    const auto nodes = static_cast<Index>(x_.size());
    Series reduced{
        Eigen::Map<Matrix>(x_.data(), 1, nodes),
        Eigen::Map<Matrix>(values_.data(), rows_, nodes),
        Eigen::Map<Vector>(weights_.data(), nodes),
        Vector(),
        Eigen::Map<Vector>(scales_.data(), static_cast<Index>(scales_.size())),
        series_.trend,
        series_.standard,
        series_.remainder,
        series_.folded};
    const Eigen::Map<Matrix> grams(grams_.data(), rows_ * rows_,
                                   static_cast<Index>(result_.losses.size()));
    const Vector sum = grams.rowwise().sum();
    reduced.remainder.gram +=
        Eigen::Map<const Matrix>(sum.data(), rows_, rows_);
    reduced.remainder.rows += static_cast<double>(series_.size() - nodes);
    reduced.remainder.log_det +=
        log_product(reduced.weight) - log_product(series_.weight);

    result_.response = residual_weights(reduced.remainder.gram);
    const Matrix pairs = outer(result_.response, result_.response);
    const Eigen::Map<const Vector> flat(pairs.data(), pairs.size());
    for (Index k = 0; k < grams.cols(); ++k) {
      result_.losses[k].rss = grams.col(k).dot(flat);
      result_.lost.rss += result_.losses[k].rss;
      result_.lost.dof += result_.losses[k].dof;
    }
    result_.series = std::make_shared<const Series>(std::move(reduced));
    return std::move(result_);
  }

 private:
  template <class Values>
  void add_node(double x, double weight, const Values& values) {
    x_.push_back(x_.empty() ? x : std::max(x, x_.back()));
    weights_.push_back(weight);
    for (Index row = 0; row < rows_; ++row)
      values_.push_back(values.coeff(row));
  }

  void add_loss(const Bin& bin) {
    // With many terms, neighbouring bins share a record, to bound the memory.
    if (grams_.size() < static_cast<std::size_t>(kFreeEntries + bin.first)) {
      grams_.resize(grams_.size() + rows_ * rows_, 0);
      result_.losses.push_back({0, 0});
    }
    add_gram(bin.residuals.topRows(bin.count),
             series_.weight.size() > 0 ? &series_.weight[bin.first] : nullptr,
             Eigen::Map<Matrix>(&grams_[grams_.size() - rows_ * rows_], rows_,
                                rows_));
    result_.losses.back().dof += static_cast<double>(bin.count - bin.terms());
  }

  static constexpr Index kFreeEntries = 100000;

  const Series& series_;
  Index rows_;

  std::vector<double> x_;
  std::vector<double> weights_;
  std::vector<double> scales_;
  std::vector<double> values_;
  std::vector<double> grams_;
  Reduction result_;
};

}  // namespace

Reduction reduce(const Series& series, const Width& width) {
  Reducer reducer(series);
  for_each_bin(series, width, [&](const Bin& bin) { reducer.add(bin); });
  return reducer.finish();
}

}  // namespace gpderiv
