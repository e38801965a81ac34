# The restricted likelihood of a fit, and the criteria that compare fits by it.

#' @rdname gp_deriv-methods
#' @export
logLik.gp_deriv <- function(object, ...) {
  check_no_dots(...)
  object <- check_fit(object)
  if (nzchar(object$model$likelihood)) {
    abort(
      "logLik(), AIC() and BIC() are not available for family = ",
      family_text(object$model), ", which is fitted through Gaussian ",
      "pseudo-data. Judge an `adjust` term by confint(), and the noise by the ",
      "weights in gp_hyper()."
    )
  }
  trend <- nrow(trend_powers(names(object$inputs), object$model$trend))
  totals <- rowSums(vapply(object$series[fitted_series(object)], function(one) {
    best <- one$posterior$candidates
    c(
      value = best$logLik[1L], estimated = best$parameters[1L],
      fixed = trend + length(adjust_names(one)), n = length(one$data$y)
    )
  }, numeric(4L)))
  structure(
    totals[["value"]], df = totals[["estimated"]] + totals[["fixed"]],
    nall = totals[["n"]], nobs = totals[["n"]] - totals[["fixed"]],
    class = "logLik"
  )
}

#' @rdname gp_deriv-methods
#' @export
AIC.gp_deriv <- function(object, ..., k = 2) {
  warn_incomparable(list(object, ...))
  NextMethod()
}

#' @rdname gp_deriv-methods
#' @export
BIC.gp_deriv <- function(object, ...) {
  warn_incomparable(list(object, ...))
  NextMethod()
}

#' Warn if restricted likelihoods are densities of different contrasts of y
#' @param models List of fitted models, the first from gp_deriv().
#' @noRd
warn_incomparable <- function(models) {
  contrasts <- lapply(models, function(fit) {
    if (inherits(fit, "gp_deriv")) {
      series <- check_fit(fit)$series[fitted_series(fit)]
      list(fit$trend, lapply(series, function(one) {
        lapply(one$data[c("x", "y", "adjust")], as.vector)
      }))
    }
  })
  same <- vapply(contrasts[-1L], function(other) {
    isTRUE(all.equal(contrasts[[1L]], other))
  }, NA)
  if (!all(same)) {
    warning(
      "These criteria cannot be compared: the likelihood is restricted, so it ",
      "ranks only gp_deriv() fits with the same rows, variables, `trend` and ",
      "`adjust`. Judge an `adjust` term by confint(), or compare the ",
      "leave-one-out errors, residuals(fit, \"loo\").",
      call. = FALSE
    )
  }
}
