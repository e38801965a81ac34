// The hyperparameters that a candidate leaves open, as coordinates to search:
// the logs of its length-scales, of the noise's parameters and of the
// variances, and then the coefficients of its warp.
#ifndef GPDERIV_INFERENCE_SPACE_H_
#define GPDERIV_INFERENCE_SPACE_H_

#include <optional>
#include <vector>

#include "data/sample.h"
#include "model/noise/noise.h"
#include "model/variances.h"
#include "model/variation.h"
#include "solvers/engine.h"

namespace gpderiv {

// What every candidate of a search shares.
struct Context {
  const Model& model;
  Scales scales;
  // The sum of squares of y's rounding errors. Counted as noise, it keeps the
  // likelihood of an exact line finite.
  double rounding;
};

Context make_context(const Model& model, const Sample& sample);

// Hyperparameters as users know them, in the core's units.
struct Setting {
  double variance = 1;
  Point lengthscale;
  NoiseSetting noise;
  Vector warp = {};
};

class Space {
 public:
  struct Axis {
    double lower;
    double upper;
    bool of_noise;
  };

  // `held` fixes the noise at its values.
  Space(const Context& context, const Engine& engine, const NoiseTerm& term,
        const std::optional<NoiseSetting>& held,
        std::optional<WarpPrior> warp = {});

  Index size() const { return static_cast<Index>(axes_.size()); }
  // How many of them come before the warp's.
  Index plain_size() const { return size() - fixed_.warp.size(); }
  const std::optional<WarpPrior>& warp() const { return warp_; }
  const std::vector<Axis>& axes() const { return axes_; }
  bool has_lengthscale() const { return !lengths_.empty(); }
  bool has_correlation() const { return share_ || !shapes_.empty(); }
  bool scale_free() const { return variances_.scale_free(); }
  // The prior variance of f, over `variance`.
  double amplitude() const { return amplitude_; }

  Setting setting(const Vector& at) const;
  Vector point(const Setting& setting) const;
  Vector clamp(Vector at) const;
  // `at` with sigma2 at zero, where known errors allow that.
  std::optional<Vector> without_noise(Vector at) const;

  // In these coordinates.
  double log_prior(const Setting& setting) const;
  Hyper hyper(const Setting& setting) const;
  Hyper unwarped(const Setting& setting) const;
  // White noise added so that the solver can factorise.
  double jitter(const Setting& setting) const;

 private:
  struct Length {
    Index input;
    Parameter parameter;
  };
  Point add_lengths();
  void add_axis(const Limits& limits, bool of_noise);

  const Context& context_;
  const Engine& engine_;
  const NoiseTerm& term_;
  std::vector<Axis> axes_;
  std::vector<Length> lengths_;
  std::vector<Parameter> shapes_;
  std::optional<Parameter> share_;
  Setting fixed_;
  double amplitude_;
  double floor_;
  Variances variances_;
  std::optional<WarpPrior> warp_;
};

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_SPACE_H_
