#' Coefficients of the trend and the `adjust` terms
#'
#' The posterior of the polynomial trend and of the `adjust` terms, which have
#' flat priors.
#'
#' The trend is a polynomial in x measured in units of `per`, with its intercept
#' at x = 0 (1970 for dates) and the `adjust` terms where
#' [predict()][predict.gp_deriv()] holds them. It shares the curve with the
#' Gaussian process, so its slope is not the mean rate: for that use
#' [gp_average()].
#'
#' Intervals are normal, from the posterior mean and variance. That is exact for
#' `method = "eb"` and an approximation for `"bayes"`.
#'
#' @inheritParams predict.gp_deriv
#' @param parm Names or numbers of coefficients. `NULL` is all of them.
#' @param complete `TRUE` or `FALSE`, as in [stats::vcov()]. It changes nothing,
#'   because a fit has no aliased coefficients.
#' @return `coef()` returns a named vector, `vcov()` a matrix, and `confint()` a
#'   matrix of lower and upper limits.
#'
#'   With groups, `coef()` returns a data frame with a row for each group and a
#'   column for each coefficient, `vcov()` a list of matrices named by group,
#'   and `confint()` a data frame of the group, `term`, `conf.low` and
#'   `conf.high`. Groups that were not fitted are left out.
#' @examples
#' # The fall in the Nile's flow after 1898
#' fit <- gp_deriv(Nile, adjust = ~ I(time > 1898))
#' coef(fit)
#' confint(fit, 3)
#' @export
coef.gp_deriv <- function(object, ...) {
  check_no_dots(...)
  means <- lapply(all_coefficients(check_fit(object)), `[[`, "mean")
  if (is.null(object$group)) {
    return(means[[1L]])
  }
  terms <- stats::setNames(nm = unique(unlist(lapply(means, names))))
  keyed_frame(
    group_column(object, fitted_series(object)),
    lapply(terms, function(term) unname(vapply(means, `[`, 0, term)))
  )
}

#' @rdname coef.gp_deriv
#' @export
vcov.gp_deriv <- function(object, complete = TRUE, ...) {
  check_no_dots(...)
  check_flag(complete, "complete")
  matrices <- lapply(all_coefficients(check_fit(object)), `[[`, "covariance")
  if (is.null(object$group)) matrices[[1L]] else matrices
}

#' @rdname coef.gp_deriv
#' @export
confint.gp_deriv <- function(object, parm = NULL, level = 0.95, ...) {
  check_no_dots(...)
  table <- coefficient_table(check_fit(object), check_level(level))
  if (!is.null(parm)) {
    terms <- unique(table$term)
    wanted <- if (is.numeric(parm)) terms[parm] else parm
    if (!all(wanted %in% terms)) {
      abort(
        "`parm` must name or number coefficients (", found(terms), "), not ",
        found(parm), "."
      )
    }
    table <- table[order(match(table$term, wanted), na.last = NA), ]
    row.names(table) <- NULL
  }
  if (!is.null(object$group)) {
    return(table[setdiff(names(table), c("estimate", "std.error"))])
  }
  tails <- format(
    50 + c(-50, 50) * level, trim = TRUE, scientific = FALSE, digits = 3L
  )
  matrix(
    c(table$conf.low, table$conf.high), ncol = 2L,
    dimnames = list(table$term, paste(tails, "%"))
  )
}

#' The coefficients of each fitted series, named by group
#' @param fit A `gp_deriv` fit.
#' @noRd
all_coefficients <- function(fit) {
  fitted <- fitted_series(fit)
  powers <- trend_powers(names(fit$inputs), fit$model$trend)
  coefficients <- lapply(fit$series[fitted], series_coefficients, fit, powers)
  stats::setNames(coefficients, fit$group$values[fitted])
}

#' The named `mean` and `covariance` of one series' coefficients
#' @param series List, an element of a fit's `series` that has a posterior.
#' @inheritParams all_coefficients
#' @param powers Matrix, from trend_powers().
#' @noRd
series_coefficients <- function(series, fit, powers) {
  posterior <- series$posterior
  core <- cpp_coefficients(posterior)
  per <- vapply(fit$inputs, `[[`, 0, "per")
  terms <- as.character(c(rownames(powers), adjust_names(series)))
  trend <- seq_len(nrow(powers))
  change <- diag(1, length(terms))
  change[trend, trend] <-
    uncentre_trend(powers, posterior$centre / per, posterior$span / per)
  rownames(change) <- terms
  list(
    mean = stats::setNames(as.vector(change %*% core$mean), terms),
    covariance = change %*% core$covariance %*% t(change)
  )
}

#' A row for each coefficient of each fitted series
#' @inheritParams all_coefficients
#' @param level Numeric(1).
#' @param components Logical(1), whether to say what each term belongs to.
#' @noRd
coefficient_table <- function(fit, level = 0.95, components = FALSE) {
  powers <- trend_powers(names(fit$inputs), fit$model$trend)
  series_table(fit, function(series) {
    coefficients <- series_coefficients(series, fit, powers)
    estimate <- unname(coefficients$mean)
    sd <- sqrt(diag(coefficients$covariance, names = FALSE))
    radius <- stats::qnorm((1 + level) / 2) * sd
    part <- c("prior mean", "adjust")[1L + (seq_along(sd) > nrow(powers))]
    c(if (components) list(component = part), list(
      term = as.character(names(coefficients$mean)), estimate = estimate,
      std.error = sd, conf.low = estimate - radius,
      conf.high = estimate + radius
    ))
  })
}
