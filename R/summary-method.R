# summary() of a fit, and the residual checks that it shares with the plot.

#' @rdname print.gp_deriv
#' @export
summary.gp_deriv <- function(object, ...) {
  object <- check_fit(object)
  check_no_dots(...)
  checks <- series_table(object, function(series) {
    c(series_scales(object, series), residual_checks(series))
  })
  structure(
    list(
      description = describe_fit(object, 3L),
      candidates = candidate_table(object, numerics = TRUE),
      screened = series_table(object, function(series) {
        list(noise = series$posterior$screened)
      }),
      coefficients = coefficient_table(object, components = TRUE),
      spread = if (!is.null(object$subject)) {
        series_table(object, function(series) spread_columns(object, series))
      },
      diagnostics = checks,
      resolution_unit = object$inputs[[1L]]$unit
    ),
    class = "summary.gp_deriv"
  )
}

#' The sd and the lag-1 autocorrelation of a series' whitened residuals
#' @param series List, a fitted series.
#' @noRd
residual_checks <- function(series) {
  checks <- long_checks(series)
  if (!is.null(checks)) {
    return(
      list(residual.sd = checks$spread, autocorrelation = checks$correlation)
    )
  }
  whitened <- whitened_in_order(series)
  list(
    residual.sd = sqrt(mean(whitened^2)),
    autocorrelation = pooled_autocorrelation(list(whitened), 1L)
  )
}

#' What the fit found of a long series' residuals, or NULL for a short one
#' @inheritParams residual_checks
#' @noRd
long_checks <- function(series) {
  checks <- series$posterior$checks
  if (isTRUE(checks$points > 5e4 && checks$loo > 0)) checks
}

#' @rdname print.gp_deriv
#' @export
print.summary.gp_deriv <- function(x, digits = 3, ...) {
  check_number(digits, "digits", 1, 22, whole = TRUE)
  writeLines(x$description)
  candidates <- as.data.frame(x$candidates)
  shown <- !names(candidates) %in%
    c("variance", "share", "timescale", "d", numerical_columns)
  print_section("Candidates, best first", candidates[shown], digits)
  print_section("Spread between subjects, as sds", x$spread, digits)
  print_section("Screened out", x$screened, digits)
  print_section("Coefficients", x$coefficients, digits)
  if ("prior mean" %in% x$coefficients$component) {
    writeLines("The prior mean's slope is not the rate: see gp_average().")
  }
  title <- paste0(
    "Resolution (unit: ", x$resolution_unit, ") and whitened residuals"
  )
  print_section(title, x$diagnostics, digits)
  invisible(x)
}

#' Print the first rows of a table under a title
#' @param title Character(1).
#' @param table Data frame.
#' @param digits Integer(1).
#' @noRd
print_section <- function(title, table, digits) {
  most <- 12L
  if (NROW(table) == 0L) {
    return(invisible())
  }
  writeLines(c("", paste0(title, ":")))
  rows <- utils::head(as.data.frame(table), most)
  print(rows, digits = digits, row.names = FALSE)
  if (nrow(table) > most) {
    writeLines(paste("and", counted(nrow(table) - most, "more row")))
  }
}

#' A series' size, degrees of freedom, and resolution in the unit of `per`
#' @param fit A `gp_deriv` fit.
#' @param series List, one of its series, fitted or not.
#' @noRd
series_scales <- function(fit, series) {
  scales <- missing_columns(c("df", "resolution"))
  if (!is.null(series$posterior)) {
    scales$df <- series$posterior$df
    scales$resolution <- series$posterior$resolution[1L] / fit$inputs[[1L]]$per
  }
  c(nobs = length(series$data$y), scales)
}

#' The leading candidate's whitened residuals, in order of the first predictor
#' @param series List, a fitted series.
#' @noRd
whitened_in_order <- function(series) {
  whitened <- series_residuals(series)$whitened
  whitened <- whitened[order(series$data$x[seq_along(whitened)])]
  whitened[is.finite(whitened)]
}

#' Autocorrelations about zero, pooled over series
#' @param residuals List of numeric vectors, each in order.
#' @param lags Integer(1), the longest lag.
#' @return A value for each lag from 1, NA if every residual is zero.
#' @noRd
pooled_autocorrelation <- function(residuals, lags) {
  # Zeros between the series keep a lag from reaching across two of them.
  joined <- unlist(lapply(residuals, c, numeric(lags + 1L)))
  if (all(joined == 0)) {
    return(rep(NA_real_, lags))
  }
  stats::acf(joined, lags, plot = FALSE, demean = FALSE)$acf[-1L]
}
