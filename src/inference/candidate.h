// One kernel with one model of the noise.
#ifndef GPDERIV_INFERENCE_CANDIDATE_H_
#define GPDERIV_INFERENCE_CANDIDATE_H_

#include <memory>
#include <optional>
#include <vector>

#include "data/pyramid.h"
#include "inference/quadrature.h"

namespace gpderiv {

// The data that a candidate is fitted to.
struct Ground {
  std::shared_ptr<Pyramid> pyramid;
  // Set to keep to one level, whatever its error.
  std::optional<int> level = {};
  // Set if the pyramid's weights hold this noise. Integrating over the noise's
  // own parameters then added `log_volume` to the evidence.
  std::optional<Setting> noise = {};
  double log_volume = 0;
  // Smooth terms already taken from the series.
  double absorbed = 0;
};

// The best point for each guess at the noise, in rows from the smoothest f to
// the roughest.
using Scan = std::vector<std::vector<Peak>>;

class Candidate {
 public:
  Candidate(const Context& context, const Engine& engine,
            const KernelSpec& spec, NoiseKind kind, Ground ground);

  // Has the search start from the peaks that another kernel found with the same
  // noise, if both have a length-scale.
  void follow(const Candidate& leader);
  // Lets the search stop once this evidence is plainly out of reach.
  void give_up_below(double log_evidence);
  // Finds the peaks, and a first value of the evidence.
  void search();
  // Finds the empirical-Bayes optimum and, if `averaged`, the nodes.
  void finish(bool averaged);

  NoiseKind kind() const { return space_.kind(); }
  const Engine& engine() const { return engine_; }
  const Ground& ground() const { return ground_; }
  std::shared_ptr<const Series> support() const;
  int parameters() const;

  // The highest that the search found.
  Setting peak() const { return setting_at(peaks_.front()); }

  // For "eb", the likelihood less a charge for each parameter of the noise.
  double log_evidence = -kInfinity;
  Evaluation optimum;
  // For each peak, its nodes.
  std::vector<std::vector<Node>> nodes;
  double df = 0;
  // Of Student's t, if the scale is integrated over.
  double dof = kInfinity;
  // The reduction's error, in posterior standard deviations.
  double error = 0;

 private:
  // A peak this far below the best, in log units, is not worth refining.
  static constexpr double kHopeless = 7;
  // For a climb that guides the search, or a costly one that has no weight.
  static constexpr double kLooseTolerance = 0.5;

  Objective objective(int level, bool bayes) const;
  // The same for climbing, on the lean series while there is one.
  Objective quick(int level, bool bayes) const;
  void set_adjust_aside();
  bool confirm(Peak& peak);
  Setting setting_at(const Peak& peak) const {
    return space_.setting(space_.clamp(peak.at));
  }
  double reduction_error(const Setting& setting, int level) const;
  int level_for(const Objective::Points& points, int from, int to) const;
  int start_level() const;
  Peak best_of(const Objective::Points& points, int level) const;
  Scan scan(const std::vector<Setting>& noises) const;
  bool may_mislead(const Scan& bests) const;
  std::vector<Peak> rescan(Scan bests) const;
  std::vector<Peak> scan_thinned();
  std::vector<Peak> promising(std::vector<Peak> starts) const;
  std::vector<Peak> find_starts();
  Peak refine(Peak peak, int& level);
  int noise_parameters() const;
  std::vector<Index> uncertain_axes(const Peak& peak) const;
  void average();
  void maximise(double tolerance);

  const Context& context_;
  const Engine& engine_;
  Ground ground_;
  Space space_;
  bool bayes_;
  int level_ = 0;
  double least_useful_ = -kInfinity;  // Of a peak's value.
  std::optional<Series> lean_;
  std::vector<Setting> hints_;
  std::vector<Peak> peaks_;
};

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_CANDIDATE_H_
