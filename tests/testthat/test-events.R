# A daily wave: in group "step" it jumps by 4 between rows 120 and 121, and in
# group "wild" row 40 is far out and row 200 less so.
dirty_days <- function(g = c("step", "wild")) {
  truth <- function(x) 3 * sin(x / 40)
  wave <- noisy_curve(truth, 300, 0.2, 299) # nolint: object_usage.
  wave$day <- as.Date("2020-01-01") + wave$x
  added <- list(
    step = 4 * (wave$x >= 120),
    wild = replace(numeric(300), c(40, 200), c(50, -2.5))
  )
  data <- cbind(wave, g = rep(g, each = 300))
  data$y <- data$y + unlist(added[g], use.names = FALSE)
  data
}

test_that("one wild row is named, and leaves the rate alone", {
  data <- noisy_curve(n = 100)
  data$y[40] <- 50
  fit <- gp_deriv(y ~ x, data)
  events <- gp_events(fit)
  expect_equal(
    events[1:3], data.frame(type = "outlier", at = data$x[40], row = 40L)
  )
  expect_near(events$size, 50 - sin(data$x[40]), 0.1)
  expect_near(predict(fit, 2 * pi, 1)$estimate, 1, 0.1)
  expect_output(print(fit), "Outliers: +row 40, left out")
  expect_identical(which(is.na(residuals(fit, "whitened"))), 40L)
  expect_near(augment(fit)$.resid[40], events$size, 0.1)
  expect_near(summary(fit)$diagnostics$residual.sd, 1, 0.1)
  expect_near(sqrt(gp_hyper(fit)$loo[1]), 0.1, 0.02)
})

test_that("a clean fit has no events, and prints none", {
  fit <- gp_deriv(y ~ x, noisy_curve())
  expect_equal(dim(gp_events(fit)), c(0, 5))
  expect_no_match(printed(fit), "Outliers|Steps|Breaks|Adapted|refit")
  expect_null(attr(gp_average(fit), "note"))
})

test_that("events have the rows and dates of the user's data", {
  data <- dirty_days()[600:1, ]
  data$y[2] <- NA
  fit <- gp_deriv(y ~ day | g, data, subset = x != 290)
  events <- gp_events(fit)
  expect_equal(events$g, c("step", "wild", "wild"))
  expect_equal(events$type, c("step", "outlier", "outlier"))
  expect_equal(events$row, 601L - c(121L, 340L, 500L))
  expect_equal(events$at, as.Date("2020-01-01") + c(119.5, 39, 199))
  expect_near(events$size, c(4, 50, -2.5), 0.5)
  expect_output(print(fit), "rows 101 and 261 in group wild, left out")
  expect_output(print(fit), "Steps: +1 in group step")
  expect_output(print(gp_average(fit)), "holds a step in group step")
  alone <- gp_deriv(y ~ day, data, subset = x != 290 & g == "step")
  expect_equal(gp_events(alone), events[1, -1])
  expect_output(print(alone), "Steps: +\\+[34][.0-9]* at 2020-04-29")
})

test_that("new rows are outliers as often as the fitted ones were", {
  data <- noisy_curve(n = 400)
  wild <- seq(10, 400, 25)
  data$y[wild] <- data$y[wild] + c(-3, 3)
  fit <- gp_deriv(y ~ x, data)
  expect_equal(gp_events(fit)$row, wild)
  new <- as.matrix(simulate(fit, 500, seed = 1))
  # Half of a Cauchy lies beyond its scale.
  expect_near(mean(abs(new - sin(data$x)) > 3), 0.04 / 2, 0.002)
  for (level in c(0.8, 0.95, 0.99)) {
    band <- predict(fit, interval = "prediction", level = level)
    held <- mean(band$conf.low < new & new < band$conf.high)
    expect_near(held, level, 0.004)
  }
})

test_that("prediction intervals and simulations follow noise that grows", {
  data <- noisy_curve(function(x) 0 * x, n = 400, sd = 1)
  sd <- 0.05 * 10^(data$x / 10)
  data$y <- sin(data$x) + sd * data$y
  fit <- gp_deriv(y ~ x, data)
  expect_output(print(fit), "Adapted: +the size of the noise varies along x")
  rows <- c(50, 200, 350)
  band <- predict(fit, data$x[rows], interval = "prediction")
  width <- band$conf.high - band$conf.low
  expect_near(width / (3.92 * sd[rows]), rep(1, 3), 0.25)
  new <- as.matrix(simulate(fit, 400, seed = 1))[rows, ]
  expect_near(unname(apply(new, 1, stats::sd)) / sd[rows], rep(1, 3), 0.25)
})

test_that("a warped fit says so, and its candidates are told apart", {
  data <- noisy_curve(function(x) plogis(4 * (x - 4)), 150, 0.05)
  fit <- gp_deriv(y ~ x, data)
  expect_output(print(fit), "smoothness varies along x.*Leading: .* warped,")
  expect_output(print(fit), "times finer in places")
  candidates <- gp_hyper(fit)
  expect_true(anyDuplicated(candidates[c("kernel", "noise")]) > 0)
  expect_false(anyNA(candidates$loo))
  bars <- leading_weights(fit, 1L)
  expect_equal(bars$x, head(candidates$weight, length(bars$x)))
  expect_match(bars$label[1], "warped")
})

test_that("a fit to every few rows says so, and has residuals for those", {
  noise <- withr::with_seed(1, stats::filter(rnorm(640), dnorm(-20:20, 0, 4)))
  data <- data.frame(x = 1:600, y = sin(1:600 / 80) + noise[21:620] / 2)
  fit <- gp_deriv(y ~ x, data)
  stride <- number_after(printed(fit), "one row in")
  expect_gt(stride, 1)
  expect_equal(unique(diff(which(!is.na(residuals(fit, "whitened"))))), stride)
  expect_false(anyNA(c(augment(fit)$.resid, gp_hyper(fit)$loo)))
  expect_near(summary(fit)$diagnostics$residual.sd, 1, 0.1)
  expect_no_warning(ggplot2::ggplot_build(autoplot(fit, type = "diagnostics")))
})

test_that("the plot marks events and does not join the curve across a jump", {
  data <- dirty_days()
  fit <- gp_deriv(y ~ day | g, data, breaks = as.Date("2020-09-01"))
  figure <- autoplot(fit)
  layer <- function(geom, column) {
    layers <- Filter(function(one) {
      inherits(one$geom, geom) && column %in% names(one$data)
    }, figure$layers)
    layers[[1]]$data
  }
  outliers <- layer("GeomPoint", "kind")
  expect_equal(outliers$x, data$day[c(40, 200)])
  expect_equal(outliers$y, c(Inf, data$y[500]))
  expect_equal(nrow(layer("GeomPoint", "opacity")), 598)
  jumps <- layer("GeomVline", "kind")
  expect_equal(jumps$x, data$day[1] + c(119.5, 244, 119.5, 244, 244, 244))
  expect_equal(jumps$kind, c("Step", "Break")[c(1, 2, 1, 2, 2, 2)])
  built <- ggplot2::ggplot_build(figure)$data
  lines <- vapply(lapply(figure$layers, `[[`, "geom"), inherits, NA, "GeomLine")
  for (line in built[lines]) {
    rises <- tapply(line$y, line$group, function(y) max(0, abs(diff(y))))
    expect_lt(max(rises), 0.2)
  }
})

test_that("`cutoff`, `adapt` and `breaks` are refused with a reason", {
  data <- transform(noisy_curve(), z = cos(7 * x))
  refused <- function(text, ..., formula = y ~ x) {
    expect_refusal(gp_deriv(formula, data, ...), text)
  }
  refused("`cutoff` must be", cutoff = -1)
  refused("`cutoff` calls fast variation noise", cutoff = 1, noise = "none")
  refused("`cutoff` needs a stationary", cutoff = 1, kernel = kernel_sobolev())
  refused("`cutoff` needs one input", cutoff = 1, formula = y ~ x + z)
  refused("`adapt` must be TRUE, FALSE or some of", adapt = "jumps")
  refused("\"eb\" has none", adapt = TRUE, method = "eb")
  refused("needs one input", adapt = "steps", formula = y ~ x + z)
  refused("`breaks` needs one input", breaks = 1, formula = y ~ x + z)
  refused("12 is outside 0 to 10", breaks = c(5, 12))
  refused("0 is outside 0 to 10", breaks = 0)
  refused("leaves 2 before 0.10", breaks = 0.1)
  refused("leaves 1 between 5 and 5.10", breaks = c(5, 5.1))
  refused("leaves 1 from 10 on", breaks = 10)
})

test_that("a break is used by the groups whose data it parts", {
  data <- dirty_days("step")
  data$g <- ifelse(data$x < 100, "early", "late")
  given <- function(day) gp_deriv(y ~ day | g, data, breaks = as.Date(day))
  fit <- given("2020-09-01")
  alone <- gp_deriv(y ~ day, data, subset = g == "early")
  expect_equal(gp_average(fit)$estimate[1], gp_average(alone)$estimate)
  expect_output(print(fit), "Breaks: +at 2020-09-01")
  expect_refusal(given("2021-09-01"), "2021-09-01 is outside the range of")
  expect_warning(given("2020-01-02"), "early.*leaves 1 before 2020-01-02")
})

test_that("a surface names its outlier, and its map marks it", {
  data <- expand.grid(u = seq(0, 2, 0.2), v = seq(0, 1, 0.2))
  data$z <- sin(2 * data$u) + data$v + withr::with_seed(1, rnorm(66, sd = 0.02))
  data$z[30] <- 5
  fit <- gp_deriv(z ~ u + v, data)
  expect_output(print(fit), "Outliers: +row 30,")
  layers <- lapply(autoplot(fit)$layers, `[[`, "data")
  marks <- Filter(function(layer) "kind" %in% names(layer), layers)[[1]]
  expect_equal(c(marks$x, marks$y), c(data$u[30], data$v[30]))
})

test_that("a step's coefficient does not displace those of `adjust`", {
  data <- transform(dirty_days("step"), odd = x %% 2)
  fit <- gp_deriv(I(y + odd) ~ x, data, adjust = ~odd)
  terms <- summary(fit)$coefficients
  expect_near(terms$estimate[terms$term == "odd"], 1, 0.1)
  expect_near(sd(augment(fit)$.resid), 0.2, 0.03)
})
