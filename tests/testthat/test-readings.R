# Which variation the default takes for the curve, and which for noise.

slow_curve <- function(x) sin(7 * x) + x^2

# The slow curve at 1,000 even points, under ARMA noise of this sd.
under_arma <- function(sd, ..., n = 1000, seed = 1) {
  withr::local_seed(seed)
  x <- seq(0, 1, length.out = n)
  noise <- c(arima.sim(list(...), n, n.start = 3000))
  data.frame(x, y = slow_curve(x) + sd * noise / sd(noise))
}

# The errors along one fit are correlated, so several fits may be pooled.
expect_slow_rate <- function(...) {
  rate <- do.call(rbind, lapply(list(...), predict, 2:98 / 100, deriv = 1))
  truth <- 7 * cos(7 * rate$x) + 2 * rate$x
  testthat::expect_lt(sqrt(mean((rate$estimate - truth)^2)), 2)
  testthat::expect_gt(mean(rate$conf.low < truth & truth < rate$conf.high), 0.9)
}

stride <- function(fit) fit$series[[1]]$posterior$adaptation$stride

test_that("smooth noise does not swap places with the curve", {
  fit <- gp_deriv(y ~ x, under_arma(0.18, ar = c(1.5, -0.6)))
  found <- gp_average(fit, 0.25, 0.65)
  truth <- diff(slow_curve(c(0.25, 0.65))) / 0.4
  expect_covered(truth, found$conf.low, found$conf.high)
  expect_near(found$estimate, truth, 0.5)
  expect_slow_rate(fit)
})

test_that("a sensor's filtered noise is not the curve", {
  expect_slow_rate(gp_deriv(y ~ x, under_arma(0.19, ma = choose(16, 1:16))))
})

test_that("oversampled noise is fitted at every few rows", {
  fits <- lapply(1:5, function(seed) {
    data <- under_arma(0.19, ma = choose(64, 1:64), n = 3000, seed = seed)
    gp_deriv(y ~ x, data)
  })
  fit <- fits[[1]]
  expect_gt(stride(fit), 2)
  expect_lte(max(summary(fit)$candidates$nodes), ceiling(3000 / stride(fit)))
  expect_length(residuals(fit), 3000)
  do.call(expect_slow_rate, fits)
})

test_that("a well-sampled fast signal keeps all its rows", {
  data <- noisy_curve(function(x) sin(15 * x), n = 1000, sd = 0.001)
  fit <- gp_deriv(y ~ x, data)
  expect_identical(stride(fit), 1)
  at <- 10:90 / 10
  expect_near(predict(fit, at, 1)$estimate, 15 * cos(15 * at), 0.15)
})

test_that("a cutoff keeps slower cycles in the curve, and drops faster ones", {
  amplitude <- function(period, cutoff) {
    cycle <- function(x) sin(2 * pi * x / period)
    data <- noisy_curve(cycle, n = 600, sd = 0.2, to = 30)
    curve <- fitted(gp_deriv(y ~ x, data, cutoff = cutoff))
    abs(coef(lm(curve ~ cycle(data$x)))[[2]])
  }
  for (cutoff in c(1, 3)) {
    expect_gt(amplitude(3 * cutoff, cutoff), 0.9)
    expect_lt(amplitude(cutoff / 3, cutoff), 0.1)
  }
})

test_that("the order of the kernels changes nothing", {
  kernels <- list(
    kernel_matern(2.5), kernel_se(), kernel_sobolev(3), kernel_matern(7.5)
  )
  sets <- list(wave_data(), under_arma(0.2, ar = 0.7, n = 100))
  for (data in sets) {
    answers <- lapply(list(1:4, 4:1, c(3, 1, 4, 2)), function(order) {
      fit <- gp_deriv(y ~ x, data, kernel = kernels[order])
      predicted(fit, 1:9 / 10, 0:1)
    })
    expect_equal(answers[[2]], answers[[1]])
    expect_equal(answers[[3]], answers[[1]])
  }
})

test_that("a sharp curve is fitted by kernels that cannot be warped", {
  data <- noisy_curve(function(x) tanh(6 * (x - 5)), n = 100, sd = 0.01)
  fits <- list(
    gp_deriv(y ~ x, data, kernel = kernel_se()),
    gp_deriv(y ~ x, data, control = gp_control("cholesky"))
  )
  for (fit in fits) expect_near(predict(fit, c(2, 8))$estimate, c(-1, 1), 0.1)
})

test_that("noise that turns out to be the signal leaves a curve to fit", {
  withr::local_seed(64)
  data <- data.frame(x = runif(300))
  data$y <- sin(160 * data$x) + 0.1 * rt(300, 1.5)
  data$error <- 0.07 * runif(300)
  fit <- suppressWarnings(
    gp_deriv(y ~ x, data, x_se = error), classes = "gpderiv_contradiction"
  )
  # Errors in x as wide as the cycle leave only its mean to be seen.
  level <- predict(fit, 1:9 / 10)
  expect_lt(max(abs(level$estimate / level$std.error)), 3)
})

test_that("one row's growing error leaves the bands much as they were", {
  data <- under_arma(0.3, ma = rep(1, 11), n = 300, seed = 2)
  widths <- vapply(0:4 / 6, function(error) {
    data$y[140] <- data$y[140] + error
    rate <- predict(gp_deriv(y ~ x, data), deriv = 1)
    median(rate$conf.high - rate$conf.low)
  }, 0)
  expect_lt(max(widths) / min(widths), 1.6)
})

test_that("a broad peak in the noise does not hide its slow part", {
  rates <- do.call(rbind, lapply(1:30, function(seed) {
    data <- under_arma(0.3, ma = rep(1, 4), n = 300, seed = seed)
    predict(gp_deriv(y ~ x, data, noise = "oscillating"), 1:19 / 20, deriv = 1)
  }))
  truth <- 7 * cos(7 * rates$x) + 2 * rates$x
  expect_gt(mean(rates$conf.low < truth & truth < rates$conf.high), 0.94)
})
