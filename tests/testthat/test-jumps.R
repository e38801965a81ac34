# Rises at 1 until x = 4, drops by 3, and then falls at 2.
tent <- function(x) ifelse(x < 4, x, 1 - 2 * (x - 4))

test_that("a mean rate leaves a step out, and its table says so", {
  data <- noisy_curve(function(x) 2000 + x / 2 + 150 * (x >= 120), 300, 1, 299)
  fit <- gp_deriv(y ~ x, data)
  expect_near(gp_events(fit)$size, 150, 1)
  lines <- lm(y ~ x + I(x >= 120), data)
  for (weighting in c("even", "regression")) {
    rates <- gp_average(fit, c(0, 130, 100, 119.5), c(110, 200, 140, 150),
      weighting = weighting
    )
    expect_near(rates$estimate, rep(coef(lines)[["x"]], 4), 0.003)
    expect_match(printed(rates, " "), "step at 119.50. Rates leave the jump")
  }
  expect_near(number_after(printed(fit), "Mean rate:"), 0.5, 0.005)
  expect_null(attr(gp_average(fit, c(0, 119.5), c(119.5, 200)), "note"))
  compared <- gp_average(fit, 0, 50, versus = c(100, 140))
  expect_near(compared$estimate, 0, 0.003)
  expect_output(print(compared), "difference.*holds a step")
  expect_near(gp_average(fit, 100, 139, 0)$estimate, 2000 + 119.5 / 2 + 75, 0.3)
  expect_equal(gp_periods(fit)[1:2], data.frame(from = 0, to = 299),
    ignore_attr = TRUE
  )
  expect_near(gp_peak(fit)$estimate, 0.5, 0.01)
  expect_output(print(gp_peak(fit)), "holds a step")
  expect_null(attr(gp_peak(fit, over = c(0, 100)), "note"))
})

test_that("across a break, a mean is that of two separate dense fits", {
  data <- noisy_curve(function(x) sin(x) + tent(x))
  fit <- fixed_fit(data, breaks = 4)
  sides <- lapply(split(data, data$x >= 4), dense_twin)
  x <- 1 + 8 * (1:400 - 0.5) / 400
  for (order in 0:2) {
    posteriors <- Map(function(side, x) side(x, order), sides, split(x, x >= 4))
    for (weighting in c("even", "regression")) {
      shape <- if (weighting == "even") 1 else order + 1
      weights <- split(dbeta((x - 1) / 8, shape, shape) / 400, x >= 4)
      moments <- rowSums(mapply(function(side, w) {
        c(sum(w * side$mean), w %*% side$cov %*% w)
      }, posteriors, weights))
      found <- gp_average(fit, 1, 9, order, weighting = weighting)
      expect_near(found$estimate, moments[1], 0.01 * sqrt(moments[2]))
      expect_near(found$std.error / sqrt(moments[2]), 1, 0.01)
    }
  }
})

test_that("a window that ends at a break is wholly on its own side", {
  data <- noisy_curve(tent, sd = 0.01)
  data$time <- as.POSIXct("2020-01-01", "UTC") + 60 * data$x
  at <- data$time[1] + 60 * c(0, 4, 10)
  fit <- gp_deriv(y ~ time, data, breaks = at[2], per = "minute")
  expect_near(gp_average(fit, at[1:2], at[2:3])$estimate, c(1, -2), 0.01)
  expect_near(gp_average(fit, at[2], at[2])$estimate, -2, 0.03)
  expect_near(gp_average(fit)$estimate, (4 - 2 * 6) / 10, 0.01)
  expect_near(gp_peak(fit, 0, over = at[2:3])$estimate, 1, 0.02)
})

test_that("peaks, periods and turns meet a jump exactly", {
  fit <- gp_deriv(y ~ x, noisy_curve(tent), breaks = 4)
  top <- gp_peak(fit, 0)
  side <- predict(fit, 4 - 1e-9)
  expect_near(unlist(top[2:4]), unlist(side[c(3, 5, 6)]), 0.2 * side$std.error)
  expect_near(unlist(top[5:7]), rep(4, 3), 1e-9)
  expect_true(top$edge)
  expect_lt(gp_peak(fit)$at.high, 4)
  periods <- gp_periods(fit)
  expect_near(c(periods$from, periods$to), c(0, 4, 4, 10), 1e-9)
  expect_near(unlist(gp_turns(fit)[1:3]), rep(4, 3), 1e-9)
})

test_that("a jump is not taken for the roughness of a path", {
  fit <- fixed_fit(noisy_curve(tent), breaks = 4.1)
  width <- function(over) {
    band <- predict(fit, 5, 3, "simultaneous", over = over)
    (band$conf.high - band$estimate) / band$std.error
  }
  # The probe of the first grid would begin just before the break.
  probe <- path_grid(0:200 / 20, 3L, TRUE, fit$series)$query$x[-(1:201)]
  expect_true(all(probe < 4.1) || all(probe > 4.1))
  expect_near(width(c(0, 10)), width(c(0.5, 10)), 0.1)
})

test_that("a break's coefficients count against the rows", {
  short <- wave_data(7)
  expect_refusal(
    gp_deriv(y ~ x, short, trend = "quadratic", breaks = mean(short$x[3:4])),
    "and 9 rows, but has 7 and 7"
  )
})
