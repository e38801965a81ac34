// Newton's method, written here because it fills the solver's spare lanes with
// probes of the curvature, and ends with the curvature that quadrature needs.
#ifndef GPDERIV_INFERENCE_CLIMB_H_
#define GPDERIV_INFERENCE_CLIMB_H_

#include <functional>
#include <vector>

#include "solvers/solver.h"
#include "support/algebra.h"

namespace gpderiv {

struct Slope {
  double value;
  Vector gradient;
  Gradient of_deviance = {};  // As a solver gave it.
};

// A function to be maximised.
class Landscape {
 public:
  using Points = std::vector<Vector>;

  virtual ~Landscape() = default;
  virtual std::vector<double> values(const Points& points) const = 0;
  virtual std::vector<Slope> slopes(const Points& points) const = 0;
  // The nearest point that is allowed.
  virtual Vector within(const Vector& at) const = 0;
  // How many points cost as much as one.
  virtual std::size_t width() const = 0;
};

struct Peak {
  Vector at;
  double value = -kInfinity;
  Spectrum curvature = {};  // Minus the Hessian; empty if not yet known.
};

inline bool higher(const Peak& a, const Peak& b) { return a.value > b.value; }

// Whether to abandon a climb at a place, given the gain that it expects.
using Abandon = std::function<bool(const Peak&, double)>;

// When all of the curvature is measured.
enum class Curvature {
  kCarried,   // Never, if it is known at the start.
  kMeasured,  // At the peak.
  kEveryStep  // Which keeps the path over a plateau the same for every solver.
};

// Climbs until a step would gain less than `tolerance`; empty if abandoned.
// There must be an axis to climb along.
std::optional<Peak> climb(const Landscape& landscape, const Peak& start,
                          double tolerance, const Abandon& abandon = {},
                          Curvature curvature = Curvature::kMeasured);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_CLIMB_H_
