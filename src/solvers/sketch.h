// Whittle's likelihood, anchored at one model whose exact innovations are
// known. If those have the energy q in a band of n frequencies, where another
// model's spectrum is r times the anchor's, the other's deviance is greater by
// the sum of n log(r) + q (1 / r - 1). The anchor has dealt with gaps, ends and
// regressors, and an evaluation costs the same however long the series is. It
// shows a search where to climb and what to skip, and is never an answer.
#ifndef GPDERIV_SOLVERS_SKETCH_H_
#define GPDERIV_SOLVERS_SKETCH_H_

#include <optional>
#include <vector>

#include "model/scales.h"
#include "solvers/solver.h"

namespace gpderiv {

class Sketch final : public Whitener {
 public:
  // Whether a series is long enough to gain by one, and of a kind that it fits.
  static bool serves(const Series& series);

  // The innovations of the residuals under `anchor` are those of `fast` for
  // each row, or else as expected. If `slow` has those of a reduction's nodes,
  // they serve for the frequencies that it keeps. If the anchor is a mode,
  // `peak` is its log-likelihood.
  Sketch(const Series& rows, const Scales& scales, const Kernel& kernel,
         const Hyper& anchor, std::optional<double> peak, const Vector& slow,
         const Vector& fast);

  // It has no points and no regressors, and stands for the rows in a search.
  const Series& series() const { return series_; }
  double dof() const { return counts_.sum(); }

  std::vector<Whitened> whiten(const Series& series,
                               const Batch& batch) const override;
  std::vector<Gradient> gradient(const Series& series, const Batch& batch,
                                 const Contrasts& contrasts,
                                 bool by_row) const override;
  std::size_t width() const override { return 4; }
  bool linear() const override { return true; }

 private:
  using Array = Eigen::ArrayXd;

  Array curve_spectrum(const Block& curve) const;
  Array spectrum(const Block& block) const;
  Array spectrum(const Hyper& hyper) const;
  Whitened whiten(const Array& spectrum) const;

  Series series_;
  Markov markov_;
  double gap_;
  double known_;
  // Ties that were merged share their white noise among them, and leave a last
  // band that has nothing else.
  double white_share_;
  bool tied_;
  // For each band. Frequencies are in radians a point.
  Array frequencies_;
  Array sines_;  // Of half of them.
  Array cosines_;
  Array counts_;
  Array energies_;  // Times the anchor's spectrum.
  double log_det_ = 0;
};

}  // namespace gpderiv

#endif  // GPDERIV_SOLVERS_SKETCH_H_
