// The restricted likelihood of a series, or the hyperparameters' posterior.
#ifndef GPDERIV_INFERENCE_OBJECTIVE_H_
#define GPDERIV_INFERENCE_OBJECTIVE_H_

#include <vector>

#include "inference/space.h"

namespace gpderiv {

// Generalised least squares at one value of the hyperparameters.
struct Evaluation {
  Setting setting;
  Hyper hyper;  // As the solver takes it: unit white noise if frozen.
  Noise noise;  // As the data have it.
  double jitter = 0;
  Vector coefficients;
  Matrix root;  // Of their covariance.
  double log_det = 0;
  double rss = 0;
  double log_likelihood = -kInfinity;
  // The objective: the likelihood alone, or with the prior.
  double value = -kInfinity;
};

class Objective {
 public:
  using Points = std::vector<Point>;

  // With `bayes`, points range freely and are folded smoothly into the space's
  // limits. `absorbed` counts smooth terms already taken from the series.
  Objective(const Context& context, const Engine& engine, const Space& space,
            const Series& series, bool bayes, double absorbed = 0);

  const Space& space() const { return space_; }
  bool bayes() const { return bayes_; }
  // Whether values_near() uses an expansion, whose curvature is approximate.
  bool expands() const {
    return series_.x.rows() > 1 && space_.has(Space::Role::kLength);
  }
  std::size_t width() const { return engine_.solver->width(); }
  // The degrees of freedom left to the noise.
  double dof() const { return dof_; }
  // A point of this objective as a point of the space.
  Point fold(const Point& at) const;

  std::vector<double> values(const Points& points) const;
  // The same for points very near `middle`, by a cheaper way if there is one.
  std::vector<double> values_near(const Point& middle,
                                  const Points& points) const;
  std::vector<Evaluation> evaluate(const Points& points) const;
  // With the effective degrees of freedom of the kernel's part of f.
  std::pair<Evaluation, double> describe(const Point& at) const;

 private:
  Evaluation prepare(const Point& at) const;
  void solve(std::vector<Evaluation>& evaluations, bool coefficients) const;
  void regress(Whitened& whitened, bool coefficients,
               Evaluation& evaluation) const;
  void score(const Point& at, Evaluation& evaluation) const;
  void rescale(Evaluation& evaluation) const;
  std::vector<Evaluation> run(const Points& points, bool coefficients) const;

  const Context& context_;
  const Engine& engine_;
  const Space& space_;
  const Series& series_;
  bool bayes_;
  double absorbed_;
  double dof_;
  // What integrating over a free scale adds to maximising over it.
  double scale_volume_ = 0;
};

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_OBJECTIVE_H_
