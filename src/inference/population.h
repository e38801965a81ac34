// A trial's subjects: the spread between them, and the series of nodes on which
// their population's curve is then searched.
#ifndef GPDERIV_INFERENCE_POPULATION_H_
#define GPDERIV_INFERENCE_POPULATION_H_

#include <memory>
#include <optional>
#include <vector>

#include "inference/spread_search.h"
#include "posterior/posterior.h"

namespace gpderiv {

class Population {
 public:
  // Measures `sample` anew, against the population's own variation. A `guide`
  // has like rows, and gives the shapes of its deviations unless `reshape`.
  Population(const Model& model, Sample& sample, Index subjects, Index bins,
             const Population* guide, bool reshape);

  const std::shared_ptr<const Series>& nodes() const { return nodes_; }
  const std::shared_ptr<Members>& members() const { return cohort_.members; }
  // For the search of the nodes.
  Context context() const;
  // What the spread's prior and its uncertainty add to the log evidence.
  double log_volume() const { return log_volume_; }
  int parameters() const { return static_cast<int>(peak_.at.size()); }
  // How far bins move a curve's posterior mean, in its standard deviations.
  double binning_error(const Kernel& kernel, const Hyper& hyper) const;
  // Other values for the same rows, pooled with the same spread.
  std::pair<Series, std::shared_ptr<const Members>> pool(
      const Series& rows) const;
  // Shares the components' weights among values of the spread.
  void average_over_spread(const Series& rows,
                           const std::vector<Engine>& engines,
                           Posterior& posterior) const;

 private:
  void shape_deviations(const Series& rows);
  Peak find_spread(const Series& rows, const Population* guide) const;
  Nodes free_nodes(const Series& rows) const;
  Series pool(const Series& rows, const Cohort& cohort,
              const Spread& spread) const;

  Context of_rows_;
  Cohort cohort_;
  Index bins_;
  Nodes free_nodes_;
  Peak peak_;
  double log_volume_;
  std::shared_ptr<const Series> nodes_;
};

// Whether the subjects of sorted rows are seen at the same x often enough
// for noise that they share to be weighed.
bool shares_places(const Series& rows, Index subjects);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_POPULATION_H_
