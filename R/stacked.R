# The warning for rows that are several series, one after another, fitted as if
# they were one.

#' The series that are stacked, and differ by more than their noise
#' @param fit List, a fit whose series have their posteriors.
#' @param judged Integer vector, the series to look at.
#' @noRd
stacked_series <- function(fit, judged) {
  if (is.null(fit$subject) && length(fit$inputs) == 1L) {
    judged[vapply(fit$series[judged], is_stacked, NA)]
  }
}

#' Warn of them
#' @inheritParams stacked_series
#' @param stacked NULL or an integer vector, from stacked_series().
#' @noRd
warn_of_stacking <- function(fit, stacked) {
  if (length(stacked) == 0L) {
    return(invisible())
  }
  label <- quoted(fit$inputs[[1L]]$label)
  warning(warningCondition(
    paste0(
      paste(c("The rows look like several series stacked",
              in_groups(fit, stacked)), collapse = " "),
      ": ", label, " starts again or turns back, and the runs differ by more ",
      "than noise. Pooled, their intervals are too narrow. Name the column ",
      "that tells them apart as `subject`, for their common curve, or as a ",
      "group, as in y ~ x | group, for a curve of each."
    ),
    class = "gpderiv_stacked"
  ))
}

#' Whether a series' rows come in runs whose residuals hang together
#'
#' Whitened residuals are independent in any order that ignores y, so a
#' correlation in the order of the rows shows what the runs have of their own.
#' @param series List, a fitted series.
#' @noRd
is_stacked <- function(series) {
  if (!comes_in_runs(series$data$x) || !has_scatter(series)) {
    return(FALSE)
  }
  whitened <- series_residuals(series)$whitened
  correlation <- pooled_autocorrelation(list(whitened[is.finite(whitened)]), 1L)
  isTRUE(correlation > check_limits$correlation &&
           stats::pnorm(-correlation * sqrt(length(whitened))) <
             check_limits$chance)
}

#' Whether x is neither in order nor shuffled
#' @param x Numeric vector.
#' @noRd
comes_in_runs <- function(x) {
  if (!is.unsorted(x)) {
    return(FALSE)
  }
  signs <- sign(diff(utils::head(x, 1000L)))
  signs <- signs[signs != 0]
  n <- length(signs)
  # Shuffled rows fall half of the time, and turn two times in three.
  scores <- c(
    (mean(signs < 0) - 1 / 2) / sqrt(1 / (12 * n)),
    (mean(diff(signs) != 0) - 2 / 3) / sqrt(8 / (45 * n))
  )
  isTRUE(max(abs(scores)) > 3) && is.unsorted(-x)
}
