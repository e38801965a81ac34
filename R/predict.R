#' The curve and its derivatives, with credible bands
#'
#' Describes `f`: the curve with its trend, with harmonics at zero, numeric
#' `adjust` terms at their means and factors at their reference level. So
#' `newdata` needs only x, except for a prediction interval, which is for a new
#' observation and needs the variables of `adjust`, `se`, `x_se` and `offset()`
#' as well, and for a response of successes and failures a column `trials`.
#'
#' A prediction interval follows the noise where its size varies along x. If the
#' fit found outliers (see [gp_events()]), a new row is one with the same
#' probability, and then misses by a Cauchy amount whose median size is theirs.
#' The interval allows for that; `std.error` is that of an ordinary row. With a
#' `family`, the interval too is for an ordinary row.
#'
#' For a fit with `subject`, rows of `newdata` that have that column describe
#' their subject's curve, and others the population's. A prediction interval
#' without the column, or for a subject that the fit has not seen, is for a new
#' subject.
#'
#' Steps and `breaks` are part of `f`. Derivatives are those on either side, and
#' the values at a break are those just after it.
#'
#' Simultaneous and uniform bands come from fixed draws on a grid that follows
#' the fit's resolution, up to 20,000 steps (1,000 on the Cholesky solver, and
#' about 1,000 points for a surface). If the curve has more detail than that,
#' narrow `over`.
#'
#' With `type = "response"`, `estimate` is the estimated curve taken through the
#' inverse link, or a derivative of that, and `std.error` is half the width of
#' the central 68% interval. The limits of derivatives come from fixed draws.
#' The offset is left out, except from a prediction interval, whose limits are
#' counts for `poisson()` and proportions for `binomial()`.
#'
#' Results repeat exactly and do not use R's random numbers.
#'
#' @param object A fit from [gp_deriv()].
#' @param newdata A data frame, or a vector of x. `NULL` is the fitted rows.
#'   Without the group column it serves every group. A row with `NA` gives `NA`.
#'   Dates and date-times convert to each other by the clock time of the
#'   date-times, and a `difftime` may have any units.
#' @param deriv Whole numbers: 0 is the curve, 1 its rate, 2 its acceleration.
#'   For a surface, a named vector such as `c(x1 = 1, x2 = 0)`, or a list of
#'   them.
#' @param interval One of:
#'   * `"pointwise"`: holds the value at each x with probability `level`.
#'   * `"simultaneous"`: holds the whole curve over `over`, for each order and
#'     group. Its width follows `std.error`.
#'   * `"uniform"`: the same with a fixed width, as in Liu and Li (2022), and
#'     like theirs judged at the grid's points only.
#'   * `"prediction"`: holds a new observation. Only for `deriv = 0`, and with
#'     a `family`, for `type = "response"`.
#'   * `"none"`: the quickest; the interval and `p.positive` are `NA`.
#' @param level A number between 0 and 1.
#' @param over Two values of x between which a simultaneous or uniform band
#'   holds, whatever `newdata` is. `NULL` is the range of each group's data. For
#'   a surface, a named list with a range for each input.
#' @param type `"link"` describes `f`. `"response"` describes y, for a fit with
#'   a `family` or of `log(y)`; it has no uniform band. For other fits the two
#'   are the same.
#' @param ... Must be empty.
#' @return A data frame with the rows of `newdata` for each order in turn:
#'   * The predictor and the group, in their own names and classes. A name that
#'     clashes with a column below gains `.x`.
#'   * `deriv`, or for a surface `deriv_<input>` for each input.
#'   * `estimate` and `std.error`: the posterior mean and standard deviation.
#'   * `conf.low` and `conf.high`: the interval.
#'   * `p.positive`: the posterior probability that the value is above zero.
#'   * `extrapolated`: whether x is outside the range of the group's data. It is
#'     printed only if some row is.
#'
#'   Its attribute `"unit"` names the unit of each order, and is printed.
#' @examples
#' fit <- gp_deriv(LakeHuron)
#' predict(fit, c(1900, 1950), deriv = 0:1)
#' predict(fit, c(1900, 1950), deriv = 1, interval = "simultaneous")
#'
#' # Counts, on their own scale
#' counts <- gp_deriv(discoveries, family = poisson)
#' predict(counts, 1900, deriv = 0:1, type = "response")
#' predict(counts, 1900, interval = "prediction", type = "response")
#'
#' # The slope of a surface along one input
#' surface <- gp_deriv(Volume ~ Girth + Height, trees)
#' predict(surface, data.frame(Girth = 12, Height = 75), deriv = c(Girth = 1))
#' @export
predict.gp_deriv <- function(object, newdata = NULL, deriv = 0,
                             interval = "pointwise", level = 0.95, over = NULL,
                             type = "link", ...) {
  check_no_dots(...)
  fit <- unclass(check_fit(object))
  orders <- check_deriv(fit, deriv)
  check_level(level)
  check_choice(
    interval, c("pointwise", whole_curve, "prediction", "none"), "interval"
  )
  if (interval == "prediction" && (NROW(orders) > 1L || any(orders > 0L))) {
    abort(
      "`interval = \"prediction\"` is for a new observation, so `deriv` must ",
      "be 0, not ", found(deriv), "."
    )
  }
  if (!is.null(over) && !interval %in% whole_curve) {
    abort("`over` needs `interval = \"simultaneous\"` or `\"uniform\"`.")
  }
  check_scale(fit, type, interval)
  if (type == "response") {
    fit <- on_response_scale(fit)
  }
  over <- read_over(fit, over)
  rows <- read_newdata(fit, newdata, observed = interval == "prediction")
  predict_rows(fit, rows, orders, interval, level, over)
}

whole_curve <- c("simultaneous", "uniform")

#' Refuse an interval that has no meaning on a scale
#' @inheritParams predict_rows
#' @param type Any object, to be checked.
#' @noRd
check_scale <- function(fit, type, interval) {
  check_choice(type, c("link", "response"), "type")
  has_family <- nzchar(fit$model$likelihood)
  if (type == "link" && interval == "prediction" && has_family) {
    abort(
      "`interval = \"prediction\"` is for a new value of ", quoted(fit$outcome),
      ", which is not on the scale of the link. Add `type = \"response\"`."
    )
  }
  if (type == "response" && interval == "uniform" && has_link(fit)) {
    abort(
      "`interval = \"uniform\"` has a fixed width only on the scale of the ",
      "link. Use \"simultaneous\" with `type = \"response\"`."
    )
  }
}

#' predict() on checked arguments
#' @param fit A `gp_deriv` fit.
#' @param rows List, as from read_newdata().
#' @param orders The orders, as from check_deriv().
#' @param interval,level As in predict().
#' @param over NULL, or as from read_over().
#' @noRd
predict_rows <- function(fit, rows, orders, interval, level, over = NULL) {
  count <- NROW(orders)
  values <- matrix(NA_real_, rows$n * count, 5L)
  outside <- rep(NA, rows$n)
  positions <- answerable_rows(fit, rows)
  # A band, or a derivative from draws, is of one curve at a time.
  drawn <- interval %in% whole_curve ||
    !is.null(fit$on_response) && any(orders > 0L)
  apart <- drawn && !is.null(rows$subject)
  tasks <- positions[lengths(positions) > 0L]
  if (apart) {
    tasks <- lapply(tasks, function(at) split(at, rows$subject[at]))
    tasks <- unlist(tasks, recursive = FALSE)
  }
  map <- if (drawn) map_series else lapply
  parts <- map(tasks, function(at) {
    subject <- rows$subject[if (apart) at[1L] else at]
    series <- focus_on(fit$series[[rows$series[at[1L]]]], subject)
    predict_series(fit, series, rows, at, orders, interval, level, over)
  })
  for (i in seq_along(tasks)) {
    at <- tasks[[i]]
    part <- unlist(parts[[i]], use.names = FALSE)
    values[stacked_positions(at, rows$n, orders), ] <- part
    series <- fit$series[[rows$series[at[1L]]]]
    outside[at] <- is_outside(take_rows(rows$x, at), series)
  }
  factor <- rep(per_factor(fit, orders), each = rows$n)
  columns <- c(order_columns(fit, orders, rows$n), list(
    estimate = factor * values[, 1L], std.error = factor * values[, 2L],
    conf.low = factor * values[, 3L], conf.high = factor * values[, 4L],
    p.positive = values[, 5L], extrapolated = rep(outside, count)
  ))
  x <- repeat_rows(rows$x, count)
  new_table(
    fit, columns, x, repeat_rows(rows$series, count), orders,
    labels = lapply(rows$labels, repeat_rows, count)
  )
}

#' The five columns of predict() for one series, in the core's units
#' @inheritParams predict_rows
#' @param series List, an element of the fit's `series`.
#' @param at Integer vector, the positions of its rows.
#' @noRd
predict_series <- function(fit, series, rows, at, orders, interval, level,
                           over) {
  if (interval == "prediction") {
    return(predict_observed(fit, series, rows, at, orders, level))
  }
  on_scale <- if (is.null(fit$on_response)) link_series else response_series
  on_scale(fit, series, take_rows(rows$x, at), orders, interval, level, over)
}

#' predict_series() for f itself
#' @inheritParams predict_series
#' @param x Numeric x.
#' @noRd
link_series <- function(fit, series, x, orders, interval, level, over) {
  values <- series_marginals(
    fit, series, x, orders, if (interval == "none") NA_real_ else level
  )
  if (interval %in% whole_curve) {
    radius <- band_radius(
      fit, series, orders, values$std.error, level, over, interval == "uniform"
    )
    values$conf.low <- values$estimate - radius
    values$conf.high <- values$estimate + radius
  }
  values
}
