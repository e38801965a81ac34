#' Periods of credible change
#'
#' When was it rising or falling, speeding up or slowing down, or changing
#' faster than a given rate?
#'
#' The periods of a series are an excursion set (Bolin and Lindgren, 2015).
#' Points are ranked by how far the pointwise interval of [predict.gp_deriv()]
#' clears `reference`, and taken for as long as all of them have their stated
#' direction with probability `(1 + level) / 2`. That is the standard that one
#' end of an interval meets, so a straight line has a period just when its
#' slope's interval excludes the reference. A period can be credible where the
#' simultaneous band holds the reference, since that band must also bound the
#' size of the rate everywhere.
#'
#' Outside the periods the data do not settle the direction, which is not
#' evidence of no change: [gp_average()] may settle it for a whole window.
#'
#' A step is not a period of rise or fall: [gp_events()] lists those.
#'
#' @inheritParams gp_average
#' @param reference A number, in the unit of the derivative.
#' @param over Two values of the predictor, the window to look in. `NULL` is the
#'   range of each group's data.
#' @return A data frame with a row for each period, and none if there is no
#'   period: the group, `from`, `to`, `direction` and `extrapolated`.
#'   `direction` is `"above"` or `"below"` the reference, so by default a rise
#'   or a fall. A group that could not be fitted has one row of `NA`.
#' @references Bolin, D. and Lindgren, F. (2015). Excursion and contour
#'   uncertainty regions for latent Gaussian models. *Journal of the Royal
#'   Statistical Society B*, 77, 85-106.
#' @family summaries
#' @examples
#' fit <- gp_deriv(co2)
#' gp_periods(fit)
#' gp_periods(fit, reference = 1.2, over = c(1970, 1990))
#' @export
gp_periods <- function(fit, deriv = 1, reference = 0, level = 0.95,
                       over = NULL, subjects = FALSE) {
  fit <- by_subject(check_fit(fit), subjects)
  order <- check_summary(fit, deriv, level)
  reference <- check_number(reference, "reference") / per_factor(fit, order)
  over <- read_over(fit, over)
  periods <- function(series) {
    grid <- search_grid(series, over, order = order)
    series_periods(fit, series, order, reference, level, grid)
  }
  unfitted <- c(missing_columns(c("from", "to")), direction = NA_character_)
  table <- summary_table(fit, order, periods, unfitted, over_windows(over))
  if_empty(table, paste(
    "No credible period: the data do not settle the direction at any point.",
    "That is not evidence of no change. gp_average() asks about a whole",
    "window, and can find a change that no single point shows."
  ))
}

#' A table that, if it has no rows, prints what that means
#' @param table A `gp_table`.
#' @param meaning Character(1).
#' @noRd
if_empty <- function(table, meaning) {
  if (nrow(table) == 0L) structure(table, if_empty = meaning) else table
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
#' plateau, the interval runs from the first crossing to the last. A change of
#' sign across a step or a break is a turn at that place.
#'
#' @inheritParams gp_periods
#' @param deriv A whole number, the order that changes sign: 1 for the curve's
#'   peaks and troughs, 2 for its inflections, 0 for its crossings of zero.
#' @return A data frame with a row for each turn, and none if there is no turn:
#'   the group, `at` (the posterior median), `at.low`, `at.high`, `direction`
#'   and `extrapolated`. `direction` is `"peak"` for a passage from positive to
#'   negative and `"trough"` for the reverse. A group that could not be fitted
#'   has one row of `NA`.
#' @family summaries
#' @examples
#' weather <- data.frame(month = 1:36, temperature = nottem[1:36])
#' gp_turns(gp_deriv(temperature ~ month, weather))
#' @export
gp_turns <- function(fit, deriv = 1, level = 0.95, over = NULL,
                     subjects = FALSE) {
  fit <- by_subject(check_fit(fit), subjects)
  order <- check_summary(fit, deriv, level)
  over <- read_over(fit, over)
  turns <- function(series) {
    grid <- search_grid(series, over, order = order)
    series_turns(fit, series, order, level, grid)
  }
  unfitted <- missing_columns(c("at", "at.low", "at.high"))
  unfitted$direction <- NA_character_
  table <- summary_table(fit, order, turns, unfitted, over_windows(over))
  if_empty(table, paste(
    "No credible turn: no period of gp_periods() is followed by one of the",
    "opposite direction. That is not evidence that there was none."
  ))
}

#' The periods of one series
#' @param fit A `gp_deriv` fit.
#' @param series List, one of its fitted series.
#' @param order Integer(1).
#' @param reference Numeric(1), in the core's units.
#' @param level Numeric(1).
#' @param grid Increasing numeric vector, from search_grid().
#' @noRd
series_periods <- function(fit, series, order, reference, level, grid) {
  on_grid <- series_marginals(fit, series, grid, order, level)
  largest <- max(on_grid$std.error)
  # By how many sds the pointwise interval lies above and below the reference.
  strength <- function(values) {
    cbind(values$conf.low - reference, reference - values$conf.high) /
      divisor(values$std.error, largest)
  }
  claims <- strength(on_grid)
  needed <- strength_needed(
    fit, series, order, reference, level, grid, claims, on_grid$std.error
  )
  excess <- function(x) {
    strength(series_marginals(fit, series, x, order, level)) - needed
  }
  stretches <- positive_stretches(excess, grid, claims - needed)
  list(
    from = stretches$from, to = stretches$to,
    direction = c("above", "below")[stretches$curve]
  )
}

#' The strength above which claims of a direction all hold together
#' @inheritParams series_periods
#' @param claims Matrix, the strength of "above" and "below" on the grid.
#' @param sd Numeric vector, the posterior sd on the grid.
#' @noRd
strength_needed <- function(fit, series, order, reference, level, grid, claims,
                            sd) {
  claimed <- which(rowSums(claims > 0) > 0L)
  if (length(claimed) == 0L || max(sd) == 0) {
    return(0)
  }
  kept <- which(seq_along(grid) %in% outer(claimed, -1:1, `+`))
  paths <- path_grid(grid[kept], order, is_rough(fit, order), list(series))
  yardstick <- list(
    centre = rep(reference, length(kept)), scale = divisor(sd)[kept],
    reach = paths$reach
  )
  refuted <- function(draws) {
    list(strength = cpp_strongest_refuted(
      draws, paths$roughness(draws), yardstick, claims[kept, ]
    ))
  }
  # Enough draws that about 50 of them lie in the tail.
  n <- fixed_draws(length(kept), max(2048, 100 / (1 - level)))
  strongest <- visit_draws(fit, list(series), paths$query, n, refuted)$strength
  stats::quantile(strongest, (1 + level) / 2, names = FALSE, type = 1L)
}

#' The turns of one series
#' @inheritParams series_periods
#' @noRd
series_turns <- function(fit, series, order, level, grid) {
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
positive_stretches <- function(curves, grid, values) {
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
