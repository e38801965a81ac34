cohort <- cohort_data(differing_visits(40, 6))
pooled <- gp_deriv(y ~ x, cohort, subject = id)
along <- seq(0.1, 0.9, 0.1)

expect_covered <- function(table, truth, share = 0.85) {
  testthat::expect_gte(
    mean(table$conf.low < truth & truth < table$conf.high), share
  )
}

test_that("the population's and the subjects' rates are found", {
  expect_covered(predict(pooled, along, deriv = 1), 4 * cos(4 * along))
  own <- predict(pooled, cohort, deriv = 1)
  expect_identical(own$id, cohort$id)
  expect_covered(own, cohort$rate, 0.9)
  error <- function(table) sqrt(mean((table$estimate - cohort$rate)^2))
  expect_lt(error(own), error(predict(pooled, cohort$x, deriv = 1)))
  expect_equal(fitted(pooled), predict(pooled, cohort)$estimate)
  expect_equal(augment(pooled)$.rate, own$estimate)
  expect_named(model.frame(pooled), c("y", "x", "id"))
})

test_that("the spread between straight lines is nlme's", {
  skip_if_not_installed("nlme")
  withr::local_seed(1)
  data <- data.frame(id = rep(1:150, each = 5), x = 0:4)
  data$y <- rnorm(150, 0, 2)[data$id] + rnorm(750, 0, 0.5) +
    rnorm(150, 1, 0.4)[data$id] * (data$x - 2)
  fit <- gp_deriv(y ~ x, data, subject = id)
  peer <- nlme::lme(y ~ I(x - 2), data, ~ I(x - 2) | id)
  spread <- summary(fit)$spread
  expect_equal(
    c(spread$level, spread$slope, spread$noise),
    as.numeric(nlme::VarCorr(peer)[, "StdDev"]), tolerance = 0.03
  )
  rate <- gp_average(fit)
  expect_near(rate$estimate, unname(nlme::fixef(peer)[2]), rate$std.error / 4)
  expect_equal(rate$std.error, sqrt(vcov(peer)[2, 2]), tolerance = 0.1)
  slopes <- gp_average(fit, subjects = TRUE)
  expect_near(slopes$estimate, coef(peer)[[2]], 0.05)
  expect_output(print(summary(fit)), "150 subjects by id.*Spread between")
})

test_that("the lowest dropping out does not reverse the rate", {
  withr::local_seed(4)
  level <- sort(rnorm(120, 50, 8))
  visits <- rep(1:6, each = 20)
  data <- data.frame(id = rep(1:120, visits), visit = sequence(visits))
  data$y <- level[data$id] - 0.5 * data$visit + rnorm(nrow(data), 0, 0.5)
  expect_gt(coef(lm(y ~ visit, data))[[2]], 1)
  rate <- gp_average(gp_deriv(y ~ visit, data, subject = id))
  expect_near(rate$estimate, -0.5, 0.06)
})

test_that("weather that sites share stays out of the curve", {
  withr::local_seed(5)
  data <- expand.grid(month = 1:240, site = 1:4)
  data$level <- 0.2 * data$month + 500 * data$site + rnorm(960, 0, 5) +
    20 * c(arima.sim(list(ar = 0.6), 240))
  fit <- gp_deriv(level ~ month, data[-(30:90), ], subject = site)
  expect_identical(gp_hyper(fit)$noise[1], "ar1")
  spread <- summary(fit)$spread
  expect_equal(c(spread$noise, spread$shared), c(5, 25), tolerance = 0.2)
  rates <- predict(fit, seq(20, 220, 20), deriv = 1)
  expect_covered(rates, 0.2)
  expect_lt(max(abs(rates$estimate - 0.2)), 0.25)
  simulated <- matrix(simulate(fit, seed = 1)$sim_1[180:899], 240)
  expect_gt(min(cor(diff(simulated))), 0.8)
})

test_that("groups are populations, and subjects may be numbered within them", {
  data <- rbind(cohort, cohort_data(differing_visits(40, 6), seed = 2))
  data$arm <- rep(c("a", "b"), each = 240)
  data$y <- data$y + 2 * data$x * (data$arm == "b")
  fit <- gp_deriv(y ~ x | arm, data, subject = ~id)
  expect_covered(gp_contrast(fit, "b", "a", along), 2)
  own <- predict(fit, data.frame(x = 0.5, id = 7, arm = "a"))
  expect_equal(own$estimate, predict(pooled, data.frame(x = 0.5, id = 7))[[4]])
  expect_refusal(predict(fit, data.frame(x = 0.5, id = 7)), "the column `arm`")
  chicks <- gp_deriv(weight ~ Time | Diet, ChickWeight, subject = Chick)
  found <- predict(chicks, data.frame(Time = 10, Chick = c(45, 1)))
  expect_identical(as.character(found$Diet), c("4", "1"))
})

test_that("every summary answers for each subject", {
  fit <- gp_deriv(y ~ x, cohort_data(shared_visits(4, 15)), subject = id)
  second <- function(x, ...) predict(fit, data.frame(x = x, id = 2), ...)
  means <- gp_average(fit, subjects = TRUE)
  expect_identical(means$id, 1:4)
  expect_equal(means$estimate[2], diff(second(0:1)$estimate))
  peak <- gp_peak(fit, deriv = 0, subjects = TRUE)[2, ]
  expect_near(peak$estimate, max(second(0:200 / 200)$estimate), 1e-3)
  turn <- gp_turns(fit, subjects = TRUE)
  expect_near(turn$at[turn$id == 2], peak$at, 0.01)
  periods <- gp_periods(fit, subjects = TRUE)
  expect_identical(periods$direction[periods$id == 2], c("above", "below"))
  first <- function(draw) c(first = draw$value[1])
  start <- gp_summarise(fit, first, subjects = TRUE)[2, ]
  expect_near(start$conf.high, second(0)$conf.high, 0.05)
  band <- second(along, interval = "simultaneous")
  expect_true(all(band$conf.high > second(along)$conf.high))
  draws <- withr::with_seed(1, gp_draws(fit, data.frame(x = 0.5, id = 2)))
  expect_equal(sd(draws), second(0.5)$std.error, tolerance = 0.1)
  expect_refusal(
    gp_summarise(fit, first, versus = 1, subjects = TRUE), "cannot take"
  )
})

test_that("the plot draws the subjects behind the population", {
  layers <- lapply(autoplot(pooled)$layers, `[[`, "data")
  paths <- Filter(function(data) "subject" %in% names(data), layers)[[1]]
  expect_length(unique(paths$subject), 40)
  rates <- paths[as.integer(paths$panel) == 2, ]
  expected <- predict(pooled, data.frame(x = rates$x, id = rates$subject), 1)
  expect_equal(rates$y, expected$estimate)
})

test_that("a wild row is set aside, and a sharp rise is followed", {
  wild <- cohort
  wild$y[c(17, 100)] <- wild$y[c(17, 100)] + c(6, -9)
  fit <- gp_deriv(y ~ x, wild, subject = id)
  expect_setequal(gp_events(fit)$row, c(17, 100))
  clean <- predict(pooled, along, deriv = 1)
  expect_near(predict(fit, along, deriv = 1)$estimate, clean$estimate, 0.15)
  expect_near(residuals(fit, "loo")[c(17, 100)], c(6, -9), 1)

  sharp <- cohort_data(differing_visits(60, 10), sd = 0.1)
  sharp$y <- sharp$y + 3 * plogis(80 * (sharp$x - 0.6))
  fit <- gp_deriv(y ~ x, sharp, subject = id)
  expect_output(print(fit), "smoothness varies")
  peak <- gp_peak(fit)
  expect_equal(peak$estimate, 57, tolerance = 0.15)
  expect_near(peak$at, 0.6, 0.005)
})

test_that("counts, binary rows, logs, breaks and errors in x take subjects", {
  withr::local_seed(6)
  data <- data.frame(id = rep(1:80, each = 8), x = 0:7)
  link <- rnorm(80, 0, 0.7)[data$id] + 0.25 * data$x
  data$count <- rpois(640, exp(link))
  data$ill <- rbinom(640, 1, plogis(link - 1))
  data$reading <- exp(link) + rnorm(640, 0, 0.3)
  data$broken <- link + 3 * (data$x > 3.5) + rnorm(640, 0, 0.3)
  fits <- list(
    gp_deriv(count ~ x, data, subject = id, family = poisson),
    gp_deriv(ill ~ x, data, subject = id, family = binomial),
    gp_deriv(reading ~ x, data, subject = id, family = gaussian("log")),
    gp_deriv(broken ~ x, data, subject = id, breaks = 3.5, x_se = 0.1)
  )
  for (fit in fits) {
    expect_covered(gp_average(fit, level = 0.99), 0.25)
    expect_near(summary(fit)$spread$level, 0.7, 0.25)
  }
  own <- predict(fits[[1]], data[1:16, ], deriv = 0:1, type = "response")
  expect_covered(own, exp(link[1:16]) * rep(c(1, 0.25), each = 16))
})

test_that("many subjects are fitted from a few of them first", {
  withr::local_seed(7)
  data <- data.frame(id = rep(1:2500, each = 3), x = runif(7500))
  data$y <- data$x^2 + rnorm(2500)[data$id] + rnorm(7500, 0, 0.3)
  fit <- gp_deriv(y ~ x, data, subject = id)
  spread <- summary(fit)$spread
  expect_equal(c(spread$level, spread$noise), c(1, 0.3), tolerance = 0.04)
  expect_near(predict(fit, along, deriv = 1)$estimate, 2 * along, 0.15)
})

test_that("the order of rows, their names and threads change nothing", {
  shuffled <- cohort[withr::with_seed(1, sample(240)), ]
  shuffled$id <- sprintf("s%02d", shuffled$id)
  fit <- gp_deriv(
    y ~ x, shuffled, subject = id, control = gp_control(threads = 1)
  )
  expect_equal(predict(fit, along, 1), predict(pooled, along, 1))
  own <- function(fit, id) predict(fit, data.frame(x = 0.5, id = id))$estimate
  expect_equal(own(fit, c("s09", NA)), c(own(pooled, 9), NA))
})

test_that("what has no meaning with subjects is refused by name", {
  refused <- function(text, ..., data = cohort) {
    expect_refusal(gp_deriv(y ~ x, data, subject = id, ...), text)
  }
  refused("cannot take `lambda`", lambda = 1)
  refused("needs some noise", noise = "none")
  refused("is for one series", se = 0.1, noise = "se_ar1")
  refused("finds no steps", adapt = "steps")
  refused("seldom seen at the same x", noise = "ar1")
  refused("at least 2 subjects", data = transform(cohort, id = 1))
  refused("`id` must be known", data = transform(cohort, id = c(NA, 1:2)),
          na.action = na.pass)
  refused("at most 2,000", data = cohort_data(differing_visits(700, 3)),
          control = gp_control(tol = 0))
  expect_refusal(gp_deriv(y ~ x | id, cohort, subject = id), "cannot be both")
  expect_refusal(
    gp_deriv(y ~ x + rate, cohort, subject = id), "needs one input"
  )
  expect_refusal(gp_deriv(y ~ x, cohort, noise = "shared"), "give `subject`")
  expect_refusal(gp_average(gp_deriv(Nile), subjects = TRUE), "needs a fit")
  expect_refusal(predict(pooled, data.frame(x = 1, id = 99)), "has not seen")
  many <- cohort_data(shared_visits(520, 3))
  fit <- gp_deriv(y ~ x, many, subject = id, method = "eb")
  expect_error(gp_cov(fit, many[many$x == 0, ]), "500 of this fit's subjects")
})

test_that("a mixed model's terms and stacked rows point to `subject`", {
  expect_refusal(gp_deriv(y ~ x + (1 | id), cohort), "use `subject = id`")
  expect_refusal(gp_deriv(y ~ x, cohort, adjust = ~ (x || id)), "subject = id")
  expect_warning(gp_deriv(height ~ age, Loblolly), class = "gpderiv_stacked")
  withr::local_seed(8)
  x <- c(1:40, 40:1) / 40
  alike <- sin(3 * x) + rnorm(80, 0, 0.1)
  expect_silent(gp_deriv(alike ~ x))
  loop <- alike + 0.6 * sin(pi * x) * (1:80 > 40)
  expect_warning(gp_deriv(loop ~ x), "turns back.*`subject`.*group")
})

test_that("exact data have no leave-one-out error, and no NaN", {
  exact <- data.frame(x = rep(1:10, 10), id = gl(10, 10))
  exact$y <- as.numeric(exact$x > 5)
  fit <- gp_deriv(y ~ x, exact, subject = id, method = "eb", noise = "white")
  expect_false(any(is.nan(gp_hyper(fit)$loo)))
  expect_near(fitted(fit), exact$y, 1e-4)
})
