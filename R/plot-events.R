# The marks for outliers, steps and breaks in plots.

event_colour <- "#A8327D"

#' Where and how to draw outliers
#'
#' One that is further from the other rows than their whole range would leave
#' the curve under half of its panel, so it goes on the edge.
#' @param x,y Numeric vectors, the outliers.
#' @param others Numeric vector, the y of the other rows in view.
#' @return A list of `x`, `y` and `kind`, a name of `outlier_shapes`.
#' @noRd
outlier_points <- function(x, y, others) {
  side <- numeric(length(y))
  if (length(y) > 0L && length(others) > 1L) {
    limits <- range(others) + c(-1, 1) * diff(range(others))
    side <- (y > limits[2L]) - (y < limits[1L])
    y[side != 0] <- side[side != 0] * Inf
  }
  list(x = x, y = y, kind = names(outlier_shapes)[side + 2])
}

#' Where the outliers of a surface lie on its map
#' @param series List, a fitted series.
#' @param ... Ignored.
#' @noRd
surface_outliers <- function(series, ...) {
  at <- series$data$x[outlier_rows(series), , drop = FALSE]
  list(x = at[, 1L], y = at[, 2L], kind = rep("Outlier", nrow(at)))
}

outlier_shapes <- c(
  "Outlier, far below" = 6L, "Outlier" = 4L, "Outlier, far above" = 2L
)

#' The layer of outliers and its scale
#' @param outliers Data frame, of outlier_points().
#' @noRd
outlier_layer <- function(outliers) {
  list(
    ggplot2::geom_point(
      ggplot2::aes(.data$x, .data$y, shape = .data$kind), outliers,
      colour = event_colour, size = 2, stroke = 0.8
    ),
    ggplot2::scale_shape_manual(
      NULL,
      values = outlier_shapes,
      guide = ggplot2::guide_legend(order = 3L, ncol = 1L)
    ),
    # A mark on the panel's edge would be cut in half.
    if (any(is.infinite(outliers$y))) ggplot2::coord_cartesian(clip = "off")
  )
}

#' The layer of steps and breaks and its scale
#' @param jumps Data frame with `x` and `kind`.
#' @noRd
jump_layer <- function(jumps) {
  list(
    ggplot2::geom_vline(
      ggplot2::aes(xintercept = .data$x, linetype = .data$kind), jumps,
      colour = event_colour, linewidth = 0.4
    ),
    ggplot2::scale_linetype_manual(
      NULL,
      values = c(Step = "dotted", Break = "longdash"),
      guide = ggplot2::guide_legend(order = 4L, ncol = 1L)
    )
  )
}
