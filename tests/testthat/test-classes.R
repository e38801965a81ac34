# Other packages' classes, each against the dense answer for its bare meaning.

wave <- wave_data()
dense_rate <- function(at, se = 0, rows = 1:60) {
  known_dense(wave$x[rows], wave$y[rows], se)$predict(at, 1)$mean
}
rate_of <- function(fit, at) predict(fit, at, deriv = 1)$estimate
unit_of <- function(fit) attr(predict(fit, deriv = 1), "unit")
with_units <- function(x, unit) units::set_units(x, unit, mode = "standard")

test_that("durations, periods and hms are lengths of time", {
  # Without a zone, loading lubridate asks the system for one.
  withr::local_timezone("UTC")
  skip_if_not_installed("lubridate")
  skip_if_not_installed("hms")
  wave$day <- .Date(wave$x)
  weeks <- list(lubridate::dweeks(1), lubridate::weeks(1), hms::hms(days = 7))
  for (week in weeks) {
    fit <- known_fit(y ~ day, wave, per = week)
    expect_equal(rate_of(fit, .Date(3)), 7 * dense_rate(3))
    expect_identical(unit_of(fit), "per week")
    expect_equal(harmonics(wave$day, week), harmonics(wave$x, 7))
    expect_refusal(known_fit(y ~ x, wave, per = week), "is a length of time")
  }
  for (convert in c(lubridate::dseconds, lubridate::seconds, hms::hms)) {
    wave$lag <- convert(wave$x)
    fit <- known_fit(y ~ lag, wave, per = "minute")
    expect_equal(rate_of(fit, lubridate::dminutes(0.05)), 60 * dense_rate(3))
    expect_equal(gp_average(fit, to = convert(4))$to, .difftime(4, "secs"))
    expect_refusal(predict(fit, 3), "must be a difftime")
  }
  fit <- known_fit(y ~ as.numeric(lag), wave)
  expect_equal(rate_of(fit, lubridate::seconds(3)), dense_rate(3))
})

test_that("a `units` predictor converts `newdata`, ranges and `per`", {
  skip_if_not_installed("units")
  wave$t <- with_units(wave$x, "h")
  fit <- known_fit(y ~ t, wave)
  expect_equal(rate_of(fit, with_units(120, "min")), dense_rate(2))
  expect_equal(rate_of(fit, as.difftime(120, units = "mins")), dense_rate(2))
  expect_identical(predict(fit)$t, wave$t)
  expect_identical(unit_of(fit), "per hour")
  expect_equal(
    rate_of(update(fit, per = "day"), wave$t), 24 * dense_rate(wave$x)
  )
  expect_equal(gp_average(fit, with_units(60, "min"))$from, with_units(1, "h"))
  expect_refusal(predict(fit, 2), "must be a units vector")
  expect_refusal(predict(fit, with_units(2, "m")), "converted to the h of `t`")
  expect_no_error(capture.output(print(fit), summary(fit), gp_peak(fit)))
  expect_no_error(ggplot2::ggplot_build(plot(fit)))

  wave$t <- with_units(wave$x, "degC")
  fit <- known_fit(y ~ t, wave, per = with_units(10, "K"))
  expect_equal(rate_of(fit, with_units(275.15, "K")), 10 * dense_rate(2))
  wave$t <- with_units(wave$x, "mg/L")
  expect_identical(unit_of(known_fit(y ~ t, wave)), "per (mg/L)")
  plain <- known_fit(y ~ x, wave)
  expect_refusal(predict(plain, wave$t), "must be numeric")
  expect_refusal(update(plain, per = wave$t[1]), "`per` is in mg/L, but")
})

test_that("`se` and `adjust` are converted to the units of the fit", {
  skip_if_not_installed("units")
  wave$level <- with_units(wave$y, "m")
  wave$error <- with_units(rep(300, 60), "mm")
  fit <- known_fit(level ~ x, wave, se = error)
  expect_equal(rate_of(fit, 2), dense_rate(2, 0.3))
  expect_identical(fit$response_unit, "m")
  expect_null(update(fit, log(exp(y)) ~ x, se = NULL)$response_unit)
  expect_equal(
    predicted(fit, list(x = 2, error = with_units(30, "cm")), 0, "prediction"),
    predicted(known_fit(y ~ x, wave, se = 0.3), 2, 0, "prediction")
  )
  expect_refusal(update(fit, y ~ x), "Give both a unit, or neither")
  expect_refusal(update(fit, se = with_units(1, "s")), "cannot be converted")

  warmth <- known_fit(with_units(y, "degC") ~ x, wave, se = with_units(1, "K"))
  expect_equal(rate_of(warmth, 2), dense_rate(2, 1))

  wave$tide <- with_units(cos(7 * wave$x), "m")
  fit <- known_fit(y ~ x, wave, adjust = ~tide)
  wave$tide <- with_units(wave$tide, "cm")
  expect_equal(augment(fit, newdata = wave)$.fitted, fitted(fit))
})

test_that("a response may be a length of time", {
  wave$wait <- as.difftime(wave$y, units = "hours")
  fit <- known_fit(wait ~ x, wave, se = as.difftime(18, units = "mins"))
  expect_equal(rate_of(fit, 2), dense_rate(2, 0.3))
  expect_identical(fit$response_unit, "hours")
})

test_that("settings refuse a classed number by name", {
  skip_if_not_installed("units")
  skip_if_not_installed("bit64")
  two <- with_units(2, "h")
  expect_refusal(kernel_matern(lengthscale = two), "class units")
  expect_refusal(gp_deriv(y ~ x, wave, sigma2 = two), "class units")
  expect_refusal(bounds(two, 2 * two), "class units")
  expect_refusal(harmonics(1:3, 1, bit64::as.integer64(2)), "class integer64")
})

test_that("integer64 is read as its numbers, and long identifiers stay apart", {
  skip_if_not_installed("bit64")
  long <- bit64::as.integer64
  counts <- data.frame(x = -29:30, y = round(100 * wave$y), e = 1:2)
  counts$y[7] <- NA
  expected <- known_fit(y ~ x, counts, se = e, per = 2, subset = 3:60)
  fit <- known_fit(
    long(y) ~ long(x), counts, se = long(e), per = long(2), subset = long(3:60)
  )
  expect_identical(predicted(fit, -3, 1), predicted(expected, long(-3), 1))
  for (first in c("-5", "9007199254740992")) {
    wave$id <- long(first) + rep(0:1, 30)
    fit <- known_fit(y ~ x | id, wave)
    odd <- c(TRUE, FALSE)
    exact <- c(dense_rate(2, 0, odd), dense_rate(2, 0, !odd))
    expect_equal(rate_of(fit, 2), exact)
    expect_equal(rate_of(fit, list(x = 2, id = wave$id[2])), exact[2])
    contrast <- gp_contrast(fit, wave$id[2], wave$id[1], newdata = 2)
    expect_equal(contrast$estimate, diff(exact))
  }
})

test_that("a column read from a file works before its package is loaded", {
  skip_if_not_installed("bit64")
  skip_if_not_installed("callr")
  skip_if_not(
    file.exists(system.file("Meta", "package.rds", package = "gpderiv")),
    "a new process needs the installed package"
  )
  data <- list(x = bit64::as.integer64(1:60), y = wave$y)
  x <- callr::r(function(data) {
    predict(gpderiv::gp_deriv(y ~ I(2 * x), data))[[1]]
  }, list(data))
  expect_equal(as.vector(x), 2 * 1:60)
})

test_that("a code that a labelled column declares missing is missing", {
  skip_if_not_installed("haven")
  coded <- function(values, row) {
    haven::labelled_spss(replace(values, row, -88), na_values = -88)
  }
  data <- list(
    y = coded(wave$y, 5), x = coded(wave$x, 6), e = coded(rep(0.3, 60), 7),
    g = coded(rep(1, 60), 8)
  )
  for (formula in c(y ~ x | g, I(y + 0) ~ x | g)) {
    fit <- known_fit(formula, data, se = e)
    expect_identical(nobs(fit), 56L)
    expect_equal(
      rate_of(fit, coded(c(2, 3), 2)), c(dense_rate(2, 0.3, -5:-8), NA)
    )
  }
  elsewhere <- data$y
  expect_identical(nobs(known_fit(I(2 * elsewhere) ~ x, wave)), 59L)
})

test_that("yearmon and yearqtr are years, and zoo series are as a ts", {
  skip_if_not_installed("zoo")
  for (series in list(nottem, UKgas, Nile)) {
    fit <- known_fit(zoo::as.zoo(series))
    expect_equal(predicted(fit, NULL, 1), predicted(known_fit(series), NULL, 1))
    expect_identical(unit_of(fit), "per year")
    expect_equal(predict(fit)$time, zoo::index(zoo::as.zoo(series)))
  }
  data <- data.frame(month = zoo::as.yearmon(2000 + 0:59 / 12), y = wave$y)
  fit <- known_fit(y ~ month, data, per = "month")
  exact <- known_dense(2000 + 0:59 / 12, wave$y)$predict(2002.25, 1)$mean / 12
  for (at in list(data$month[28], zoo::as.yearqtr("2002 Q2"), 2002.25)) {
    expect_equal(rate_of(fit, at), exact)
  }
  expect_refusal(predict(fit, as.Date("2002-04-01")), "must be a yearmon")
  expect_no_error(capture.output(print(fit), summary(fit), gp_peak(fit)))
  expect_no_error(ggplot2::ggplot_build(plot(fit)))
})

test_that("zoo and xts series are fitted against their index", {
  skip_if_not_installed("xts")
  time <- .POSIXct(wave$x, "UTC")
  for (series in list(zoo::zoo(wave$y, time), xts::xts(wave$y, time))) {
    fit <- known_fit(series)
    expect_equal(rate_of(fit, .POSIXct(2, "UTC")), dense_rate(2))
    expect_identical(fitted(known_fit(series ~ time(series))), fitted(fit))
    expect_refusal(predict(fit, series), "Give time(newdata)")
    expect_refusal(gp_deriv(merge(series, series)), "a zoo of 2 series")
    late <- zoo::zoo(wave$x, time + 1)
    expect_refusal(gp_deriv(series ~ late), "series at different times")
  }
})
