# The map of a surface of two predictors.

#' The figure for a surface
#' @inheritParams curve_plot
#' @noRd
surface_plot <- function(fit, shown, deriv, level, over, unit) {
  check_mappable(fit, deriv, over)
  aes <- ggplot2::aes
  order <- check_deriv(fit, if (is.null(deriv)) 0L else deriv)
  frame <- function(columns_of, ...) {
    parts <- lapply(fit$series[shown], columns_of, fit = fit, ...)
    layer_frame(fit, parts, shown)
  }
  heights <- frame(surface_heights, order = order)
  outliers <- frame(surface_outliers)
  title <- with_unit(fit$response, full_unit(fit, order, unit))
  is_level <- all(order == 0L)
  ggplot2::ggplot(mapping = aes(.data$x, .data$y)) +
    ggplot2::geom_raster(aes(fill = .data$z), heights, interpolate = TRUE) +
    surface_fill(title, is_level) +
    ggplot2::geom_polygon(
      data = frame(surface_outline), fill = NA, colour = "grey20",
      linetype = "dashed", linewidth = 0.3
    ) +
    list(
      if (nrow(outliers) > 0L) outlier_layer(outliers),
      if (is_level && max_order(fit) >= 1) {
        arrows_layer(frame(surface_arrows, level = level))
      },
      if (!is.null(fit$group)) {
        ggplot2::facet_wrap(ggplot2::vars(.data$series))
      }
    ) +
    ggplot2::coord_cartesian(expand = FALSE) +
    ggplot2::guides(fill = ggplot2::guide_colourbar(barwidth = 12)) +
    ggplot2::labs(
      x = axis_title(fit$inputs[[1L]]), y = axis_title(fit$inputs[[2L]])
    )
}

#' Check that a surface can be drawn as one map
#' @inheritParams curve_plot
#' @noRd
check_mappable <- function(fit, deriv, over) {
  if (length(fit$inputs) > 2L) {
    abort(
      "A map needs two predictors, but the fit has ", length(fit$inputs),
      ". Plot a slice from predict(), or use `type = \"diagnostics\"`."
    )
  }
  if (is.list(deriv) && length(deriv) > 1L || !is.null(over)) {
    abort(
      "A map shows one order over the range of the data. Give `deriv` one ",
      "order, and leave out `over`."
    )
  }
}

#' The centres of an even lattice of cells over a surface's data
#' @param series List, a fitted series.
#' @param n Integer(1), the cells along each side.
#' @noRd
lattice_centres <- function(series, n) {
  ends <- series_range(series)
  along <- function(j) ends[1L, j] + diff(ends[, j]) * (seq_len(n) - 0.5) / n
  cbind(rep(along(1L), n), rep(along(2L), each = n))
}

#' One order of a surface on a lattice, in the user's units
#' @inheritParams lattice_centres
#' @param fit A `gp_deriv` fit.
#' @param order Integer matrix with one row.
#' @noRd
surface_heights <- function(series, fit, order) {
  x <- lattice_centres(series, 50L)
  z <- series_marginals(fit, series, x, c(order))$estimate
  list(x = x[, 1L], y = x[, 2L], z = z * per_factor(fit, order))
}

#' The convex hull of a surface's data
#' @inheritParams lattice_centres
#' @param ... Unused.
#' @noRd
surface_outline <- function(series, ...) {
  x <- series$data$x
  hull <- grDevices::chull(x)
  list(x = x[hull, 1L], y = x[hull, 2L])
}

#' Arrows up the gradient, with each axis scaled to its range
#' @inheritParams surface_heights
#' @param level Numeric(1).
#' @noRd
surface_arrows <- function(series, fit, level) {
  n <- 16L
  x <- lattice_centres(series, n)
  span <- c(diff(series_range(series)))
  across <- series_marginals(fit, series, x, 1:0, level)
  up <- series_marginals(fit, series, x, 0:1, level)
  dx <- across$estimate * span[1L]
  dy <- up$estimate * span[2L]
  half <- 0.45 / n / max(sqrt(dx^2 + dy^2), .Machine$double.xmin)
  credible <- across$conf.low * across$conf.high > 0 |
    up$conf.low * up$conf.high > 0
  list(
    x = x[, 1L] - half * dx * span[1L], xend = x[, 1L] + half * dx * span[1L],
    y = x[, 2L] - half * dy * span[2L], yend = x[, 2L] + half * dy * span[2L],
    opacity = ifelse(credible, 0.9, 0.25)
  )
}

#' The layer of arrows
#' @param arrows Data frame, of surface_arrows().
#' @noRd
arrows_layer <- function(arrows) {
  list(
    ggplot2::geom_segment(
      ggplot2::aes(xend = .data$xend, yend = .data$yend, alpha = .data$opacity),
      arrows,
      arrow = ggplot2::arrow(25, ggplot2::unit(1.2, "mm")), linewidth = 0.35
    ),
    ggplot2::scale_alpha_identity()
  )
}

#' Colours for heights, light enough for arrows, or for signed derivatives
#' @param title Character(1).
#' @param is_level Logical(1), whether the surface itself is shown.
#' @noRd
surface_fill <- function(title, is_level) {
  if (is_level) {
    return(ggplot2::scale_fill_viridis_c(title, begin = 0.3))
  }
  ggplot2::scale_fill_gradient2(
    title,
    low = plot_colours[["below"]], high = plot_colours[["above"]]
  )
}
