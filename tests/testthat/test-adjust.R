wave <- wave_data(80)
wave$wind <- cos(7 * wave$x) + 3
wave$gauge <- rep(c("old", "new", "spare", "new"), 20)

test_that("harmonics are cosines and sines of each period", {
  x <- c(0.3, 1e6 + 0.25, NA)
  angles <- 2 * pi * x %o% c(1, 2, 3, 0.4)
  basis <- harmonics(x, c(1, 2.5), k = c(3, 1))
  expect_equal(unname(basis[, c(1, 3, 5, 7)]), cos(angles))
  expect_equal(unname(basis[, c(2, 4, 6, 8)]), sin(angles))
  expect_identical(colnames(basis)[6:7], c("sin3_1", "cos1_2.5"))
  expect_output(print(harmonics(0, 1)), "cos1 sin1\n\\[1,\\] +1 +0$")
})

test_that("a period may be a word or a difftime", {
  days <- as.Date("2020-01-01") + 0:5 * 50
  expect_equal(harmonics(days, "year"), harmonics(as.numeric(days), 365.25))
  hours <- as.POSIXct("2020-01-01", "UTC") + 0:5 * 5000
  expect_equal(
    harmonics(hours, as.difftime(12, units = "hours")), harmonics(hours, 43200)
  )
  expect_refusal(harmonics(1:3, "year"), "plain numbers of unknown unit")
  expect_refusal(harmonics(days, "yr"), "`period` must be \"millisecond\"")
  expect_refusal(harmonics(days, 0), "`period` must be a positive number")
  expect_refusal(harmonics(days, 1:3, k = 1:2), "each of the 3 periods, not 2")
})

test_that("f has harmonics at zero, numbers at their mean, factors at base", {
  period <- 0.7
  fit <- known_fit(
    y ~ x, wave, adjust = ~ harmonics(x, period) + wind + gauge + I(x > 5)
  )
  columns <- with(wave, cbind(
    cos(2 * pi * x / 0.7), sin(2 * pi * x / 0.7), wind - mean(wind),
    gauge == "old", gauge == "spare", x > 5
  ))
  exact <- known_dense(wave$x, wave$y, adjust = columns)$predict(1:3, 0:1)
  table <- predict(fit, 1:3, 0:1)
  expect_equal(table$estimate, exact$mean)
  expect_equal(table$std.error, exact$sd)

  period <- 99
  for (rows in list(3, c(70, 2))) {
    new <- predict(fit, wave[rows, ], interval = "prediction")
    expect_equal(new$estimate, fitted(fit)[rows])
  }
})

test_that("contrasts, interactions and matrix terms keep that reference", {
  withr::local_options(contrasts = c("contr.sum", "contr.poly"))
  wave$grade <- ordered(wave$gauge, c("spare", "unused", "old", "new"))
  fit <- known_fit(y ~ x, wave, adjust = ~ 0 + grade * poly(wind, 2))
  new <- data.frame(x = 4, grade = "old", wind = wave$wind[5])
  expect_equal(
    predict(fit, wave[5, ], interval = "prediction")$estimate, fitted(fit)[5]
  )
  basis <- poly(wave$wind, 2)
  old <- wave$gauge == "old"
  new <- wave$gauge == "new"
  columns <- cbind(old, new, basis, old * basis, new * basis)
  exact <- known_dense(wave$x, wave$y, adjust = columns)$predict(4, 0)
  expect_equal(predict(fit, 4)$estimate, exact$mean)
})

test_that("`adjust` finds its variables where it was written", {
  season <- function(period) ~ harmonics(x, period)
  expect_identical(
    fitted(known_fit(y ~ x, wave, adjust = season(0.7))),
    fitted(known_fit(y ~ x, wave, adjust = ~ harmonics(x, 0.7)))
  )
})

test_that("a term that needs other rows must be given in `newdata`", {
  fit <- known_fit(y ~ x, wave, adjust = ~ rank(wind))
  new <- function(data) predict(fit, data, interval = "prediction")$estimate
  expect_refusal(new(wave[1:2, ]), "must have the column `rank(wind)`")
  wave$`rank(wind)` <- rank(wave$wind)
  expect_equal(new(wave[1:2, ]), fitted(fit)[1:2])
})

test_that("collinear terms are named", {
  fit <- function(adjust) known_fit(y ~ x, wave, adjust = adjust)
  wave$gust <- 2 * wave$wind - wave$x
  wave$calm <- 0.1
  expect_refusal(fit(~ I(3 * x)), "`I(3 * x)` is collinear with the trend,")
  expect_refusal(
    fit(~ wind + gauge + gust), "`gust` is collinear with the trend and `wind`,"
  )
  expect_refusal(fit(~calm), "`calm` does not vary over the rows")
  expect_refusal(fit(~ I(x > 50)), "`I(x > 50)` has the same value in every")
  expect_refusal(
    gp_deriv(nottem, adjust = ~ harmonics(time, 1, k = 7)),
    "`harmonics(time, 1, k = 7)cos7` is collinear with"
  )
  expect_refusal(
    gp_deriv(Nile, adjust = ~ harmonics(time, 1)), "cos1` is collinear with"
  )
  expect_refusal(
    known_fit(y ~ x + I(2 * x), wave), "trend's term `I(2 * x)` is constant or"
  )
})

test_that("the harmonic that monthly data cannot see is left out", {
  month <- rep(1:12, 10)
  y <- wave_data(120)$y + c(3, -1, 4, 1, -5, 9, 2, -6, 5, 3, -5, 8)[month]
  for (phase in c(0, 0.5, 0.3)) {
    for (digits in c(3, 4, 12)) {
      x <- round(1950 + (0:119 + phase) / 12, digits)
      fit <- known_fit(y ~ x, adjust = ~ harmonics(x, 1, k = 6))
      expect_length(coef(fit), 2 + 11)
      dummies <- known_dense(x, y, adjust = outer(month, 2:12, "==") + 0)
      expect_near(
        predict(fit, 1955, 1)$estimate, dummies$predict(1955, 1)$mean,
        max(10^(2 - digits), 1e-6)
      )
      expect_equal(
        predict(fit, x[7], interval = "prediction")$estimate, fitted(fit)[7]
      )
    }
  }
  uneven <- known_fit(y ~ x, wave, adjust = ~ harmonics(x, 1, k = 6))
  expect_length(coef(uneven), 2 + 12)
})

test_that("a new level, or text for numbers, is named", {
  fit <- known_fit(y ~ x, wave, adjust = ~ gauge + wind)
  new <- function(...) predict(fit, data.frame(x = 1, ...), 0, "prediction")
  expect_refusal(new(gauge = "lost", wind = 3), "has the level \"lost\"")
  expect_refusal(new(gauge = "old", wind = "calm"), "`wind` must be numeric")
  expect_identical(new(gauge = NA, wind = 3)$estimate, NA_real_)
  wave$wind <- c("n/a", format(wave$wind[-1]))
  expect_refusal(update(fit), "row 1 holds \"n/a\"")
})

test_that("`adjust` is a one-sided formula of named terms", {
  expect_refusal(gp_deriv(Nile, adjust = "wind"), "one-sided formula")
  expect_refusal(gp_deriv(Nile, adjust = y ~ time), "not y ~ time")
  expect_refusal(gp_deriv(Nile, adjust = ~ offset(time)), "offset()")
})
