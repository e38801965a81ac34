# Extremes of fixed posterior draws, over a whole curve and not just its grid.

#' cpp_extremes() for one order of a curve, allowing for what lies between the
#' points
#'
#' A kernel's highest derivative is locally a Brownian motion, whose maximum on
#' a grid of step h falls short by 0.5826 sigma sqrt(h) (the continuity
#' correction of Broadie, Glasserman and Kou). Each draw's sigma is read from
#' its fourth differences on a fine probe, which vanish if the draw is smooth.
#' @param fit A `gp_deriv` fit.
#' @param series List, one of its fitted series.
#' @param x Increasing numeric vector, or a matrix for a surface.
#' @param order Integer, one for each input.
#' @param centre,scale Numeric vectors, one value for each `x`.
#' @param n Integer(1), the number of draws.
#' @param types Character vector, "max" or "min" or both: the extremes needed.
#' @noRd
curve_extremes <- function(fit, series, x, order, centre, scale, n,
                           types = c("max", "min")) {
  if (is.matrix(x) || order < max_order(fit)) {
    query <- new_query(x, order)
    return(cpp_extremes(series$posterior, query, centre, scale, n, 1L))
  }
  m <- length(x)
  steps <- pmin(c(Inf, diff(x)), c(diff(x), Inf))
  fine <- stats::median(steps) / 4
  query <- new_query(c(x, x[ceiling(0.4 * m)] + fine * 1:20), order)
  shortfall <- 0.5826 * sqrt(steps) / scale
  batches <- ceiling(as.double(m) * n / 2e6)
  stack_columns(lapply(seq_len(batches), function(stream) {
    draws <- cpp_draws(series$posterior, query, n %/% batches, stream)
    # A fourth difference of Brownian motion has variance 20 sigma^2 h.
    probe <- diff(draws[-seq_len(m), ], differences = 4L)
    margin <- tcrossprod(sqrt(colMeans(probe^2) / (20 * fine)), shortfall)
    values <- t((draws[seq_len(m), ] - centre) / scale)
    do.call(c, lapply(types, row_extremes, values, margin))
  }))
}

#' Each row's extreme and its column, named as by cpp_extremes()
#' @param type "max" or "min".
#' @param values Numeric matrix.
#' @param margin Numeric, by how much each value is pushed outwards.
#' @noRd
row_extremes <- function(type, values, margin = 0) {
  outward <- if (type == "max") margin + values else margin - values
  column <- max.col(outward, "first")
  extreme <- outward[cbind(seq_along(column), column)]
  extremes <- list(if (type == "max") extreme else -extreme, column)
  stats::setNames(extremes, paste0(c("", "which_"), type))
}
