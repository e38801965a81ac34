# How often the default fit finds a plain trend, and how often one that is not
# there: gp_periods() on straight lines, and gp_average() on an acceleration.
#
# Usage, from the package's root, with the package installed:
#   Rscript inst/bench/trends.R [runs]
# It writes inst/bench/results/trends.csv. `found` is the share of series with a
# credible change, in the right direction if there is one to find. `span` is the
# mean share of the range that those periods cover.

library(gpderiv)

runs <- as.integer(c(commandArgs(trailingOnly = TRUE), 400L)[1L])

fit_of <- function(x, y) gp_deriv(y ~ x, control = gp_control(threads = 1))

# Stationary from the first value, with innovations of sd 1.
ar1_noise <- function(n, ar1) {
  shocks <- rnorm(n) / c(sqrt(1 - ar1^2), rep(1, n - 1L))
  c(stats::filter(shocks, ar1, "recursive"))
}

# `size` is the slope over its least-squares standard error in white noise.
score_line <- function(size, ar1) {
  x <- seq(0, 1, length.out = 60L)
  slope <- size / sqrt(sum((x - 0.5)^2))
  spans <- replicate(runs, {
    periods <- gp_periods(fit_of(x, slope * x + ar1_noise(60L, ar1)))
    sum((periods$to - periods$from)[size == 0 | periods$direction == "above"])
  })
  data.frame(
    summary = "periods", size, ar1, runs, found = mean(spans > 0),
    span = mean(spans), coverage = NA, width = NA
  )
}

# Like an altimeter's record of sea level. `size` is the acceleration.
score_acceleration <- function(size, ar1) {
  x <- 1:32
  weightings <- c("regression", "even")
  limits <- replicate(runs, {
    fit <- fit_of(x, 3 * x + size * x^2 / 2 + 2.3 * ar1_noise(32L, ar1))
    vapply(weightings, function(weighting) {
      answer <- gp_average(fit, deriv = 2, weighting = weighting)
      c(answer$conf.low, answer$conf.high)
    }, numeric(2L))
  })
  low <- matrix(limits[1L, , ], 2L)
  high <- matrix(limits[2L, , ], 2L)
  data.frame(
    summary = paste(weightings, "acceleration"), size, ar1, runs,
    found = rowMeans(low > 0 | size == 0 & high < 0), span = NA,
    coverage = rowMeans(low <= size & size <= high),
    width = apply(high - low, 1L, median)
  )
}

set.seed(1)
results <- do.call(rbind, c(
  Map(score_line, c(0, 0, 3, 5, 8), c(0, 0.6, 0, 0, 0)),
  Map(score_acceleration, c(0, 0.08), 0.4)
))
results[-1L] <- round(results[-1L], 3L)
print(results, row.names = FALSE)
write.csv(results, "inst/bench/results/trends.csv", row.names = FALSE)
