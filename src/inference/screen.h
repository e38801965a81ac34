// Spares a long series the search of every row for correlated noise that is not
// there. A score test looks within the bins, and a fit to the bins between
// them.
#ifndef GPDERIV_INFERENCE_SCREEN_H_
#define GPDERIV_INFERENCE_SCREEN_H_

#include "inference/candidate.h"

namespace gpderiv {

// A standard normal score for correlation in whitened residuals, at any lag.
double misfit_score(const Vector& whitened);

class Screen {
 public:
  // `white` has been searched, with the term `independent`.
  Screen(const Context& context, const Candidate& white,
         const NoiseTerm& independent);

  // Whether the bins hide correlation, so that every row is needed.
  bool correlated_within_bins() const { return within_; }
  // False if the noise cannot gain `log_odds` on white noise.
  bool may_gain(const std::string& noise, double log_odds) const;

 private:
  Model model_;
  Context context_;
  const Engine& engine_;
  Data data_;
  double white_evidence_ = 0;
  bool within_ = true;
};

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_SCREEN_H_
