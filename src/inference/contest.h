// Fits every kernel with every model of the noise that the data leave in play.
#ifndef GPDERIV_INFERENCE_CONTEST_H_
#define GPDERIV_INFERENCE_CONTEST_H_

#include <memory>
#include <vector>

#include "inference/frozen.h"

namespace gpderiv {

struct Entry {
  std::size_t kernel;
  std::unique_ptr<Candidate> candidate;
  // The log of the weight that its noise model has before the evidence.
  double log_prior = 0;
  // The mean squared leave-one-out error, where that selects.
  double loo = kMissing;

  double log_weight() const { return log_prior + candidate->log_evidence; }
};

struct Outcome {
  std::vector<Entry> entries;
  std::vector<NoiseKind> screened;
};

Outcome hold_contest(const Context& context, const std::vector<Engine>& engines,
                     const std::shared_ptr<const Series>& series);

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_CONTEST_H_
