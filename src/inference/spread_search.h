// The posterior of the spread between subjects. The population's curve is left
// free at some nodes, so this needs no model of the curve or of shared noise,
// and those are searched afterwards at little cost.
#ifndef GPDERIV_INFERENCE_SPREAD_SEARCH_H_
#define GPDERIV_INFERENCE_SPREAD_SEARCH_H_

#include <vector>

#include "data/elimination.h"
#include "inference/climb.h"
#include "inference/space.h"

namespace gpderiv {

// The coordinates are the logs of the variances, in the user's units, and of
// the length-scale, and Fisher's transform of the correlation.
class SpreadPosterior final : public Landscape {
 public:
  // `context` is that of the rows. The cohort and nodes must outlive it.
  SpreadPosterior(const Context& context, const Cohort& cohort,
                  const Nodes& nodes);

  Vector start() const;
  // In the cohort's units.
  Spread spread(const Vector& at) const;
  double log_prior(const Vector& at) const;
  std::vector<double> values(const Points& points) const override;
  std::vector<Slope> slopes(const Points& points) const override;
  Vector within(const Vector& at) const override {
    return at.cwiseMax(lower_).cwiseMin(upper_);
  }
  std::size_t width() const override { return 1; }

 private:
  Slope slope(const Vector& at) const;

  const Cohort& cohort_;
  const Nodes& nodes_;
  // In the user's units.
  double total_;
  double known_;
  Limits white_;
  Vector lower_;
  Vector upper_;
};

struct SpreadNode {
  Spread spread;
  double weight;
};

// A pair of nodes on each axis of a peak.
std::vector<SpreadNode> spread_nodes(const SpreadPosterior& posterior,
                                     const Peak& peak);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_SPREAD_SEARCH_H_
