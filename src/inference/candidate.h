// One kernel with one model of the noise: its modes, and nodes about them.
#ifndef GPDERIV_INFERENCE_CANDIDATE_H_
#define GPDERIV_INFERENCE_CANDIDATE_H_

#include <memory>
#include <optional>
#include <vector>

#include "data/pyramid.h"
#include "inference/quadrature.h"
#include "inference/starts.h"

namespace gpderiv {

// The data that a candidate is fitted to.
struct Data {
  std::shared_ptr<Pyramid> pyramid;
  // Scans go no finer than the first level, and nothing past the second.
  int scan_level;
  int finest_level = Pyramid::kExact;
  // Set if the pyramid's weights hold this noise. Integrating over the noise's
  // own parameters then adds `log_volume` to the evidence.
  std::optional<NoiseSetting> folded = {};
  double log_volume = 0;
  // If set, it is evaluated in place of the pyramid.
  const Sketch* sketch = nullptr;
};

// A series that is searched on all of its points.
inline Data unreduced(const Context& context, Series series) {
  return {std::make_shared<Pyramid>(
              std::make_shared<const Series>(std::move(series)), context.scales,
              false),
          Pyramid::kExact};
}

inline Data sketched(const Data& data, const Sketch& sketch) {
  return {data.pyramid, Pyramid::kExact, Pyramid::kExact, {}, 0, &sketch};
}

struct Mode {
  Peak peak;
  int level;
  Evaluation at;
  double df;  // Of the kernel's part of f.
  // For "eb", the likelihood less a charge for each parameter of the noise.
  double log_evidence;
  // False once the mode is found to belong to another reading of the data.
  bool admitted = true;
  std::vector<Node> nodes = {};
  // The reduction's, in posterior standard deviations.
  double error = 0;
};

// The degrees of freedom of a mode's curve, if it were everywhere as sharp as
// it is anywhere.
inline double finest_df(const Mode& mode) {
  const std::shared_ptr<const Warp>& warp = mode.at.hyper.warp;
  return (mode.df + 2) * (warp ? top_speed(*warp) / mean_speed(*warp) : 1);
}

// Throws unless `computed`.
void require_likelihood(const Model& model, bool computed);

class Candidate {
 public:
  Candidate(const Context& context, const Engine& engine, const NoiseTerm& term,
            Data data, std::optional<WarpPrior> warp = {});

  // Finds the modes, giving up on those that plainly cannot reach `bar` in log
  // evidence. The same kernel with `white` noise, if searched, suggests a
  // curve. A `sketch` of the data shows where to climb.
  void search(double bar = -kInfinity, const Candidate* white = nullptr,
              const Sketch* sketch = nullptr);
  // Finds the modes from those of the same model for like data.
  void track(const Candidate& guide, double warp_bar = -kInfinity);
  // The same, from those that another kernel found with this noise.
  void follow(const Candidate& leader);
  // For a warped candidate: climbs from a mode with no warp, or a milder one.
  void bend(const Candidate& plainer, const Mode& mode, double bar);
  // Adds the mode that a climb from here finds, unless it is known or hopeless.
  void ascend(Peak peak);
  void add_log_volume(double amount) {
    data_.log_volume += amount;
    for (Mode& mode : modes) mode.log_evidence += amount;
  }
  // Keeps only what a guide needs.
  void forget_data() { data_ = {nullptr, 0}; }
  // Lays nodes about a mode, which gives its evidence anew.
  void integrate(Mode& mode, bool hold_noise) const;
  // The empirical-Bayes optimum near a mode, to `tolerance` in the likelihood.
  Mode maximise(const Mode& mode, double tolerance) const;

  const Engine& engine() const { return engine_; }
  const NoiseTerm& term() const { return term_; }
  const Space& space() const { return space_; }
  const Data& data() const { return data_; }
  Objective objective(int level, bool bayes) const;
  // The same for climbing. Many adjust terms cost far more than y does, and
  // where they are few beside the rows they hardly move a peak, so they are
  // left at their least-squares values. Its heights differ by a constant.
  Objective quick(int level, bool bayes) const;
  std::shared_ptr<const Series> support(const Mode& mode) const {
    return data_.pyramid->solved_at(mode.level);
  }
  // The reduction's, in posterior standard deviations.
  double error_at(const Hyper& hyper, int level) const;
  int parameters() const;
  // Of the admitted modes.
  double log_evidence() const;

  std::vector<Mode> modes;  // Highest first.
  // If above 0, climbs stop at this gain, with the curvature that they have.
  double haste = 0;

 private:
  int noise_parameters() const;
  bool is_lean(int level) const;
  bool is_lean_enough(const Mode& mode) const;

  int level_for(const Objective::Points& points, int from, int to) const;
  bool is_fast(const Vector& at) const;
  bool is_explained(const Peak& start) const;
  double bar_for(const Vector& at) const;
  std::vector<Peak> scan(const std::vector<NoiseSetting>& noises, double stride,
                         bool with_smoothest = false) const;
  std::vector<Peak> scan_few_rows() const;
  Peak best_of(const Objective::Points& points) const;
  bool climb_sketched(const Sketch& sketch, const Candidate* white);
  bool cannot_matter(const Peak& here, double gain) const;
  void climb_hills(const std::vector<Peak>& hills);
  Mode describe(const Peak& peak, int level, bool bayes) const;

  const Context& context_;
  const Engine& engine_;
  const NoiseTerm& term_;
  Data data_;
  Space space_;
  bool bayes_;

  double bar_ = -kInfinity;
  double warp_bar_ = -kInfinity;
};

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_CANDIDATE_H_
