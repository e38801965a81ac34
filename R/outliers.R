# New observations under a fit that found outliers. Each is an outlier with the
# probability that a fitted row was, and then misses by a Cauchy amount.

#' The rows of a series' own data that are outliers
#' @param series List, a fitted series.
#' @noRd
outlier_rows <- function(series) {
  events <- series$posterior$events
  as.integer(events$row[events$is_step == 0])
}

#' How often a row is an outlier, and by how much
#' @inheritParams outlier_rows
#' @return NULL if there are none, or a list of `share` and the Cauchy `scale`,
#'   which is the median size.
#' @noRd
outlier_law <- function(series) {
  events <- series$posterior$events
  sizes <- events$size[events$is_step == 0]
  if (length(sizes) > 0L) {
    judged <- length(series$data$y) / series$posterior$adaptation$stride
    list(share = length(sizes) / judged, scale = stats::median(abs(sizes)))
  }
}

#' Simulated rows, with some of them made outliers
#' @param draws Numeric matrix.
#' @inheritParams outlier_rows
#' @noRd
add_outliers <- function(draws, series) {
  law <- outlier_law(series)
  if (!is.null(law)) {
    hit <- which(stats::runif(length(draws)) < law$share)
    draws[hit] <- draws[hit] + stats::rcauchy(length(hit), scale = law$scale)
  }
  draws
}

#' Prediction intervals for ordinary rows, widened to allow for outliers
#' @param values List, from cpp_marginals().
#' @inheritParams outlier_rows
#' @param level Numeric(1).
#' @noRd
allow_for_outliers <- function(values, series, level) {
  law <- outlier_law(series)
  if (is.null(law)) {
    return(values)
  }
  # Rounding leaves few distinct cases to solve, however many rows there are.
  scales <- signif(law$scale / divisor(values$std.error), 3L)
  distinct <- unique(scales)
  widening <- vapply(distinct, outlier_widening, 0, law$share, level)
  widening <- widening[match(scales, distinct)]
  centre <- values$estimate
  values$conf.low <- centre + widening * (values$conf.low - centre)
  values$conf.high <- centre + widening * (values$conf.high - centre)
  values$p.positive <- (1 - law$share) * values$p.positive +
    law$share * stats::pcauchy(centre / law$scale)
  values
}

#' The central interval of a standard normal mixed with a Cauchy, over that of
#' the normal alone
#' @param scale,share Numeric(1), the Cauchy's scale and probability.
#' @param level Numeric(1).
#' @noRd
outlier_widening <- function(scale, share, level) {
  tail <- (1 - level) / 2
  normal <- -stats::qnorm(tail)
  # The mixture's quantile lies between those of its two parts.
  widest <- -stats::qcauchy(tail, scale = scale) / normal
  excess <- function(log_factor) {
    z <- normal * exp(log_factor)
    (1 - share) * stats::pnorm(-z) + share * stats::pcauchy(-z / scale) - tail
  }
  if (widest <= 1) {
    return(1)
  }
  exp(stats::uniroot(excess, c(0, log(widest)), tol = 1e-8)$root)
}
