// Successes among trials, with a logit link.
#include <cmath>

#include "model/likelihoods/likelihood.h"

namespace gpderiv {
namespace {

class Binomial final : public ExponentialFamily {
 public:
  using ExponentialFamily::ExponentialFamily;

 private:
  Cumulant cumulant(double eta, double exp_eta) const override {
    const double odds = eta > 0 ? 1 / exp_eta : exp_eta;
    return {std::max(eta, 0.0) + std::log1p(odds),
            (eta > 0 ? 1 : odds) / (1 + odds), odds / square(1 + odds)};
  }
  double link(const Datum& datum) const override {
    return std::log(datum.y / (datum.trials - datum.y));
  }
  Datum padded(const Datum& datum, double events) const override {
    return {datum.y + events, datum.trials + 2 * events};
  }
};

const bool kBinomialKnown = Likelihoods::add<Binomial>("binomial_logit");

}  // namespace
}  // namespace gpderiv
