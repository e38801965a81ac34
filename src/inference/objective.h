// The restricted likelihood of a series, or the hyperparameters' posterior.
#ifndef GPDERIV_INFERENCE_OBJECTIVE_H_
#define GPDERIV_INFERENCE_OBJECTIVE_H_

#include <vector>

#include "inference/climb.h"
#include "inference/space.h"
#include "solvers/sketch.h"

namespace gpderiv {

// Generalised least squares at one value of the hyperparameters.
struct Evaluation {
  Setting setting;
  Hyper hyper;
  double jitter = 0;
  Vector coefficients;
  Matrix root;  // Of their covariance.
  double log_det = 0;
  double rss = 0;
  double log_likelihood = -kInfinity;
  // The objective: the likelihood alone, or with the prior.
  double value = -kInfinity;
};

class Objective final : public Landscape {
 public:
  // With `bayes`, points range freely and are squeezed smoothly into the
  // space's limits.
  Objective(const Context& context, const Engine& engine, const Space& space,
            const Series& series, bool bayes);
  // Of a sketch of the series.
  Objective(const Context& context, const Sketch& sketch, const Space& space,
            bool bayes);

  std::size_t width() const override { return whitener_.width(); }
  // The degrees of freedom left to the noise.
  double dof() const { return dof_; }
  // A point of this objective as a point of the space.
  Vector squeeze(const Vector& at) const;

  Vector within(const Vector& at) const override {
    return bayes_ ? at : space_.clamp(at);
  }
  std::vector<double> values(const Points& points) const override;
  std::vector<Slope> slopes(const Points& points) const override {
    return slopes(points, false);
  }
  std::vector<Slope> slopes(const Points& points, bool by_row) const;
  std::vector<Evaluation> evaluate(const Points& points) const;
  // With the effective degrees of freedom of the kernel's part of f.
  std::pair<Evaluation, double> describe(const Vector& at) const;

 private:
  Objective(const Context& context, const Whitener& whitener,
            const Space& space, const Series& series, bool bayes, double dof);

  using SetWork = std::function<void(std::size_t, std::vector<Evaluation>&)>;

  Evaluation prepare(const Vector& at) const;
  void for_each_set(const Points& points, const SetWork& work) const;
  Batch batch_of(const std::vector<Evaluation>& evaluations) const;
  void solve(std::vector<Evaluation>& evaluations, bool coefficients) const;
  std::vector<Evaluation> run(const Points& points, bool coefficients) const;
  void regress(Whitened& whitened, bool coefficients,
               Evaluation& evaluation) const;
  double rounding(const Setting& setting) const;
  double log_prior(const Vector& at, const Setting& setting) const;
  void score(const Vector& at, Evaluation& evaluation) const;
  double misfit_slope(const Evaluation& evaluation) const;
  Matrix contrasts(const Evaluation& evaluation) const;
  Vector chain(const Vector& at, const Evaluation& evaluation,
               Gradient& gradient) const;
  void rescale(Evaluation& evaluation) const;

  const Context& context_;
  const Whitener& whitener_;
  const Space& space_;
  const Series& series_;
  bool bayes_;
  double dof_;
  // What integrating over a free scale adds to maximising over it, with the
  // constant part of the log of squeeze()'s slope.
  double log_volume_ = 0;
};

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_OBJECTIVE_H_
