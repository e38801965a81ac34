growth <- noisy_curve(function(x) 5 * 2^(x / 3), sd = 0.01)

test_that("the doubling time does not depend on the logarithm's base", {
  for (formula in c(log(y) ~ x, log2(y) ~ x, log10(y) ~ x)) {
    fit <- gp_deriv(formula, growth)
    tables <- list(predict(fit, 5, deriv = 1), gp_average(fit), gp_peak(fit))
    for (times in lapply(tables, doubling_time)) {
      expect_near(times$doubling, 3, 0.02)
      expect_covered(times$doubling, times$doubling.low, times$doubling.high)
      expect_equal(times$halving.low, Inf)
    }
  }
})

test_that("an interval that spans zero gives two open-ended times", {
  rates <- log(2) * data.frame(
    estimate = c(0.1, -0.5, 0, NA), conf.low = c(-0.2, -1, 0, NA),
    conf.high = c(0.25, -0.25, 0, NA)
  )
  times <- unname(as.matrix(doubling_time(rates)[-(1:3)]))
  expect_equal(times[1, ], c(10, 4, Inf, Inf, 5, Inf))
  expect_equal(times[2, ], c(Inf, Inf, Inf, 2, 1, 4))
  expect_equal(times[3, ], rep(Inf, 6))
  expect_equal(times[4, ], rep(NA_real_, 6))
})

test_that("only first derivatives of a logarithm have a doubling time", {
  fit <- gp_deriv(log(y) ~ x, growth)
  expect_error(doubling_time(fit), "not an object of class gp_deriv")
  expect_error(doubling_time(gp_periods(fit)), "not `from`, `to`, `dir")
  expect_error(doubling_time(predict(fit, 5, 0:1)), "holds order 0")
  expect_error(
    doubling_time(gp_average(gp_deriv(y ~ x, growth))), "response was `y`"
  )
})

test_that("a doubling in each unit of x is a change of 100%, in any base", {
  for (formula in c(log(y) ~ x, log10(y) ~ x, log(y, 0.5) ~ x)) {
    found <- percent_change(gp_average(gp_deriv(formula, growth, per = 3)))
    expect_near(found$percent, 100, 0.2)
    expect_covered(found$percent, found$percent.low, found$percent.high)
  }
  own <- log(data.frame(estimate = 1.1, conf.low = 0.5, conf.high = 3))
  expect_equal(unname(unlist(percent_change(own)[4:6])), c(10, -50, 200))
  expect_error(percent_change(gp_average(gp_deriv(y ~ x, growth))), "was `y`")
})
