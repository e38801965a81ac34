stiff <- kernel_matern(lengthscale = 1000)

correlated_rows <- function(seed = 1) {
  withr::local_seed(seed)
  data.frame(x = 1:300, y = c(arima.sim(list(ar = 0.7), 300)))
}

test_that("correlation that the model cannot hold is warned of, with advice", {
  data <- correlated_rows()
  expect_warning(
    gp_deriv(y ~ x, data, kernel = stiff, noise = "white"),
    "correlated \\(0\\.[4-7].*Try `noise = \"auto\"`",
    class = "gpderiv_contradiction"
  )
  expect_no_warning(gp_deriv(y ~ x, data, kernel = stiff))
  expect_no_warning(
    gp_deriv(y ~ x, data, kernel = stiff, noise = "white", method = "eb")
  )
})

test_that("a trend that is left in the residuals is warned of", {
  data <- noisy_curve(function(x) x / 5, 400, 1)
  flat <- kernel_matern(2.5, lengthscale = 1000, variance = 1e-4)
  expect_warning(
    gp_deriv(y ~ x, data, kernel = flat, noise = "white", trend = "constant"),
    "A trend is left.*higher `trend`"
  )
})

test_that("errors are warned of if ten times too large, not if cautious", {
  data <- noisy_curve()
  for (noise in c("auto", "white")) {
    expect_warning(gp_deriv(y ~ x, data, se = 1, noise = noise), "than `se`")
    expect_no_warning(gp_deriv(y ~ x, data, se = 0.2, noise = noise))
  }
  expect_no_warning(gp_deriv(y ~ x, data, se = 1, noise = "se_ar1"))
})

test_that("the slowly drifting errors of a reconstruction are not warned of", {
  sea <- read.csv(shared_file("IGCC_GMSL_ensemble.csv"))
  expect_no_warning(gp_deriv(mean ~ time, sea, se = std))
})

test_that("groups share one warning, which names those at fault", {
  data <- rbind(
    cbind(correlated_rows(1), g = "a"), cbind(correlated_rows(2), g = "c"),
    cbind(noisy_curve(identity, 300, 1, 300), g = "b")
  )
  said <- capture_warnings(
    gp_deriv(y ~ x | g, data, kernel = stiff, noise = "white")
  )
  expect_length(said, 1)
  expect_match(said, "in groups a and c.", fixed = TRUE)
})

test_that("data without noise are not warned of", {
  shapes <- list(sin, sqrt, function(x) x / 3, function(x) abs(x - 4))
  for (shape in shapes) {
    expect_no_warning(gp_deriv(y ~ x, noisy_curve(shape, 200, sd = 0)))
  }
})

test_that("a sign must be both large and unlikely by chance", {
  fit <- gp_deriv(y ~ x, noisy_curve(), se = 0.1, noise = "white")
  series <- fit$series[[1]]
  signs <- function(...) {
    series$posterior$checks <- modifyList(series$posterior$checks, list(...))
    names(which(contradictions(series)))
  }
  expect_identical(signs(points = 1e4, correlation = 0.31), "correlation")
  expect_identical(signs(points = 1e4, correlation = 0.29), character())
  expect_identical(signs(points = 30, correlation = 0.6), character())
  expect_identical(signs(drift = 4.1), "drift")
  expect_identical(signs(drift = 4), character())
  expect_identical(signs(drift = 9, noise = 0.009), character())
  expect_identical(signs(spread = 0.33), "errors")
  expect_identical(signs(spread = 0.34), character())
  expect_identical(signs(spread = 0.3, points = 5), character())
  series$posterior$checks <- NULL
  expect_identical(names(which(contradictions(series))), character())
})
