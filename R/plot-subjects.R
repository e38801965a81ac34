# The subjects' own curves, between their population's bands and its curve.

#' The posterior mean of some of a series' subjects, each over its own rows
#' @param fit A `gp_deriv` fit.
#' @param series List, a fitted series.
#' @param order Integer(1).
#' @param over Numeric(2), the range that is shown.
#' @param most Integer(1), how many subjects to draw at most.
#' @return A list of `x`, `y`, `subject` and `segment`.
#' @noRd
subject_paths <- function(fit, series, order, over, most) {
  data <- series$data
  count <- length(data[["subjects"]])
  chosen <- unique(round(seq(1, count, length.out = min(count, most))))
  rows <- which(data[["subject"]] %in% chosen)
  steps <- max(30, min(3000 / length(chosen), 200))
  grid <- seq(over[1L], over[2L], length.out = steps)
  paths <- lapply(split(data$x[rows], data$subject[rows]), function(x) {
    ends <- c(max(min(x), over[1L]), min(max(x), over[2L]))
    if (ends[1L] < ends[2L]) c(ends, grid[grid > ends[1L] & grid < ends[2L]])
  })
  x <- as.double(unlist(paths))
  subject <- as.integer(rep(chosen, lengths(paths)))
  y <- numeric()
  if (length(x) > 0L) {
    series$posterior$focus <- subject
    orders <- if (is.null(fit$on_response)) order else 0:order
    y <- series_marginals(fit, series, x, orders)$estimate
    if (!is.null(fit$on_response)) {
      y <- c(chain_rule(fit$on_response, order, cbind(y)))
    }
  }
  list(
    x = x, y = per_factor(fit, order) * y, subject = subject,
    segment = segment_of(x, series_jumps(series, order))
  )
}

#' The layer of subjects' curves, so faint that the bands show through a crowd
#' @param paths Data frame, of subject_paths().
#' @noRd
subject_layer <- function(paths) {
  ggplot2::geom_line(
    ggplot2::aes(
      .data$x, .data$y,
      group = curve_id(.data$series, .data$panel, .data$subject, .data$segment)
    ),
    paths,
    colour = "grey30", linewidth = 0.25,
    alpha = min(0.4, 1.5 / sqrt(length(unique(paths$subject))))
  )
}
