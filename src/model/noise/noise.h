// A model of the noise: a white part, and perhaps a correlated one. Each model
// has a file in this folder, which adds it to `NoiseTerms`.
#ifndef GPDERIV_MODEL_NOISE_NOISE_H_
#define GPDERIV_MODEL_NOISE_NOISE_H_

#include <optional>
#include <vector>

#include "model/hyper.h"
#include "model/parameter.h"
#include "model/scales.h"
#include "support/registry.h"

namespace gpderiv {

// 0 up to odds of `shut`, 1 from odds of `open`, and smooth between, so that a
// small change in the data cannot make the answer jump.
struct Window {
  double shut = 0;
  double open = 0;

  double operator()(double log_odds) const {
    if (open == 0) return 1;
    const double t = (log_odds - std::log(shut)) / std::log(open / shut);
    return !(t > 0) ? 0 : t < 1 ? t * t * (3 - 2 * t) : 1;
  }
};

// At a few visits, noise that subjects share can fit whatever their curve does,
// so it must do far better.
inline constexpr Window kSharedWindow{10, 50};

// How plain a model is. Each must earn its place against those before it.
enum class Rank {
  kIndependent,
  kCorrelated,
  kShaped  // Weighed only once the data show that there is something to shape.
};

// A model's prior weight is `odds` times its window, at its evidence over the
// best of the plainer models'.
struct Standing {
  Rank rank = Rank::kIndependent;
  double odds = 1;
  Window window = {};
  // Whether models of a higher rank must beat it, or are weighed beside it.
  bool sets_bar = true;
};

struct NoiseSetting {
  double sigma2 = 1;  // The variance of the two parts together.
  // The correlated part over the white. A share of sigma2 would lose the digits
  // of a faint white part.
  double odds = 0;
  Point shape = {};  // The values of the model's own parameters.

  double white() const { return sigma2 / (1 + odds); }
  double correlated() const { return odds * white(); }
};

class NoiseTerm {
 public:
  explicit NoiseTerm(const Scales& scales) : scales_(scales) {}
  virtual ~NoiseTerm() = default;

  virtual Standing standing() const { return {}; }
  bool is_white() const { return standing().rank == Rank::kIndependent; }
  // Whether it is smooth enough to pass for a fast curve.
  virtual bool can_mimic_cycle() const { return false; }
  // Of the correlated part's variance over that of all independent noise; empty
  // if the correlated part takes no share of sigma2.
  virtual std::optional<BetaPrime> share_prior() const { return {}; }
  // What multiplies that ratio before its prior applies.
  virtual double visibility(const Point& /*shape*/) const { return 1; }
  virtual std::vector<Parameter> parameters() const { return {}; }
  // The correlated part, at unit variance.
  virtual Noise correlated(const Point& /*shape*/) const { return {}; }
  // Where to start looking.
  virtual std::vector<NoiseSetting> guesses() const {
    return {{scales_.unexplained()}};
  }
  // Noise that neighbouring points could not tell from `fitted`, but that
  // leaves more of the slow variation to the curve.
  virtual std::optional<NoiseSetting> briefer(
      const NoiseSetting& /*fitted*/) const {
    return {};
  }

 protected:
  const Scales& scales() const { return scales_; }
  static Noise single(const Block& block, Loading loading = Loading::kScale) {
    return {0, 1, {block}, loading};
  }
  static Point shape(std::initializer_list<double> values) {
    Point result(static_cast<Index>(values.size()));
    std::copy(values.begin(), values.end(), result.data());
    return result;
  }
  // A guess whose variance is the scatter of points `lag` apart.
  NoiseSetting guess(double lag, const Point& shape) const {
    const double white = scales_.unexplained();
    const double all = std::max(scales_.unexplained(lag), 1.3 * white);
    return {all, all / (0.7 * white) - 1, shape};
  }

 private:
  const Scales& scales_;
};

using NoiseTerms = Registry<NoiseTerm, Scales>;

// Keeps correlated noise apart from white, so that evidence can tell them
// apart.
inline const BetaPrime kDistinctShare(3, 1.5, 0.5);

}  // namespace gpderiv

#endif  // GPDERIV_MODEL_NOISE_NOISE_H_
