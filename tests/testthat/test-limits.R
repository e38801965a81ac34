# What the C++ core refuses, and how it says so.

wave <- wave_data()

test_that("a solver is not forced on a kernel that it cannot take", {
  filter <- gp_control("statespace")
  expect_error(
    gp_deriv(y ~ x, wave, kernel = kernel_se(), control = filter),
    "The state-space solver needs one input"
  )
})

test_that("scales that doubles cannot square are refused", {
  expect_refusal(gp_deriv(I(1e150 * y) ~ x, wave), "too large or too small")
  expect_refusal(gp_deriv(y ~ I(1e-60 * x), wave), "too large or too small")
  widest <- data.frame(x = c(1e308, wave$x, -1e308), y = 1:62)
  expect_refusal(gp_deriv(y ~ x, widest), "too large or too small")
})

test_that("an answer that overflows is an error", {
  kernels <- list(
    NULL, kernel_sobolev(3), kernel_matern(2), kernel_poly(3),
    kernel_bspline(3), kernel_integrated()
  )
  for (kernel in kernels) {
    fit <- gp_deriv(y ~ x, wave, kernel = kernel)
    expect_error(predict(fit, -1.7e308), "overflows double precision")
    expect_error(gp_cov(fit, 1e200), "overflows double precision")
  }
  expect_error(gp_draws(kernel_poly(3), 1e200), "overflows double precision")
})

test_that("a trend that x cannot pin down is refused", {
  data <- data.frame(x = c(1:9 * 1e-12, 1), y = sin(1:10))
  expect_refusal(
    gp_deriv(y ~ x, data, trend = "quadratic"), "cannot tell the terms"
  )
})

test_that("a likelihood that overflows is an error", {
  expect_refusal(
    gp_deriv(y ~ x, wave, kernel = kernel_poly(10, 1e300, 1), sigma2 = 1),
    "cannot be computed for this model. Leave its fixed parameters"
  )
  expect_refusal(gp_deriv(y ~ x, wave, per = 1e300), "at most 1e+40")
})

test_that("a likelihood that is only very low leaves a whole fit", {
  faint <- kernel_sobolev(5, variance = 1e-8)
  fit <- gp_deriv(y ~ x, wave, kernel = faint, sigma2 = 0, noise = "white")
  expect_true(all(is.finite(predicted(fit, 1:9))))
})

test_that("a surface has limits on its inputs and polynomial terms", {
  data <- withr::with_seed(1, as.data.frame(matrix(rnorm(14 * 40), 40)))
  expect_error(
    gp_deriv(reformulate(names(data)[-1], "V1"), data), "12 predictors at most"
  )
  twelve <- reformulate(names(data)[2:13], "V1")
  expect_error(
    gp_deriv(twelve, data, kernel = kernel_poly(5)), "5,000 terms at most"
  )
})

test_that("dense joint results have a limit", {
  fit <- gp_deriv(y ~ x, wave, kernel = kernel_se(), method = "eb")
  expect_error(gp_draws(fit, 1:5001), "joint results at 5,000 points at most")
})

test_that("a damaged kernel or covariance is an error", {
  fit <- gp_deriv(y ~ x, wave, kernel = kernel_se(), method = "eb")
  damaged <- fit
  damaged$series[[1]]$posterior$model$kernels[[1]]$family <- "unknown"
  expect_error(predict(damaged), "names a part that does not exist")
  fit$series[[1]]$posterior$supports[[1]]$weight <- rep(1e300, 60)
  expect_error(predict(fit), "its covariance cannot be factorised")
})

test_that("AR(1) noise of no variance is no noise, across long gaps too", {
  withr::local_seed(1)
  x <- c(1:188 / 2e5, 1:12 / 12)
  data <- data.frame(x, y = sin(3 * x) + rnorm(200, sd = 0.01))
  fits <- lapply(c("ar1", "white"), function(noise) {
    gp_deriv(
      y ~ x, data,
      kernel = kernel_matern(2.5, 1, 1), se = 0.01, sigma2 = 0, noise = noise,
      method = "eb"
    )
  })
  at <- c(0, 0.5, 1)
  expect_equal(predict(fits[[1]], at, 0:1), predict(fits[[2]], at, 0:1))
})

test_that("rows of very little noise do not break the dense solver", {
  withr::local_seed(5)
  data <- data.frame(x = c(sort(runif(59)), 1e5))
  data$y <- 1e3 * (1:60 > 5) + rnorm(60) * 10^sin(1:60 / 10)
  fit <- suppressWarnings(
    gp_deriv(
      y ~ x, data, kernel = kernel_integrated(), trend = "none",
      adapt = "variance"
    ),
    classes = "gpderiv_contradiction"
  )
  level <- predict(fit, 0.5)
  expect_lt(abs(level$estimate - 1e3), 3 * level$std.error)
})

test_that("known errors below the dense solver's precision are raised to it", {
  withr::local_seed(1)
  data <- data.frame(x = rep(runif(5), 40) + rnorm(200, sd = 1e-4))
  data$error <- 10^runif(200, -8, -5)
  fit <- suppressWarnings(
    gp_deriv(
      exp(5 * x) ~ x, data, se = error, kernel = kernel_se(), noise = "white",
      adapt = FALSE
    ),
    classes = "gpderiv_contradiction"
  )
  rate <- predict(fit, data$x[1:5], deriv = 1)
  expect_equal(rate$estimate, 5 * exp(5 * data$x[1:5]), tolerance = 0.01)
})

test_that("a likelihood that rounding swamps is refused with its cause", {
  skip_on_cran() # Where rounding strikes depends on the platform.
  withr::local_seed(1)
  x <- rep_len(1:5, 18) + rnorm(18, sd = 1e-4)
  y <- (round(x) == 4) * runif(18)
  data <- data.frame(x, y, id = sample(9, 18, TRUE), z = rnorm(18))
  expect_error(
    gp_deriv(
      y ~ x, data, subject = id, adjust = ~z, trend = "none", noise = "white"
    ),
    "With `subject`, the noise is so small"
  )

  withr::local_seed(2)
  data <- data.frame(
    x = c(runif(41), 1e5), y = c(rnorm(41), 1e4), wide = 1e4 * runif(42),
    error = 10^runif(42, -3, 0)
  )
  expect_error(
    gp_deriv(
      y ~ x, data, x_se = wide, se = error, breaks = sort(data$x)[40],
      method = "eb", noise = "longmemory"
    ),
    "fitted without `x_se`, but not with it.*far from all the rest"
  )
})
