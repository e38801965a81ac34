# The plot of a fit's residuals and candidates.

#' The diagnostic figure
#' @param fit A `gp_deriv` fit.
#' @param chosen Integer vector, the series to pool.
#' @noRd
diagnostics_plot <- function(fit, chosen) {
  aes <- ggplot2::aes
  residuals <- lapply(fit$series[chosen], whitened_in_order)
  all <- unlist(residuals)
  titles <- c(
    paste(
      "Whitened residuals, in order of",
      listed(c(fit$group$label, fit$inputs[[1L]]$label))
    ),
    "Their autocorrelation, by lag", "Their quantiles, against the normal's",
    "Weights of the leading candidates"
  )
  frame <- function(panel, columns) {
    columns <- in_panel(columns, panel)
    columns$panel <- factor(columns$panel, seq_along(titles), titles)
    new_frame(columns)
  }
  lags <- seq_len(max(1L, min(30L, max(lengths(residuals)) %/% 3L)))
  correlation <- pooled_autocorrelation(residuals, max(lags))
  correlations <- frame(2L, list(x = lags, y = correlation))
  limits <- frame(2L, list(y = c(-1.96, 1.96) / sqrt(max(1L, length(all)))))
  normal <- stats::qnorm(stats::ppoints(length(all)))
  points <- rbind(
    frame(1L, thin_points(as.double(seq_along(all)), all)),
    frame(3L, thin_points(normal, sort(all)))
  )
  guides <- rbind(
    frame(1L, list(x = c(0, length(all)), y = c(0, 0))),
    frame(3L, list(x = range(0, normal), y = range(0, normal)))
  )
  weights <- frame(4L, leading_weights(fit, chosen))
  ggplot2::ggplot(mapping = aes(.data$x, .data$y)) +
    points_layer(points) +
    ggplot2::geom_line(data = guides, colour = plot_colours[["above"]]) +
    ggplot2::geom_hline(aes(yintercept = .data$y), limits, linetype = 2L) +
    ggplot2::geom_col(
      data = correlations, width = 0.4, fill = plot_colours[["below"]],
      position = "identity", na.rm = TRUE
    ) +
    weight_layers(weights) +
    ggplot2::facet_wrap(ggplot2::vars(.data$panel), scales = "free") +
    ggplot2::labs(x = NULL, y = NULL, subtitle = resolution_text(fit, chosen)) +
    plot_theme()
}

#' The heaviest candidates, with their weights averaged over series
#' @inheritParams diagnostics_plot
#' @return A list of `x` (the weight), `y` (minus the rank) and `label`.
#' @noRd
leading_weights <- function(fit, chosen) {
  candidates <- stack_columns(lapply(fit$series[chosen], function(series) {
    candidates <- series$posterior$candidates
    list(
      label = paste0(curve_labels(fit, series), ", ", candidates$noise),
      weight = candidates$weight
    )
  }))
  label <- candidates$label
  weight <- vapply(split(candidates$weight, label), sum, 0) / length(chosen)
  weight <- utils::head(sort(weight, decreasing = TRUE), 9L)
  list(x = unname(weight), y = -seq_along(weight), label = names(weight))
}

#' A labelled bar for each candidate, the heaviest on top
#' @param weights Data frame, of leading_weights().
#' @noRd
weight_layers <- function(weights) {
  list(
    # Only this panel lies wholly below zero, and its ranks need no axis.
    ggplot2::scale_y_continuous(breaks = function(limits) {
      if (limits[2L] < 0) numeric() else pretty(limits)
    }),
    ggplot2::geom_rect(
      ggplot2::aes(
        xmin = 0, xmax = .data$x, ymin = .data$y - 0.4, ymax = .data$y + 0.4
      ),
      weights,
      fill = "#BFD9EA"
    ),
    ggplot2::geom_text(
      ggplot2::aes(x = 0.02 * max(.data$x), label = .data$label), weights,
      hjust = 0, size = 3
    )
  )
}

#' The resolution in words: the median, if there are groups
#' @inheritParams diagnostics_plot
#' @noRd
resolution_text <- function(fit, chosen) {
  length <- median_scale(fit$series[chosen], "resolution")
  words <- length_text(length, fit$inputs[[1L]])
  paste("The rate resolves changes over about", words)
}
