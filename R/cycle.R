# Finding a regular cycle in a fitted rate, so that print() can say how to set
# it aside.

#' The cycle that makes up most of a series' rate, if there is one
#' @param fit A `gp_deriv` fit with one predictor and a rate.
#' @param series List, one of its fitted series.
#' @return NULL, or a list: `period` in numeric x, `k` harmonics, and the number
#'   of `cycles` that the data span.
#' @noRd
dominant_cycle <- function(fit, series) {
  fewest <- 3.5
  ends <- series_range(series)
  # The latest stretch, at eight points to the length that the fit resolves.
  width <- min(diff(ends), 256 * series$posterior$resolution)
  points <- 2L^ceiling(log2(max(64, 8 * width / series$posterior$resolution)))
  x <- seq(0, width, length.out = points)
  rate <- series_marginals(fit, series, ends[2L] - x, 1L)
  wiggle <- detrended(x, rate$estimate)
  if (stats::sd(wiggle) <= stats::median(rate$std.error)) {
    return(NULL)
  }
  frequency <- fundamental_frequency(x, wiggle)
  shares <- vapply(frequency * 1:4, power_share, 0, x, wiggle)
  if (frequency * width < fewest || sum(shares) < 0.5) {
    return(NULL)
  }
  frequency <- sharpen_on_data(fit, series, frequency, width)
  cycles <- frequency * diff(ends)
  resolved <- ceiling(length(unique(series$data$x)) / cycles / 2 - 1.1)
  k <- max(1L, min(max(which(shares > 0.02)), resolved))
  list(period = 1 / frequency, k = k, cycles = cycles)
}

#' Residuals from a straight line
#' @param x,y Numeric vectors.
#' @noRd
detrended <- function(x, y) {
  stats::.lm.fit(cbind(1, x - mean(x)), y)$residuals
}

#' The share of variance in a sinusoid of one frequency, under a Hann taper
#' @param frequency Numeric(1).
#' @param x Numeric vector, from zero up.
#' @param y Numeric vector, with no trend.
#' @noRd
power_share <- function(frequency, x, y) {
  taper <- sinpi(x / max(x))^2
  power <- Mod(sum(taper * y * exp(2i * pi * frequency * x)))^2
  2 * power / max(sum(taper) * sum(taper * y^2), .Machine$double.xmin)
}

#' The best frequency within half a cycle, over the range of x, of a guess
#' @inheritParams power_share
#' @noRd
sharpen <- function(frequency, x, y) {
  share <- function(shift) power_share(frequency + shift / max(x), x, y)
  shift <- stats::optimize(share, c(-0.5, 0.5), maximum = TRUE, tol = 1e-3)
  frequency + shift$maximum / max(x)
}

#' The frequency of the strongest cycle, or of the one it is a harmonic of
#' @param x Numeric vector, evenly spaced from zero up.
#' @inheritParams power_share
#' @noRd
fundamental_frequency <- function(x, y) {
  padded <- 4L * length(y)
  spectrum <- Mod(stats::fft(c(y, numeric(padded - length(y)))))
  strongest <- which.max(spectrum[1L + seq_len(padded / 2L)]) / (padded * x[2L])
  frequencies <- sharpen(strongest, x, y) / 1:3
  shares <- vapply(frequencies, power_share, 0, x, y)
  distinct <- frequencies * max(x) > 3
  frequencies[max(1L, which(distinct & shares > shares[1L] / 8))]
}

#' Refine a frequency on ever longer stretches of the data, to keep it in phase
#' @inheritParams dominant_cycle
#' @param frequency Numeric(1).
#' @param width Numeric(1), the stretch that `frequency` came from.
#' @noRd
sharpen_on_data <- function(fit, series, frequency, width) {
  age <- max(series$data$x) - series$data$x
  y <- adjusted_y(fit, series)
  while (width < max(age)) {
    width <- 4 * width
    rows <- which(age <= width & !is.na(y))
    # A golden-ratio sample, because a regular one would alias.
    picks <- (seq_len(20000L) * (sqrt(5) - 1) / 2) %% 1
    if (length(rows) > 20000L) rows <- rows[ceiling(picks * length(rows))]
    frequency <- sharpen(frequency, age[rows], detrended(age[rows], y[rows]))
  }
  frequency
}

#' A cycle's period as an argument of harmonics(): the plainest that stays in
#' phase across the data
#' @param cycle List, from dominant_cycle().
#' @param input List, from new_input().
#' @noRd
period_text <- function(cycle, input) {
  drift <- function(period) abs(period / cycle$period - 1) * cycle$cycles
  if (input$class %in% c("Date", "POSIXct", "difftime")) {
    usual <- seconds_in / input$seconds
    text <- paste0("\"", names(usual), "\"")
  } else {
    usual <- text <- c(1, 4, 7, 12, 24, 52.18, 365.25)
  }
  rounded <- signif(cycle$period, 1:12)
  plain <- c(drift(usual) < 0.15, drift(rounded) < 0.03, TRUE)
  as.character(c(text, rounded, cycle$period))[which(plain)[1L]]
}

#' The `adjust` argument that sets a series' dominant cycle aside, or NULL
#' @inheritParams dominant_cycle
#' @noRd
cycle_adjustment <- function(fit, series) {
  cycle <- dominant_cycle(fit, series)
  if (is.null(cycle)) {
    return(NULL)
  }
  predictor <- formula_parts(stats::formula(fit))$inputs[[1L]]
  term <- paste0(
    "harmonics(", deparse1(predictor, backtick = TRUE), ", period = ",
    period_text(cycle, fit$inputs[[1L]]), ", k = ", cycle$k, ")"
  )
  paste("adjust = ~", paste(c(fit$adjust$label, term), collapse = " + "))
}
