wave <- wave_data()
fit <- known_fit(y ~ x, wave)
dense <- known_dense(wave$x, wave$y)

test_that("rows follow `newdata` within each order", {
  at <- c(7, 2, 2, 11)
  table <- predict(fit, data.frame(x = at), deriv = c(2, 0), level = 0.8)
  exact <- dense$predict(at, c(2, 0))
  expect_named(table, c(
    "x", "deriv", "estimate", "std.error", "conf.low", "conf.high",
    "p.positive", "extrapolated"
  ))
  expect_identical(table$x, rep(at, 2))
  expect_identical(table$deriv, rep(c(2L, 0L), each = 4))
  expect_equal(table$estimate, exact$mean)
  expect_equal(table$std.error, exact$sd)
  expect_equal(table$conf.low, qnorm(0.1, exact$mean, exact$sd))
  expect_equal(table$conf.high, qnorm(0.9, exact$mean, exact$sd))
  expect_equal(table$p.positive, pnorm(exact$mean / exact$sd))
})

test_that("`newdata` may be left out, a vector or empty", {
  expect_identical(predict(fit), predict(fit, wave))
  expect_identical(predict(fit, wave$x), predict(fit, wave))
  expect_identical(dim(predict(fit, numeric(), deriv = 0:1)), c(0L, 8L))
})

test_that("a table prints the units of the rows that it holds", {
  table <- predict(fit, 1, deriv = 0:2)
  expect_output(print(table), "Units: y; y per x; y per x^2", fixed = TRUE)
  expect_output(print(table[2, ]), "Units: y per x$")
  mixed <- rbind(predict(fit, 1, deriv = 1), table)
  expect_false(any(grepl("Units", capture.output(print(mixed)))))
})

test_that("`interval = \"none\"` keeps the mean and sd", {
  bare <- predicted(fit, 1:3, interval = "none")
  expect_equal(bare[, 1:2], predicted(fit, 1:3)[, 1:2])
  expect_true(all(is.na(bare[, 3:4])))
})

test_that("whole-curve bands hold their share of independent dense draws", {
  withr::local_seed(1)
  for (over in list(range(wave$x), c(2, 4))) {
    grid <- seq(over[1], over[2], length.out = 300)
    exact <- dense$predict(grid, 1)
    root <- chol(exact$cov + diag(1e-10, 300))
    draws <- exact$mean + crossprod(root, matrix(rnorm(300 * 4000), 300))
    for (interval in c("simultaneous", "uniform")) {
      band <- predict(fit, grid, 1, interval, level = 0.9, over = over)
      outside <- draws < band$conf.low | draws > band$conf.high
      expect_lt(abs(mean(colSums(outside) == 0) - 0.9), 0.02)
      width <- band$conf.high - band$conf.low
      shape <- if (interval == "uniform") width else width / exact$sd
      expect_equal(shape, rep(shape[1], 300))
    }
  }
})

test_that("a band depends neither on `newdata` nor on the other orders", {
  alone <- predicted(fit, 5, deriv = 1, interval = "simultaneous")
  among <- predicted(fit, c(20, 5), deriv = 0:1, interval = "simultaneous")
  expect_equal(among[4, ], alone[1, ])
})

test_that("a derivative that is certainly zero has a band of no width", {
  expect_warning(
    fit <- gp_deriv(y ~ x, wave, kernel = kernel_poly(2), noise = "white"),
    class = "gpderiv_contradiction"
  )
  expect_equal(c(predicted(fit, 5, 3, "simultaneous")), numeric(4))
})

test_that("a band over a long range fits within the Cholesky solver's limit", {
  fit <- update(fit, kernel = kernel_se(1, variance = 1))
  band <- predict(fit, 5, interval = "simultaneous", over = c(0, 1000))
  multiplier <- (band$conf.high - band$estimate) / band$std.error
  # Between the pointwise and the Bonferroni multipliers.
  expect_gt(multiplier, qnorm(0.975))
  expect_lt(multiplier, qnorm(1 - 0.025 / 1000))
})

test_that("doubling the internal grid hardly moves a band", {
  fit <- gp_deriv(y ~ x, wave)
  series <- fit$series[[1]]
  for (order in 0:2) {
    multipliers <- vapply(1:2, function(density) {
      grid <- series_grid(series, density = density)
      band_multiplier(fit, series, order, 0.95, grid)
    }, 0)
    # 2% of the interval is 4% of its half-width.
    expect_lt(abs(multipliers[2] / multipliers[1] - 1), 0.04)
  }
})

test_that("a prediction interval adds the noise and the row's `se`", {
  wave$error <- seq(0.1, 0.3, length.out = 60)
  fit <- known_fit(y ~ x, wave, se = error)
  exact <- known_dense(wave$x, wave$y, wave$error)$predict(wave$x, 0)
  table <- predict(fit, interval = "prediction")
  expect_equal(table$std.error, sqrt(exact$sd^2 + 0.01 + wave$error^2))
  expect_equal(predict(fit, wave, interval = "prediction"), table)

  shared <- update(fit, se = 0.2)
  expect_equal(
    predict(shared, 1:2, interval = "prediction")$std.error^2,
    predict(shared, 1:2)$std.error^2 + 0.01 + 0.04
  )

  new <- function(error) {
    predict(fit, data.frame(x = 1:2, error = error), interval = "prediction")
  }
  expect_identical(is.na(new(c(NA, 1))$estimate), c(TRUE, FALSE))
  expect_refusal(new(c(1, -1)), "zero or more in `newdata`, but is -1 in row 2")
  expect_refusal(predict(fit, 1, interval = "prediction"), "the column `error`")
})

test_that("a surface gives partial and mixed derivatives, and bands", {
  withr::local_seed(1)
  data <- data.frame(a = runif(40, 0, 4), b = runif(40, 0, 4))
  data$z <- sin(data$a) * data$b + rnorm(40, sd = 0.1)
  fit <- known_fit(z ~ a + b, data, per = c(b = 10))
  at <- data.frame(b = c(1, 2), a = c(3, 1))
  table <- predict(fit, at, deriv = list(0, c(a = 1), c(b = 1, a = 1)))
  exact <- known_dense(cbind(data$a, data$b), data$z)$predict(
    cbind(at$a, at$b), list(c(0, 0), c(1, 0), c(1, 1))
  )
  expect_identical(names(table)[1:4], c("a", "b", "deriv_a", "deriv_b"))
  expect_identical(table$deriv_b, rep(c(0L, 1L), c(4, 2)))
  expect_equal(table$estimate, exact$mean * 10^table$deriv_b)
  expect_identical(
    attr(table, "unit"), c("", "per a", "per a per 10 units of b")
  )

  band <- function(...) {
    table <- predict(fit, at, c(a = 1), "simultaneous", ...)
    (table$conf.high[1] - table$estimate[1]) / table$std.error[1]
  }
  tiny <- band(over = list(b = c(1, 1.001), a = c(3, 3.001)))
  expect_equal(tiny, qnorm(0.975), tolerance = 0.03)
  expect_gt(band(), 2.5)

  expect_refusal(predict(fit, at, deriv = 1), "as in c(a = 1, b = 0), not 1")
  expect_refusal(predict(fit, at, deriv = c(z = 1)), "not `z`")
  expect_refusal(predict(fit, at, deriv = c(a = 2, b = 1)), "order 3")
  expect_refusal(predict(fit, 1:2), "data frame with the predictors (`a` and")
  expect_refusal(band(over = 1:2), "a list with a range for each input")
})

test_that("bad requests are refused", {
  expect_refusal(predict(fit, deriv = 0.5), "`deriv` must be a whole number")
  expect_refusal(predict(fit, interval = "confidence"), "`interval` must be")
  expect_refusal(predict(fit, 1, 1, "prediction"), "`deriv` must be 0, not 1")
  expect_refusal(predict(fit, over = 1:2), "`over` needs `interval")
  expect_refusal(predict(fit, 1, 1, "uniform", over = 2), "two finite values")
  expect_refusal(predict(fit, data.frame(u = 1)), "column `x`. It has `u`")
  expect_refusal(predict(fit, c(1, Inf)), "infinite or undefined in row 2")
})

test_that("rows beyond a group's data are marked, and printed only then", {
  data <- noisy_lines(c(a = 1, b = 2))
  fit <- fixed_fit(data[data$g == "a" | data$x < 5, ], y ~ x | g)
  table <- predict(fit, c(-1, 0, 7, NA), deriv = 0:1)
  marks <- c(TRUE, FALSE, FALSE, NA, TRUE, FALSE, TRUE, NA)
  expect_identical(table$extrapolated, rep(marks, 2))
  expect_output(print(table), "extrapolated")
  expect_false(any(grepl("extrapolated", capture.output(predict(fit, 1)))))
  corners <- data.frame(u = c(1, 1, 3), v = c(0.5, 2, 0.5))
  expect_equal(predict(surface_fit(), corners)$extrapolated, 1:3 > 1)
  expect_equal(gp_average(fit, 1, 7)$extrapolated, c(FALSE, TRUE))
  expect_equal(gp_average(fit, 1, 2, versus = 6:7)$extrapolated, c(FALSE, TRUE))
  expect_equal(gp_contrast(fit, "a", "b", c(1, 7))$extrapolated, c(FALSE, TRUE))
})
