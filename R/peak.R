#' The greatest or least rate
#'
#' How fast did it get, and when?
#'
#' Each of a fixed set of joint posterior draws has an extreme over the range of
#' the data. The answer is the median and the central interval of those
#' extremes' values, and of their places. So it allows for not knowing where the
#' peak is, which reading the band at the top of the curve does not. Where
#' several peaks are about equally high, the interval for the place spans them.
#' That interval allows for a peak lopsided on a scale that the data do not
#' resolve, so it is conservative for a smooth, symmetric one.
#'
#' @inheritParams gp_average
#' @param type `"max"` or `"min"`.
#' @return A data frame with a row for each group: the group, `deriv`, the
#'   extreme value (`estimate`, `conf.low`, `conf.high`), its place (`at`,
#'   `at.low`, `at.high`) and `edge`. `edge` is `TRUE` when the interval for the
#'   place reaches an end of the data: there may be no peak inside them, and the
#'   value is then only the most extreme within their range. A group that could
#'   not be fitted has `NA`.
#' @family summaries
#' @examples
#' chick <- subset(ChickWeight, Chick == "21")
#' gp_peak(gp_deriv(weight ~ Time, chick))
#' @export
gp_peak <- function(fit, deriv = 1, type = "max", level = 0.95) {
  order <- check_summary(fit, deriv, level)
  check_choice(type, c("max", "min"), "type")
  positions <- c("at", "at.low", "at.high")
  numbers <- c("estimate", "conf.low", "conf.high", positions)
  summary_table(
    fit, order,
    function(series) series_peak(fit, series, order, type, level),
    c(deriv = order, missing_columns(numbers), edge = NA),
    positions
  )
}

#' The extreme of one series, in the user's units
#' @inheritParams series_periods
#' @param type "max" or "min".
#' @param density Numeric(1), 2 to halve the step of every grid.
#' @noRd
series_peak <- function(fit, series, order, type, level, density = 1) {
  grid <- series_grid(series, density = density)
  x <- contenders(fit, series, order, if (type == "max") 1 else -1, grid)
  x <- focus_on_peak(fit, series, order, type, x, widest = 0.4 / density)
  # The limits are tail quantiles, so they take as many draws as are cheap.
  values <- density * if (order < max_order(fit)) 3e6 else 1.5e6
  n <- as.integer(max(fixed_draws(length(x)), min(65536, values / length(x))))
  extremes <- draw_extremes(fit, series, order, type, x, n)
  probs <- c(0.5, (1 - level) / 2, (1 + level) / 2)
  value <- per_factor(fit, order) *
    stats::quantile(extremes$value, probs, names = FALSE)
  ends <- range(grid)
  at <- place_quantiles(x, extremes$count, probs, ends)
  list(
    deriv = order, estimate = value[1L], conf.low = value[2L],
    conf.high = value[3L], at = at[1L], at.low = at[2L], at.high = at[3L],
    # A rough path has its extreme near an end, never exactly there.
    edge = min(at[2L] - ends[1L], ends[2L] - at[3L]) <= diff(grid[1:2]) / 2
  )
}

#' The points at which the extreme could lie
#'
#' A cell is dropped once it is credibly below the best point, and cut up while
#' the mean bends within it by more than a small part of its standard error.
#' @inheritParams series_periods
#' @param sign 1 for a maximum, -1 for a minimum.
#' @noRd
contenders <- function(fit, series, order, sign, grid) {
  odd <- unique(c(seq(1L, length(grid), 2L), length(grid)))
  left <- utils::head(grid[odd], -1L)
  right <- grid[odd[-1L]]
  settled <- list()
  bar <- -Inf
  for (round in 1:6) {
    x <- subdivide(left, right, 2L)
    moments <- series_marginals(fit, series, as.vector(x), order)
    height <- matrix(sign * moments$estimate, 3L)
    error <- matrix(moments$std.error, 3L)
    bend <- abs(height[2L, ] - (height[1L, ] + height[3L, ]) / 2)
    reach <- apply(height + 3.5 * error, 2L, max) + bend
    bar <- max(bar, height - 2 * error)
    coarse <- reach >= bar & bend > error[2L, ] / 10 & round < 6L
    settled[[round]] <- list(
      x = c(x[, !coarse]), reach = rep(reach[!coarse], each = 3L)
    )
    if (!any(coarse)) break
    cuts <- subdivide(left[coarse], right[coarse], 4L)
    left <- c(cuts[-5L, ])
    right <- c(cuts[-1L, ])
  }
  settled <- stack_columns(settled)
  sort(unique(settled$x[settled$reach >= min(bar, max(settled$reach))]))
}

#' Add points until they resolve the distribution of the extreme's place
#' @inheritParams series_peak
#' @param x Increasing numeric vector.
#' @param widest Numeric(1), how much of that distribution one point may hold,
#'   in normal scores so that the tails are resolved too.
#' @noRd
focus_on_peak <- function(fit, series, order, type, x, widest) {
  pilot <- 512L
  for (round in 1:4) {
    count <- draw_extremes(fit, series, order, type, x, pilot)$count
    scores <- stats::qnorm((cumsum(c(0L, count)) + 2) / (pilot + 4))
    heavy <- diff(scores) > widest
    cells <- which(heavy[-1L] | utils::head(heavy, -1L))
    if (length(cells) == 0L) break
    x <- sort(unique(c(x, subdivide(x[cells], x[cells + 1L], 3L))))
  }
  x
}

#' The extreme value of each fixed draw, and how many fall on each point
#' @inheritParams focus_on_peak
#' @param n Integer(1), the number of draws.
#' @noRd
draw_extremes <- function(fit, series, order, type, x, n) {
  m <- length(x)
  extremes <- curve_extremes(
    fit, series, x, order, numeric(m), rep(1, m), n, type
  )
  list(
    value = extremes[[type]],
    count = tabulate(extremes[[paste0("which_", type)]], m)
  )
}

#' Quantiles of the extreme's place
#'
#' A point's count is spread over the x nearest to it, except at an end of the
#' data, where it stays.
#' @param x Increasing numeric vector.
#' @param count Integer vector, the draws whose extreme is at each `x`.
#' @param probs Numeric vector.
#' @param ends Numeric(2), the range of the data.
#' @noRd
place_quantiles <- function(x, count, probs, ends) {
  # Beside a dropped stretch, the step on the other side is the true one.
  steps <- diff(x)
  before <- c(0, steps)
  after <- c(steps, 0)
  inside <- !x %in% ends
  lower <- x - inside * pmin(before, 4 * after) / 2
  upper <- x + inside * pmin(after, 4 * before) / 2
  rank <- probs * sum(count)
  point <- findInterval(rank, cumsum(count), left.open = TRUE) + 1L
  share <- 1 - (cumsum(count)[point] - rank) / count[point]
  lower[point] + share * (upper[point] - lower[point])
}
