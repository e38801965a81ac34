test_that("print() gives the model, dropped rows and the latest rate", {
  data <- noisy_curve(function(x) x^2 / 4)
  data$day <- as.Date("2020-01-01") + 0:119
  data$y[c(3, 9)] <- NA
  fit <- gp_deriv(y ~ day, data, per = "week")
  text <- printed(fit)
  expect_match(text, "118 rows, 2 more dropped")
  expect_match(text, "per week at 2020-04-29")
  expect_match(text, "^[^\n]*\nMean rate: .* from 2020-01-01 to 2020-04-29")
  expect_near(number_after(text, "Mean rate:"), 25 * 7 / 119, 0.02)
  expect_near(number_after(text, "Latest:"), 5 * 70 / 119, 0.15)
  expect_false(grepl("lambda", text))
  expect_lte(length(capture.output(fit)), 12)
  expect_error(print(fit, digits = 0), "`digits` must be")
})

test_that("print() gives lambda for empirical Bayes", {
  fit <- gp_deriv(y ~ x, noisy_curve(), method = "eb")
  best <- gp_hyper(fit)[1, ]
  expect_near(number_after(printed(fit), "lambda =") / best$lambda, 1, 0.01)
  expect_near(number_after(printed(fit), "sigma2 =") / best$sigma2, 1, 0.01)
  groups <- fixed_fit(noisy_lines(c(a = 1, b = 2)), y ~ x | g)
  expect_output(print(groups), "mean .*latest .*lambda +sigma2\n *a +1.0")
})

test_that("few digits do not round a date into the next year", {
  withr::local_options(digits = 3)
  data <- transform(noisy_curve(n = 105), x = 2015 + (1:105 - 0.5) / 12)
  fit <- gp_deriv(y ~ x, data)
  expect_output(print(fit), "at 2023.71 ")
  expect_output(print(gp_average(fit)), "2015.04 2023.71")
  expect_output(print(predict(fit, 2023.708)), "2023.71")
})

test_that("the response's unit reaches print(), tables and plots", {
  fit <- gp_deriv(y ~ x, transform(noisy_curve(), x = .Date(x)))
  fit$response_unit <- "mm"
  expect_output(print(fit), "Mean rate: +[^ ]+ mm per day")
  expect_output(print(predict(fit, .Date(1), 0:1)), "Units: mm; mm per day")
  titles <- levels(autoplot(fit)$layers[[1]]$data$panel)
  expect_equal(titles, c("y (mm)", "Rate (mm per day)"))
})

test_that("print() gives a logarithm's rate as a percentage", {
  data <- noisy_curve(function(x) 2^x, sd = 1e-4)
  expect_output(print(gp_deriv(log10(y) ~ x, data)), "change of \\+100% per")
  data$g <- 1:2
  expect_output(print(gp_deriv(log(1 / y) ~ x | g, data)), "1 +-50% ")
})

test_that("print() describes fits that have no single rate", {
  rough <- gp_deriv(y ~ x, noisy_curve(),
    kernel = kernel_matern(c(0.5, 1.5)), method = "eb", select = "loo",
    noise = "white"
  )
  expect_output(print(rough), "2 kernels and 1 noise model by leave-one-out")
  expect_output(print(rough), "has no derivative")
  expect_output(print(surface_fit()), "z ~ u \\+ v")
})

test_that("print() counts the groups' statuses", {
  expect_output(print(fit_with_failure()), "2 ok, 1 failed\n +b: failed")
  many <- gp_deriv(y ~ x | g, noisy_lines(setNames(1:9, letters[1:9])))
  expect_output(print(many), "and 5 more")
  expect_lte(length(capture.output(many)), 12)
})

test_that("a dominant cycle is named with the term that sets it aside", {
  air <- data.frame(`the year` = c(time(co2)), y = c(co2), check.names = FALSE)
  expect_match(
    printed(gp_deriv(y ~ `the year`, air)),
    "adjust = ~ harmonics(`the year`, period = 1, k = 2)",
    fixed = TRUE
  )
  expect_false(grepl("cycle", printed(gp_deriv(co2))))
  expect_false(grepl("cycle", printed(gp_deriv(y ~ x, noisy_curve()))))
})

test_that("a cycle's period is a word if it can be, and stays in phase", {
  daily <- noisy_curve(function(x) sin(2 * pi * x), n = 241)
  daily$x <- as.POSIXct("2020-01-01", "UTC") + 86400 * daily$x
  expect_output(print(gp_deriv(y ~ x, daily)), "period = \"day\", k = 1")
  tide <- noisy_curve(function(x) sin(2 * pi * x / 12.4206), 5001, to = 5000)
  text <- printed(gp_deriv(y ~ x, tide, noise = "white", method = "eb"))
  expect_near(5000 / number_after(text, "period ="), 5000 / 12.4206, 0.05)
})

test_that("summary() shows the correlation that white noise leaves", {
  noise <- withr::with_seed(1, c(arima.sim(list(ar = 0.6), 400)))
  data <- data.frame(x = 1:400, y = noise)[withr::with_seed(1, sample(400)), ]
  stiff <- kernel_matern(lengthscale = 1000)
  checks <- function(noise) {
    summary(gp_deriv(y ~ x, data, kernel = stiff, noise = noise))$diagnostics
  }
  expect_warning(white <- checks("white"), class = "gpderiv_contradiction")
  expect_near(white$autocorrelation, 0.6, 0.1)
  expect_near(checks("ar1")$autocorrelation, 0, 0.1)
  expect_near(checks("ar1")$residual.sd, 1, 0.05)
})

test_that("summary() names the noise models that were screened out", {
  found <- summary(gp_deriv(y ~ x, wave_data(1000)))
  expect_identical(found$screened$noise, c(
    "ar1", "wandering", "longmemory", "smooth", "oscillating"
  ))
  expect_output(print(found), "Screened out:.*ar1")
  told <- summary(gp_deriv(y ~ x, wave_data(), noise = "ar1"))
  expect_false(any(grepl("Screened", capture.output(told))))
})

test_that("a summary prints its tables, cut short for many groups", {
  found <- summary(fit_with_failure())
  expect_equal(found$diagnostics$g, c("a", "c"))
  expect_equal(sum(found$candidates$weight, na.rm = TRUE), 2)
  expect_output(print(found), "Candidates.*Coefficients.*autocorrelation")
  expect_output(print(found), "prior mean +x .*slope is not the rate")
  expect_error(summary(fixed_fit(noisy_curve()), lvl = 1), "Unknown argument")
})

test_that("print() gives the time scale and counts the trend alone apart", {
  data <- transform(noisy_curve(), day = .Date(10 * x), year = x)
  fit <- gp_deriv(y ~ day, data)
  text <- printed(fit)
  expect_match(text, "Time scale: [^\n]* days\n")
  expect_equal(number_after(text, "about"), signif(glance(fit)$resolution, 2))
  expect_match(text, paste(length(fit$kernels) - 1, "kernels or none"))
  expect_output(print(gp_deriv(y ~ year, data, cutoff = 2)), "; cutoff 2 years")
})

test_that("the cutoff that print() offers selects the other reading", {
  data <- noisy_curve(function(x) 0 * x, 600, 0.2, 599)
  data$time <- as.POSIXct("2020-01-01", "UTC") + 600 * data$x
  ripple <- sin(data$x / 3)
  for (followed in c(FALSE, TRUE)) {
    slow <- if (followed) data$x / 600 else 3 * sin(data$x / 100)
    kept <- function(fit) coef(lm(fitted(fit) - slow ~ ripple))[[2]]
    both <- transform(data, y = y + slow + ripple)
    fit <- gp_deriv(y ~ time, both)
    typed <- sub(".*cutoff = ", "", printed(fit))
    other <- gp_deriv(y ~ time, both, cutoff = eval(str2lang(typed)))
    expect_output(print(fit), if (followed) "  or cutoff" else "To follow it")
    shares <- c(kept(fit), kept(other))
    expect_near(shares, as.numeric(c(followed, !followed)), 0.15)
  }
})

test_that("a cutoff is written as the user would type it", {
  days <- new_input(Sys.Date(), "day")
  expect_identical(cutoff_text(380, days), "\"year\"")
  expect_identical(cutoff_text(152, days), "as.difftime(150, units = \"days\")")
  expect_identical(cutoff_text(0.0123, new_input(1, "x")), "0.012")
})
