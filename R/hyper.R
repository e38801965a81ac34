#' The candidates of a fit and their hyperparameters
#'
#' A candidate is a kernel with a noise model. Its parameters are shown at their
#' empirical-Bayes optimum. With `method = "bayes"` that is so for the leading
#' one, unless it is warped; the rest are at the posterior modes around which
#' the fit averages, so their `logLik` is a little below its maximum. Noise
#' models that were screened out have no rows. A kernel and a noise model have a
#' second row if they were also weighed with smoothness that varies along x.
#'
#' @param fit A fit from [gp_deriv()].
#' @return A data frame with a row for each candidate, best first within each
#'   group:
#'   * `kernel` and `noise`: their names.
#'   * `lambda`, `sigma2` and `variance`: see [gp_deriv()].
#'   * `lengthscale`, in the units of x whatever `per` is; for a surface,
#'     `lengthscale_<input>` for each input.
#'   * `shared`: with `subject`, the variance of the noise that subjects share.
#'   * `share`: the correlated part of `sigma2`, or of `shared`.
#'   * `timescale`: the noise's correlation time, in the units of x.
#'   * `period` and `coherence`: the period of `"oscillating"` noise, and how
#'     many periods its memory lasts.
#'   * `d`: the memory parameter of `"longmemory"` noise.
#'   * `warp`: how many times shorter the length-scale is where the curve is
#'     sharpest than where it is smoothest. It and the other parameters of the
#'     noise are columns only if some candidate has them.
#'   * `logLik`: the marginal log-likelihood, restricted if there are trend or
#'     `adjust` terms.
#'   * `loo`: the mean squared leave-one-out error, without the outliers.
#'     Past 50,000 rows, the Bayesian candidates that have weight share the
#'     leading one's, and the rest have `NA`.
#'   * `weight`: the candidate's share of the posterior.
#'
#'   A parameter that a candidate lacks is `NA`.
#' @examples
#' gp_hyper(gp_deriv(LakeHuron))
#' @export
gp_hyper <- function(fit) candidate_table(check_fit(fit))

numerical_columns <- c("solver", "nodes", "error", "jitter")
# What every candidate has; the core names the other parameters of its noise.
common_columns <- c(
  "kernel", "noise", "lambda", "sigma2", "variance", "lengthscale", "logLik",
  "loo", "weight", "parameters", numerical_columns
)

#' The table of gp_hyper() or of summary()
#' @param fit A `gp_deriv` fit.
#' @param numerics Logical(1). If TRUE, how each candidate was computed takes
#'   the place of the costly `loo`.
#' @noRd
candidate_table <- function(fit, numerics = FALSE) {
  labels <- vapply(fit$kernels, `[[`, "", "label")
  scale_names <- paste0(
    "lengthscale", if (length(fit$inputs) > 1L) paste0("_", names(fit$inputs))
  )
  shapes <- unique(c("share", "timescale", "d", setdiff(
    unlist(lapply(fit$series, function(one) names(one$posterior$candidates))),
    common_columns
  )))
  series_table(fit, function(series) {
    candidates <- series$posterior$candidates
    scales <- lapply(asplit(candidates$lengthscale, 2L), c)
    c(
      list(kernel = labels[candidates$kernel]),
      candidates[c("noise", "lambda", "sigma2", "variance")],
      stats::setNames(scales, scale_names),
      lapply(stats::setNames(nm = shapes), function(name) {
        values <- candidates[[name]]
        if (is.null(values)) NA_real_ * candidates$weight else values
      }),
      candidates["logLik"],
      if (!numerics) list(loo = loo_errors(series)),
      candidates[c("weight", if (numerics) numerical_columns)]
    )
  })
}

#' The mean squared leave-one-out error of each candidate
#' @param series List, an element of a fit's `series` that has a posterior.
#' @noRd
loo_errors <- function(series) {
  errors <- series$posterior$candidates$loo
  checks <- long_checks(series)
  if (!is.null(checks)) {
    # With so many rows, those with weight predict nearly alike, and a fit of
    # each to every row would take many times as long as the fit did.
    candidates <- series$posterior$candidates
    return(replace(errors, candidates$weight > 0, checks$loo))
  }
  series$data <- core_data(series)
  for (i in which(is.na(errors))) {
    misses <- series_residuals(series, i)$loo
    misses[outlier_rows(series)] <- NA
    errors[i] <- mean(misses^2, na.rm = TRUE)
  }
  # Exact data can leave no row that the others predict.
  replace(errors, is.nan(errors), NA)
}

#' Whether each of a series' candidates has smoothness that varies along x
#' @inheritParams loo_errors
#' @noRd
is_warped <- function(series) {
  lengths(series$posterior$optima$curve$warp) > 0L
}

#' The curve of each of a series' candidates, in words
#' @inheritParams candidate_table
#' @inheritParams loo_errors
#' @noRd
curve_labels <- function(fit, series) {
  labels <- vapply(fit$kernels, `[[`, "", "label")
  paste0(
    labels[series$posterior$candidates$kernel],
    ifelse(is_warped(series), " warped", "")
  )
}
