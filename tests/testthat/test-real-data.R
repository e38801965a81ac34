# The default fit on real records whose rates are known by other means.

test_that("global sea level has correlated noise and a rate that climbs", {
  file <- shared_file("CSIRO_Recons_gmsl_yr_2015.txt")
  record <- read.table(file, col.names = c("year", "mm", "se"))
  fit <- gp_deriv(mm ~ year, record)
  hyper <- gp_hyper(fit)
  expect_gt(sum(hyper$weight[hyper$noise != "white"]), 0.5)
  rate <- predict(fit, 1880:2010, deriv = 1)$estimate
  expect_near(rate[1], 1.1, 0.3)
  expect_near(rate[131], 2.5, 0.5)
  expect_lt(max(cummax(rate) - rate), 0.2)
})

test_that("Mauna Loa's growth in each decade matches the official figures", {
  record <- read.csv(shared_file("co2-mm-mlo.csv"), header = FALSE, skip = 1)
  official <- read.csv(shared_file("co2-gr-mlo.csv"))
  fit <- gp_deriv(
    ppm ~ year, data.frame(year = record[[2]], ppm = record[[3]]),
    adjust = ~ harmonics(year, period = 1, k = 2)
  )
  starts <- seq(1960, 2010, 10)
  expected <- vapply(starts, function(start) {
    mean(official$Annual.Increase[match(start + 0:9, official$Year)])
  }, 0)
  expect_near(gp_average(fit, starts, starts + 10)$estimate, expected, 0.1)
})

test_that("monthly gauges have correlated noise and about a line's mean rate", {
  for (name in c("1.rlrdata", "10.rlrdata", "12.rlrdata")) {
    gauge <- read_psmsl(shared_file(name))
    gauge <- gauge[!is.na(gauge$level), ]
    fit <- gp_deriv(level ~ year, gauge, adjust = ~ harmonics(year, 1, k = 2))
    expect_false(gp_hyper(fit)$noise[1] == "white")
    line <- lm(level ~ year, gauge, subset = year > 1900 & year < 2010)
    expect_near(gp_average(fit, 1900, 2010)$estimate, coef(line)[[2]], 0.4)
  }
})

test_that("f'' of Pezzack's noisy angle follows the accelerometer", {
  arm <- read.table(
    shared_file("pezzack.txt"),
    skip = 6, col.names = c("time", "angle", "noisy", "acceleration")
  )
  found <- predict(gp_deriv(noisy ~ time, arm), deriv = 2)$estimate
  expect_lt(sqrt(mean((found - arm$acceleration)^2)), 4.3)
})
