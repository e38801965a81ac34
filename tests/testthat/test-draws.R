wave <- wave_data()

test_that("the covariance is the dense one, in the units of `per`", {
  fit <- known_fit(y ~ x, wave, per = 10)
  exact <- known_dense(wave$x, wave$y)$predict(c(4, 3), 0:1)$cov
  expect_equal(gp_cov(fit, c(4, 3), 0:1), exact * tcrossprod(c(1, 1, 10, 10)))
  expect_identical(
    is.na(gp_cov(fit, c(1, NA))), matrix(c(FALSE, TRUE, TRUE, TRUE), 2)
  )
  expect_refusal(gp_cov(fit, 1:6000, 0:1), "at most 10,000 rows")
  expect_refusal(gp_cov(wave), "`fit` must come from gp_deriv()")
})

test_that("draws have predict()'s rows and moments, and follow the seed", {
  fit <- known_fit(y ~ x | well, wells_data(), per = 10)
  table <- predict(fit, c(4, NA, 3), 0:1)
  draws <- withr::with_seed(1, gp_draws(fit, c(4, NA, 3), 0:1, n = 4000))
  known <- !is.na(table$x)
  expect_identical(!is.na(draws[, 1]), known)
  errors <- (rowMeans(draws) - table$estimate) / table$std.error
  expect_lt(max(abs(errors[known])), 4 / sqrt(4000))
  exact <- gp_cov(fit, c(4, 3), 0:1)
  scale <- tcrossprod(sqrt(diag(exact)))
  expect_lt(max(abs(cov(t(draws[known, ])) - exact) / scale), 0.08)
  expect_identical(
    withr::with_seed(1, gp_draws(fit, c(4, NA, 3), 0:1, n = 4000)), draws
  )
  expect_refusal(gp_draws(fit, n = 0), "`n` must be a whole number")
})

test_that("draws from a kernel have its covariance", {
  withr::local_seed(1)
  covariance <- function(...) cov(t(gp_draws(..., n = 20000)))
  expect_equal(
    covariance(kernel_se(), 0:1), matrix(exp(-c(0, 1, 1, 0) / 2), 2),
    tolerance = 0.03
  )
  expect_equal(
    covariance(kernel_se(2, variance = 8), 0, deriv = 0:1), diag(c(8, 2)),
    tolerance = 0.03
  )
  # At u = 1/2, the variance is 1 + u^2 + u^3 / 3.
  expect_equal(
    covariance(kernel_sobolev(), c(0, 10))[2, 2], 1 + 1 / 4 + 1 / 24,
    tolerance = 0.03
  )
  at <- data.frame(a = c(0, 1, NA), b = c(0, 2, 0))
  surface <- covariance(kernel_se(c(b = 2, a = 1)), at)
  expect_equal(surface[1, 2:3], c(exp(-1), NA), tolerance = 0.06)
  expect_identical(dim(gp_draws(kernel_se(), as.matrix(at), n = 2)), 3:2)
})

test_that("prior draws need one fully stated kernel", {
  expect_refusal(gp_draws(kernel_matern(1:2), 1), "`object` has 2 candidates")
  expect_refusal(gp_draws(kernel_se()), "need `newdata`")
  expect_refusal(gp_draws(kernel_se(bounds(1, 2)), 1), "not bounds()")
  expect_refusal(gp_draws(kernel_matern(1.5), 1, deriv = 2), "up to order 1")
})

test_that("fixed draws have the law of the posterior, tails included", {
  fit <- gp_deriv(y ~ x, noisy_curve(n = 8), noise = "white")
  posterior <- fit$series[[1]]$posterior
  draws <- cpp_draws(posterior, new_query(5, 0L), 1e5L, 1L, 1L)
  for (level in c(0.5, 0.9, 0.99)) {
    band <- predict(fit, 5, level = level)
    tails <- c(mean(draws < band$conf.low), mean(draws > band$conf.high))
    tail <- (1 - level) / 2
    expect_near(tails, c(tail, tail), 4 * sqrt(tail / 1e5))
  }
})
