#' Periods of credible change
#'
#' When was it rising or falling, speeding up or slowing down, or changing
#' faster than a given rate?
#'
#' A period is a stretch of the data's range on which the simultaneous band of
#' [predict.gp_deriv()] excludes `reference`. All the periods of a series
#' therefore hold together with probability `level` or more. Outside them the
#' data do not settle the direction, which is not evidence of no change.
#'
#' @inheritParams gp_average
#' @param reference A number, in the unit of the derivative.
#' @return A data frame with a row for each period, and none if there is no
#'   period: the group, `from`, `to` and `direction`, which is `"above"` or
#'   `"below"` the reference. By default, then, `"above"` is a rise and
#'   `"below"` a fall. A group that could not be fitted has one row of `NA`.
#' @family summaries
#' @examples
#' fit <- gp_deriv(co2)
#' gp_periods(fit)
#' gp_periods(fit, reference = 1.2)
#' @export
gp_periods <- function(fit, deriv = 1, reference = 0, level = 0.95) {
  order <- check_summary(fit, deriv, level)
  reference <- check_number(reference, "reference") / per_factor(fit, order)
  summary_table(
    fit, order,
    function(series) series_periods(fit, series, order, reference, level),
    c(missing_columns(c("from", "to")), direction = NA_character_),
    c("from", "to")
  )
}

#' Turning points
#'
#' When did a rise give way to a fall, or a fall to a rise?
#'
#' A turn is the passage from a period of [gp_periods()] to the next one of the
#' opposite sign, so wiggles that the data do not support are not counted. Where
#' a rate crosses zero once, the turn has come by a given time exactly when the
#' rate has its new sign there. The turn's quantiles are thus the places where
#' the rate's quantiles cross zero. Where those cross more than once, as on a
#' plateau, the interval runs from the first crossing to the last.
#'
#' @inheritParams gp_average
#' @param deriv A whole number, the order that changes sign: 1 for the curve's
#'   peaks and troughs, 2 for its inflections, 0 for its crossings of zero.
#' @return A data frame with a row for each turn, and none if there is no turn:
#'   the group, `at` (the posterior median), `at.low`, `at.high` and
#'   `direction`, which is `"peak"` for a passage from positive to negative and
#'   `"trough"` for the reverse. A group that could not be fitted has one row of
#'   `NA`.
#' @family summaries
#' @examples
#' weather <- data.frame(month = 1:36, temperature = nottem[1:36])
#' gp_turns(gp_deriv(temperature ~ month, weather))
#' @export
gp_turns <- function(fit, deriv = 1, level = 0.95) {
  order <- check_summary(fit, deriv, level)
  positions <- c("at", "at.low", "at.high")
  summary_table(
    fit, order,
    function(series) series_turns(fit, series, order, level),
    c(missing_columns(positions), direction = NA_character_),
    positions
  )
}

#' The periods of one series
#' @param fit A `gp_deriv` fit.
#' @param series List, one of its fitted series.
#' @param order Integer(1).
#' @param reference Numeric(1), in the core's units.
#' @param level Numeric(1).
#' @param grid Increasing numeric vector over the range of the data.
#' @param multiplier Numeric(1), the band's half-width in standard errors.
#' @noRd
series_periods <- function(fit, series, order, reference, level,
                           grid = series_grid(series),
                           multiplier = band_multiplier(
                             fit, series, order, level, grid
                           )) {
  clearance <- function(x) {
    moments <- series_marginals(fit, series, x, order)
    distance <- moments$estimate - reference
    radius <- multiplier * moments$std.error
    cbind(distance - radius, -distance - radius)
  }
  stretches <- positive_stretches(clearance, grid)
  list(
    from = stretches$from, to = stretches$to,
    direction = c("above", "below")[stretches$curve]
  )
}

#' The turns of one series
#' @inheritParams series_periods
#' @noRd
series_turns <- function(fit, series, order, level,
                         grid = series_grid(series)) {
  periods <- series_periods(fit, series, order, 0, level, grid)
  before <- which(periods$direction[-1L] != utils::head(periods$direction, -1L))
  starts <- periods$to[before]
  ends <- periods$from[before + 1L]
  crossings <- matrix(0, 3L, 0L)
  if (length(before) > 0L) {
    quantiles <- function(x) {
      values <- series_marginals(fit, series, x, order, level)
      cbind(values$p.positive - 0.5, values$conf.low, values$conf.high)
    }
    roots <- sign_changes(quantiles, sort(c(grid, starts, ends)))
    crossings <- mapply(locate_turn, starts, ends, MoreArgs = list(roots))
  }
  list(
    at = crossings[1L, ], at.low = crossings[2L, ], at.high = crossings[3L, ],
    direction = c("trough", "peak")[1L + (periods$direction[before] == "above")]
  )
}

#' A turn's median and limits
#' @param start,end Numeric(1), the gap between two periods.
#' @param roots List from sign_changes(), of the median and the two limits.
#' @noRd
locate_turn <- function(start, end, roots) {
  inside <- roots$at >= start & roots$at <= end
  crossing <- function(curve, otherwise) {
    at <- roots$at[inside & roots$curve == curve]
    if (length(at) > 0L) at else otherwise
  }
  # A limit has no crossing inside a gap that is as narrow as rounding error.
  median <- stats::median(crossing(1L, c(start, end)))
  gap <- c(start, end)
  c(median, range(median, crossing(2L, gap), crossing(3L, gap)))
}

#' The stretches on which each of some curves is positive, from left to right
#' @inheritParams sign_changes
#' @return A list of `from`, `to` and `curve`.
#' @noRd
positive_stretches <- function(curves, grid) {
  values <- curves(grid)
  roots <- sign_changes(curves, grid, values)
  stretches <- stack_columns(lapply(seq_len(ncol(values)), function(j) {
    ends <- matrix(nrow = 2L, c(
      if (values[1L, j] > 0) grid[1L],
      roots$at[roots$curve == j],
      if (values[length(grid), j] > 0) grid[length(grid)],
      numeric()
    ))
    list(from = ends[1L, ], to = ends[2L, ], curve = rep(j, ncol(ends)))
  }))
  lapply(stretches, `[`, order(stretches$from))
}

#' Where each of some curves changes sign
#'
#' A cell of the grid with a change is cut into 16, and the root interpolated in
#' the part that holds it, so the grid's step hardly matters.
#' @param curves Function of numeric x that returns a matrix, a column a curve.
#' @param grid Increasing numeric vector.
#' @param values Matrix, the curves on the grid.
#' @return A list of `at`, increasing for each curve, and `curve`.
#' @noRd
sign_changes <- function(curves, grid, values = curves(grid)) {
  changes <- which(diff(values > 0) != 0L, arr.ind = TRUE, useNames = FALSE)
  cell <- changes[, 1L]
  curve <- changes[, 2L]
  if (length(cell) == 0L) {
    return(list(at = numeric(), curve = integer()))
  }
  x <- subdivide(grid[cell], grid[cell + 1L], 16L)
  inner <- as.vector(x[2:16, ])
  y <- curves(inner)[cbind(seq_along(inner), rep(curve, each = 15L))]
  y <- rbind(values[changes], matrix(y, 15L), values[cbind(cell + 1L, curve)])
  left <- max.col(t(diff(y > 0) != 0L), "first") + 17L * (seq_along(cell) - 1L)
  share <- y[left] / (y[left] - y[left + 1L])
  list(at = x[left] + share * (x[left + 1L] - x[left]), curve = curve)
}
