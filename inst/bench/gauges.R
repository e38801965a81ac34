# The default fit to monthly tide gauges: whether each station's rates are
# plausible, and agree with their own intervals. From the sources:
#   Rscript inst/bench/gauges.R <csv> <plots-%d.png> [cores]
# <csv> has PSMSL's records as `station`, `year`, `level` and `suspect`. It
# plots every station, and rewrites inst/bench/results/gauges.csv.

library(gpderiv)

given <- commandArgs(trailingOnly = TRUE)
records <- subset(read.csv(given[1]), suspect == 0)
stations <- split(records, records$station)

fit_station <- function(rows) {
  fit <- gp_deriv(
    level ~ year, rows, adjust = ~ harmonics(year, period = 1, k = 2),
    control = gp_control(threads = 1)
  )
  years <- rows$year
  rate <- predict(fit, years, deriv = 1)
  width <- rate$conf.high - rate$conf.low
  events <- gp_events(fit)
  list(
    rate = rate, curve = predict(fit, years, interval = "none"),
    steps = events$at[events$type == "step"],
    scores = data.frame(
      station = rows$station[1], rows = nrow(rows),
      fastest = max(abs(rate$estimate)),
      outside = sum(
        rate$estimate < rate$conf.low | rate$estimate > rate$conf.high
      ),
      se_to_width = median(rate$std.error / width) * 2 * qnorm(0.975),
      width = median(width), steps = sum(events$type == "step"),
      outliers = sum(events$type == "outlier")
    )
  )
}

plot_station <- function(rows, result) {
  plot(level ~ year, rows, pch = ".", col = "grey50", main = rows$station[1])
  lines(estimate ~ year, result$curve, col = "#0072B2", lwd = 2)
  abline(v = result$steps, col = "#D55E00")
  matplot(
    result$rate$year, result$rate[c("estimate", "conf.low", "conf.high")],
    type = "l", lty = c(1, 2, 2), col = "#0072B2"
  )
  abline(h = 0, col = "grey50")
}

results <- parallel::mclapply(
  stations, fit_station, mc.cores = as.integer(c(given[-(1:2)], 1)[1])
)
png(given[2], width = 1900, height = 1500)
par(mfcol = c(14, 11), mar = c(1.5, 1.5, 1, 0.3), mgp = c(3, 0.4, 0))
invisible(Map(plot_station, stations, results))
invisible(dev.off())

scores <- do.call(rbind, lapply(results, `[[`, "scores"))
print(summary(scores[-1]))
write.csv(signif(scores, 4), "inst/bench/results/gauges.csv", row.names = FALSE)
