# Coverage and width of the 95% intervals of gp_average(), gp_peak() and
# gp_contrast(), from default fits to simulated series.
#
# Usage, from the package's root, with the package installed:
#   Rscript inst/bench/summaries.R [runs]
# It writes inst/bench/results/summaries.csv. `width_ratio` is the median width
# of the intervals over the central 95% spread of the estimate across runs.

library(gpderiv)

runs <- as.integer(c(commandArgs(trailingOnly = TRUE), 200L)[1L])

# Each curve's rate has one peak inside (0, 1), and its acceleration one trough.
curves <- list(
  logistic = function(x) plogis(10 * (x - 0.45)),
  gompertz = function(x) exp(-exp(-7 * (x - 0.35))),
  sharp = function(x) exp(-exp(-20 * (x - 0.4))),
  wave = function(x) -cos(1.3 * pi * (x - 0.05)) / 2
)

cases <- data.frame(
  curve = c("logistic", "logistic", "gompertz", "sharp", "wave", "wave"),
  n = c(50L, 200L, 100L, 100L, 100L, 200L),
  sd = c(0.03, 0.05, 0.02, 0.03, 0.03, 0.02),
  ar1 = c(0, 0, 0, 0, 0, 0.6)
)

window <- c(0.3, 0.6)
contrast_at <- 0.5
replicates <- 4L
lag <- 0.1

slope <- function(curve, x) (curve(x + 1e-5) - curve(x - 1e-5)) / 2e-5

simulate_series <- function(case, height, delay) {
  x <- seq(0, 1, length.out = case$n)
  shocks <- rnorm(case$n) * c(1, rep(sqrt(1 - case$ar1^2), case$n - 1L))
  noise <- case$sd * c(stats::filter(shocks, case$ar1, "recursive"))
  data.frame(x = x, y = height * curves[[case$curve]](x - delay) + noise)
}

true_values <- function(curve) {
  peak <- optimize(slope, c(0.2, 0.6),
    curve = curve, maximum = TRUE, tol = 1e-8
  )
  trough <- optimize(slope, c(peak$maximum, peak$maximum + 0.5),
    curve = function(x) slope(curve, x), tol = 1e-6
  )
  difference <- 0.2 * slope(curve, contrast_at)
  c(
    "mean rate" = diff(curve(window)) / diff(window),
    "peak height" = peak$objective, "peak time" = peak$maximum,
    "least acceleration" = trough$objective, "its time" = trough$minimum,
    "scaled group" = difference,
    "delayed group" = -diff(slope(curve, contrast_at - c(0, lag))),
    "sets of groups" = difference
  )
}

# Group 1 is the curve itself, group 2 is 0.8 of it, and group 3 is the curve
# delayed. The others are replicates whose heights vary about 1 and 0.8.
one_run <- function(case) {
  heights <- c(1, 0.8, 1, rnorm(2L * replicates, c(1, 0.8), 0.05))
  data <- lapply(seq_along(heights), function(g) {
    cbind(simulate_series(case, heights[g], lag * (g == 3L)), g = g)
  })
  control <- gp_control(threads = 1)
  single <- gp_deriv(y ~ x, data[[1L]], control = control)
  grouped <- gp_deriv(y ~ x | g, do.call(rbind, data), control = control)
  peak <- gp_peak(single)
  trough <- gp_peak(single, deriv = 2, type = "min")
  tall <- 2L + 2L * seq_len(replicates)
  value <- function(table) c(table$estimate, table$conf.low, table$conf.high)
  place <- function(table) c(table$at, table$at.low, table$at.high)
  rbind(
    value(gp_average(single, window[1L], window[2L])),
    value(peak), place(peak), value(trough), place(trough),
    value(gp_contrast(grouped, 1L, 2L, contrast_at)),
    value(gp_contrast(grouped, 1L, 3L, contrast_at)),
    value(gp_contrast(grouped, tall, tall + 1L, contrast_at))
  )
}

score_case <- function(case) {
  truth <- true_values(curves[[case$curve]])
  answers <- replicate(runs, one_run(case))
  low <- answers[, 2L, ]
  high <- answers[, 3L, ]
  spread <- apply(answers[, 1L, ], 1L, quantile, c(0.025, 0.975))
  data.frame(
    case,
    summary = names(truth), runs = runs,
    coverage = round(rowMeans(low <= truth & truth <= high), 3L),
    width_ratio = round(apply(high - low, 1L, median) / c(diff(spread)), 2L),
    row.names = NULL
  )
}

set.seed(1)
results <- do.call(rbind, by(cases, seq_len(nrow(cases)), score_case))
print(results, row.names = FALSE)
print(aggregate(cbind(coverage, width_ratio) ~ summary, results, mean))
write.csv(results, "inst/bench/results/summaries.csv", row.names = FALSE)
