test_that("periods are where the simultaneous band excludes the reference", {
  fit <- gp_deriv(y ~ x, noisy_curve())
  x <- seq(0, 10, length.out = 500)
  for (order in 0:2) {
    periods <- gp_periods(fit, order, reference = 0.2, level = 0.9)
    band <- predict(fit, x, order, interval = "simultaneous", level = 0.9)
    inside <- function(direction) {
      kept <- periods[periods$direction == direction, ]
      rowSums(outer(x, kept$from, ">=") & outer(x, kept$to, "<=")) > 0
    }
    expect_equal(inside("above"), band$conf.low > 0.2)
    expect_equal(inside("below"), band$conf.high < 0.2)
  }
})

test_that("a sine's periods and turns are found", {
  fit <- gp_deriv(y ~ x, noisy_curve(sd = 0.05))
  periods <- gp_periods(fit)
  expect_equal(periods$direction, c("above", "below", "above", "below"))
  expect_near(periods$to[1:3], pi * c(0.5, 1.5, 2.5), 0.3)
  turns <- gp_turns(fit, level = 0.99)
  expect_equal(turns$direction, c("peak", "trough", "peak"))
  expect_covered(pi * c(0.5, 1.5, 2.5), turns$at.low, turns$at.high)
  inflections <- gp_turns(fit, deriv = 2, level = 0.99)
  expect_covered(pi * 1:2, inflections$at.low, inflections$at.high)
})

test_that("a turn has the quantiles of the crossings of joint draws", {
  data <- noisy_curve()
  x <- seq(4.2, 5.2, length.out = 401)
  draws <- dense_draws(dense_twin(data)(x, 1))
  crossings <- x[colSums(draws < 0)] + 0.00125
  expected <- quantile(crossings, c(0.5, 0.025, 0.975), names = FALSE)
  found <- gp_turns(fixed_fit(data))[2, c("at", "at.low", "at.high")]
  expect_near(unlist(found), expected, 0.02 * diff(expected[2:3]))
})

test_that("a turn on a plateau could be anywhere on it", {
  plateau <- function(x) plogis(4 * (x - 1)) - plogis(4 * (x - 9))
  turn <- gp_turns(gp_deriv(y ~ x, noisy_curve(plateau, sd = 0.03)))
  expect_equal(turn$direction, "peak")
  expect_lt(turn$at.low, 3)
  expect_gt(turn$at.high, 7)
})

test_that("a turn in exact data is placed exactly", {
  fit <- gp_deriv(y ~ x, noisy_curve(function(x) (x - 4.321)^2, sd = 0))
  turn <- gp_turns(fit)
  expect_near(c(turn$at.low, turn$at, turn$at.high), rep(4.321, 3), 1e-3)
})

test_that("no period and no turn are answers", {
  for (sd in c(0, 0.1)) {
    flat <- gp_deriv(y ~ x, noisy_curve(function(x) 0 * x + 3, sd = sd))
    expect_equal(dim(gp_periods(flat)), c(0, 3))
    expect_equal(dim(gp_turns(flat)), c(0, 4))
  }
})

test_that("a group that failed is told from one that has no turn", {
  fit <- fit_with_failure()
  periods <- gp_periods(fit)
  expect_equal(periods$direction, c("above", NA, "below"))
  expect_equal(periods$to, c(10, NA, 10))
  expect_equal(gp_turns(fit)$g, "b")
  expect_error(gp_periods(fit, reference = NA), "`reference` must be a finite")
})
