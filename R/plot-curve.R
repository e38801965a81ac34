# The plot of a curve and its derivatives.

#' The figure for a fit with one predictor
#' @param fit A `gp_deriv` fit.
#' @param shown Integer vector, the series to show.
#' @param deriv,level,reference,over,unit,scales As in autoplot(); `deriv` and
#'   `over` are yet to be checked.
#' @noRd
curve_plot <- function(fit, shown, deriv, level, reference, over, unit,
                       scales) {
  input <- fit$inputs[[1L]]
  many <- length(shown) > 4L
  if (is.null(deriv)) deriv <- pmin(if (many) 1L else 0:1, max_order(fit))
  orders <- sort(unique(check_deriv(fit, deriv)))
  over <- read_over(fit, over)
  rates <- orders[orders > 0L]
  references <- ifelse(orders == c(rates, 0L)[1L], reference, 0)
  references[orders == 0L & length(rates) > 0L] <- NA
  if (length(rates) == 0L && reference == 0) references <- NA_real_
  titles <- panel_titles(fit, orders, unit)
  parts <- lapply(fit$series[shown], function(series) {
    series_layers(fit, series, orders, references, level, over, length(shown))
  })
  frame <- function(name) {
    data <- layer_frame(fit, lapply(parts, `[[`, name), shown)
    data$panel <- factor(data$panel, seq_along(titles), titles)
    data
  }
  words <- if (identical(rates, 1L) && reference == 0) {
    c("Credible rise", "Credible fall")
  } else {
    c("Credibly above the dashed line", "Credibly below")
  }
  grouped <- !is.null(fit$group)
  ggplot2::ggplot() +
    curve_layers(frame, level, words, if (many) 0.5 else 0.8) +
    curve_facets(if (grouped) length(shown) else 0L, length(orders), scales) +
    ggplot2::labs(
      x = axis_title(input), y = if (grouped && length(orders) == 1L) titles
    )
}

#' The axis title of each order
#' @inheritParams curve_plot
#' @param orders Integer vector.
#' @noRd
panel_titles <- function(fit, orders, unit) {
  relative <- isTRUE(all.equal(fit$log_base, exp(1)))
  names <- c(
    fit$response, if (relative) "Relative rate" else "Rate",
    "Acceleration", paste("Derivative", 3:20)
  )
  units <- full_unit(fit, orders, unit)
  titles <- with_unit(names[orders + 1L], units)
  # The panels share the figure's height, and a title must fit beside its own.
  long <- max(nchar(titles, "width")) * length(orders) > 56L
  if (long) with_unit(names[orders + 1L], units, "\n") else titles
}

#' What each layer shows of one series
#' @inheritParams panel_titles
#' @param series List, a fitted series.
#' @param references Numeric vector, one for each order, NA for none.
#' @param over NULL or numeric(2).
#' @param panels Integer(1), the number of series in the figure.
#' @return A list of layers, each NULL or a list of columns with `panel`.
#' @noRd
series_layers <- function(fit, series, orders, references, level, over,
                          panels) {
  ends <- series_range(series)
  over <- series_window(series, over)
  grid <- band_grid(series, over)
  x <- seq(over[1L], over[2L], length.out = max(length(grid), 300L))
  jumps <- series_jumps(series)
  x <- straddle(x, jumps)
  held <- jumps_within(jumps, over[1L], over[2L])
  marks <- list(x = held$at, kind = c("Break", "Step")[held$is_step + 1L])
  curves <- Map(
    function(order, reference) {
      curve_columns(fit, series, order, reference, level, grid, x)
    },
    orders, references
  )
  if (orders[1L] == 0L && length(orders) > 1L) {
    curves[[1L]]$periods <- curves[[2L]]$periods
  }
  by_panel <- function(columns) {
    stack_columns(Map(in_panel, columns, seq_along(orders)))
  }
  beyond <- c(over[1L] < ends[1L], over[2L] > ends[2L])
  outside <- list(
    x = c(over[1L], max(over[1L], ends[2L]))[beyond],
    xmax = c(min(over[2L], ends[1L]), over[2L])[beyond]
  )
  points <- series_points(fit, series, over, 0L %in% orders, panels)
  list(
    bands = by_panel(lapply(curves, `[[`, "bands")),
    periods = by_panel(lapply(curves, period_paths)),
    outside = by_panel(rep(list(outside), length(orders))),
    lines = by_panel(lapply(references, function(y) list(y = y[!is.na(y)]))),
    jumps = by_panel(rep(list(marks), length(orders))),
    subjects = by_panel(lapply(orders, function(order) {
      if (is.null(fit$subject)) {
        return(list(x = numeric()))
      }
      subject_paths(fit, series, order, over, ceiling(200 / sqrt(panels)))
    })),
    points = in_panel(points$ordinary, 1L),
    outliers = in_panel(points$outliers, 1L)
  )
}

#' Columns with the number of their panel
#' @param columns List of vectors of one length.
#' @param panel Integer(1).
#' @noRd
in_panel <- function(columns, panel) {
  c(columns, list(panel = rep(panel, length(columns[[1L]]))))
}

#' The adjusted data within a range: the `ordinary` rows, thinned, and the
#' `outliers`
#' @inheritParams series_layers
#' @param wanted Logical(1), FALSE for no points.
#' @noRd
series_points <- function(fit, series, over, wanted, panels) {
  x <- series$data$x
  y <- adjusted_y(fit, series)
  rows <- if (wanted) which(x >= over[1L] & x <= over[2L] & !is.na(y))
  wild <- rows %in% outlier_rows(series)
  list(
    ordinary = thin_points(x[rows[!wild]], y[rows[!wild]], 5000 / sqrt(panels)),
    outliers = outlier_points(x[rows[wild]], y[rows[wild]], y[rows[!wild]])
  )
}

#' One order's bands and periods, in the user's units
#' @inheritParams series_layers
#' @param order Integer(1).
#' @param reference Numeric(1), NA for no periods.
#' @param grid Numeric vector, where the simultaneous band must hold.
#' @param x Numeric vector, where to draw.
#' @noRd
curve_columns <- function(fit, series, order, reference, level, grid, x) {
  scale <- per_factor(fit, order)
  bands_of <- if (is.null(fit$on_response)) link_bands else response_bands
  bands <- lapply(bands_of(fit, series, order, level, grid, x), `*`, scale)
  jumps <- series_jumps(series, order)
  list(
    jumps = jumps,
    bands = c(list(x = x), bands, list(segment = segment_of(x, jumps))),
    periods = if (!is.na(reference) && shares_periods(fit, order, reference)) {
      searched <- search_grid(series, range(grid), order = order)
      series_periods(fit, series, order, reference / scale, level, searched)
    }
  )
}

#' The estimate and bands of one order of f, in the core's units
#' @inheritParams curve_columns
#' @noRd
link_bands <- function(fit, series, order, level, grid, x) {
  values <- series_marginals(fit, series, x, order, level)
  radius <- band_multiplier(fit, series, order, level, grid) * values$std.error
  list(
    y = values$estimate, low = values$conf.low, high = values$conf.high,
    lowest = values$estimate - radius, highest = values$estimate + radius
  )
}

#' The pieces of a curve that lie in its periods
#' @param curve List, from curve_columns().
#' @noRd
period_paths <- function(curve) {
  periods <- curve$periods
  drawn <- curve$bands$x
  ends <- c(rbind(periods$from, periods$to), Inf)
  inside <- findInterval(drawn, ends) %% 2L == 1L
  x <- c(periods$from, drawn[inside], periods$to, numeric())
  x <- x[!is_on_jump(x, curve$jumps)]
  piece <- findInterval(x, c(periods$from, Inf))
  list(
    x = x, y = stats::approx(drawn, curve$bands$y, x, ties = "ordered")$y,
    piece = piece, direction = as.character(periods$direction[piece]),
    segment = segment_of(x, curve$jumps)
  )
}

#' The layers and their scales, from back to front
#' @param frame Function that gives a layer's data frame by name.
#' @param level Numeric(1).
#' @param words Character(2), the legend's words for above and below.
#' @param width Numeric(1), the width of the line.
#' @noRd
curve_layers <- function(frame, level, words, width) {
  aes <- ggplot2::aes
  bands <- frame("bands")
  fills <- c(inner = "#9FB1C1", outer = "#D9E1E8", outside = "#F7F0DC")
  labels <- c(
    inner = paste0(100 * level, "% pointwise"),
    outer = paste0(100 * level, "% simultaneous"), outside = "Extrapolation"
  )
  unless_empty <- function(name, layer) {
    data <- frame(name)
    if (nrow(data) > 0L) layer(data)
  }
  points <- unless_empty("points", points_layer)
  # A crowd of points goes behind the bands, which it would hide.
  crowded <- nrow(frame("points")) > 1000L * nlevels(bands$series)
  list(
    unless_empty("outside", function(data) {
      ggplot2::geom_rect(
        aes(xmin = .data$x, xmax = .data$xmax, fill = "outside"), data,
        ymin = -Inf, ymax = Inf
      )
    }),
    if (crowded) points,
    ribbon_layer(bands, "lowest", "highest", "outer"),
    ribbon_layer(bands, "low", "high", "inner"),
    unless_empty("subjects", subject_layer),
    if (!crowded) points,
    unless_empty("lines", function(data) {
      ggplot2::geom_hline(
        aes(yintercept = .data$y), data,
        linetype = "dashed", colour = "grey30", linewidth = 0.4
      )
    }),
    unless_empty("jumps", jump_layer),
    unless_empty("outliers", outlier_layer),
    ggplot2::geom_line(
      aes(
        .data$x, .data$y,
        group = curve_id(.data$series, .data$panel, .data$segment)
      ),
      bands,
      linewidth = 0.6 * width
    ),
    unless_empty("periods", function(data) period_layer(data, words, width)),
    ggplot2::scale_fill_manual(
      NULL,
      values = fills, labels = function(key) unname(labels[key]),
      guide = ggplot2::guide_legend(order = 1L, nrow = 2L)
    )
  )
}

#' What keeps curves apart, should the user's own facets put them in one panel
#' @param ... Vectors that together identify a curve.
#' @noRd
curve_id <- function(...) interaction(..., drop = TRUE)

#' The layer of one band
#' @param bands Data frame, of curve_columns().
#' @param low,high Character(1), the columns of its limits.
#' @param key Character(1), its key in the scale of fills.
#' @noRd
ribbon_layer <- function(bands, low, high, key) {
  mapping <- ggplot2::aes(
    .data$x,
    ymin = .data[[low]], ymax = .data[[high]], fill = !!key,
    group = curve_id(.data$series, .data$panel, .data$segment)
  )
  ggplot2::geom_ribbon(mapping, bands, alpha = 0.75)
}

#' The coloured pieces of line and their scale
#' @param periods Data frame, of period_paths().
#' @inheritParams curve_layers
#' @noRd
period_layer <- function(periods, words, width) {
  list(
    ggplot2::geom_line(
      ggplot2::aes(
        .data$x, .data$y,
        group = curve_id(.data$series, .data$panel, .data$piece, .data$segment),
        colour = .data$direction
      ),
      periods,
      linewidth = width
    ),
    ggplot2::scale_colour_manual(
      NULL,
      values = plot_colours,
      labels = function(key) words[match(key, names(plot_colours))],
      guide = ggplot2::guide_legend(order = 2L, nrow = 2L)
    )
  )
}

#' Orders in rows and a few groups in columns, or else a wrapped panel each
#' @param groups,orders Integer(1), how many of each are shown; a fit without
#'   groups has 0.
#' @param scales Character(1), as in autoplot().
#' @noRd
curve_facets <- function(groups, orders, scales) {
  panel <- ggplot2::vars(.data$panel)
  series <- ggplot2::vars(.data$series)
  few <- groups <= 4L
  if (groups > 0L && orders == 1L) {
    return(ggplot2::facet_wrap(series, nrow = if (few) 1L, scales = scales))
  }
  # Different orders never share a y axis, and a grid's row always does.
  own_y <- groups > 1L && scales %in% c("free", "free_y")
  scales <- if (scales %in% c("free", "free_x")) "free" else "free_y"
  if (few && !own_y) {
    columns <- if (groups > 0L) series
    return(ggplot2::facet_grid(panel, columns, scales = scales, switch = "y"))
  }
  across <- if (few) groups else orders * ceiling(sqrt(groups / orders))
  ggplot2::facet_wrap(
    if (few) c(panel, series) else c(series, panel),
    ncol = across, scales = scales,
    labeller = function(labels) list(strip_text(labels$series, labels$panel))
  )
}

#' The title of a panel that shows one order of one group
#' @param series,panel Vectors, the groups and the orders' titles.
#' @noRd
strip_text <- function(series, panel) paste(series, panel, sep = "\n")
