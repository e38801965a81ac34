// Counts, with a log link.
#include <cmath>

#include "model/likelihoods/likelihood.h"

namespace gpderiv {
namespace {

class Poisson final : public ExponentialFamily {
 public:
  using ExponentialFamily::ExponentialFamily;

 private:
  Cumulant cumulant(double /*eta*/, double mean) const override {
    return {mean, mean, mean};
  }
  double link(const Datum& datum) const override { return std::log(datum.y); }
  Datum padded(const Datum& datum, double events) const override {
    return {datum.y + events, 1};
  }
};

const bool kPoissonKnown = Likelihoods::add<Poisson>("poisson_log");

}  // namespace
}  // namespace gpderiv
