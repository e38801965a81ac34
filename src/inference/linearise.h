// Gaussian pseudo-data for another likelihood, or for errors in x. They stay
// fixed during a search, and are renewed between searches until they settle.
#ifndef GPDERIV_INFERENCE_LINEARISE_H_
#define GPDERIV_INFERENCE_LINEARISE_H_

#include "inference/trial.h"
#include "model/likelihoods/likelihood.h"

namespace gpderiv {

class Lineariser {
 public:
  explicit Lineariser(Task& task);

  PseudoData start() const;
  // The trial, searched again with new pseudo-data until they settle.
  std::unique_ptr<Trial> settle(std::unique_ptr<Trial> trial);

 private:
  Datum datum(Index row, double padding = 0) const {
    return {y_[row], trials_.size() > 0 ? trials_[row] : 1, padding};
  }
  double offset(Index row) const {
    return offset_.size() > 0 ? offset_[row] : 0;
  }
  bool is_additive() const {
    return !likelihood_ || likelihood_->noise_is_additive();
  }
  void write_sites(PseudoData& pseudo) const;
  PseudoData renew(const Trial& trial);
  void match_sites(const Trial& trial, const Series& rows,
                   const LeftOut& left_out, const Noise& noise);
  void match_additive_sites(const Series& rows, const Smoothed& curve,
                            const Noise& noise, double unit);
  bool is_possible(const Smoothed& curve) const;
  void propagate(const Trial& trial);

  Task& task_;
  std::unique_ptr<Likelihood> likelihood_;
  // For each sorted row; empty if not given.
  Vector y_;
  Vector trials_;
  Vector offset_;
  Vector known_;
  Vector x_variance_;
  Vector x_share_;  // What the error in x adds to the variance.
  std::vector<Normal> sites_;
  double damping_ = 1;
};

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_LINEARISE_H_
