#' Tidy tables of a fit
#'
#' `tidy()` lists the coefficients of the trend and the `adjust` terms,
#' `glance()` describes the fit in one row for each group, and `augment()` gives
#' the fitted value and the rate at each row.
#'
#' @param x A fit from [gp_deriv()].
#' @param conf.int `TRUE` or `FALSE`: whether to give intervals.
#' @param conf.level A number between 0 and 1, their credible level.
#' @param data `NULL`, or the data frame that was fitted, whose columns are then
#'   kept. If `subset` was used, give that subset.
#' @param newdata `NULL`, or a data frame of other rows to predict at.
#' @param deriv The order that `.rate` holds, as in [predict.gp_deriv()]. By
#'   default 1; a surface, or a kernel with no derivative, then has no `.rate`.
#' @param ... Must be empty.
#' @return A data frame, with the group columns if the fit has groups.
#'
#'   * `tidy()`: `component`, `term`, `estimate`, `std.error`, `conf.low` and
#'     `conf.high`. The component is `"adjust"`, or `"prior mean"` for the
#'     polynomial that `trend` sets. That polynomial shares the curve with the
#'     Gaussian process, so its slope is not the rate: use [gp_average()].
#'   * `glance()`: `status`; the leading candidate's `kernel`, `noise`,
#'     `weight`, `lambda`, `sigma2` and `logLik`; and `nobs`, `df` and
#'     `resolution`, as in [summary.gp_deriv()].
#'   * `augment()`: the predictor and response, or the columns of `data`, then
#'     `.fitted` and `.resid`, which include the `adjust` terms, and `.rate`,
#'     `.rate.se`, `.rate.low` and `.rate.high`. Dropped rows are left out, or
#'     are `NA` under [stats::na.exclude()]. With `newdata` there is no
#'     `.resid`, and `.fitted` includes the `adjust` terms whose variables it
#'     supplies; the others stay where [predict.gp_deriv()] holds them.
#' @examples
#' chicks <- droplevels(subset(ChickWeight, Chick %in% 1:3))
#' fit <- gp_deriv(weight ~ Time | Chick, chicks)
#' tidy(fit)
#' glance(fit)
#' head(augment(fit, chicks))
#' @name tidiers
NULL

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment

# The dotted names are those that every tidier has.
# nolint start: object_name_linter.

#' @rdname tidiers
#' @export
tidy.gp_deriv <- function(x, conf.int = TRUE, conf.level = 0.95, ...) {
  x <- check_fit(x)
  check_no_dots(...)
  terms <- coefficient_table(x, check_level(conf.level), components = TRUE)
  if (!check_flag(conf.int, "conf.int")) {
    terms[c("conf.low", "conf.high")] <- NULL
  }
  terms
}

#' @rdname tidiers
#' @export
glance.gp_deriv <- function(x, ...) {
  x <- check_fit(x)
  check_no_dots(...)
  columns <- stack_columns(lapply(x$series, function(series) {
    c(
      status = series$status, leading_candidate(x, series),
      series_scales(x, series)
    )
  }))
  keyed_frame(group_column(x, seq_along(x$series)), columns)
}

#' @rdname tidiers
#' @export
augment.gp_deriv <- function(x, data = NULL, newdata = NULL, deriv = NULL,
                             conf.level = 0.95, ...) {
  x <- check_fit(x)
  check_no_dots(...)
  check_level(conf.level)
  order <- augmented_order(x, deriv)
  if (is.null(newdata)) {
    augment_fitted(x, data, order, conf.level)
  } else {
    augment_new(x, newdata, order, conf.level)
  }
}

# nolint end

#' The one order of augment()'s rate, or NULL for no rate
#' @param fit A `gp_deriv` fit.
#' @param deriv Any object, to be checked.
#' @noRd
augmented_order <- function(fit, deriv) {
  if (is.null(deriv)) {
    return(if (has_rate(fit)) 1L)
  }
  order <- check_deriv(fit, deriv)
  if (NROW(order) > 1L) {
    abort("`deriv` must be one order, not ", NROW(order), ". Use predict().")
  }
  order
}

#' The rate's columns at some rows
#' @param fit A `gp_deriv` fit.
#' @param rows List, from read_newdata().
#' @param order NULL, or one order.
#' @param level Numeric(1).
#' @noRd
rate_columns <- function(fit, rows, order, level) {
  if (!is.null(order)) {
    rates <- predict_rows(fit, rows, order, "pointwise", level)
    list(
      .rate = rates$estimate, .rate.se = rates$std.error,
      .rate.low = rates$conf.low, .rate.high = rates$conf.high
    )
  }
}

#' augment() at the fitted rows
#' @inheritParams rate_columns
#' @param data Any object, to be checked.
#' @noRd
augment_fitted <- function(fit, data, order, level) {
  rows <- fitted_rows(fit)
  index <- stats::naresid(fit$na.action, seq_len(fit$n))
  if (is.null(data)) {
    data <- new_frame(lapply(fitted_data(fit, rows), `[`, index))
  } else {
    data <- matching_rows(fit, data, length(index))
  }
  added <- c(
    list(.fitted = stats::fitted(fit), .resid = stats::residuals(fit)),
    lapply(rate_columns(fit, rows, order, level), `[`, index)
  )
  add_columns(data, added)
}

#' The rows of the user's data that augment() returns
#' @inheritParams augment_fitted
#' @param n Integer(1), how many it returns.
#' @noRd
matching_rows <- function(fit, data, n) {
  given <- fit$n + length(fit$na.action)
  if (!is.data.frame(data) || !nrow(data) %in% c(given, n)) {
    abort(
      "`data` must be the data frame of ", counted(given, "row"), " that was ",
      "fitted, not ",
      if (is.data.frame(data)) counted(nrow(data), "row") else found(data),
      ". For other rows, use `newdata`."
    )
  }
  if (nrow(data) > n) data[-as.integer(fit$na.action), , drop = FALSE] else data
}

#' augment() at other rows
#' @inheritParams rate_columns
#' @param newdata Any object, to be checked.
#' @noRd
augment_new <- function(fit, newdata, order, level) {
  rows <- read_newdata(fit, newdata)
  curve <- predict_rows(fit, rows, check_deriv(fit, 0L), "none", level)
  fitted <- supplied_mean(fit, newdata, rows, curve$estimate)
  if (!is.data.frame(newdata) || nrow(newdata) != rows$n) {
    # A bare vector, or rows that were repeated for each group.
    labels <- seq_len(length(fit$inputs) + length(group_keys(fit$group)))
    newdata <- new_frame(as.list(curve)[labels])
  }
  add_columns(newdata, c(
    list(.fitted = fitted), rate_columns(fit, rows, order, level)
  ))
}

#' Columns added to a data frame of any class
#' @param data Data frame.
#' @param columns Named list.
#' @noRd
add_columns <- function(data, columns) {
  for (name in names(columns)) data[[name]] <- unname(columns[[name]])
  data
}
