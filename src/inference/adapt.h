// The search for outliers, steps and a varying scale of the noise. The points'
// scores propose changes, and a change is kept if it raises the evidence, so a
// spike, a step and a steep stretch compete for the same rows. Clean data pay
// only for the scores.
#ifndef GPDERIV_INFERENCE_ADAPT_H_
#define GPDERIV_INFERENCE_ADAPT_H_

#include <map>

#include "inference/fit.h"
#include "inference/trial.h"

namespace gpderiv {

class Adapter {
 public:
  explicit Adapter(const Task& task) : task_(task) {}

  // The best adaptation within reach of a trial's, fully searched.
  std::unique_ptr<Trial> improve(std::unique_ptr<Trial> trial);
  // The outliers and steps of a trial that improve() has led to.
  std::vector<Event> events(const Trial& trial) const;

 private:
  struct Proposal {
    Adaptation adaptation;
    double scale_log_prior;
  };
  std::vector<Proposal> propose(const Trial& trial) const;
  std::optional<Feature> narrow_feature(
      const Trial& trial, const std::vector<Proposal>& proposals) const;
  Proposal with_feature(const Trial& trial, const Feature& feature) const;
  std::unique_ptr<Trial> take_best(const Trial& trial,
                                   const std::vector<Proposal>& proposals);
  double log_posterior(const Trial& trial, double scale_log_prior) const;

  const Task& task_;
  double scale_log_prior_ = 0;
  std::vector<Adaptation> left_;  // Those that were improved on.
  // By how much each step raised the log posterior.
  std::map<double, double> step_log_odds_;
};

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_ADAPT_H_
