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
#' exponential. The bare trend, with no `g`, has a tenth of a kernel's prior
#' weight. The noise is white, or white plus one of these:
#'
#' | `noise` | Correlation at a lag | Prior odds | Window |
#' |:--|:--|--:|--:|
#' | `"ar1"` | `exp(-lag / timescale)` | 1.5 | 0.12 to 0.5 |
#' | `"wandering"` | `exp(-lag / range of x)` | 2.5 | 4 to 20 |
#' | `"se_ar1"` | As `"ar1"`, between the known errors | 1 | 2 to 10 |
#' | `"longmemory"` | A sum of AR(1) processes | 1 | 0.8 to 3.2 |
#' | `"smooth"` | Matern 7/2 | 1 | 2 to 10 |
#' | `"oscillating"` | `"ar1"` times a cosine, plus `"ar1"` | 60 | 1 to 5 |
#'
#' Long memory has 2 to 6 time scales `t`, which run geometrically from the mean
#' spacing to the range of x, with variances in proportion to `t^(2d - 1)`.
#' Between those scales, its spectrum is close to that of fractional noise.
#' Oscillating noise has the correlation of `"ar1"` times
#' `a + (1 - a) cos(2 pi lag / period)`, where `a` is
#' `1 / (1 + (coherence / 0.45)^4)` and `coherence` is at least 0.3. So a cycle
#' that soon loses its phase brings slow noise too, which the curve would hide.
#'
#' `noise = "auto"` compares the models on the roughest kernel. The first three
#' are set against white noise, and the last three against the best of white,
#' `"ar1"` and `"se_ar1"`. A model gets no weight if the ratio of evidence is
#' below its window, and its full prior odds above it. Between the two figures
#' the weight rises smoothly, so that a small change in the data cannot make it
#' jump. The last three are tried only if correlation is clear (a ratio of 3 to
#' 12), or if under white noise the curve has many degrees of freedom (22 to
#' 30). [summary()] names the models that were dropped.
#'
#' # Curve or noise
#'
#' Smooth, fast variation can be read as part of the curve or as noise, with
#' equal likelihood and very different rates. A fit keeps one reading and never
#' averages the two. Variation is fast if its length-scale is under a thirtieth
#' of the range of x. It belongs to the curve if it is a regular cycle that
#' outweighs the slow curve's bends, or if it outweighs the whole slow curve and
#' the data determine its rate. Otherwise it is noise. `cutoff` replaces this
#' rule, and [print()][print.gp_deriv] names the value that selects the other
#' reading. A known cycle is best put in `adjust`.
#'
#' Smooth noise that is sampled far more finely than it varies is fitted at
#' every few rows. `print()` says so, and the likelihood and the whitened
#' residuals are then those of that subset.
#'
#' # Adapting
#'
#' Scores from the plain fit propose each change below, and one is kept if it
#' raises the evidence. A spike, a step and a steep stretch thus compete for the
#' same rows.
#'
#' * **Smoothness.** `g` is a process in a warped x. The log of the warp's speed
#'   has a Brownian prior, with a bump at each narrow feature. Warped and plain
#'   candidates are averaged, and so is the warp's shape. It needs a Matern
#'   kernel that the Kalman filter serves.
#' * **Outliers.** A row is one with a small probability, and then misses the
#'   curve by a Cauchy amount. A run of over three is read as a feature.
#' * **Variance.** The log of the noise's scale has the same Brownian prior.
#' * **Steps.** A step's size has a flat prior once it is accepted, and its
#'   uncertainty is in the bands. A step is kept if its posterior probability is
#'   over a half; the bands carry no doubt about whether it exists, or where.
#'
#' Nothing is adapted if a fast signal takes up over half of the rows' degrees
#' of freedom, as a tide read every hour does.
#'
#' # Subjects
#'
#' A subject departs from the population's curve by a level and a slope, which
#' may be correlated, and by a Matern 7/2 process. That process is cut to its
#' first harmonics, on a clock that runs faster where visits are closer. Two of
#' its shapes have variances of their own: more of the population's change
#' (size), and the same change sooner (timing). The deviations are integrated
#' out subject by subject, which leaves an ordinary series at the distinct x, or
#' at four points in each bin. That series is searched like any other, so its
#' noise is what the subjects share. The spread between subjects is estimated
#' first, with the population's curve left free, and is averaged over unless
#' there are more than 500. `noise = "shared"` is white noise at those points.
#' It has prior odds of 1 and, like `"ar1"` there, a window of 10 to 50.
#'
#' # Other likelihoods
#'
#' Counts, proportions, a log link and errors in x become Gaussian pseudo-data,
#' by matching the moments of each row's posterior. Search and pseudo-data are
#' renewed in turn until they settle.
#'
#' # Search
#'
#' A scan over length-scales, variances and guesses at the noise gives up to
#' three starts. Each is climbed with the likelihood's gradient, which one
#' backward pass of the filter gives. The roughest kernel leads, and the others
#' start from its modes. `vignette("speed")` says how often a mode is missed.
#'
#' # Averaging
#'
#' `method = "bayes"` weighs candidates by their evidence. Within each, it
#' integrates over the hyperparameters by a central composite design about each
#' mode (Rue, Martino and Chopin 2009), or by 24 fixed points if there is a
#' warp. The posterior is a mixture, and intervals are its quantiles. Nothing is
#' random.
#'
#' Each default prior is a beta prime law on a ratio without units: the density
#' of `log(r)` is proportional to `(r / s)^a / (1 + r / s)^(a + b)`.
#'
#' | Ratio `r` | `s` | `a` | `b` |
#' |:--|--:|--:|--:|
#' | Length-scale over the range of x | 0.5 | 2 | 2 |
#' | Variance of `g` over that of the noise | 10 | 0.4 | 0.1 |
#' | Correlated over white variance: AR(1), long memory | 3 | 1.5 | 0.5 |
#' | The same: smooth | 3 | 1.5 | 0.2 |
#' | The same: oscillating | 3 | 1 | 0.5 |
#' | The same: wandering | 100 | 1 | 0.3 |
#' | AR(1) time scale over the mean spacing | 0.7 | 6 | 0.7 |
#' | Smooth time scale over the mean spacing | 3 | 4 | 2 |
#' | Period over the mean spacing | 10 | 2 | 0.5 |
#' | Oscillating time scale over the period | 0.1 | 3 | 0.7 |
#' | `2d / (1 - 2d)` | 1 | 2 | 2 |
#' | `sigma2` over the mean square of `se` | 1 | 0.5 | 0.25 |
#' | Subjects' level, or rise, over the noise, as variances | 10 | 0.75 | 0.15 |
#' | The same: their smooth part | 0.1 | 0.1 | 0.2 |
#' | The same: their size, or timing | 0.1 | 0.05 | 0.2 |
#' | Their length-scale over the range of x | 0.35 | 4 | 2 |
#'
#' An AR(1) time scale beyond a fifteenth of the range is discouraged more
#' steeply, since it would swallow the curve. Without `se`, the overall scale of
#' y is flat in the log and is integrated out exactly. The figures were tuned on
#' half of the benchmark in `vignette("uncertainty")`, which reports the other
#' half, and on the real records in the vignettes.
#'
#' `method = "eb"` is Liu and Li's estimator, and neither adapts nor uses these
#' priors. It takes the candidate with the highest likelihood, after charging
#' correlated noise 1.5 for each of its parameters, or the one with the least
#' leave-one-out error.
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
#'   If the `adjust` terms outnumber those points, the combinations of them that
#'   the points cannot see are integrated out once, exactly.
#' * **Folding.** If the data leave little doubt about the noise, it is held at
#'   its peak, and Student's t stands for the doubt. If its memory is also short
#'   beside the curve's, it is folded into weights, so that the reduction
#'   applies. In a long series the noise is then fitted apart, to the residuals
#'   from a pilot curve. Estimates of the error decide each step, and otherwise
#'   the exact filter runs on every row.
#' * **Screening.** The spectrum of the best fit's residuals sketches the
#'   likelihood of every other noise model, by Whittle's approximation. The
#'   exact search starts from the sketch's peaks, and skips a model that the
#'   sketch puts far behind. A mode whose weight is below `tol / 5` is taken at
#'   its peak, and components of far less weight are merged or left out.
#' * **Thinning.** A surface of 800 rows or more finds its starting values on
#'   400 of them, if those resolve it.
#' * **Fitted values** of over 20,000 rows come from a spline through the curve,
#'   if that is within `tol / 100` standard deviations of it.
#' * **Steady state.** On evenly spaced x, the filter reuses its gains once they
#'   have converged.
#'
#' Whatever `tol` is, random draws at over 20,000 values of x are interpolated
#' from a grid of 100 points to each length that the fit resolves. Above 50,000
#' rows, [summary()] and [gp_hyper()] report the residuals of the leading fit.
#' `vignette("speed")` has the measured errors, timings and size limits.
#'
#' # Limits
#'
#' * Bands can still be too narrow at a sharp feature: see
#'   `vignette("messy-data")`.
#' * Subjects that share three or four visits cannot show what the curve does
#'   between them. If it bends more there than the visits suggest, the bands are
#'   too narrow.
#' * Slow noise and a wiggly curve look alike. If you know that the noise is
#'   independent, say `noise = "white"`.
#'
#' @references Rue, H., Martino, S. and Chopin, N. (2009). Approximate Bayesian
#'   inference for latent Gaussian models by using integrated nested Laplace
#'   approximations. *Journal of the Royal Statistical Society B*, 71, 319-392.
#' @name gpderiv-method
NULL
