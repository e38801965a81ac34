slopes <- c(a1 = 1, a2 = 1.5, a3 = 2.2, b1 = 0.1, b2 = 0.9, b3 = -0.4, b4 = 0)
replicates <- noisy_lines(slopes)
treated <- c("a1", "a2", "a3")
controls <- c("b1", "b2", "b3", "b4")
dense_difference <- function(x, order) {
  a <- dense_twin(replicates[replicates$g == "a1", ])(x, order)
  b <- dense_twin(replicates[replicates$g == "b2", ])(x, order)
  list(mean = a$mean - b$mean, sd = sqrt(a$sd^2 + b$sd^2), cov = a$cov + b$cov)
}

test_that("two groups differ as their dense posteriors do", {
  fit <- fixed_fit(replicates, y ~ x | g)
  found <- gp_contrast(fit, "a1", "b2", c(7, 2), deriv = 0:2, level = 0.8)
  dense <- dense_difference(c(7, 2), 0:2)
  expect_posterior(found, dense)
  expect_equal(found$x, rep(c(7, 2), 3))
  expect_near(found$conf.high, qnorm(0.9, dense$mean, dense$sd), 1e-6)
  expect_near(found$p.positive, pnorm(dense$mean / dense$sd), 1e-6)
})

test_that("bands of a difference hold the stated share of dense draws", {
  fit <- fixed_fit(replicates, y ~ x | g)
  x <- seq(0, 10, length.out = 201)
  draws <- dense_draws(dense_difference(x, 1))
  for (interval in c("simultaneous", "uniform")) {
    band <- gp_contrast(fit, "a1", "b2", x, interval = interval, level = 0.9)
    held <- colSums(draws < band$conf.low | draws > band$conf.high) == 0
    expect_near(mean(held), 0.9, 0.012)
    mirror <- gp_contrast(fit, "b2", "a1", x[9], 1, interval, level = 0.9)
    expect_equal(mirror$conf.low, -band$conf.high[9])
  }
})

test_that("sets of groups get Welch's interval on the groups' estimates", {
  fit <- fixed_fit(replicates, y ~ x | g)
  rates <- predict(fit, 5, deriv = 1)$estimate
  welch <- t.test(rates[1:3], rates[4:7])
  found <- gp_contrast(fit, treated, controls, 5)
  expect_equal(c(found$conf.low, found$conf.high), c(welch$conf.int))
  expect_equal(found$std.error, welch$stderr)
  expect_equal(found$df, welch$parameter[["df"]])
  expect_equal(found$p.positive, 1 - welch$p.value / 2)
  for (interval in c("simultaneous", "uniform")) {
    band <- gp_contrast(fit, treated, controls, 5, interval = interval)
    expect_gt(band$conf.high, found$conf.high)
  }
})

test_that("identical replicates keep the uncertainty of their fits", {
  copies <- merge(noisy_curve(), data.frame(g = 1:4))
  found <- gp_contrast(fixed_fit(copies, y ~ x | g), 1:2, 3:4, 5)
  sd <- dense_twin(noisy_curve())(5, 1)$sd
  expect_posterior(found, list(mean = 0, sd = sd))
  expect_equal(found$p.positive, 0.5)
})

test_that("a contrast defaults to the shared x, and keeps an NA's row", {
  data <- replicates[replicates$g != "a1" | replicates$x > 4, ]
  fit <- fixed_fit(data, y ~ x | g)
  expect_equal(gp_contrast(fit, "a1", "b1")$x, data$x[data$g == "a1"])
  found <- gp_contrast(fit, "a1", "b1", c(NA, 6), interval = "none")
  expect_equal(is.na(found$estimate), c(TRUE, FALSE))
  expect_equal(found$conf.low, c(NA_real_, NA))
  expect_equal(gp_contrast(fit, "a1", "b1", NA)$estimate, NA_real_)
})

test_that("contrasts that make no sense are refused", {
  fit <- fit_with_failure()
  expect_error(gp_contrast(fit, "a", "z"), "`b` must hold values of `g`.*\"z\"")
  expect_error(gp_contrast(fit, NULL, "a"), "`a` must hold values of `g`")
  expect_error(gp_contrast(fit, "a", c("c", "a")), "both have \"a\"")
  expect_error(gp_contrast(fit, "a", "b"), "\"b\" could not be fitted")
  expect_error(gp_contrast(fit, "a", "c", interval = "prediction"), "interval")
  expect_error(gp_contrast(fixed_fit(noisy_curve()), 1, 2), "fit has none")
  apart <- transform(noisy_curve(), g = x > 5)
  expect_error(
    gp_contrast(fixed_fit(apart, y ~ x | g), TRUE, FALSE), "share no range"
  )
})

test_that("a contrast follows posteriors that are far from normal", {
  data <- replicates[replicates$g %in% c("a1", "b2"), ]
  fit <- gp_deriv(y ~ x | g, data)
  x <- c(7, 2)
  draws <- withr::with_seed(1, gp_draws(fit, x, deriv = 2, n = 1e5))
  gaps <- draws[1:2, ] - draws[3:4, ]
  limits <- apply(gaps, 1, quantile, c(0.25, 0.75))
  found <- gp_contrast(fit, "a1", "b2", x, deriv = 2, level = 0.5)
  width <- limits[2, ] - limits[1, ]
  expect_true(all(width < 0.7 * 2 * qnorm(0.75) * found$std.error))
  expect_near(rbind(found$conf.low, found$conf.high), limits, 0.06 * max(width))
  expect_near(found$p.positive, rowMeans(sign(gaps) + 1) / 2, 0.02)
  mirror <- gp_contrast(fit, "b2", "a1", x, deriv = 2, level = 0.5)
  expect_equal(mirror$conf.low, -found$conf.high)
  many <- gp_contrast(fit, "a1", "b2", c(x, 1:999 / 100), 2, level = 0.5)
  expect_near(many$conf.low[1:2], limits[1, ], 0.06 * max(width))
})
