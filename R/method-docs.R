#' The model, its priors and its limits
#'
#' [gp_deriv()] fits `y = trend(x) + g(x) + adjust terms + noise`. The curve `f`
#' is the trend plus the Gaussian process `g`. Trend and `adjust` coefficients
#' have flat priors and are integrated out, which makes the likelihood a
#' restricted one. Given the hyperparameters, every derivative of `f` has a
#' Gaussian posterior, so one fit serves all orders.
#'
#' # Candidates
#'
#' A candidate is a kernel with a noise model. The default kernels are Matern
#' with `nu` of 2.5, 4.5 and 7.5; for a surface, Matern 2.5 and the squared
#' exponential. The noise is white plus one of:
#'
#' * `"ar1"`: a process with correlation `exp(-lag / timescale)`.
#' * `"longmemory"`: a sum of 2 to 6 such processes. Their time scales `t` run
#'   geometrically from the mean spacing to the range of x, with variances in
#'   proportion to `t^(2d - 1)`. Between those scales, the spectrum is close to
#'   that of fractional noise with memory `d`.
#'
#' `noise = "auto"` compares the noise models on the first kernel. AR(1) gets no
#' weight if its evidence is under 0.12 times that of white noise, and its full
#' prior weight, 1.5 times white's, from 0.5. Long memory needs AR(1) to beat
#' white noise (from 3 to 12 times) and must itself match AR(1) (from 0.8 to 3.2
#' times). Between the two figures the weight rises smoothly, so that a small
#' change in the data cannot make the answer jump. [summary()] names the models
#' that were dropped.
#'
#' # Search
#'
#' A scan over length-scales, variances and guesses at the noise gives up to
#' three starts, and Newton's method climbs from each. With correlated noise the
#' likelihood can have several modes, as the curve and the noise trade roles,
#' and one of about equal height is sometimes missed. Given a slow curve with a
#' fast cycle on top, the fit may take the cycle for noise: put it in `adjust`,
#' or bound the kernel's `lengthscale` to follow it.
#'
#' # Averaging
#'
#' `method = "bayes"` weighs candidates by their evidence. Within each, it
#' integrates over the hyperparameters by a central composite design about each
#' mode (Rue, Martino and Chopin 2009). The posterior is a mixture, and
#' intervals are its quantiles. Nothing is random.
#'
#' Each default prior is a beta prime law on a ratio without units: the density
#' of `log(r)` is proportional to `(r / s)^a / (1 + r / s)^(a + b)`.
#'
#' | Ratio `r` | `s` | `a` | `b` |
#' |:--|--:|--:|--:|
#' | Length-scale over the range of x | 0.5 | 2 | 2 |
#' | Variance of `g` over that of the noise | 10 | 0.4 | 0.1 |
#' | Correlated over white noise variance | 3 | 1.5 | 0.5 |
#' | AR(1) time scale over the mean spacing | 2.4 | 6 | 3 |
#' | `2d / (1 - 2d)` | 1 | 2 | 2 |
#' | `sigma2` over the mean square of `se` | 1 | 0.5 | 0.25 |
#'
#' Without `se`, the overall scale of y is flat in the log and is integrated out
#' exactly. The figures were tuned on half of the benchmark in
#' `vignette("uncertainty")`, which reports the other half.
#'
#' `method = "eb"` uses none of these priors. It takes the candidate with the
#' highest likelihood, after charging correlated noise 1.5 for each of its two
#' parameters, or the one with the least leave-one-out error.
#'
#' # Solvers
#'
#' Matern kernels with `nu` of 0.5, 1.5, ..., 9.5 and Sobolev kernels up to
#' order 10 are Markov. A Kalman filter and smoother then give the exact
#' posterior in time linear in the rows. Other kernels, and surfaces, use a
#' Cholesky factorisation, which is banded if the length-scale is short. It
#' refuses a dense block of over 5,000 points, counted after the reduction
#' below, and joint results at over 5,000 points. A surface has at most 12
#' inputs and is never reduced.
#'
#' If the noise is too small for a solver's rounding error, the shortfall is
#' added as white noise and reported as `jitter` by [summary()].
#'
#' # Approximations
#'
#' `tol` in [gp_control()] governs all of these, and `tol = 0` turns them off.
#'
#' * **Reduction.** The rows in each bin of x are replaced by four weighted
#'   points. That leaves the likelihood unchanged for any curve that is a cubic
#'   in each bin. Bins are halved until what they lose of the data is only
#'   noise, and what they hide of the fitted process moves the posterior mean by
#'   an estimated `tol` standard deviations or less.
#' * **Frozen noise.** A long series (over 3,000 to 10,000 rows, by model)
#'   determines its noise far better than its curve. AR(1) noise, or that beyond
#'   `se`, is then estimated once and folded into weights, so that the reduction
#'   applies. If its time scale is not short beside the curve's, the exact
#'   filter runs on every row instead.
#' * **Screening.** A noise model is dropped without a full fit if a score test
#'   within the bins, and a fit to the bins, both show no correlation. Mixture
#'   components whose weight is far below `tol` are merged or left out.
#' * **Thinning.** A surface of 800 rows or more finds its starting values on
#'   400 of them, if those resolve it.
#' * **Fitted values** of over 20,000 rows come from a spline through the curve,
#'   if that is within `tol / 100` standard deviations of it.
#' * **Steady state.** On evenly spaced x, the filter reuses its gains once they
#'   have converged.
#'
#' `vignette("speed")` has the measured errors and timings.
#'
#' # Limits
#'
#' * The noise is Gaussian, so outliers are not down-weighted.
#' * Each kernel is equally smooth everywhere. Bands can be too narrow at a
#'   feature much sharper than the rest of the curve; a known step belongs in
#'   `adjust`.
#' * Slow noise and a wiggly curve look alike. If you know that the noise is
#'   independent, say `noise = "white"`.
#'
#' @references Rue, H., Martino, S. and Chopin, N. (2009). Approximate Bayesian
#'   inference for latent Gaussian models by using integrated nested Laplace
#'   approximations. *Journal of the Royal Statistical Society B*, 71, 319-392.
#' @name gpderiv-method
NULL
