# f and its derivatives on the scale of y, for a link or for log(y).

#' Whether f is on another scale than y
#' @param fit A `gp_deriv` fit.
#' @noRd
has_link <- function(fit) nzchar(fit$model$likelihood) || !is.na(fit$log_base)

#' The name of y on its own scale
#' @inheritParams has_link
#' @noRd
outcome_label <- function(fit) {
  response <- fit$formula[[2L]]
  if (!is.null(fit$outcome)) {
    fit$outcome
  } else if (calls(response, logarithms)) {
    label_of(logged_term(response))
  } else {
    paste("antilog of", fit$response)
  }
}

#' A fit whose tables and plots describe y, which `on_response` marks
#' @inheritParams has_link
#' @noRd
on_response_scale <- function(fit) {
  if (!has_link(fit)) {
    return(fit)
  }
  fit$on_response <- inverse_link(fit)
  fit$response <- outcome_label(fit)
  fit$response_unit <- fit$outcome_unit
  fit$log_base <- NA_real_
  fit
}

#' The inverse of a fit's link
#' @inheritParams has_link
#' @return A function of f and of `k`, the order of its derivative.
#' @noRd
inverse_link <- function(fit) {
  if (!is.null(fit$on_response)) {
    return(fit$on_response)
  }
  if (has_trials(fit$model)) {
    return(logistic)
  }
  rate <- log(fit$log_base)
  # The cap keeps the limits of an unbounded curve finite.
  function(f, k = 0L) rate^k * exp(pmin(rate * f, 700))
}

#' A derivative of the logistic function: p (1 - p) times a polynomial in p
#' @param f Numeric vector or matrix.
#' @param k Integer(1), the order.
#' @noRd
logistic <- function(f, k = 0L) {
  p <- stats::plogis(f)
  if (k == 0L) {
    return(p)
  }
  terms <- 1
  for (step in seq_len(k - 1L)) {
    terms <- c(terms, 0) * seq_len(step + 1L) - c(0, terms) * seq_len(step + 1L)
  }
  stats::dlogis(f) * Reduce(function(sum, term) sum * p + term, rev(terms), 0)
}

#' Every order up to one, as a matrix with a column for each input
#' @param order Integer, one for each input.
#' @noRd
orders_up_to <- function(order) {
  unname(as.matrix(expand.grid(lapply(order, seq.int, from = 0L))))
}

#' A derivative of inverse(f), by Leibniz's rule on inverse'(f) f'
#' @param inverse Function, from inverse_link().
#' @inheritParams orders_up_to
#' @param values Numeric matrix: f at each x for each of orders_up_to(order) in
#'   turn, with a column for each draw.
#' @noRd
chain_rule <- function(inverse, order, values) {
  n <- nrow(values) / prod(order + 1L)
  strides <- cumprod(c(1L, order + 1L))[seq_along(order)]
  f <- function(of) values[n * sum(of * strides) + seq_len(n), , drop = FALSE]
  derive <- function(of, k) {
    if (all(of == 0L)) {
      return(inverse(f(of), k))
    }
    rest <- of - (seq_along(of) == which.max(of))
    Reduce(`+`, lapply(asplit(orders_up_to(rest), 1L), function(part) {
      prod(choose(rest, part)) * derive(c(part), k + 1L) * f(of - part)
    }))
  }
  derive(order, 0L)
}

# The share of a normal within one standard deviation of its mean.
one_sigma <- 0.682689492137

#' predict_series() on the scale of y
#' @inheritParams predict_series
#' @param x Numeric x.
#' @noRd
response_series <- function(fit, series, x, orders, interval, level, over) {
  stack_columns(lapply(seq_len(NROW(orders)), function(i) {
    order <- c(take_rows(orders, i))
    values <- if (all(order == 0L)) {
      response_level(fit, series, x, order, interval, level, over)
    } else {
      response_derivative(fit, series, x, order, interval, level, over)
    }
    if (interval == "none") {
      values[c("conf.low", "conf.high", "p.positive")] <-
        list(NA * values$estimate)
    }
    values
  }))
}

#' The curve on the scale of y. A monotone inverse maps limits to limits.
#' @inheritParams response_series
#' @inheritParams orders_up_to
#' @noRd
response_level <- function(fit, series, x, order, interval, level, over) {
  orders <- if (length(order) > 1L) t(order) else order
  link <- link_series(fit, series, x, orders, interval, level, over)
  spread <- series_marginals(fit, series, x, orders, one_sigma)
  inverse_columns(fit$on_response, link, spread)
}

#' The columns of predict() through a monotone function
#' @inheritParams chain_rule
#' @param link,spread Lists, as from cpp_marginals(); `spread` at `one_sigma`.
#' @noRd
inverse_columns <- function(inverse, link, spread) {
  values <- mapped_limits(link, inverse)
  width <- abs(inverse(spread$conf.high) - inverse(spread$conf.low))
  c(
    values[1L], list(std.error = width / 2), values[-1L],
    list(p.positive = rep(1, length(width)))
  )
}

#' A derivative on the scale of y: that of the estimated curve, with limits from
#' fixed draws
#' @inheritParams response_level
#' @noRd
response_derivative <- function(fit, series, x, order, interval, level, over) {
  tails <- (1 + c(-level, level, -one_sigma, one_sigma)) / 2
  rows <- seq_len(NROW(x))
  # The draws of this many rows take tens of megabytes.
  blocks <- split(rows, (rows - 1L) %/% 500L)
  values <- stack_columns(lapply(blocks, function(at) {
    found <- response_draws(fit, series, take_rows(x, at), order)
    limits <- row_quantiles(found$draws, tails)
    list(
      estimate = found$estimate, std.error = (limits[, 4L] - limits[, 3L]) / 2,
      conf.low = limits[, 1L], conf.high = limits[, 2L],
      p.positive = rowMeans(found$draws > 0)
    )
  }))
  if (sum(order) == 1L) {
    # A slope has the sign of f's, whose probability is known exactly.
    p <- series_marginals(fit, series, x, t(order), level)$p.positive
    values$p.positive <- if (fit$on_response(0, 1L) > 0) p else 1 - p
  }
  if (interval == "simultaneous") {
    values <- widen(values, response_stretch(fit, series, order, level, over))
  }
  values
}

#' Limits moved away from their estimate
#' @param values List with `estimate`, `conf.low` and `conf.high`.
#' @param stretch Numeric(1), the factor.
#' @noRd
widen <- function(values, stretch) {
  for (limit in c("conf.low", "conf.high")) {
    values[[limit]] <- values$estimate +
      stretch * (values[[limit]] - values$estimate)
  }
  values
}

#' A derivative on the scale of y: its `estimate`, and a matrix of fixed `draws`
#' @inheritParams response_level
#' @noRd
response_draws <- function(fit, series, x, order) {
  orders <- orders_up_to(order)
  means <- series_marginals(fit, series, x, orders)$estimate
  count <- fixed_draws(length(means), 4096)
  draws <- cpp_draws(
    series$posterior, new_query(x, orders), count, 1L, core_threads(fit)
  )
  list(
    estimate = c(chain_rule(fit$on_response, order, cbind(means))),
    draws = chain_rule(fit$on_response, order, draws)
  )
}

#' Quantiles of each row of a matrix, with a column for each probability
#' @param draws Numeric matrix.
#' @param p Numeric vector of two or more probabilities.
#' @noRd
row_quantiles <- function(draws, p) {
  t(apply(draws, 1L, stats::quantile, p, names = FALSE, na.rm = TRUE))
}

#' The factor by which pointwise limits must widen to hold the whole curve. Each
#' side keeps its own scale, as the posterior is skewed.
#' @inheritParams response_level
#' @noRd
response_stretch <- function(fit, series, order, level, over) {
  grid <- series_grid(series, series_window(series, over))
  found <- response_draws(fit, series, grid, order)
  limits <- row_quantiles(found$draws, (1 + c(-level, level)) / 2)
  sides <- pmax(abs(limits - found$estimate), 1e-300)
  misses <- found$draws - found$estimate
  largest <- apply(pmax(-misses / sides[, 1L], misses / sides[, 2L]), 2L, max)
  stats::quantile(largest, level, names = FALSE, na.rm = TRUE)
}

#' link_bands() on the scale of y
#' @inheritParams curve_columns
#' @noRd
response_bands <- function(fit, series, order, level, grid, x) {
  inner <- response_series(fit, series, x, order, "pointwise", level, NULL)
  outer <- if (order == 0L) {
    response_series(fit, series, x, order, "simultaneous", level, range(grid))
  } else {
    widen(inner, response_stretch(fit, series, order, level, range(grid)))
  }
  list(
    y = inner$estimate, low = inner$conf.low, high = inner$conf.high,
    lowest = outer$conf.low, highest = outer$conf.high
  )
}

#' Whether the periods of f are also those on the scale that a fit shows. An
#' increasing inverse keeps only the sign of the slope.
#' @inheritParams curve_columns
#' @noRd
shares_periods <- function(fit, order, reference) {
  is.null(fit$on_response) ||
    order == 1L && reference == 0 && fit$on_response(0, 1L) > 0
}

#' The data less the offset and `adjust` terms, on the scale that a fit shows;
#' NA where a row has no place on it
#' @inheritParams response_series
#' @noRd
adjusted_y <- function(fit, series) {
  data <- series$data
  effect <- adjust_effect(series)
  if (is.null(fit$on_response)) {
    return(linked_y(fit$model, data) - effect)
  }
  if (!nzchar(fit$model$likelihood)) {
    return(fit$on_response(data$y - effect))
  }
  effect <- effect + offset_of(data)
  if (has_trials(fit$model)) {
    stats::plogis(stats::qlogis(data$y / trials_of(data)) - effect)
  } else {
    data$y / exp(effect)
  }
}
