// The hyperparameters that a candidate leaves open, as coordinates to search.
#ifndef GPDERIV_INFERENCE_SPACE_H_
#define GPDERIV_INFERENCE_SPACE_H_

#include <optional>
#include <vector>

#include "data/sample.h"
#include "inference/model.h"

namespace gpderiv {

// What every candidate of a fit shares.
struct Context {
  const Model& model;
  const Sample& sample;
  Scales scales;
  double rows;
};

// Hyperparameters as users know them, in the core's units.
struct Setting {
  double variance = 1;
  double sigma2 = 1;
  Point lengthscale;
  double share = 0;   // Of sigma2 that is correlated.
  double memory = 0;  // The time scale for AR(1); d for long memory.
};

class Space {
 public:
  // kRatio is variance / sigma2 = 1 / (n lambda). Coordinates are logs, or
  // logits for the share and for 2 d.
  enum class Role { kLength, kMemory, kShare, kRatio, kVariance, kSigma2 };
  struct Axis {
    Role role;
    double lower;
    double upper;
    Index input;
  };

  // `held` fixes the noise at its values.
  Space(const Context& context, const Engine& engine, const KernelSpec& spec,
        NoiseKind kind, const std::optional<Setting>& held);

  Index size() const { return static_cast<Index>(axes_.size()); }
  const std::vector<Axis>& axes() const { return axes_; }
  bool has(Role role) const;
  NoiseKind kind() const { return kind_; }
  bool noise_varies() const { return !sigma2_.fixed(); }
  // Then settings stand for all their multiples, and the likelihood is
  // maximised or integrated over the common factor in closed form.
  bool scale_free() const { return scale_free_; }
  // The prior variance of f, over `variance`.
  double amplitude() const { return amplitude_; }

  Setting setting(const Point& at) const;
  Point point(const Setting& setting) const;
  Point clamp(Point at) const;
  // `at` with sigma2 at its lower limit: zero, where errors are known.
  std::optional<Point> without_noise(Point at) const;

  Hyper hyper(const Setting& setting) const;
  // White noise added so that the solver can factorise.
  double jitter(const Setting& setting) const;

 private:
  void add_axis(Role role, const Limits& asked, const Limits& usual,
                Index input = 0);
  void add_lengths(const Engine& engine, const KernelSpec& spec);
  void add_correlation();
  void add_variances(bool has_kernel);

  const Context& context_;
  NoiseKind kind_;
  std::vector<Axis> axes_;
  Setting fixed_;
  Limits ratio_;
  Limits variance_;
  Limits sigma2_;
  bool scale_free_ = false;
  // The one of the ratio, the variance and sigma2 that follows from the others.
  Role derived_ = Role::kRatio;
  double amplitude_ = 1;
  double floor_;
};

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_SPACE_H_
