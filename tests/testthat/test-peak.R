test_that("a peak has the quantiles of the tops of smoothed dense draws", {
  data <- noisy_curve(function(x) 2 * plogis(2 * (x - 4)))
  fit <- fixed_fit(data)
  x <- seq(2, 6, length.out = 501)
  dense <- dense_twin(data)(x, 1)
  best <- which.max(dense$mean)
  sds <- dense_twin(data)(x[best], 0:1)$sd
  width <- min(glance(fit)$resolution, 2 * sds[1] / sds[2]) / 4
  weights <- dnorm(outer(x, x, "-"), sd = width)
  departures <- dense_draws(dense, 10000) - dense$mean
  draws <- t(dense$mean + (weights / rowSums(weights)) %*% departures)
  top <- max.col(draws, "first")
  height <- c(dense$mean[best], quantile(draws[, best], 0.025), max(
    quantile(draws[cbind(seq_along(top), top)], 0.975),
    qnorm(0.975, dense$mean[best], dense$sd[best])
  ))
  at <- c(x[best], quantile(x[top], c(0.025, 0.975)))
  found <- gp_peak(fit)
  expect_near(unlist(found[2:4]), height, 0.03 * diff(height[2:3]))
  expect_near(unlist(found[5:7]), at, 0.03 * diff(at[2:3]))
  expect_false(found$edge)
})

test_that("a peak is the top of predict()'s curve, at a rough order too", {
  fit <- gp_deriv(y ~ x, noisy_curve(function(x) plogis(x - 4), sd = 0.02))
  x <- seq(0, 10, length.out = 2001)
  for (order in 0:2) {
    curve <- predict(fit, x, order, interval = "none")
    peaks <- rbind(gp_peak(fit, order), gp_peak(fit, order, "min"))
    ends <- c(which.max(curve$estimate), which.min(curve$estimate))
    sd <- min(curve$std.error)
    expect_near(peaks$estimate, curve$estimate[ends], 0.01 * sd)
    expect_near(peaks$at, x[ends], 0.03)
    expect_covered(peaks$estimate, peaks$conf.low, peaks$conf.high)
    expect_covered(peaks$at, peaks$at.low, peaks$at.high)
  }
})

test_that("`over` confines a peak to a window", {
  fit <- gp_deriv(y ~ x, noisy_curve(sd = 0.02))
  found <- rbind(gp_peak(fit, over = c(4, 9)), gp_peak(fit, over = c(4, 5)))
  expect_near(found$at, c(2 * pi, 5), 0.1)
  expect_near(found$estimate, c(1, cos(5)), 0.05)
  expect_equal(found$edge, c(FALSE, TRUE))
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

test_that("a titration's end point is the top of predict()'s warped curve", {
  # A weak acid of 31.3 mL's worth, by the volume that reaches each pH.
  ph <- c(34, 39, 43, 46, 49, 52, 56, 60, 64, 68, 105, 109, 112, 114, 116) / 10
  excess <- 10^(ph - 14) - 10^-ph
  ml <- (3.13 / (1 + 10^(4.745 - ph)) + 50 * excess) / (0.1 - excess)
  ph <- ph + withr::with_seed(1, rnorm(15, sd = 0.01))
  fit <- gp_deriv(ph ~ ml, adapt = "smoothness")
  curve <- predict(fit, seq(30, 33, 0.001), 1, interval = "none")
  peak <- gp_peak(fit)
  expect_near(peak$estimate / max(curve$estimate), 1, 0.001)
  expect_near(peak$at, 31.3, 0.1)
  expect_gt(peak$estimate, 6.3)
})

test_that("a drug's early peak is followed, not taken for noise", {
  dose <- subset(Theoph, Subject == 5)
  peak <- gp_peak(gp_deriv(conc ~ Time, dose), deriv = 0)
  expect_near(peak$estimate, max(dose$conc), 0.5)
  expect_near(peak$at, dose$Time[which.max(dose$conc)], 0.25)
})
