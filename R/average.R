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
#' @param fit A fit from [gp_deriv()] with one predictor.
#' @param from,to The windows' ends, in the predictor's class and on its scale
#'   (`log(x)` for `y ~ log(x)`). One value serves every window. They default to
#'   the ends of each group's data.
#' @param deriv A whole number, the order: 0 for the curve, 1 for its rate, 2
#'   for its acceleration.
#' @param versus `NULL`, or the two ends of a window whose mean is subtracted.
#' @param level A number between 0 and 1, the credible level.
#' @return A data frame with a row for each window and group: the group, `from`,
#'   `to`, `deriv`, `estimate`, `std.error`, `conf.low`, `conf.high` and
#'   `p.positive`. With `versus`, `p.positive` is the probability that the
#'   window's mean is the greater. A group that could not be fitted has `NA`.
#' @family summaries
#' @examples
#' fit <- gp_deriv(co2)
#' gp_average(fit, from = c(1960, 1970, 1980), to = c(1970, 1980, 1990))
#'
#' # Did carbon dioxide rise faster in the 1980s than in the 1970s?
#' gp_average(fit, 1980, 1990, versus = c(1970, 1980))
#' @export
gp_average <- function(fit, from = NULL, to = NULL, deriv = 1, versus = NULL,
                       level = 0.95) {
  order <- check_summary(fit, deriv, level)
  input <- fit$inputs[[1L]]
  from <- read_positions(from, input, "from")
  to <- read_positions(to, input, "to")
  if (!is.null(versus)) {
    versus <- check_interval(read_positions(versus, input, "versus"), "versus")
  }
  n <- count_windows(from, to)
  window_columns <- function(range) {
    list(
      from = rep_len(if (is.null(from)) range[1L] else from, n),
      to = rep_len(if (is.null(to)) range[2L] else to, n),
      deriv = rep(order, n)
    )
  }
  average <- function(series) {
    windows <- check_windows(window_columns(series_range(series)), input)
    c(windows, window_means(fit, series, windows, order, versus, level))
  }
  answers <- c("estimate", "std.error", "conf.low", "conf.high", "p.positive")
  unfitted <- c(window_columns(rep(NA_real_, 2L)), missing_columns(answers, n))
  summary_table(fit, order, average, unfitted, c("from", "to"))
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
#' @param step Numeric(1), the widest panel of a quadrature.
#' @noRd
window_means <- function(fit, series, windows, order, versus, level,
                         step = series$posterior$resolution / 2) {
  rules <- Map(mean_rule, windows$from, windows$to, order, step)
  if (!is.null(versus)) {
    baseline <- mean_rule(versus[1L], versus[2L], order, step)
    baseline$weight <- -baseline$weight
    rules <- lapply(rules, function(rule) Map(c, rule, baseline))
  }
  # The weights are dense, windows by nodes, so many windows go in batches.
  batches <- unname(split(rules, (seq_along(rules) - 1L) %/% 64L))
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
#' @inheritParams window_means
#' @noRd
mean_rule <- function(from, to, order, step) {
  width <- to - from
  # Across a sliver, the variance of a difference would cancel to nothing.
  if (order > 0L && width > step / 20) {
    return(list(
      x = c(from, to), deriv = rep(order - 1L, 2L), weight = c(-1, 1) / width
    ))
  }
  # Three-point Gauss-Legendre in each panel.
  panels <- min(max(ceiling(width / step), 4), 1000)
  offset <- rep(seq_len(panels) - 0.5, each = 3L) + c(-1, 0, 1) * sqrt(0.15)
  list(
    x = from + width * offset / panels,
    deriv = rep(order, 3L * panels),
    weight = rep(c(5, 8, 5) / (18 * panels), panels)
  )
}
