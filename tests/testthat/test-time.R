wave <- wave_data()
plain <- gp_deriv(y ~ x, wave)

#' Expect a fit in other units to be `plain` rescaled
#' @param fit A fit to the wave.
#' @param factor Numeric(1), units of the wave's x in one unit of its rates.
#' @noRd
expect_rescaled <- function(fit, factor) {
  testthat::expect_equal(
    predict(fit, deriv = 0:2)$conf.low,
    predict(plain, deriv = 0:2)$conf.low * rep(factor^(0:2), each = 60),
    tolerance = 1e-4
  )
}

test_that("dates give rates per day, or per any unit", {
  wave$date <- as.Date("2001-01-01") + 365.25 * wave$x
  fit <- gp_deriv(y ~ date, wave)
  expect_rescaled(fit, 1 / 365.25)
  expect_identical(predict(fit)$date, wave$date)
  expect_output(print(predict(fit, wave$date[1], 1)), "Units: y per day")

  unit <- function(fit) attr(predict(fit, deriv = 1:2), "unit")
  yearly <- update(fit, per = "year")
  expect_rescaled(yearly, 1)
  expect_identical(unit(yearly), c("per year", "per year^2"))
  fortnightly <- update(fit, per = as.difftime(2, units = "weeks"))
  expect_rescaled(fortnightly, 14 / 365.25)
  expect_identical(unit(fortnightly), c("per 14 days", "per (14 days)^2"))
  expect_identical(unit(update(fit, per = 1))[1], "per day")
})

test_that("date-times keep their zone, and elapse evenly over a clock change", {
  start <- as.POSIXct("2021-03-27 22:00", "Europe/London")
  wave$time <- start + 3600 * wave$x
  fit <- gp_deriv(y ~ time, wave, per = "hour")
  expect_rescaled(fit, 1)
  expect_identical(predict(fit)$time, wave$time)

  expect_identical(fitted(update(fit, y ~ as.POSIXlt(time))), fitted(fit))

  summer <- as.POSIXct("2021-03-28 05:00", "Europe/London")
  same <- as.POSIXlt("2021-03-28 04:00", "UTC")
  expect_identical(predict(fit, same), predict(fit, summer))
  expect_identical(
    predict(fit, as.Date("2021-03-29"))$time,
    as.POSIXct("2021-03-29 00:00", "Europe/London")
  )
  expect_identical(attr(predict(update(fit, per = NULL), same, 1), "unit"),
                   "per second")
})

test_that("`newdata` in another class is converted or refused", {
  wave$date <- as.Date("2021-06-01") + wave$x
  wave$lag <- as.difftime(wave$x, units = "hours")
  dated <- gp_deriv(y ~ date, wave)
  lagged <- gp_deriv(y ~ lag, wave, per = "minute")
  expect_rescaled(lagged, 1 / 60)
  expect_identical(
    predict(lagged, as.difftime(90, units = "mins"))$lag,
    as.difftime(1.5, units = "hours")
  )
  expect_identical(
    predict(dated, as.POSIXct("2021-06-03 06:00", "Asia/Tokyo"))$date,
    as.Date("2021-06-03") + 0.25
  )
  expect_refusal(predict(dated, 2021), "must be a Date or POSIXct, as `date`")
  expect_refusal(predict(dated, "2021-06-03"), "as.Date(column")
  expect_refusal(predict(lagged, 2), "must be a difftime")
  expect_refusal(predict(plain, wave$date), "must be numeric, as `x` was")
})

test_that("a date given as text is shown its conversion", {
  wave$date <- as.Date("2021-06-01") + wave$x
  fit <- known_fit(y ~ date, wave)
  expect_refusal(
    gp_average(fit, from = "2021-06-03"), "with as.Date(\"2021-06-03\")"
  )
  expect_refusal(predict(fit, "3/6/2021"), "must be a Date or POSIXct, but is")
})

test_that("units read as people write them", {
  unit <- function(name, per = NULL) {
    formula <- reformulate(name, "y")
    fit <- known_fit(formula, setNames(wave, c(name, "y")), per = per)
    attr(predict(fit, 1, deriv = 1), "unit")
  }
  expect_identical(unit("Years"), "per year")
  expect_identical(unit("year", 10), "per decade")
  expect_identical(unit("yr", 25), "per 25 years")
  expect_identical(unit("day", 7), "per week")
  expect_identical(unit("century", 2), "per 2 centuries")
  expect_identical(unit("age"), "per unit of age")
  expect_identical(unit("time", 1e5), "per 100000 units of time")
  expect_identical(unit("mL", 10), "per 10 mL")
  expect_identical(unit("x"), "per x")
})

test_that("terms see new data in the units that they were fitted in", {
  wave$lag <- as.difftime(wave$x, units = "hours")
  wave$wait <- as.difftime(cos(7 * wave$x), units = "hours")
  fit <- known_fit(
    y ~ as.numeric(lag), wave, adjust = ~ harmonics(lag, 3) + wait
  )
  units(wave$lag) <- units(wave$wait) <- "mins"
  expect_equal(
    predict(fit, wave, interval = "prediction")$estimate, fitted(fit)
  )
})

test_that("`per` must be a positive length that x can measure", {
  expect_rescaled(update(plain, per = 100), 100)
  expect_refusal(update(plain, per = "year"), "`x` is plain numbers")
  expect_refusal(update(plain, per = -1), "`per` must be a positive number")
  expect_refusal(update(plain, per = 1:2), "`per` must be one value")
  expect_refusal(update(plain, per = c(z = 1)), "named after the inputs (`x`)")
})

test_that("integers, tibbles and data.tables are accepted", {
  counts <- data.frame(x = 1:60, y = as.integer(round(100 * wave$y)))
  expected <- predict(gp_deriv(y ~ x, counts))
  expect_identical(expected$x, 1:60)
  expect_identical(predict(gp_deriv(y ~ x, counts), 1.5)$x, 1.5)
  expect_equal(predict(gp_deriv(y ~ x, counts + 0)), expected)
  skip_if_not_installed("tibble")
  skip_if_not_installed("data.table")
  for (convert in list(tibble::as_tibble, data.table::as.data.table)) {
    data <- convert(counts)
    expect_identical(predict(gp_deriv(y ~ x, data), data), expected)
  }
})

test_that("a ts loses its season, unless `adjust` says otherwise", {
  for (frequency in c(2, 4, 7, 12)) {
    time <- 2000 + seq(0, length.out = 60) / frequency
    season <- rep_len(c(5, -3, 1, 0, 2, -4, 3)[seq_len(min(frequency, 7))], 60)
    if (frequency == 12) season <- 3 * cospi(2 * time) + cospi(12 * time)
    noise <- (wave$y - sin(wave$x)) / 10
    series <- ts(2 * time + season + noise, start = 2000, frequency = frequency)
    table <- predict(gp_deriv(series), time(series), deriv = 1)
    expect_equal(table$time, time)
    expect_lt(max(abs(table$estimate - 2)), 0.02)
    expect_output(print(table), "Units: series per year")
  }
  expect_named(coef(gp_deriv(series, adjust = ~0)), c("(Intercept)", "time"))
  monthly <- predict(gp_deriv(series, per = "month"), 2002, deriv = 1)
  expect_equal(monthly$estimate, 2 / 12, tolerance = 0.01)
  expect_refusal(predict(gp_deriv(series), series), "Give time(newdata)")
})

test_that("a ts may be an expression or a value, but only one series", {
  logged <- gp_deriv(log(Nile))
  expect_identical(logged$response, "log(Nile)")
  expect_equal(logged$log_base, exp(1))
  expect_identical(
    predicted(do.call(gp_deriv, list(log(Nile)))), predicted(logged)
  )
  expect_refusal(gp_deriv(EuStockMarkets), "a ts of 4 series")
})
