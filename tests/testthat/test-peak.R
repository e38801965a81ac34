test_that("a peak has the quantiles of the extremes of dense draws", {
  data <- noisy_curve(function(x) 2 * plogis(2 * (x - 4)))
  x <- seq(3, 5, length.out = 401)
  draws <- t(dense_draws(dense_twin(data)(x, 1)))
  top <- max.col(draws, "first")
  probs <- c(0.5, 0.025, 0.975)
  height <- quantile(draws[cbind(seq_along(top), top)], probs, names = FALSE)
  at <- quantile(x[top], probs, names = FALSE)
  found <- gp_peak(fixed_fit(data))
  expect_near(unlist(found[2:4]), height, 0.03 * diff(height[2:3]))
  expect_near(unlist(found[5:7]), at, 0.03 * diff(at[2:3]))
  expect_false(found$edge)
})

test_that("a logistic curve's known extremes are covered", {
  fit <- gp_deriv(y ~ x, noisy_curve(function(x) plogis(x - 4), sd = 0.005))
  found <- rbind(gp_peak(fit), gp_peak(fit, 2), gp_peak(fit, 2, "min"))
  bend <- log(2 + sqrt(3))
  expect_covered(4 + c(0, -bend, bend), found$at.low, found$at.high)
  expect_covered(
    c(1 / 4, c(1, -1) / sqrt(108)), found$conf.low, found$conf.high
  )
})

test_that("a peak far narrower than the grid's step is resolved", {
  data <- noisy_curve(function(x) plogis(x - 4.321), n = 400, sd = 1e-6)
  found <- gp_peak(gp_deriv(y ~ x, data, noise = "white"), level = 0.99)
  expect_covered(4.321, found$at.low, found$at.high)
  expect_lt(found$at.high - found$at.low, 0.002)
})

test_that("equal peaks are all in the interval", {
  data <- noisy_curve(function(x) -cos(2 * x), n = 300, to = 6 * pi)
  found <- gp_peak(fixed_fit(data), deriv = 0)
  expect_gt(found$at.high - found$at.low, 2 * pi)
})

test_that("a rate with no peak is marked as at the edge", {
  fit <- gp_deriv(y ~ x, noisy_curve(function(x) x^2))
  found <- rbind(gp_peak(fit), gp_peak(fit, type = "min"))
  expect_equal(found$edge, c(TRUE, TRUE))
  expect_near(found$at, c(10, 0), 0.05)
  expect_near(found$estimate, c(20, 0), 0.3)
  constant <- gp_peak(gp_deriv(y ~ x, data.frame(x = 1:10, y = 3)))
  expect_true(constant$edge)
  expect_near(constant$estimate, 0, 1e-6)
})

test_that("each group has its peak, and one that failed has NA", {
  fit <- fit_with_failure()
  expect_equal(gp_peak(fit)$estimate, c(1, NA, -1), tolerance = 0.05)
  expect_error(gp_peak(fit, type = "top"), "`type` must be \"max\" or \"min\"")
})

test_that("a peak that only an end can hold is found, at the highest order", {
  data <- noisy_curve(function(x) x^2, sd = 1e-7)
  fit <- gp_deriv(
    y ~ x, data,
    kernel = kernel_matern(1.5), trend = "quadratic", noise = "white"
  )
  found <- gp_peak(fit)
  expect_true(found$edge)
  expect_near(c(found$at, found$estimate), c(1, 2) * max(data$x), 1e-4)
})
