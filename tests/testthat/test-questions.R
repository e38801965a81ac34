# Questions that people ask of real data, each in at most six lines.

test_that("New York's sea level rose faster in 1990-2020 than in 1900-1990", {
  gauge <- read_psmsl(shared_file("12.rlrdata"))

  fit <- gp_deriv(level ~ year, gauge, adjust = ~ harmonics(year, 1, k = 2))
  rate <- gp_average(fit, 1900, 2020)
  acceleration <- gp_average(fit, 1900, 2020, deriv = 2)
  faster <- gp_average(fit, 1990, 2020, versus = c(1900, 1990))

  # Least squares with a monthly season is the independent yardstick.
  century <- subset(gauge, year > 1900 & year < 2020)
  month <- factor(floor(12 * (century$year %% 1)))
  parabola <- coef(lm(level ~ I(year - 1960) + I((year - 1960)^2 / 2) + month,
                      century))
  expect_near(rate$estimate, parabola[[2]], 0.3)
  expect_lt(rate$std.error, 0.3)
  expect_covered(parabola[[3]], acceleration$conf.low, acceleration$conf.high)
  expect_gt(faster$estimate, 0)
  expect_gt(faster$p.positive, 0.5)
})

test_that("48 wells have growth rates, which the antibiotic lowers", {
  plate <- read.delim(shared_file("antibiotic.txt"))

  fit <- gp_deriv(log(value) ~ time | variable, plate)
  peaks <- doubling_time(gp_peak(fit))
  wells <- lapply(split(plate$variable, plate$conc), unique)
  gap <- gp_contrast(fit, wells[["0"]], wells[["0.625"]], newdata = 4)

  # The yardstick is each well's steepest line through five readings.
  steepest <- vapply(split(plate, plate$variable), function(well) {
    slopes <- embed(log(well$value), 5) %*% (2:-2) / 5
    c(rate = max(slopes), at = well$time[which.max(slopes) + 2])
  }, numeric(2))[, peaks$variable]
  expect_equal(glance(fit)$status, rep("ok", 48))
  expect_gt(cor(peaks$estimate, steepest["rate", ]), 0.9)
  expect_near(median(peaks$estimate / steepest["rate", ]), 1, 0.2)
  expect_lt(median(abs(peaks$at - steepest["at", ])), 0.5)
  expect_equal(peaks$doubling, log(2) / peaks$estimate)
  expect_gt(gap$conf.low, 0)
})
