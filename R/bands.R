# Bands that hold over a whole range of x, in the core's units.

#' An even grid, fine enough for what a series' fit resolves
#' @param series List, an element of a fit's `series` that has a posterior.
#' @param over The range to cover, as from series_range().
#' @param density Numeric(1); 2 halves the step.
#' @param fewest Integer(1), the fewest steps for one input.
#' @return Numeric x: a vector, or a matrix for a surface.
#' @noRd
series_grid <- function(series, over = series_range(series), density = 1,
                        fewest = 200L) {
  over <- matrix(over, 2L)
  inputs <- ncol(over)
  # Only the state-space solver draws in time linear in the number of points.
  linear <- all(series$posterior$candidates$solver == "statespace")
  limits <- c(fewest, if (linear) 2e4 else 1000)
  if (inputs > 1L) limits <- c(400, 1000)
  limits <- floor(limits^(1 / inputs))
  steps <- 8 * (over[2L, ] - over[1L, ]) / series$posterior$finest
  steps <- pmin(pmax(ceiling(steps), limits[1L], na.rm = TRUE), limits[2L])
  axes <- lapply(seq_len(inputs), function(j) {
    seq(over[1L, j], over[2L, j], length.out = density * steps[j] + 1)
  })
  bind_inputs(if (inputs == 1L) axes else expand.grid(axes))
}

#' A grid that is just fine enough for a simultaneous band
#' @inheritParams series_grid
#' @noRd
band_grid <- function(series, over = series_range(series)) {
  series_grid(series, over, fewest = 80L)
}

#' The posterior of some orders at each x, as cpp_marginals() gives it
#' @param fit A `gp_deriv` fit.
#' @inheritParams series_grid
#' @inheritParams new_query
#' @param level Numeric(1), or NA for the mean and sd alone.
#' @noRd
series_marginals <- function(fit, series, x, orders, level = NA_real_) {
  query <- new_query(x, orders)
  cpp_marginals(series$posterior, query, level, NULL, core_threads(fit))
}

#' The half-width of a band that holds a whole curve: the `level` quantile of
#' the largest deviation from the mean, over fixed draws
#' @inheritParams series_marginals
#' @param order Integer, one for each input.
#' @param grid Numeric x, from series_grid() or band_grid().
#' @param uniform Logical(1). If FALSE, deviations are in posterior sds.
#' @noRd
band_multiplier <- function(fit, series, order, level,
                            grid = band_grid(series), uniform = FALSE) {
  moments <- series_marginals(fit, series, grid, order)
  if (max(moments$std.error) == 0) {
    return(0)
  }
  # The paper's band is the largest deviation on a grid, as it stands.
  rough <- !uniform && is_rough(fit, order)
  paths <- path_grid(grid, order, rough, list(series))
  scales <- list(band = if (uniform) 1 else divisor(moments$std.error))
  critical_deviation(
    fit, list(series), paths, moments$estimate, scales, level
  )[[1L]]
}

#' The half-width of a simultaneous or uniform band at each row and order
#' @inheritParams band_multiplier
#' @param orders The orders, as from check_deriv().
#' @param sd Numeric vector, the posterior sd of each row at each order.
#' @param over NULL for the range of the data, or as from read_over().
#' @noRd
band_radius <- function(fit, series, orders, sd, level, over, uniform) {
  over <- series_window(series, over)
  grid <- if (uniform) series_grid(series, over) else band_grid(series, over)
  multipliers <- vapply(seq_len(NROW(orders)), function(i) {
    band_multiplier(fit, series, take_rows(orders, i), level, grid, uniform)
  }, 0)
  rep(multipliers, each = length(sd) / NROW(orders)) * if (uniform) 1 else sd
}

#' The range that was asked for, or else that of a series' data
#' @inheritParams band_radius
#' @noRd
series_window <- function(series, over) {
  if (is.null(over)) series_range(series) else over
}

#' Check `over` and convert it to the form of series_range(); NULL stays NULL
#' @inheritParams series_marginals
#' @param over Any object, to be checked.
#' @noRd
read_over <- function(fit, over) {
  if (is.null(over)) {
    return(NULL)
  }
  labels <- names(fit$inputs)
  if (length(labels) == 1L && (!is.list(over) || inherits(over, "POSIXlt"))) {
    over <- stats::setNames(list(over), labels)
  }
  if (!is.list(over) || !setequal(names(over), labels)) {
    abort(
      "`over` must be a list with a range for each input (",
      listed(quoted(labels)), "), not ", found(over), "."
    )
  }
  drop(vapply(fit$inputs, function(input) {
    check_interval(input_to_numeric(over[[input$label]], input, "over"), "over")
  }, numeric(2L), USE.NAMES = FALSE))
}
