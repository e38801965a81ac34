wave <- wave_data()

test_that("variables come from the data, a list or the formula's environment", {
  expected <- known_dense(wave$x, wave$y)$predict(1:3, 1)$mean
  along <- wave$x
  height <- wave$y
  fits <- list(
    known_fit(y ~ x, wave), known_fit(y ~ x, as.list(wave)),
    known_fit(height ~ along), known_fit(wave$y ~ wave$x),
    known_fit(`environment<-`(height ~ along, NULL))
  )
  for (fit in fits) {
    expect_equal(predict(fit, 1:3, deriv = 1)$estimate, expected)
  }
})

test_that("`se` is a column, an expression, one number or NULL", {
  wave$error <- seq(0, 0.5, length.out = 60)
  estimate <- function(fit) predict(fit, 1:3)$estimate
  dense <- function(se) known_dense(wave$x, wave$y, se)$predict(1:3, 0)$mean
  nothing <- NULL
  expect_equal(estimate(known_fit(y ~ x, wave, se = error)), dense(wave$error))
  expect_equal(
    estimate(known_fit(y ~ x, wave, se = 2 * error)), dense(2 * wave$error)
  )
  expect_equal(estimate(known_fit(y ~ x, wave, se = 0.3)), dense(0.3))
  expect_equal(estimate(known_fit(y ~ x, wave, se = nothing)), dense(0))
  expect_refusal(known_fit(y ~ x, wave, se = 1:2), "each of the 60 rows, not 2")
})

test_that("`subset` picks rows as it does in lm()", {
  expected <- predicted(known_fit(y ~ x, wave[11:60, ]))
  fits <- list(
    known_fit(y ~ x, wave, subset = x > x[10]),
    known_fit(y ~ x, wave, subset = -(1:10)),
    known_fit(y ~ x, wave, subset = as.character(11:60)),
    known_fit(y ~ x, wave, subset = rep(c(NA, TRUE), c(10, 50)))
  )
  for (fit in fits) {
    expect_identical(predicted(fit), expected)
  }
  expect_refusal(known_fit(y ~ x, wave, subset = 61), "`subset` must be")
  expect_refusal(known_fit(y ~ x, wave, subset = c(TRUE, FALSE)), "60 rows")
  expect_refusal(known_fit(y ~ x, wave, subset = x > 99), "no rows to fit")
})

test_that("formulas that mean something else are refused", {
  wave$z <- wave$x^2
  expect_refusal(gp_deriv(~x, wave), "two-sided formula such as y ~ x")
  expect_refusal(gp_deriv("y ~ x", wave), "not \"y ~ x\"")
  expect_refusal(gp_deriv(y ~ x * z, wave), "cannot use `x * z`")
  expect_refusal(gp_deriv(y ~ ., wave), "cannot use `.`")
  expect_refusal(gp_deriv(y ~ 1, wave), "cannot use `1`")
  expect_refusal(gp_deriv(y ~ x | z * x, wave), "variables with `+`")
  expect_refusal(gp_deriv(y ~ x + x, wave), "uses `x` twice")
  expect_refusal(gp_deriv(y ~ cbind(x, z), wave), "60 rows, not 120")
  expect_refusal(gp_deriv(y ~ date, wave), "`date` was not found. The columns")
  expect_refusal(gp_deriv(y ~ log(nil), wave), "Cannot compute `log(nil)`")
  expect_refusal(gp_deriv(y ~ as.list(x), wave), "must be a vector")
  expect_refusal(gp_deriv(y ~ x, as.matrix(wave)), "`data` must be a data")
})

test_that("other models' terms point to what does their job here", {
  wave$weekday <- rep_len(c("Mon", "Tue", "Wed"), 60)
  for (formula in c(y ~ poly(x, 2), y ~ s(x), y ~ splines::ns(x, 3))) {
    expect_refusal(gp_deriv(formula, wave), "predictor alone, as in y ~ x")
  }
  expect_refusal(gp_deriv(y ~ x, wave, adjust = ~ s(x)), "splines::ns(z, 4)")
  expect_refusal(gp_deriv(y ~ x, wave, weights = x), "known error as `se`")
  expect_refusal(gp_deriv(y ~ x + weekday, wave), "`adjust = ~ weekday`")
  expect_refusal(gp_deriv(y ~ weekday + x, wave), "`| weekday`")
  wave$weekday <- factor(rep_len(1:7, 60))
  expect_refusal(gp_deriv(y ~ x + weekday, wave), "as.character(column)")
  expect_refusal(gp_deriv(y ~ x + weekday, wave), "`adjust = ~ weekday`")
})

test_that("a function that a saved fit needs is named when it is missing", {
  assign("my_scale", function(x) x / 2, globalenv())
  fit <- known_fit(y ~ I(1 + my_scale(x)), wave)
  expected <- predict(fit, 4)
  rm("my_scale", envir = globalenv())
  expect_refusal(predict(fit, 4), "needs the function my_scale(), which is")
  expect_identical(predict(fit, list(`I(1 + my_scale(x))` = 3)), expected)
  expect_output(print(fit), "my_scale")
})

test_that("settings that are unknown or contradict each other are refused", {
  fit <- function(...) gp_deriv(y ~ x, wave, ...)
  prior <- list(sigma2 = prior_inv_gamma(20, 1))
  expect_refusal(fit(trend = "lin"), "`trend` must be \"none\", \"constant\"")
  expect_refusal(fit(noise = "ar2"), "`noise` must be")
  expect_refusal(fit(method = "ml"), "`method` must be \"bayes\" or \"eb\"")
  expect_refusal(fit(select = "loo"), "Add `method = \"eb\"`")
  expect_refusal(fit(sigma2 = -1), "a non-negative number (to fix it)")
  expect_refusal(fit(control = list(tol = 0)), "must come from gp_control()")
  expect_refusal(fit(na.action = 1), "`na.action` must be a function")
  expect_refusal(fit(prior = prior$sigma2), "`prior` must be a list that names")
  expect_refusal(fit(prior = prior, method = "eb"), "`prior` needs `method")
  expect_refusal(fit(prior = prior, sigma2 = 1), "both fixed and given a")
  expect_refusal(fit(noise = "none", sigma2 = 1), "so drop `sigma2`")
  expect_refusal(fit(sigma2 = 0, lambda = 1), "`sigma2 = 0` makes lambda 0")
  expect_refusal(
    fit(lambda = 1, sigma2 = 1, kernel = kernel_se(variance = 1)),
    "cannot all be fixed"
  )
  expect_refusal(
    gp_deriv(Volume ~ Girth + Height, trees, noise = "ar1"), "needs one input"
  )
})

test_that("a fit knows the base of a logged response", {
  wave$y <- exp(wave$y)
  base <- function(formula) known_fit(formula, wave)$log_base
  expect_identical(base(y ~ x), NA_real_)
  expect_equal(base(log(y) ~ x), exp(1))
  expect_equal(base(log2(y) ~ x), 2)
  expect_equal(base(log(base = 10, y) ~ x), 10)
})

test_that("x and y are not copied", {
  skip_if_not(capabilities("profmem"))
  stored <- gp_deriv(y ~ x, wave)$series[[1]]$data
  withr::defer(lapply(wave, untracemem))
  expect_identical(lapply(stored[1:2], tracemem), lapply(wave, tracemem))
})

test_that("an `if` may choose whether there are known errors", {
  data <- transform(wave_data(), error = 0.2)
  rates <- function(fit) predict(fit, 1:3, deriv = 1)$estimate
  fit <- function(known) gp_deriv(y ~ x, data, se = if (known) error)
  expect_identical(rates(fit(FALSE)), rates(gp_deriv(y ~ x, data)))
  expect_identical(rates(fit(TRUE)), rates(gp_deriv(y ~ x, data, se = error)))
})
