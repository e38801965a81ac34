// How a row's value arises from its latent value, eta. The search sees only
// Gaussian pseudo-data, which a likelihood makes from the current moments of
// eta. Each has a file in this folder, which adds it to `Likelihoods`; Gaussian
// data stand for themselves and need none.
#ifndef GPDERIV_MODEL_LIKELIHOODS_LIKELIHOOD_H_
#define GPDERIV_MODEL_LIKELIHOODS_LIKELIHOOD_H_

#include "support/matrix.h"
#include "support/registry.h"

namespace gpderiv {

struct Datum {
  double y;
  double trials;
  double padding = 0;  // Events of each outcome that the prior adds.
  double noise = 0;    // Its variance in y, if it is additive.
};

struct Normal {
  double mean;
  double variance;
};

struct Site {
  Normal pseudo;
  // How much less surprising the row is than its pseudo-datum, as a difference
  // of squared normal scores. Half of it is the correction to the evidence.
  double relief = 0;
};

// What a likelihood may know of the rows as a whole.
struct Response {
  double scatter;  // The sd of y about its neighbours.
  double largest;
};

class Likelihood {
 public:
  explicit Likelihood(const Response& response) : response_(response) {}
  virtual ~Likelihood() = default;

  // If false, the model's noise is part of eta, and a site's variance is known.
  // If true, the noise adds to y, and a site's variance multiplies the noise's.
  virtual bool noise_is_additive() const { return false; }
  // From the row alone.
  virtual Normal start(const Datum& datum) const = 0;
  // `eta` is given the other rows.
  virtual Site match(const Datum& datum, const Normal& eta) const = 0;

 protected:
  const Response& response() const { return response_; }

 private:
  Response response_;
};

using Likelihoods = Registry<Likelihood, Response>;

// A log density of y eta - trials b(eta), fitted by expectation propagation.
class ExponentialFamily : public Likelihood {
 public:
  using Likelihood::Likelihood;
  Site match(const Datum& given, const Normal& eta) const final;

 protected:
  struct Cumulant {
    double value;
    double slope;
    double bend;
  };
  // Given exp(eta) too, which a ladder of values has at no cost.
  virtual Cumulant cumulant(double eta, double exp_eta) const = 0;
  // The eta at which the mean of y is y.
  virtual double link(const Datum& datum) const = 0;
  // The datum with `events` more of each outcome.
  virtual Datum padded(const Datum& datum, double events) const = 0;

 private:
  Normal start(const Datum& datum) const final;
  Cumulant cumulant_at(double eta) const;
};

}  // namespace gpderiv

#endif  // GPDERIV_MODEL_LIKELIHOODS_LIKELIHOOD_H_
