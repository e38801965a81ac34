# Fixed posterior draws of a curve, which bands and summaries integrate over.

#' How many fixed draws to take on a grid
#'
#' The extreme of a long, varied curve differs little between draws, so a large
#' grid needs fewer.
#' @param points Integer(1), the size of the grid.
#' @param most Numeric(1), the number for a small grid.
#' @noRd
fixed_draws <- function(points, most = 8192) {
  as.integer(min(most, max(2048, 2e7 / points)))
}

#' Visit fixed draws of a weighted sum of independent series, in batches that
#' need little memory
#' @param fit A `gp_deriv` fit.
#' @param members List of fitted series.
#' @param query List, from new_query().
#' @param n Integer(1), the number of draws.
#' @param visit Function of a matrix with a column for each draw, that returns a
#'   named list of vectors.
#' @param weights Numeric vector, one for each member.
#' @param streams Integer vector, one for each member. Draws from different
#'   streams are independent.
#' @return The lists from `visit`, joined.
#' @noRd
visit_draws <- function(fit, members, query, n, visit, weights = 1,
                        streams = seq_along(members)) {
  most_batches <- 256L
  batches <- min(ceiling(as.double(NROW(query$x)) * n / 4e6), most_batches)
  sizes <- diff(round(seq(0, n, length.out = batches + 1L)))
  stack_columns(lapply(seq_len(batches), function(batch) {
    for (i in seq_along(members)) {
      stream <- (streams[i] - 1L) * most_batches + batch
      draws <- cpp_draws(
        members[[i]]$posterior, query, sizes[batch], stream, core_threads(fit)
      )
      if (weights[i] != 1) draws <- weights[i] * draws
      total <- if (i == 1L) draws else total + draws
    }
    visit(total)
  }))
}

#' What it takes to allow for a path between the points of its grid
#'
#' A kernel's highest derivative is locally a Brownian motion, whose maximum on
#' a grid of step h falls short by 0.5826 sigma sqrt(h) (the continuity
#' correction of Broadie, Glasserman and Kou). Each draw's sigma is read from
#' its fourth differences on a fine probe, which vanish if the draw is smooth.
#' @param x Increasing numeric vector, or a matrix for a surface.
#' @param order Integer, one for each input.
#' @param rough Logical(1), FALSE to judge a path at the points alone.
#' @param members List of the series that will be drawn. The probe keeps clear
#'   of their jumps.
#' @return A list: the `query` for `x` and then the probe, the `reach` of each
#'   `x`, and `roughness`, a function from the query's draws to their sigmas.
#' @noRd
path_grid <- function(x, order, rough, members = list()) {
  m <- NROW(x)
  if (!rough) {
    return(list(
      query = new_query(x, order), reach = numeric(m),
      roughness = function(draws) numeric(ncol(draws))
    ))
  }
  steps <- pmin(c(Inf, diff(x)), c(diff(x), Inf))
  fine <- stats::median(steps) / 4
  clear <- Reduce(`&`, init = TRUE, lapply(members, function(series) {
    jumps <- series_jumps(series, order)
    segment_of(x, jumps) == segment_of(x + 21 * fine, jumps)
  }))
  starts <- if (any(clear)) x[clear] else x
  start <- starts[ceiling(0.4 * length(starts))]
  list(
    query = new_query(c(x, start + fine * 1:20), order),
    reach = 0.5826 * sqrt(steps),
    roughness = function(draws) {
      # A fourth difference of Brownian motion has variance 20 sigma^2 h.
      probe <- diff(draws[m + 1:20, , drop = FALSE], differences = 4L)
      sqrt(colMeans(probe^2) / (20 * fine))
    }
  )
}

#' Whether the draws of an order may have no derivative
#' @param fit A `gp_deriv` fit.
#' @inheritParams path_grid
#' @noRd
is_rough <- function(fit, order) {
  length(fit$inputs) == 1L && order >= max_order(fit)
}

#' Standard deviations that are safe to divide by
#'
#' Where the curve is known exactly, a draw's deviation is rounding error.
#' @param sd Numeric vector.
#' @param largest Numeric(1), the largest along the curve.
#' @noRd
divisor <- function(sd, largest = max(sd)) {
  pmax(sd, if (largest > 0) 1e-6 * largest else 1)
}

#' The `level` quantile of the largest deviation of a sum of series from its
#' mean, over fixed draws
#' @inheritParams visit_draws
#' @param grid List, from path_grid().
#' @param centre Numeric vector, the mean on the grid.
#' @param scales Named list of numeric vectors to divide the deviations by.
#' @param level Numeric(1).
#' @return A number for each of `scales`.
#' @noRd
critical_deviation <- function(fit, members, grid, centre, scales, level,
                               weights = 1) {
  largest <- function(draws) {
    roughness <- grid$roughness(draws)
    lapply(scales, function(scale) {
      scale <- rep_len(scale, length(centre))
      yardstick <- list(centre = centre, scale = scale, reach = grid$reach)
      cpp_largest_deviations(draws, roughness, yardstick)
    })
  }
  n <- fixed_draws(length(centre), 4096)
  deviations <- visit_draws(fit, members, grid$query, n, largest, weights)
  vapply(deviations, stats::quantile, 0, level, names = FALSE)
}
