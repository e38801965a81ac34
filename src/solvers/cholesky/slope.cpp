#include "solvers/cholesky/slope.h"

#include "solvers/cholesky/band.h"
#include "support/host.h"
#include "support/workers.h"

namespace gpderiv::cholesky {

using host::Use;

Vector Slope::coordinates(const Hyper& hyper) {
  Vector values(2 + hyper.lengthscale.size());
  values << hyper.variance, hyper.noise.white, hyper.lengthscale;
  return values.array().log();
}

Slope::Slope(const Kernel& kernel, const Series& series, const Hyper& hyper,
             const Matrix& root, const Vector& coefficients)
    : log_det(2 + hyper.lengthscale.size()) {
  Band band(kernel, series, hyper, true, true);
  band.invert(0);
  const Block& all = band.blocks().front();
  const Matrix solved = all.solved.leftCols(coefficients.size());
  const Vector a = all.solved.rightCols(1) - solved.lazyProduct(coefficients);
  const Matrix absorbed = host::product(solved, Use::kPlain, root, Use::kPlain);
  Matrix projection = all.inverse;
  host::add_product(-1, absorbed, Use::kPlain, absorbed, Use::kTransposed,
                    projection);

  Matrix pushed(series.size(), log_det.size());  // V_i a
  const auto record = [&](Index i, const Matrix& change, double factor) {
    checkpoint();
    log_det[i] = factor * projection.cwiseProduct(change).sum();
    pushed.col(i) = factor * host::product(change, Use::kPlain, a, Use::kPlain);
  };
  record(0, kernel.covariance(all.sites, all.sites, hyper.lengthscale),
         hyper.variance);
  log_det[1] = 0;
  for (Index i = 0; i < series.size(); ++i) {
    const double noise = hyper.noise.white / series.weight_at(i);
    log_det[1] += noise * projection(i, i);
    pushed(i, 1) = noise * a[i];
  }
  // A stationary kernel has dK / d log(lengthscale) = -(x - z) dK / dx.
  for (Index input = 0; input < hyper.lengthscale.size(); ++input) {
    Sites sloped = all.sites;
    sloped.order.row(input).setOnes();
    Matrix change = kernel.covariance(sloped, all.sites, hyper.lengthscale);
    for (Index j = 0; j < series.size(); ++j) {
      change.col(j).array() *=
          series.x(input, j) - series.x.row(input).transpose().array();
    }
    record(2 + input, change, hyper.variance);
  }
  rss = -pushed.transpose().lazyProduct(a);
  curvature = host::product(
      pushed, Use::kTransposed,
      host::product(projection, Use::kPlain, pushed, Use::kPlain), Use::kPlain);
}

}  // namespace gpderiv::cholesky
