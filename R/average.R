#' Mean rate over a window
#'
#' How fast was it changing, on average, between two points? And was that faster
#' than in another window?
#'
#' The mean of a derivative over a window is the change in the order below,
#' divided by the window's width, so the answer is exact and its interval allows
#' for the correlation along the curve and between the two windows. The mean of
#' the curve itself (`deriv = 0`) is a Gauss-Legendre sum. A window of no width
#' gives the value at that point.
#'
#' That mean rests on the window's two ends. `weighting = "regression"` gives
#' instead the trend and acceleration that papers report: the slope of the
#' least-squares line through the curve over the window or, for `deriv = 2`,
#' twice the leading coefficient of the least-squares parabola. It weights the
#' middle of the window most, and is usually the more precise. Its sum, like
#' that for `deriv = 0`, has at most 2,400 points, and is rough for a window
#' over about 800 times the fit's resolution.
#'
#' A mean rate leaves out the jump at a step or a break, under either weighting:
#' it is the mean of the derivative on the two sides. So it can differ from the
#' change in the curve across the window, and the table says when a window holds
#' one. The mean of the curve itself includes the jump.
#'
#' @param fit A fit from [gp_deriv()] with one predictor.
#' @param from,to The windows' ends, in the predictor's class and on its scale
#'   (`log(x)` for `y ~ log(x)`). One value serves every window. They default to
#'   the ends of each group's data.
#' @param deriv A whole number, the order: 0 for the curve, 1 for its rate, 2
#'   for its acceleration.
#' @param versus `NULL`, or the two ends of a window whose mean is subtracted.
#' @param level A number between 0 and 1, the credible level.
#' @param weighting `"even"` or `"regression"`.
#' @param subjects Logical. For a fit with `subject`, `TRUE` gives each
#'   subject's own result, over its population's range, in place of the
#'   population's.
#' @return A data frame with a row for each window and group: the group, `from`,
#'   `to`, `deriv`, `estimate`, `std.error`, `conf.low`, `conf.high`,
#'   `p.positive` and `extrapolated`, which says whether a window reaches beyond
#'   the data and is printed only if one does. A group that could not be fitted
#'   has `NA`.
#'
#'   With `versus`, the values are differences, `versus.from` and `versus.to`
#'   give the window that was subtracted, and `p.positive` is the probability
#'   that the first window's mean is the greater.
#' @family summaries
#' @examples
#' fit <- gp_deriv(co2)
#' gp_average(fit, from = c(1960, 1970, 1980), to = c(1970, 1980, 1990))
#'
#' # Did carbon dioxide rise faster in the 1980s than in the 1970s?
#' gp_average(fit, 1980, 1990, versus = c(1970, 1980))
#'
#' # Its acceleration over the whole record
#' gp_average(fit, deriv = 2, weighting = "regression")
#' @export
gp_average <- function(fit, from = NULL, to = NULL, deriv = 1, versus = NULL,
                       level = 0.95, weighting = "even", subjects = FALSE) {
  fit <- by_subject(check_fit(fit), subjects)
  order <- check_summary(fit, deriv, level)
  check_choice(weighting, c("even", "regression"), "weighting")
  input <- fit$inputs[[1L]]
  from <- read_positions(from, input, "from")
  to <- read_positions(to, input, "to")
  if (!is.null(versus)) {
    versus <- check_interval(read_positions(versus, input, "versus"), "versus")
  }
  n <- count_windows(from, to)
  window_columns <- function(range) {
    columns <- list(
      from = if (is.null(from)) range[1L] else from,
      to = if (is.null(to)) range[2L] else to,
      versus.from = versus[1L], versus.to = versus[2L], deriv = order
    )
    lapply(columns[lengths(columns) > 0L], rep_len, n)
  }
  rule <- if (weighting == "even") mean_rule else regression_rule
  average <- function(series) {
    windows <- check_windows(window_columns(series_range(series)), input)
    c(windows, window_means(fit, series, windows, order, versus, level, rule))
  }
  answers <- c("estimate", "std.error", "conf.low", "conf.high", "p.positive")
  unfitted <- c(window_columns(rep(NA_real_, 2L)), missing_columns(answers, n))
  note <- if (!is.null(versus)) {
    "Each estimate is a difference: the window's mean minus that of `versus`."
  }
  windows <- function(series) {
    own <- window_columns(series_range(series))
    list(from = c(own$from, versus[1L]), to = c(own$to, versus[2L]))
  }
  summary_table(fit, order, average, unfitted, windows, note)
}

#' Optional positions on the predictor, as numeric x
#' @param values Any object, to be checked.
#' @param input List, from new_input().
#' @param name Character(1), the argument's name.
#' @noRd
read_positions <- function(values, input, name) {
  if (!is.null(values)) {
    input_to_numeric(check_positions(values, name), input, name)
  }
}

#' The number of windows
#' @param from,to NULL or numeric vectors.
#' @noRd
count_windows <- function(from, to) {
  counts <- pmax(1L, c(length(from), length(to)))
  if (min(counts) > 1L && counts[1L] != counts[2L]) {
    abort(
      "`from` and `to` must have the same length, or length 1, not ",
      listed(counts), "."
    )
  }
  max(counts)
}

#' Check that no window runs backwards
#' @param windows List with numeric `from` and `to`.
#' @param input List, from new_input().
#' @noRd
check_windows <- function(windows, input) {
  first <- which(windows$from > windows$to)[1L]
  if (!is.na(first)) {
    ends <- c(windows$from[first], windows$to[first])
    ends <- as.character(input_from_numeric(ends, input))
    abort(
      "`from` must not be after `to`, but window ", first, " runs from ",
      ends[1L], " to ", ends[2L], "."
    )
  }
  windows
}

#' The posterior of each window's mean, in the user's units
#' @param fit A `gp_deriv` fit.
#' @param series List, one of its fitted series.
#' @param windows List with numeric `from` and `to`.
#' @param order Integer(1).
#' @param versus NULL, or numeric(2): the window to subtract.
#' @param level Numeric(1).
#' @param rule Function, mean_rule() or regression_rule().
#' @param step Numeric(1), the widest panel of a quadrature.
#' @noRd
window_means <- function(fit, series, windows, order, versus, level,
                         rule = mean_rule,
                         step = series$posterior$finest / 2) {
  jumps <- series_jumps(series)
  window_rule <- function(from, to) {
    if (length(jumps$at) == 0L) {
      return(rule(from, to, order, step))
    }
    ends <- inside_ends(c(from, to), jumps)
    held <- jumps_within(jumps, ends[1L], ends[2L])
    close_jumps(rule(ends[1L], ends[2L], order, step, held$at), order, held)
  }
  rules <- Map(window_rule, windows$from, windows$to)
  if (!is.null(versus)) {
    baseline <- window_rule(versus[1L], versus[2L])
    baseline$weight <- -baseline$weight
    rules <- lapply(rules, function(own) Map(c, own, baseline))
  }
  # Each window has a weight for every node, so many windows go in batches.
  sizes <- lengths(lapply(rules, `[[`, "x"))
  batches <- unname(split(rules, cumsum(sizes) %/% 128L))
  stack_columns(lapply(batches, function(batch) {
    nodes <- stack_columns(batch)
    window <- rep(seq_along(batch), lengths(lapply(batch, `[[`, "x")))
    weights <- matrix(0, length(batch), length(window))
    weights[cbind(window, seq_along(window))] <-
      nodes$weight * per_factor(fit, order)
    query <- list(x = nodes$x, deriv = nodes$deriv, adjust = NULL)
    cpp_functionals(series$posterior, query, weights, level)
  }))
}

#' Points, orders and weights whose sum is a window's mean
#' @param from,to Numeric(1).
#' @param jumps Numeric vector, the places inside the window where f jumps.
#' @inheritParams window_means
#' @noRd
mean_rule <- function(from, to, order, step, jumps = numeric()) {
  width <- to - from
  # Across a sliver, the variance of a difference would cancel to nothing.
  if (order > 0L && width > step / 20) {
    return(list(
      x = c(from, to), deriv = rep(order - 1L, 2L), weight = c(-1, 1) / width
    ))
  }
  nodes <- unit_quadrature(width / step, (jumps - from) / width)
  list(
    x = from + width * nodes$at, deriv = rep(order, length(nodes$at)),
    weight = nodes$weight
  )
}

#' Points, orders and weights whose sum is the highest derivative of the
#' least-squares polynomial of degree `order` through the curve
#' @inheritParams mean_rule
#' @noRd
regression_rule <- function(from, to, order, step, jumps = numeric()) {
  width <- to - from
  nodes <- unit_quadrature(max(width / step, order), (jumps - from) / width)
  x <- from + width * nodes$at
  # By Rodrigues' formula it is also a beta-weighted mean of the derivative,
  # which does not cancel across a short window as sums of the curve do.
  if (order == 0L || width <= step) {
    weight <- nodes$weight * stats::dbeta(nodes$at, order + 1, order + 1)
    deriv <- rep(order, length(x))
    return(list(x = x, deriv = deriv, weight = weight / sum(weight)))
  }
  # Chebyshev's basis is well conditioned; T_k leads with 2^(k - 1) u^k.
  basis <- cos(outer(acos(2 * nodes$at - 1), 0:order))
  weighted <- t(nodes$weight * basis)
  leading <- solve(weighted %*% basis, weighted)[order + 1L, ]
  list(
    x = x, deriv = integer(length(x)),
    weight = leading * factorial(order) * (4 / width)^order / 2
  )
}

#' Three-point Gauss-Legendre in each of some equal panels of (0, 1)
#' @param panels Numeric(1), about how many.
#' @param cuts Numeric vector, further places where a panel must end.
#' @return A list of `at` and `weight`.
#' @noRd
unit_quadrature <- function(panels, cuts) {
  # Two windows of the most must fit in the Cholesky solver's joint law.
  panels <- min(max(ceiling(panels), 4), 800)
  edges <- sort(c(0:panels / panels, cuts))
  widths <- rep(diff(edges), each = 3L)
  middles <- rep(edges[-1L], each = 3L) - widths / 2
  list(
    at = middles + widths * c(-1, 0, 1) * sqrt(0.15),
    weight = widths * c(5, 8, 5) / 18
  )
}
