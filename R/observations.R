# New observations: their prediction intervals, and simulations of the data.

#' The five columns of predict() for new observations of one series
#' @inheritParams predict_series
#' @noRd
predict_observed <- function(fit, series, rows, at, orders, level) {
  x <- take_rows(rows$x, at)
  query <- new_query(x, orders, rows$adjust(series, at))
  marginals <- function(level, errors) {
    cpp_marginals(series$posterior, query, level, errors, core_threads(fit))
  }
  errors <- rows$errors[at]
  shaken <- x_error(fit, series, x, rows$x_se[at])
  if (!nzchar(fit$model$likelihood)) {
    if (!is.null(rows$x_se)) errors <- sqrt(errors^2 + shaken^2)
    values <- allow_for_outliers(marginals(level, errors), series, level)
    if (is.null(fit$on_response)) {
      return(values)
    }
    spread <- marginals(one_sigma, errors)
    return(inverse_columns(fit$on_response, values, spread))
  }
  new <- list(
    offset = offset_of(list(offset = rows$offset[at])),
    trials = trials_of(list(trials = rows$trials[at]))
  )
  if (has_counts(fit$model)) {
    return(family_interval(fit, marginals(level, shaken), new, level))
  }
  link <- marginals(level, NULL)
  gain <- noise_gain(fit, series)
  noise <- marginals(NA_real_, errors / gain)$std.error^2 - link$std.error^2
  mean <- exp(link$estimate + new$offset)
  new$sd <- sqrt(gain^2 * pmax(noise, 0) + (mean * shaken)^2)
  family_interval(fit, link, new, level)
}

#' The sd that errors in x give f at each x, to first order
#' @inheritParams predict_series
#' @param x Numeric vector.
#' @param x_se NULL, or a numeric vector.
#' @noRd
x_error <- function(fit, series, x, x_se) {
  if (is.null(x_se)) {
    return(0)
  }
  rate <- series_marginals(fit, series, x, 1L)
  x_se * sqrt(rate$estimate^2 + rate$std.error^2)
}

#' What turns the core's noise into that of y. With additive noise under a log
#' link, the core measures it against the root mean square of y.
#' @inheritParams predict_series
#' @noRd
noise_gain <- function(fit, series) {
  additive <- nzchar(fit$model$likelihood) && !has_counts(fit$model)
  if (additive) sqrt(mean(series$data$y^2)) else 1
}

#' The columns of predict() for a new y, averaged over its linked mean
#'
#' That mean is taken as normal on each side, with the scale that gives the
#' side's limit. So as counts grow, their limits tend to the link's own.
#' @inheritParams predict_series
#' @param link List, from cpp_marginals() at `level`.
#' @param new List: the `offset`, and the `rows` of the family's functions.
#' @noRd
family_interval <- function(fit, link, new, level) {
  family <- family_of(fit$model)
  z <- seq(-4.5, 4.5, 0.1)
  weights <- stats::dnorm(z) / sum(stats::dnorm(z))
  sides <- cbind(link$conf.low, link$conf.high) - link$estimate
  centre <- link$estimate + new$offset
  steps <- rbind(pmax(-z, 0), pmax(z, 0)) / stats::qnorm((1 + level) / 2)
  means <- fit$on_response(centre + sides %*% steps)
  # Beyond this, doubles do not tell one count from the next.
  if (family$counts) means <- pmin(means, 1e15)
  cdf <- function(y) drop(family$cdf(y, means, new) %*% weights)
  quantile <- function(p) {
    ends <- lapply(c(1L, length(z)), function(j) {
      family$quantile(p, means[, j], new)
    })
    bisect(cdf, p, ends[[1L]], ends[[2L]], family$counts) / new$trials
  }
  list(
    estimate = fit$on_response(centre),
    std.error = (quantile((1 + one_sigma) / 2) -
                   quantile((1 - one_sigma) / 2)) / 2,
    conf.low = quantile((1 - level) / 2), conf.high = quantile((1 + level) / 2),
    p.positive = 1 - cdf(0)
  )
}

#' The least values at which increasing functions reach `p`
#' @param cdf Function from a value for each row to a probability for each.
#' @param p Numeric(1).
#' @param low,high Numeric vectors that bracket the answers.
#' @param whole Logical(1), whether the answers are whole numbers.
#' @noRd
bisect <- function(cdf, p, low, high, whole) {
  # Halving the range of doubles to a unit takes about a thousand steps.
  for (step in seq_len(1100L)) {
    if (all(high - low <= if (whole) 0 else 1e-6 * abs(high))) break
    middle <- if (whole) floor((low + high) / 2) else (low + high) / 2
    reached <- cdf(middle) >= p
    high[reached] <- middle[reached]
    low[!reached] <- pmin(middle + whole, high)[!reached]
  }
  high
}

#' New data sets at a series' own rows, as a matrix with a column for each
#' @inheritParams predict_series
#' @param nsim Integer(1).
#' @noRd
simulate_series <- function(fit, series, nsim) {
  data <- core_data(series)
  curve <- random_draws(series, data_query(series), nsim)
  gain <- noise_gain(fit, series)
  if (!is.null(data$se)) data$se <- data$se / gain
  noise <- gain * cpp_noise_draws(series$posterior, data, nsim)
  if (!is.null(data$x_se)) {
    curve <- curve +
      x_error(fit, series, data$x, data$x_se) * stats::rnorm(length(curve))
  }
  family <- family_of(fit$model)
  if (is.null(family)) {
    return(curve + add_outliers(noise, series))
  }
  mean_of <- function(f) inverse_link(fit)(f + offset_of(data))
  if (!family$counts) {
    return(mean_of(curve) + noise)
  }
  counts <- family$draw(mean_of(curve + noise), list(trials = trials_of(data)))
  matrix(counts, ncol = nsim)
}

#' What print() says of a fit's family, offset and errors in x
#' @param fit A `gp_deriv` fit.
#' @noRd
describe_observations <- function(fit) {
  c(
    if (nzchar(fit$model$likelihood)) paste("family", family_text(fit$model)),
    if (!is.null(fit$offset)) paste("offset", fit$offset$label),
    if (!is.null(fit$x_se)) paste("errors in x from", fit$x_se$label)
  )
}
