# predict(type = "response").

wavy <- withr::with_seed(1, {
  x <- seq(0, 6, length.out = 80)
  data.frame(
    x, count = rpois(80, 20 * exp(sin(x))),
    hits = rbinom(80, 30, plogis(sin(x))),
    y = exp(sin(x) + rnorm(80, 0, 0.1))
  )
})

test_that("derivatives are those of the curve on the scale of y", {
  fits <- list(
    gp_deriv(count ~ x, wavy, family = poisson, per = 2),
    gp_deriv(cbind(hits, 30 - hits) ~ x, wavy, family = binomial, per = 2),
    gp_deriv(log10(y) ~ x, wavy, per = 2),
    gp_deriv(log(y, 0.5) ~ x, wavy, per = 2)
  )
  inverses <- list(exp, plogis, function(f) 10^f, function(f) 0.5^f)
  for (i in seq_along(fits)) {
    fit <- fits[[i]]
    near <- 2.5 + c(-1, 0, 1) / 100
    curve <- inverses[[i]](predict(fit, near)$estimate)
    ours <- predict(fit, 2.5, deriv = 0:2, type = "response")
    differences <- rbind(c(0, 1, 0), c(-100, 0, 100), c(1, -2, 1) * 200^2)
    expect_equal(ours$estimate / drop(differences %*% curve), rep(1, 3),
                 tolerance = 5e-3)
    draws <- withr::with_seed(1, gp_draws(fit, near, n = 8000))
    draws <- differences %*% inverses[[i]](draws)
    limits <- t(apply(draws, 1L, quantile, c(0.025, 0.975)))
    misses <- (cbind(ours$conf.low, ours$conf.high) - limits) / ours$std.error
    expect_lt(max(abs(misses)), 0.25)
    central <- diff(apply(draws, 1L, quantile, pnorm(c(-1, 1))))
    expect_equal(2 * ours$std.error / c(central), rep(1, 3), tolerance = 0.05)
    expect_lt(max(abs(ours$p.positive - rowMeans(draws > 0))), 0.03)
  }
})

test_that("the chain rule holds to higher orders and across inputs", {
  at <- list(a = 0.3, b = -0.7)
  f <- quote(sin(a) * b + a^2 * b^3)
  derivative <- function(expr, order) {
    for (name in rep(names(at), order)) expr <- D(expr, name)
    eval(expr, at)
  }
  for (order in list(c(4L, 0L), c(1L, 1L), c(2L, 2L))) {
    values <- cbind(apply(orders_up_to(order), 1L, derivative, expr = f))
    expect_equal(
      c(chain_rule(logistic, order, values)),
      derivative(bquote(1 / (1 + exp(-.(f)))), order)
    )
  }
})

test_that("a surface of counts has slopes on the scale of y", {
  grid <- expand.grid(a = 1:8, b = 1:8)
  grid$y <- withr::with_seed(1, rpois(64, exp(2 + grid$a / 4 - grid$b / 10)))
  fit <- gp_deriv(y ~ a + b, grid, family = poisson)
  at <- data.frame(a = 4, b = 4)
  ours <- predict(fit, at, deriv = list(c(a = 0), c(a = 1)), type = "response")
  expect_lt(max(abs(ours$estimate - exp(2.6) * c(1, 0.25)) / ours$std.error), 3)
})

test_that("a simultaneous band holds the share of draws that it says", {
  fit <- gp_deriv(count ~ x, wavy, family = poisson)
  band <- predict(fit, deriv = 1, interval = "simultaneous", type = "response")
  draws <- withr::with_seed(1, gp_draws(fit, deriv = 0:1, n = 4000))
  rates <- exp(draws[1:80, ]) * draws[81:160, ]
  held <- colSums(rates < band$conf.low | rates > band$conf.high) == 0
  expect_equal(mean(held), 0.95, tolerance = 0.02)
})

test_that("tables name their scale, and refuse what it cannot give", {
  fit <- gp_deriv(count ~ x, wavy, family = poisson)
  rate <- predict(fit, 2, deriv = 1, type = "response")
  expect_output(print(rate), "Units: count per")
  expect_output(print(predict(fit, 2, deriv = 1)), "Units: log(count) per",
                fixed = TRUE)
  expect_error(doubling_time(rate), "logarithm")
  expect_error(predict(fit, 2, interval = "prediction"), "type = \"response\"")
  expect_error(predict(fit, interval = "uniform", type = "response"), "uniform")
  expect_true(is.na(predict(fit, NA, deriv = 1, type = "response")$estimate))
  odds <- gp_deriv(cbind(hits, 30 - hits) ~ x, wavy, family = binomial)
  expect_error(
    predict(odds, 2, interval = "prediction", type = "response"), "`trials`"
  )
  plain <- gp_deriv(y ~ x, wavy)
  expect_identical(predict(plain, type = "response"), predict(plain))
})

test_that("a prediction interval for log(y) is that of y", {
  fit <- gp_deriv(log(y) ~ x, wavy)
  link <- predict(fit, 2, interval = "prediction")
  new <- predict(fit, 2, interval = "prediction", type = "response")
  expect_equal(new$conf.high, exp(link$conf.high))
  expect_identical(attr(new, "response"), "y")
})
