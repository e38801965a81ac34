// Summaries of a mixture of normal or Student laws on the line.
#ifndef GPDERIV_POSTERIOR_MIXTURE_H_
#define GPDERIV_POSTERIOR_MIXTURE_H_

#include <map>
#include <memory>
#include <vector>

#include "posterior/assembly.h"

namespace gpderiv {

struct Marginal {
  double estimate;
  double std_error;
  double conf_low = kMissing;
  double conf_high = kMissing;
  double p_positive = kMissing;
};

class Mixture {
 public:
  // A `level` of NaN asks only for the mean and standard deviation.
  Mixture(const std::vector<Component>& components, double level);
  ~Mixture();

  // One marginal for each column of the moments.
  std::vector<Marginal> summarise(const Moments& moments) const;

 private:
  class Law;
  struct Slice;
  Marginal summarise_one(const Slice& slice) const;
  std::pair<double, double> tail_and_density(const Slice& slice, double side,
                                             double at) const;
  double quantile(const Slice& slice, double side,
                  const Marginal& moments) const;

  const std::vector<Component>& components_;
  double tail_;
  std::map<double, std::unique_ptr<Law>> known_;
  std::vector<const Law*> laws_;
};

}  // namespace gpderiv

#endif  // GPDERIV_POSTERIOR_MIXTURE_H_
