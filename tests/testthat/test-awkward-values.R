# Data that are dirty, mistyped or misnamed.

wave <- wave_data()

test_that("`na.action` is honoured for every kind of column", {
  wells <- wells_data()
  wells$error <- 0.1
  wells$wind <- cos(7 * wells$x)
  holes <- wells
  holes[cbind(c(3, 10, 20, 30, 40), 1:5)] <- NA
  gone <- c(3L, 10L, 20L, 30L, 40L)
  fit <- known_fit(y ~ x | well, holes, se = error, adjust = ~wind)
  whole <- update(fit, data = wells[-gone, ])
  expect_identical(predict(fit), predict(whole))
  expect_identical(nobs(fit), 85L)
  expect_identical(as.vector(na.action(fit)), gone)
  expect_output(print(fit), "5 (rows|observations)")

  aligned <- update(fit, na.action = na.exclude)
  expect_identical(fitted(aligned)[-gone], fitted(whole))
  results <- list(
    residuals(aligned), predict(aligned)$estimate, simulate(aligned)$sim_1,
    predict(aligned, interval = "prediction")$conf.low
  )
  for (result in results) {
    expect_identical(which(is.na(result)), gone)
  }
  custom <- update(fit, na.action = function(frame) na.exclude(frame))
  expect_identical(na.action(custom), na.action(aligned))
  expect_identical(fitted(custom), fitted(aligned))
  expect_error(update(fit, na.action = na.fail), "missing values")
  expect_refusal(update(fit, na.action = na.pass), "but is NA in row 20")
  expect_refusal(
    known_fit(y ~ x, holes, na.action = NULL), "`y` must be finite, but is NA"
  )
})

test_that("NA in `newdata` gives a row of NA", {
  fit <- known_fit(y ~ x, wave)
  table <- predicted(fit, c(1, NA, 3), interval = "uniform")
  expect_identical(table[-2, ], predicted(fit, c(1, 3), interval = "uniform"))
  expect_true(all(is.na(table[2, ])))
  expect_identical(predict(fit, NA)$estimate, NA_real_)
})

test_that("infinite values, bad logs and negative errors name their rows", {
  wave$y <- exp(wave$y)
  wave$y[c(2, 5, 9)] <- c(NA, 0, -1)
  expect_refusal(
    gp_deriv(log(y) ~ x, wave, subset = -1),
    "`log(y)` must be finite, but is infinite or undefined in rows 5 and 9"
  )
  expect_identical(nobs(gp_deriv(log(y) ~ x, wave, subset = y > 0)), 57L)
  expect_identical(nobs(gp_deriv(log(wave$y) ~ x, wave, subset = y > 0)), 57L)
  expect_refusal(gp_deriv(y ~ x, wave, se = x - 99), "`se` must be zero or")
  expect_refusal(gp_deriv(y ~ x, wave, se = x - 99), "6, 7 and 53 more")
  wave$x[7] <- Inf
  expect_refusal(gp_deriv(y ~ x, wave), "`x` must be finite")
})

test_that("missing-value codes are caught, alone or in a run", {
  coded <- function(rows, code) {
    wave$y[rows] <- code
    wave[60:1, ]
  }
  expect_refusal(gp_deriv(y ~ x, coded(60, -99999)), "`y` is -99999 in row 1,")
  expect_refusal(gp_deriv(y ~ x, coded(20:55, 999999)), "is 999999 in rows 6,")
  expect_refusal(gp_deriv(y ~ x, coded(9, -99.99)), "y[y == -99.99] <- NA")
  accepted <- gp_deriv(
    y ~ x, coded(9, 999), control = gp_control(check_codes = FALSE)
  )
  expect_identical(nobs(accepted), 60L)
})

test_that("real spikes, steps and values of 999 still fit", {
  series <- list(
    spike = replace(wave$y, 30, 5000), step = wave$y + 999 * (wave$x > 5),
    pressure = round(999 + 2 * wave$y), coarse = replace(rep(1000, 60), 9, 999),
    growth = replace(round(999 * 1.3^(1:60 - 55)), 55, 999)
  )
  series$coarse[30] <- 1001
  for (y in series) {
    expect_identical(nobs(gp_deriv(y ~ x, list(x = wave$x, y = y))), 60L)
  }
})

test_that("text and factors are never read as codes", {
  fit <- function(x) gp_deriv(y ~ x, list(x = x, y = 1:3))
  expect_refusal(fit(c("1", "2,5", "3")), "row 2 holds \"2,5\"")
  expect_refusal(fit(c("1", "2,5", "3")), "sub(\",\", \".\", column)")
  expect_refusal(fit(c("1", "2", "n/a")), "row 3 holds \"n/a\"")
  expect_refusal(fit(factor(c(10, 20, 40))), "as.numeric(as.character(column))")
  expect_refusal(fit(rep("2020-01-31", 3)), "as.Date(column")
  expect_refusal(fit(rep("2020-01-31 10:00", 3)), "as.POSIXct(column")
  expect_refusal(fit(c(TRUE, FALSE, NA)), "not of class logical")
  expect_refusal(gp_deriv(factor(y) ~ x, wave), "but is a factor")
})

test_that("a transformed predictor is frozen at the fit", {
  shift <- 2
  formulas <- list(
    y ~ log(x + shift), y ~ scale(x), y ~ I(x - mean(x)), y ~ c(scale(x, 1))
  )
  fits <- lapply(formulas, function(formula) known_fit(formula, wave))
  values <- lapply(formulas, function(formula) c(eval(formula[[3]], wave)))
  shift <- 50
  for (i in seq_along(fits)) {
    label <- deparse(formulas[[i]][[3]])
    exact <- known_dense(values[[i]], wave$y)$predict(values[[i]][7], 1)
    table <- predict(fits[[i]], wave[7, ], deriv = 1)
    expect_equal(table$estimate, exact$mean)
    expect_equal(table[[label]], unclass(values[[i]])[7])
    expect_match(attr(table, "unit"), label, fixed = TRUE)
    expect_identical(predict(fits[[i]], wave$x[7], deriv = 1), table)
  }
})

test_that("any column name works, and none is overwritten", {
  expected <- predicted(known_fit(y ~ x, wave), 1:2, 1)
  for (name in c("sea level", "ann\u00e9e", "{stop()}", "100%d", "estimate")) {
    skip_if(is.na(iconv(name, "UTF-8", "")), "the locale lacks accents")
    data <- setNames(wave, c(name, "y"))
    fit <- known_fit(eval(bquote(y ~ .(as.name(name)))), data)
    table <- predict(fit, setNames(data.frame(1:2), name), 1)
    expect_identical(table$estimate, expected[, "estimate"])
    expect_equal(table[[if (name == "estimate") "estimate.x" else name]], 1:2)
    expect_output(print(table), paste("per unit of", name), fixed = TRUE)
  }
})

test_that("a missing order names a kernel that has it", {
  fit <- gp_deriv(y ~ x, wave)
  expect_refusal(predict(fit, deriv = 5), "such as kernel_matern(nu = 6.5)")
  better <- update(fit, kernel = kernel_matern(nu = 6.5))
  expect_true(is.finite(predict(better, 5, deriv = 5)$estimate))
})

test_that("a misspelt argument or a percentage is an error", {
  fit <- known_fit(y ~ x, wave)
  expect_refusal(gp_deriv(y ~ x, wave, kern = 1), "Unknown argument `kern`")
  expect_refusal(gp_deriv(y ~ x, wave, "eb"), "An argument has no name")
  expect_refusal(predict(fit, new_data = wave), "are `object`, `newdata`,")
  expect_refusal(predict(fit, level = 95), "such as 0.95, not 95")
})
