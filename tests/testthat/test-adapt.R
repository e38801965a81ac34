# What the default makes of records with steps, bad rows and sharp features.

test_that("the Nile has its step where the change is known to be", {
  steps <- subset(gp_events(gp_deriv(Nile)), type == "step")
  expect_identical(nrow(steps), 1L)
  expect_true(steps[[2]] > 1898 && steps[[2]] < 1899)
})

test_that("a peak that spans five rows is followed, not removed", {
  withr::local_seed(1)
  x <- 1:200
  peak <- 3 * exp(-(x - 120)^2 / (2 * 1.3^2))
  fit <- gp_deriv(y ~ x, data.frame(x, y = sin(x / 30) + peak + rnorm(x) / 10))
  expect_identical(nrow(gp_events(fit)), 0L)
  expect_near(predict(fit, 120)$estimate, sin(4) + 3, 0.5)
})

test_that("a step and outliers in one series are both found", {
  withr::local_seed(1)
  x <- seq(0, 10, length.out = 200)
  y <- sin(x) + 1.5 * (x > 6) + rnorm(x, sd = 0.1)
  y[c(30, 160)] <- y[c(30, 160)] + c(2, -3)
  fit <- gp_deriv(y ~ x)
  events <- gp_events(fit)
  expect_identical(sort(events$type), c("outlier", "outlier", "step"))
  expect_near(predict(fit, 2:8, deriv = 1)$estimate, cos(2:8), 0.2)
})

test_that("prediction intervals narrow where the motorcycle data are quiet", {
  skip_if_not_installed("MASS")
  fit <- gp_deriv(accel ~ times, MASS::mcycle)
  new <- predict(fit, c(5, 10, 30), interval = "prediction")
  width <- new$conf.high - new$conf.low
  expect_lt(max(width[1:2]), 10)
  expect_gt(width[3], 60)
})

test_that("a reading that flickers between two values has no events", {
  withr::local_seed(1)
  y <- round(0.1003 + rnorm(97, sd = 0.00012), 3)
  fit <- gp_deriv(y ~ x, data.frame(x = 1:97, y))
  expect_identical(nrow(gp_events(fit)), 0L)
  expect_identical(nrow(gp_periods(fit)), 0L)
})

test_that("a flood at a tide gauge is noise, and not its rate", {
  gauges <- subset(read.csv(shared_file("gauges.csv.gz")), suspect == 0)
  for (rows in split(gauges, gauges$station)[c("259", "485", "1245")]) {
    fit <- gp_deriv(level ~ year, rows, adjust = ~ harmonics(year, 1, k = 2))
    expect_lt(max(abs(predict(fit, deriv = 1)$estimate)), 100)
  }
})

test_that("correlated noise that grows is not followed as a warped curve", {
  x <- seq(0, 1, length.out = 200)
  for (seed in 1:8) {
    withr::local_seed(seed)
    noise <- 0.8 * c(arima.sim(list(ar = 0.6), 200)) + 15 * (1:200 %% 20 == 7)
    y <- sin(4 * x) + (x > 0.44) + 0.1 * 10^(x - 0.5) * noise
    rate <- predict(gp_deriv(y ~ x), deriv = 1)$estimate
    expect_lt(sqrt(mean((rate - 4 * cos(4 * x))^2)), 5)
  }
})

test_that("an end point with rows on its shoulders is a peak, not a step", {
  withr::local_seed(1)
  ml <- c(1, 2.5, 2:14 * 2, 29.5, 30.5, 31, 31.6, 32.1, 32.6, 33.5, 35)
  # A weak acid of 31.3 mL's worth, by the volume that reaches each pH.
  levels <- seq(3, 12, 0.001)
  excess <- 10^(levels - 14) - 10^-levels
  needed <- (3.13 / (1 + 10^(4.745 - levels)) + 50 * excess) / (0.1 - excess)
  ph <- approx(needed, levels, ml)$y + rnorm(ml, sd = 0.01)
  peak <- gp_peak(gp_deriv(ph ~ ml))
  expect_near(peak$at, 31.3, 0.1)
  expect_gt(peak$estimate, 6.3)
})

test_that("two close runs of outliers are not read as a dip between them", {
  withr::local_seed(1)
  x <- seq(0, 1, length.out = 200)
  y <- sin(6 * x) + rnorm(200, sd = 0.1)
  bad <- c(90:92, 95:97)
  y[bad] <- y[bad] + 2
  fit <- gp_deriv(y ~ x)
  expect_identical(gp_events(fit)$row, bad)
  expect_near(predict(fit, x[85:100], 1)$estimate, 6 * cos(6 * x[85:100]), 0.7)
})

test_that("a quick rise at the start is followed, and so is the slow fall", {
  withr::local_seed(1)
  x <- seq(0, 1, length.out = 200)
  y <- exp(-3 * x) - exp(-35 * x) + rnorm(200, sd = 0.02)
  rate <- predict(gp_deriv(y ~ x), x, deriv = 1)$estimate
  expect_lt(sqrt(mean((rate - 35 * exp(-35 * x) + 3 * exp(-3 * x))^2)), 0.5)
})
