#' The greatest or least rate
#'
#' How fast did it get, and when?
#'
#' The answer is the top of the curve that [predict.gp_deriv()] gives, and its
#' place. The intervals come from the tops of a fixed set of joint posterior
#' draws, each with its departure from that curve smoothed over about a quarter
#' of the fit's resolution. They are thus about the peak that the data can
#' resolve, not the tallest of the finer wiggles that they cannot rule out, and
#' a spike much narrower than the resolution may be higher.
#'
#' The upper limit of a maximum allows for its being elsewhere. The lower limit
#' is that of the value at `at`, which the maximum cannot be below. Where
#' several peaks are about equally high, the interval for the place spans them.
#'
#' A step has no rate, so the greatest rate is that on either side of it. If the
#' table says that there is one, see [gp_events()].
#'
#' @inheritParams gp_periods
#' @param type `"max"` or `"min"`.
#' @return A data frame with a row for each group: the group, `deriv`, the
#'   extreme value (`estimate`, `conf.low`, `conf.high`), its place (`at`,
#'   `at.low`, `at.high`), `edge` and `extrapolated`. `edge` is `TRUE` when the
#'   interval for the place reaches an end of the window: there may be no peak
#'   inside it, and the value is then only the most extreme within it. It is
#'   also `TRUE` at a jump, where the value is that of the more extreme side. A
#'   group that could not be fitted has `NA`.
#' @family summaries
#' @examples
#' chick <- subset(ChickWeight, Chick == "21")
#' fit <- gp_deriv(weight ~ Time, chick)
#' gp_peak(fit)
#' gp_peak(fit, over = c(0, 10))
#' @export
gp_peak <- function(fit, deriv = 1, type = "max", level = 0.95, over = NULL,
                    subjects = FALSE) {
  fit <- by_subject(check_fit(fit), subjects)
  order <- check_summary(fit, deriv, level)
  sign <- if (check_choice(type, c("max", "min"), "type") == "max") 1 else -1
  over <- read_over(fit, over)
  peak <- function(series) {
    grid <- search_grid(series, over, order = order)
    curve <- contenders(fit, series, order, sign, grid)
    series_peak(fit, series, order, sign, level, curve)
  }
  numbers <- c("estimate", "conf.low", "conf.high", "at", "at.low", "at.high")
  unfitted <- c(deriv = order, missing_columns(numbers), edge = NA)
  summary_table(fit, order, peak, unfitted, over_windows(over))
}

#' The extreme of one series, in the user's units
#' @inheritParams contenders
#' @param level Numeric(1).
#' @param curve List, from contenders().
#' @noRd
series_peak <- function(fit, series, order, sign, level, curve) {
  at <- segment_tops(cbind(curve$height), curve)$at
  orders <- c(order, if (has_rate(fit)) 0:1)
  there <- series_marginals(fit, series, at, orders, level)
  width <- smoothing_width(series, order, there$std.error[-1L], curve$ends)
  tops <- smoothed_tops(fit, series, order, sign, curve, at, width)
  height <- sign * there$estimate[1L]
  limits <- sign * c(
    height, height + central_quantiles(tops$departure, level)[2L],
    central_quantiles(tops$height, level)[3L]
  )
  # Smoothing would hide that the band flares at an end, and that a fit flattens
  # a sharp peak. A rough order's band is mostly wiggles, and no guide to that.
  edges <- c(curve$ends, curve$jumps$before, curve$jumps$after)
  band <- c(there$conf.low[1L], there$conf.high[1L])
  outward <- c(sign < 0, sign > 0) & !is_rough(fit, order)
  limits <- c(limits, band[outward | at %in% edges])
  place <- range(at, central_quantiles(tops$at, level)[-1L])
  value <- per_factor(fit, order) * c(there$estimate[1L], range(limits))
  list(
    deriv = order, estimate = value[1L], conf.low = value[2L],
    conf.high = value[3L], at = at, at.low = place[1L], at.high = place[2L],
    edge = any(place %in% edges)
  )
}

#' The points at which the extreme could lie
#'
#' A cell is dropped once it is credibly below the best point, and cut up while
#' the mean bends within it by more than a small part of its standard error.
#' @inheritParams series_periods
#' @param sign 1 for a maximum, -1 for a minimum.
#' @return A list: increasing `x`, the mean times `sign` there (`height`), the
#'   `ends` of the grid, and the `jumps` of the order.
#' @noRd
contenders <- function(fit, series, order, sign, grid) {
  jumps <- series_jumps(series, order)
  segments <- split(grid, segment_of(grid, jumps))
  cells <- stack_columns(lapply(segments, grid_cells))
  left <- cells$left
  right <- cells$right
  settled <- list()
  bar <- -Inf
  for (round in 1:6) {
    x <- subdivide(left, right, 2L)
    distinct <- unique(c(x))
    moments <- series_marginals(fit, series, distinct, order)
    height <- matrix(sign * moments$estimate[match(x, distinct)], 3L)
    error <- matrix(moments$std.error[match(x, distinct)], 3L)
    bend <- abs(height[2L, ] - (height[1L, ] + height[3L, ]) / 2)
    upper <- height + 3.5 * error
    reach <- pmax(upper[1L, ], upper[2L, ], upper[3L, ]) + bend
    bar <- max(bar, height - 2 * error)
    coarse <- reach >= bar & bend > error[2L, ] / 10 & round < 6L &
      bend > rounding_error(height)
    settled[[round]] <- list(
      x = c(x[, !coarse]), height = c(height[, !coarse]),
      reach = rep(reach[!coarse], each = 3L)
    )
    if (!any(coarse)) break
    cuts <- subdivide(left[coarse], right[coarse], 4L)
    left <- c(cuts[-5L, ])
    right <- c(cuts[-1L, ])
  }
  settled <- stack_columns(settled)
  kept <- which(settled$reach >= min(bar, max(settled$reach)))
  kept <- kept[!duplicated(settled$x[kept])]
  kept <- kept[order(settled$x[kept])]
  list(
    x = settled$x[kept], height = settled$height[kept], ends = range(grid),
    jumps = jumps
  )
}

#' Cells of two steps each that cover a grid
#' @param grid Increasing numeric vector.
#' @noRd
grid_cells <- function(grid) {
  odd <- unique(c(seq(1L, length(grid), 2L), length(grid)))
  list(left = utils::head(grid[odd], -1L), right = grid[odd[-1L]])
}

#' The top of each path, which is never interpolated across a jump
#' @param paths Matrix with a row for each point of `curve`.
#' @inheritParams series_peak
#' @param scatter Logical(1). A level path, as a straight line's rate is, has
#'   its top anywhere. If TRUE, such paths take the two ends in turn.
#' @return A list of `at` and `height`.
#' @noRd
segment_tops <- function(paths, curve, scatter = FALSE) {
  segments <- split(seq_along(curve$x), segment_of(curve$x, curve$jumps))
  tops <- Map(function(rows, k) {
    if (length(rows) < nrow(paths)) paths <- paths[rows, , drop = FALSE]
    tops <- cpp_tops(paths, curve$x[rows])
    level <- tops$height - colMeans(paths) <= rounding_error(tops$height)
    ends <- c(
      max(curve$ends[1L], curve$jumps$after[k]),
      min(curve$ends[2L], curve$jumps$before[k + 1L], na.rm = TRUE)
    )
    if (scatter) tops$at[level] <- rep_len(ends, sum(level))
    tops
  }, segments, as.integer(names(segments)))
  higher <- function(a, b) {
    list(
      at = ifelse(b$height > a$height, b$at, a$at),
      height = pmax(a$height, b$height)
    )
  }
  Reduce(higher, tops)
}

#' The size of a difference among some values that rounding could explain
#' @param values Numeric vector or matrix.
#' @noRd
rounding_error <- function(values) 64 * .Machine$double.eps * max(abs(values))

#' The sd of the Gaussian kernel that smooths a draw's departure from the mean
#'
#' A quarter of the resolution damps what the fit itself damps, and leaves about
#' the part that varies between repeats of the experiment. An acceleration has
#' more fine detail, and takes a little more. The resolution near a point is
#' about twice the curve's sd over the rate's, and is used where it is finer.
#' @inheritParams series_periods
#' @param sds Numeric, the sds of the curve and rate at the peak, or empty.
#' @param ends Numeric(2), the window.
#' @noRd
smoothing_width <- function(series, order, sds, ends) {
  share <- if (order < 2L) 0.25 else 0.3
  local <- if (length(sds) > 0L && all(sds > 0)) 2 * sds[1L] / sds[2L]
  finest <- stats::median(diff(search_grid(series, ends))) / 2
  max(share * min(series$posterior$resolution, local), finest)
}

#' The top of each fixed draw, once its departure from the mean is smoothed
#' @inheritParams series_peak
#' @param at Numeric(1), the place of the mean's top.
#' @param width Numeric(1), from smoothing_width().
#' @return A list with each draw's `height` and its place `at`, and the smoothed
#'   `departure` at the mean's top.
#' @noRd
smoothed_tops <- function(fit, series, order, sign, curve, at, width) {
  # Draws are dear for each point, and a point to each width is enough.
  ends <- range(series_range(series), curve$ends)
  nearest <- unique(round((curve$x - ends[1L]) / width))
  knots <- ends[1L] + width * sort(unique(c(outer(nearest, -3:3, `+`))))
  knots <- unique(pmin(pmax(knots, ends[1L]), ends[2L]))
  knots <- straddle(knots, curve$jumps)
  along <- kernel_smoother(knots, curve$x, width, curve$jumps)
  at_top <- kernel_smoother(knots, at, width, curve$jumps)
  tops <- function(draws) {
    departures <- sign * (draws - rowMeans(draws))
    paths <- curve$height + along(departures)
    tops <- segment_tops(paths, curve, scatter = TRUE)
    c(tops, list(departure = c(at_top(departures))))
  }
  n <- fixed_draws(length(knots), 4096)
  visit_draws(fit, list(series), new_query(knots, order), n, tops)
}

#' A function that takes Gaussian-weighted means of the rows of a matrix
#' @param knots,x Increasing numeric vectors; each `x` is near some knot.
#' @param width Numeric(1), the kernel's sd.
#' @param jumps List, from series_jumps(). No mean reaches across one.
#' @return A function from a matrix with a row for each knot to one with a row
#'   for each `x`.
#' @noRd
kernel_smoother <- function(knots, x, width, jumps) {
  # The trapezoid rule's weights, which halve at an end.
  spans <- pmin(c(0, diff(knots)), width) + pmin(c(diff(knots), 0), width)
  # In blocks, so that the cost is linear in the length of the curve.
  rows <- split(seq_along(x), (seq_along(x) - 1L) %/% 48L)
  blocks <- lapply(rows, function(i) {
    near <- which(knots > x[i[1L]] - 4 * width & knots < max(x[i]) + 4 * width)
    weights <- stats::dnorm(outer(x[i], knots[near], `-`) / width) *
      rep(spans[near], each = length(i)) *
      outer(segment_of(x[i], jumps), segment_of(knots[near], jumps), `==`)
    list(rows = i, near = near, weights = weights / rowSums(weights))
  })
  function(values) {
    means <- matrix(0, length(x), ncol(values))
    for (block in blocks) {
      means[block$rows, ] <-
        block$weights %*% values[block$near, , drop = FALSE]
    }
    means
  }
}
