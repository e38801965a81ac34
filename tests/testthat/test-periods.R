# Whether each x is in a period of one direction.
in_periods <- function(periods, x, direction) {
  kept <- periods[periods$direction == direction, ]
  rowSums(outer(x, kept$from, ">=") & outer(x, kept$to, "<=")) > 0
}
share_holding <- function(periods, x, draws) {
  wrong <- draws <= 0 & in_periods(periods, x, "above") |
    draws >= 0 & in_periods(periods, x, "below")
  mean(colSums(wrong) == 0)
}

test_that("all the periods hold together in the stated share of dense draws", {
  data <- noisy_curve()
  for (order in 0:3) {
    periods <- gp_periods(fixed_fit(data), order, reference = 0.2, level = 0.8)
    x <- sort(c(seq(0, 10, length.out = 400), periods$from, periods$to))
    draws <- dense_draws(dense_twin(data)(x, order), 5000) - 0.2
    held <- share_holding(periods, x, draws)
    # The third derivative is rough, so it also errs between these points.
    if (order < 3) expect_near(held, 0.9, 0.015) else expect_gt(held, 0.9)
  }
})

test_that("a mixture's periods hold together, inside its pointwise band's", {
  fit <- gp_deriv(y ~ x, noisy_curve())
  x <- seq(0, 10, length.out = 500)
  for (order in 0:2) {
    periods <- gp_periods(fit, order)
    band <- predict(fit, x, order)
    expect_true(all(band$conf.low[in_periods(periods, x, "above")] > 0))
    expect_true(all(band$conf.high[in_periods(periods, x, "below")] < 0))
    draws <- withr::with_seed(1, gp_draws(fit, x, order, 4000))
    expect_near(share_holding(periods, x, draws), 0.975, 0.015)
  }
})

test_that("a straight line has a period when its slope's interval says so", {
  data <- noisy_curve(function(x) 0.01 * x, n = 60)
  # A process too small to matter leaves the trend alone.
  fit <- gp_deriv(y ~ x, data,
    kernel = kernel_matern(2.5, lengthscale = 3, variance = 1e-30),
    sigma2 = 0.01, noise = "white", method = "eb"
  )
  slope <- coef(lm(y ~ x, data))[[2]]
  sd <- 0.1 / sqrt(sum((data$x - 5)^2))
  periods <- gp_periods(fit, reference = slope - 2.2 * sd)
  expect_equal(c(periods$from, periods$to), c(0, 10))
  expect_equal(nrow(gp_periods(fit, reference = slope - 1.9 * sd)), 0)
  expect_equal(nrow(gp_periods(fit, deriv = 2)), 0)
  peak <- gp_peak(fit)
  expect_near(c(peak$conf.low, peak$conf.high), slope + c(-2, 2) * sd, 0.2 * sd)
  expect_equal(c(peak$at.low, peak$at.high, peak$edge), c(0, 10, 1))
})

test_that("a draw of exactly zero refutes both directions", {
  yardstick <- list(centre = numeric(3), scale = rep(1, 3), reach = numeric(3))
  draws <- cbind(0, c(1, 1, -1), c(-1, 3, -1))
  strength <- cbind(c(1, 2, -9), c(-9, -9, 4))
  expect_equal(
    cpp_strongest_refuted(draws, numeric(3), yardstick, strength),
    c(4, 0, 1.25)
  )
  expect_error(cpp_tops(draws, 1:2), "do not match")
})

test_that("a plain rise of five standard errors is found", {
  data <- noisy_curve(function(x) 2.2 * x, n = 60, sd = 1, to = 1)
  expect_equal(unique(gp_periods(gp_deriv(y ~ x, data))$direction), "above")
})

test_that("`over` confines periods and turns to a window", {
  fit <- gp_deriv(y ~ x, noisy_curve(sd = 0.05))
  periods <- gp_periods(fit, over = c(3, 6))
  expect_equal(periods$direction, c("below", "above"))
  expect_equal(c(periods$from[1], periods$to[2]), c(3, 6))
  expect_near(gp_turns(fit, over = c(3, 6))$at, 1.5 * pi, 0.1)
  expect_error(gp_turns(fit, over = c(6, 3)), "`over` must be two finite")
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
    expect_equal(dim(gp_periods(flat)), c(0, 4))
    expect_output(print(gp_periods(flat)), "No credible period.*gp_average")
    expect_output(print(gp_turns(flat)), "No credible turn")
    expect_equal(dim(gp_turns(flat)), c(0, 5))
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
