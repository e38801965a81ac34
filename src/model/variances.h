// The curve's variance, the noise's, and their ratio variance / sigma2, which
// is 1 / (n lambda). The user may limit any of the three; two are searched or
// fixed, and the third follows.
#ifndef GPDERIV_MODEL_VARIANCES_H_
#define GPDERIV_MODEL_VARIANCES_H_

#include <vector>

#include "model/model.h"
#include "model/scales.h"

namespace gpderiv {

// Of the white part of sigma2 over the mean square of the known errors.
inline const BetaPrime kExtraNoisePrior(1, 0.5, 0.25);

// The limits of a search: the user's wherever given, and otherwise the usual.
Limits search_limits(const Limits& asked, const Limits& usual);

class Variances {
 public:
  enum class Kind { kRatio, kVariance, kSigma2 };
  struct Open {
    Kind kind;
    Limits limits;
  };
  struct Values {
    double variance;
    double sigma2;
  };

  // The limits are in the core's units. `amplitude` is the prior variance of f
  // over `variance`, and `floor` the least noise, over that, that can be
  // solved.
  Variances(const Model& model, const Scales& scales, const Limits& variance,
            const Limits& sigma2, double amplitude, double floor);

  const std::vector<Open>& open() const { return open_; }
  // Then values stand for all their multiples, and the likelihood is maximised
  // or integrated over the common factor in closed form.
  bool scale_free() const { return scale_free_; }
  // Whether sigma2 is searched, and may be zero.
  bool noise_may_vanish() const;

  // From and to a number for each of open().
  Values values(const double* open) const;
  double open_value(Kind kind, const Values& values) const;
  // Of the logs of the open ones. `white` is the white part of sigma2.
  double log_prior(const Values& values, double white) const;

 private:
  void open(Kind kind, const Limits& asked, const Limits& usual);

  const Model& model_;
  const Scales& scales_;
  double amplitude_;
  Limits ratio_;
  Limits variance_;
  Limits sigma2_;
  bool scale_free_;
  Kind derived_;
  std::vector<Open> open_;
};

}  // namespace gpderiv

#endif  // GPDERIV_MODEL_VARIANCES_H_
