# Families: what they accept, and their agreement with glm() and with the truth.

count_data <- withr::with_seed(1, {
  data <- data.frame(x = 1:80, size = sample(20:60, 80, TRUE), site = 1:2)
  data$link <- -1 + 0.02 * data$x
  data$count <- rpois(80, data$size * exp(data$link))
  data$hits <- rbinom(80, data$size, plogis(data$link))
  data$reading <- data$size * exp(data$link) + rnorm(80, 0, 2)
  data
})

# One line for each entry of `families`.
family_cases <- list(
  poisson_log = list(count ~ x + offset(log(size)), poisson()),
  binomial_logit = list(cbind(hits, size - hits) ~ x, binomial()),
  gaussian_log = list(reading ~ x + offset(log(size)), gaussian("log"))
)

fit_case <- function(case, ...) {
  do.call(gp_deriv, list(case[[1L]], count_data, family = case[[2L]], ...))
}

test_that("every family is in the conformance tests", {
  expect_setequal(names(family_cases), names(families))
})

for (name in names(family_cases)) {
  case <- family_cases[[name]]
  is_count <- families[[name]]$counts

  test_that(paste(name, "is glm() when the curve is a line"), {
    reference <- glm(case[[1L]], case[[2L]], count_data)
    fit <- fit_case(
      case, kernel = kernel_matern(2.5, variance = 1e-12, lengthscale = 10),
      noise = if (is_count) "none" else "white"
    )
    slope <- coef(summary(reference))["x", ]
    rate <- predict(fit, 40, deriv = 1)
    expect_lt(abs(rate$estimate - slope[[1L]]), 0.1 * slope[[2L]])
    expect_equal(rate$std.error / slope[[2L]], 1, tolerance = 0.03)
    expect_equal(fitted(fit), unname(fitted(reference)), tolerance = 2e-3)
    expect_equal(
      residuals(fit), unname(residuals(reference, "response")), tolerance = 0.02
    )
    expect_equal(augment(fit, newdata = count_data)$.fitted, fitted(fit))
    if (!is_count) expect_equal(sigma(fit), sigma(reference), tolerance = 0.02)
  })

  test_that(paste(name, "predicts what it simulates"), {
    fit <- fit_case(case)
    draws <- as.matrix(simulate(fit, 2000, seed = 1))
    if (name == "binomial_logit") draws <- draws / count_data$size
    new <- predict(
      fit, count_data, interval = "prediction", type = "response", level = 0.8
    )
    limits <- t(apply(draws, 1L, quantile, c(0.1, 0.9), type = 1L))
    misses <- (limits - cbind(new$conf.low, new$conf.high)) / new$std.error
    expect_lt(max(abs(colMeans(misses))), 0.03)
    expect_equal(unname(rowMeans(draws)), fitted(fit), tolerance = 0.01)
    observed <- fitted(fit) + residuals(fit)
    inside <- mean(new$conf.low <= observed & observed <= new$conf.high)
    expect_gt(inside, 0.7)
    expect_lt(inside, 0.95)
    expect_equal(
      predict(fit, interval = "prediction", type = "response", level = 0.8), new
    )
  })

  test_that(paste(name, "serves every summary"), {
    fit <- fit_case(case)
    for (rate in list(gp_average(fit), predict(fit, 40, deriv = 1))) {
      expect_lt(abs(rate$estimate - 0.02), 3 * rate$std.error)
    }
    expect_equal(as.character(gp_periods(fit)$direction), "above")
    expect_equal(nrow(gp_turns(fit)), 0L)
    expect_equal(nrow(gp_events(fit)), 0L)
    expect_gt(gp_peak(fit)$conf.high, 0.02)
    expect_equal(
      mean(gp_draws(fit, 40, n = 4000)), predict(fit, 40)$estimate,
      tolerance = 0.02
    )
    expect_output(print(summary(fit)), "family")
    expect_equal(nrow(augment(fit)), 80L)
    expect_true(is.na(glance(fit)$logLik))
    expect_error(AIC(fit), "not available for family")
    for (type in c("fit", "response", "diagnostics")) {
      expect_no_warning(ggplot2::ggplot_build(autoplot(fit, type = type)))
    }
  })
}

test_that("a family is a function, an object or a name", {
  fit <- function(family) {
    predict(gp_deriv(count ~ x, count_data, family = family), 9, deriv = 1)
  }
  expect_identical(fit(poisson), fit(poisson()))
  expect_identical(fit("poisson"), fit(poisson()))
  expect_identical(fit(gaussian), fit("gaussian"))
  expect_error(fit(Gamma), "not \"Gamma\" with link \"inverse\"")
  expect_error(fit(binomial("probit")), "probit")
  expect_error(fit("quasipoisson"), "already allow for overdispersion")
  expect_error(fit(3), "must be a family")
  expect_identical(fit_case(family_cases[[1L]])$call$family, quote(poisson()))
})

test_that("a binary response may be 0 or 1, logical, a factor or a matrix", {
  x <- 1:100
  y <- withr::with_seed(1, rbinom(100, 1, plogis(x / 25 - 2)))
  rate <- function(y) {
    predict(gp_deriv(y ~ x, family = binomial), 50, deriv = 1)$estimate
  }
  expect_identical(rate(y == 1), rate(y))
  expect_identical(rate(factor(y, labels = c("no", "yes"))), rate(y))
  expect_identical(rate(cbind(y, 1 - y)), rate(y))
  expect_equal(rate(1 - y), -rate(y), tolerance = 1e-3)
  expect_error(rate(factor(x %% 3)), "two levels")
})

test_that("offsets add, on either side of the groups, and follow the rows", {
  data <- count_data[80:1, ]
  data$count[3L] <- NA
  fit <- gp_deriv(
    count ~ x | site + offset(log(size)), data, family = poisson,
    na.action = na.exclude
  )
  alone <- gp_deriv(
    count ~ offset(log(size / 2)) + x + offset(log(2)), na.omit(data),
    family = poisson, subset = site == 2
  )
  expect_equal(
    predict(fit, data.frame(x = 9, site = 2))$estimate,
    predict(alone, 9)$estimate, tolerance = 1e-6
  )
  expect_identical(which(is.na(fitted(fit))), 3L)
  expect_equal(model.frame(fit)[["(offset)"]], log(data$size[-3L]))
})

test_that("impossible responses are refused with their rows", {
  x <- 1:12
  y <- rep(c(3, 5), 6)
  refused <- function(formula, family, message, ...) {
    expect_error(gp_deriv(formula, family = family, ...), message)
  }
  refused(replace(y, 4, -1) ~ x, poisson, "zero or more, but is -1 in row 4")
  refused(replace(y, 2:3, 0.5) ~ x, poisson, "0.5 in rows 2 and 3.*offset")
  refused(cbind(y, 4 - y) ~ x, binomial, "more successes than trials in rows 2")
  refused(cbind(y / 2, y) ~ x, binomial, "whole numbers")
  refused(cbind(0 * y, 0) ~ x, binomial, "no trials")
  refused(y / 10 ~ x, binomial, "0 or 1.*cbind")
  refused(cbind(y, y) ~ x, poisson, "family = binomial")
  refused(-y ~ x, gaussian("log"), "never above zero")
  refused(y ~ x + offset(log(x - 1)), poisson, "finite.*row 1")
  refused(y ~ x + offset(x), gaussian, "offset")
  refused(y ~ offset(x), poisson, "needs a predictor")
  refused(y ~ x, poisson, "cannot take `se`", se = 1)
  refused(y ~ x, gaussian("log"), "cannot take `sigma2`", sigma2 = 1)
})

test_that("logs of small counts point to `family`", {
  x <- 1:30
  y <- withr::with_seed(1, replace(rpois(30, 3), 5, 0))
  expect_error(gp_deriv(log(y) ~ x), "row.*5.*family = poisson")
  expect_warning(gp_deriv(log(y + 1) ~ x), "family = poisson")
  expect_warning(gp_deriv(log10(0.5 + y) ~ x), "family = poisson")
  expect_warning(gp_deriv(log1p(y) ~ x), "family = poisson")
  large <- y + 100
  amounts <- y + 0.3
  expect_no_warning(gp_deriv(log(large + 1) ~ x))
  expect_no_warning(gp_deriv(log1p(amounts) ~ x))
})

test_that("a decline keeps its rate as the counts run out", {
  for (days in c(60, 200)) {
    day <- seq_len(days)
    cases <- withr::with_seed(3, rpois(days, 100 * exp(-day / 10)))
    rate <- predict(gp_deriv(cases ~ day, family = poisson), 60, deriv = 1)
    expect_equal(rate$estimate / -0.1, 1, tolerance = 0.2)
    expect_lt(rate$conf.high, 0)
    expect_equal(doubling_time(rate)$halving, log(2) / -rate$estimate)
    expect_equal(percent_change(rate)$percent, 100 * expm1(rate$estimate))
  }
})

test_that("zeros alone bound the mean from above, and give no direction", {
  x <- 1:60
  for (family in list(poisson(), binomial())) {
    fit <- gp_deriv(0 * x ~ x, family = family)
    # The rule of three puts the limit near 3 / 60.
    limit <- predict(fit, 30, type = "response")$conf.high
    expect_gt(limit, 1 / 60)
    expect_lt(limit, 6 / 60)
    expect_equal(nrow(gp_periods(fit)), 0L)
  }
})

test_that("`adjust` takes weekdays, even one that is always zero", {
  day <- 1:140
  weekday <- factor(day %% 7)
  effects <- c(1, 1.5, 1, 0, 1, 1, 0.5)
  expected <- 30 * exp(day / 100) * effects[weekday]
  cases <- withr::with_seed(1, rpois(140, expected))
  fit <- gp_deriv(cases ~ day, family = poisson, adjust = ~weekday)
  expect_equal(gp_average(fit)$estimate / 0.01, 1, tolerance = 0.1)
  expect_equal(
    unname(exp(coef(fit)[paste0("weekday", 1:6)])), effects[-1L],
    tolerance = 0.07
  )
})

test_that("overdispersion and a wild count are found", {
  x <- 1:200
  y <- withr::with_seed(1, rpois(200, 50 * exp(x / 100 + rnorm(200, 0, 0.3))))
  fit <- gp_deriv(y ~ x, family = poisson)
  expect_equal(sigma(fit), 0.3, tolerance = 0.15)
  y <- withr::with_seed(1, replace(rpois(200, 20), 150, 400))
  for (noise in c("auto", "none")) {
    fit <- gp_deriv(y ~ x, family = poisson, noise = noise)
    expect_equal(gp_events(fit)$row, 150)
  }
})

test_that("a log link holds the curve down where readings are noise", {
  x <- seq(0, 1, length.out = 100)
  for (truth in list(exp(-30 * x), exp(-200 * (x - 0.5)^2), 0 * x)) {
    y <- withr::with_seed(1, truth + rnorm(100, 0, 0.02))
    fit <- gp_deriv(y ~ x, family = gaussian("log"))
    expect_lt(sqrt(mean((fitted(fit) - truth)^2)), 0.01)
    expect_equal(sigma(fit) / 0.02, 1, tolerance = 0.2)
  }
})

test_that("missing-value codes are judged on the scale of the link", {
  x <- 1:40
  size <- replace(rep(1, 40), 20, 100)
  y <- withr::with_seed(1, replace(rpois(40, 10), 20, 999))
  expect_no_error(gp_deriv(y ~ x + offset(log(size)), family = poisson))
  expect_no_error(gp_deriv(cbind(y, 30 * size - y) ~ x, family = binomial))
  expect_error(
    gp_deriv(replace(y, 20, 99999) ~ x, family = poisson), "missing-value code"
  )
})

test_that("counts that stop at a step are fitted as having stopped", {
  day <- 1:60
  for (seed in 1:8) {
    cases <- withr::with_seed(seed, c(rpois(30, 20), numeric(30)))
    fit <- gp_deriv(cases ~ day, family = poisson)
    expect_lt(sum(fitted(fit)[31:60]), 3)
  }
})

test_that("a lone far count is believed over the others' extrapolation", {
  data <- data.frame(
    x = c(1, 2, 5, 6, 55, 79, 123, 218, 440, 604, 776, 833, 1419, 1916, 71584),
    count = c(0, 1, 2, 1, 3, 6, 0, 0, 8, 0, 0, 12, 5, 5, 0),
    hours = c(2, 14, 15, 13, 12, 36, 1, 2, 95, 1, 4, 83, 54, 57, 2)
  )
  fit <- gp_deriv(
    count ~ x + offset(log(hours)), data, family = poisson(),
    trend = "quadratic", method = "eb"
  )
  # Two hours with no events put the log rate below about log(3 / 2).
  expect_lt(predict(fit, 71584)$estimate, log(3 / 2))
})
