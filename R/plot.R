#' Plot a fit
#'
#' The curve over the data, and its rate below, each with a pointwise and a
#' simultaneous band. `plot()` draws the figure; `autoplot()` returns it
#' undrawn, to be changed with \pkg{ggplot2} or saved with [ggplot2::ggsave()].
#'
#' The line is coloured in the periods of [gp_periods()]: a derivative in its
#' own, and the curve in those of the lowest derivative shown. The data are
#' shown less the `adjust` terms, as the curve describes them. Past 5,000 rows,
#' points that would overlap are drawn once, darker where there are more. Beyond
#' the data the background is shaded.
#'
#' The outliers of [gp_events()] are crosses. One so far out that it would
#' flatten the curve is a triangle at the panel's edge. A vertical line marks
#' each step and break, and the curve and its bands are not joined across it.
#'
#' With `subject`, the bands are the population's, and thin lines show up to 200
#' subjects' own curves and rates, each over the range of its rows.
#'
#' Up to four groups get a column each. More get a panel each, by default of the
#' rate alone, and the caption says so if only the first 60 are shown. Each
#' layer's data hold the group's own columns, and `panel` for the order. So
#' `autoplot(fit, deriv = 1) + facet_wrap(~ site)` lays the groups out afresh.
#'
#' A surface of two predictors is drawn as a map, with arrows up its gradient:
#' faint where no partial derivative's pointwise interval excludes zero. The
#' dashed outline encloses the data. Give `deriv = c(x1 = 1)` to map a partial
#' derivative instead.
#'
#' With a `family`, the figure is on the scale of the link. Counts are drawn
#' with half an event added, and readings of zero or less are not drawn.
#' `type = "response"` shows the scale of y instead, per unit of any offset, and
#' likewise for a fit of `log(y)`. It colours only rises and falls.
#'
#' `type = "diagnostics"` shows the whitened residuals (see
#' [summary.gp_deriv()]), their autocorrelation and normal quantiles, the
#' candidates' weights and the fit's resolution, pooled over `groups`.
#'
#' @param x,object A fit from [gp_deriv()].
#' @param ... For `plot()`, the arguments of `autoplot()`. Otherwise empty.
#' @param deriv Whole numbers, the orders to show; by default 0 and 1. For a
#'   surface, one order as in [predict.gp_deriv()].
#' @param type `"fit"`, `"response"` or `"diagnostics"`.
#' @param level A number between 0 and 1, the bands' credible level.
#' @param reference A number: the dashed line that the lowest derivative shown
#'   is compared with. Higher ones are compared with zero.
#' @param over `NULL` for the range of the data, or two values of the predictor:
#'   the range to show, over which the simultaneous band then holds.
#' @param groups `NULL`, or a vector of values of the group column to show.
#' @param unit `NULL`, or a string: the response's unit for the axes, such as
#'   `"mm"`. `NULL` takes it from the response, if that has one.
#' @param scales Whether each group's panel has its own axes: `"free"`,
#'   `"free_x"`, `"free_y"` or `"fixed"`, as in [ggplot2::facet_wrap()]. The
#'   maps of a surface always share theirs.
#' @return A ggplot, invisibly from `plot()`.
#' @examples
#' fit <- gp_deriv(co2)
#' plot(fit, unit = "ppm")
#' plot(fit, deriv = 1:2, reference = 1.2, over = c(1959, 2000))
#' plot(fit, type = "diagnostics")
#' @export
plot.gp_deriv <- function(x, ...) {
  figure <- autoplot.gp_deriv(x, ...)
  print(figure)
  invisible(figure)
}

#' @importFrom ggplot2 autoplot
#' @export
ggplot2::autoplot

#' @rdname plot.gp_deriv
#' @importFrom ggplot2 .data
#' @export
autoplot.gp_deriv <- function(object, ..., deriv = NULL, type = "fit",
                              level = 0.95, reference = 0, over = NULL,
                              groups = NULL, unit = NULL, scales = "free") {
  object <- check_fit(object)
  check_no_dots(...)
  check_choice(type, c("fit", "response", "diagnostics"), "type")
  if (type == "response") {
    check_one_input("type = \"response\"", object$inputs)
    object <- on_response_scale(object)
  }
  check_level(level)
  check_number(reference, "reference")
  if (!is.null(unit) && !(is.character(unit) && length(unit) == 1L)) {
    abort("`unit` must be one string, such as \"mm\", not ", found(unit), ".")
  }
  if (is.null(unit)) unit <- object$response_unit
  check_choice(scales, c("free", "free_x", "free_y", "fixed"), "scales")
  chosen <- fitted_series(object)
  if (!is.null(groups)) chosen <- match_groups(object, groups, "groups")
  if (type == "diagnostics") {
    return(diagnostics_plot(object, chosen))
  }
  shown <- utils::head(chosen, 60L)
  figure <- if (length(object$inputs) > 1L) {
    surface_plot(object, shown, deriv, level, over, unit)
  } else {
    curve_plot(object, shown, deriv, level, reference, over, unit, scales)
  }
  wanted <- if (is.null(groups)) length(object$series) else length(chosen)
  figure + plot_theme() +
    ggplot2::labs(caption = plot_caption(object, length(shown), wanted))
}

#' What a plot leaves out, or NULL
#' @param fit A `gp_deriv` fit.
#' @param shown,wanted Integer(1), numbers of groups.
#' @noRd
plot_caption <- function(fit, shown, wanted) {
  notes <- c(
    if (!is.null(fit$adjust)) paste("Adjusted for", fit$adjust$label),
    if (!is.null(fit$offset)) paste("Less the offset", fit$offset$label),
    if (shown < wanted) paste("Showing", shown, "of", counted(wanted, "group"))
  )
  if (length(notes) > 0L) paste(notes, collapse = "\n")
}

# Okabe and Ito's colours, which colour-blind readers can tell apart.
plot_colours <- c(above = "#D55E00", below = "#0072B2")

#' The look that all the plots share
#' @noRd
plot_theme <- function() {
  ggplot2::theme_bw() + ggplot2::theme(
    panel.grid.minor = ggplot2::element_blank(),
    panel.grid.major = ggplot2::element_line(colour = "grey95"),
    strip.background = ggplot2::element_blank(),
    strip.placement = "outside",
    strip.text.y = ggplot2::element_text(size = 11),
    legend.position = "bottom",
    legend.margin = ggplot2::margin(),
    legend.key.height = ggplot2::unit(0.9, "lines"),
    plot.margin = ggplot2::margin(6, 12, 6, 6),
    plot.caption = ggplot2::element_text(colour = "grey40")
  )
}

#' A name with its unit in brackets, if it has one
#' @param name Character vector.
#' @param unit Character vector, "" for none.
#' @param gap Character(1), what stands between them.
#' @noRd
with_unit <- function(name, unit, gap = " ") {
  ifelse(nzchar(unit), paste0(name, gap, "(", unit, ")"), name)
}

#' Numeric x in a class that ggplot2 has an axis for
#' @param x Numeric vector.
#' @param input List, from new_input().
#' @noRd
axis_values <- function(x, input) {
  if (input$class %in% c("Date", "POSIXct")) input_from_numeric(x, input) else x
}

#' A predictor's axis title
#' @inheritParams axis_values
#' @noRd
axis_title <- function(input) {
  plain <- is.na(input$word) || input$class %in% c("Date", "POSIXct")
  with_unit(input$label, if (plain) "" else paste0(input$word, "s"))
}

#' One layer's data, with the user's group columns and `series` to facet by
#' @param fit A `gp_deriv` fit.
#' @param parts List of column lists, one for each series shown.
#' @param shown Integer vector, the series in the plot.
#' @noRd
layer_frame <- function(fit, parts, shown) {
  columns <- stack_columns(parts)
  places <- list(c("x", "xmax", "xend"), c("y", "yend"))
  for (j in seq_along(fit$inputs)) {
    along <- intersect(names(columns), places[[j]])
    columns[along] <- lapply(columns[along], axis_values, fit$inputs[[j]])
  }
  index <- rep(shown, vapply(parts, function(part) length(part[[1L]]), 0L))
  columns$series <- factor(index, shown, group_titles(fit$group)[shown])
  keyed_frame(group_column(fit, index), columns)
}

#' What a panel calls each group. A bare number or flag gets its column's name.
#' @param group NULL, or a fit's `group`.
#' @noRd
group_titles <- function(group) {
  if (is.null(group)) {
    return("")
  }
  keys <- group_keys(group)
  parts <- Map(function(values, label) {
    text <- as.character(values)
    bare <- grepl("^(-?[0-9][-.0-9e]*|TRUE|FALSE)$", text, useBytes = TRUE)
    if (all(bare)) paste(label, text) else text
  }, keys, names(keys))
  make.unique(do.call(paste, c(unname(parts), sep = ", ")))
}

#' Few enough points to draw: one for each occupied cell of a fine lattice
#' @param x,y Numeric vectors.
#' @param most Numeric(1), the number of points that need no thinning.
#' @return A list of `x`, `y` and `opacity`.
#' @noRd
thin_points <- function(x, y, most = 5000) {
  if (length(x) <= most) {
    return(list(x = x, y = y, opacity = rep(0.6, length(x))))
  }
  bin <- function(values, n) {
    ends <- range(values)
    as.integer((values - ends[1L]) / max(diff(ends), 1e-300) * (n - 0.5))
  }
  rows <- as.integer(1.4 * sqrt(most))
  cell <- 1L + bin(y, rows) + rows * bin(x, 3L * rows)
  count <- tabulate(cell, 3L * rows * rows)
  member <- integer(length(count))
  member[cell] <- seq_along(cell)
  kept <- member[count > 0L]
  opacity <- 0.25 + 0.6 * sqrt(count[count > 0L] / max(count))
  list(x = x[kept], y = y[kept], opacity = opacity)
}

#' The layer of data points
#' @param points Data frame with `x`, `y` and `opacity`.
#' @noRd
points_layer <- function(points) {
  list(
    ggplot2::geom_point(
      ggplot2::aes(.data$x, .data$y, alpha = .data$opacity), points,
      colour = "grey40", shape = 16L,
      size = if (nrow(points) > 1000) 0.6 else 1.2
    ),
    ggplot2::scale_alpha_identity()
  )
}
