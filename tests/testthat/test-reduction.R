# The default `tol` keeps means within 0.01 posterior sd and sds within 1%.

source(system.file("bench", "hard-series.R", package = "gpderiv"), local = TRUE)

for (name in names(hard_series)) {
  test_that(paste("the default is near exact:", name), {
    withr::local_seed(1)
    errors <- reduction_errors(hard_series[[name]](1000))
    expect_lt(max(errors[c("mean", "sd")]), 0.01)
  })
}

test_that("reduced fits agree with the dense formula on all the rows", {
  withr::local_seed(1)
  data <- hard_case(runif(1200))[[2]]
  at <- c(0, 0.123, 0.5, 0.98)
  cases <- list(
    list(kernel_matern(2.5), function(scale) dense_matern(2.5, scale)),
    list(kernel_matern(3), function(scale) dense_matern(3, scale)),
    list(kernel_se(), dense_se)
  )
  for (case in cases) {
    fit <- gp_deriv(y ~ x, data, kernel = case[[1]], noise = "white")
    expect_lt(summary(fit)$candidates$nodes, 300)
    expect_lt(summary(fit)$candidates$error, 0.01)
    fit <- update(fit, method = "eb")
    hyper <- gp_hyper(fit)
    dense <- dense_fit(
      data$x, data$y, case[[2]](hyper$lengthscale), hyper$variance,
      dense_noise(data$x, hyper)
    )
    expect_posterior(predict(fit, at, 0:2), dense$predict(at, 0:2), 0.01)
    expect_near(hyper$logLik, dense$logLik, 0.01)
  }
})

# Fits by default and with `tol = 0`, expects the two to agree, and returns what
# the default stored.
shortcut <- function(arguments, at = 0:100 / 100, deriv = 0:1) {
  run <- function(...) {
    fit <- do.call(gp_deriv, c(arguments, list(control = gp_control(...))))
    list(fit = fit, found = predict(fit, at, deriv, "none"))
  }
  quick <- run()
  exact <- run(tol = 0)
  expected <- list(mean = exact$found$estimate, sd = exact$found$std.error)
  expect_posterior(quick$found, expected, 0.01)
  c(quick$fit$series[[1]]$posterior, exact_log_lik = c(logLik(exact$fit)))
}

# The points that the heaviest component was solved on.
main_support <- function(posterior) {
  components <- posterior$components
  posterior$supports[[components$support[which.max(components$weight)]]]
}

test_that("a long series under white noise is reduced to bins", {
  withr::local_seed(1)
  support <- main_support(shortcut(hard_case(runif(3000))))
  expect_lt(length(support$x), 300)
  expect_equal(sum(support$weight), 3000)
})

test_that("a long series' noise can be fitted once and folded into weights", {
  skip_on_cran()
  withr::local_seed(1)
  cases <- list(
    ar1 = hard_case(runif(1e5), noise = function(x) 0.3 * ar1_noise(x, 0.6)),
    white = hard_series[["varying se"]](60000)
  )
  for (noise in names(cases)) {
    settings <- list(kernel = kernel_matern(2.5), noise = noise, adapt = FALSE)
    support <- main_support(shortcut(c(cases[[noise]], settings)))
    expect_true(support$folded)
    expect_lt(length(support$x), 1000)
  }
})

test_that("the screen rules out correlation as the exact search does", {
  skip_on_cran()
  withr::local_seed(1)
  case <- hard_case(runif(20000), kernel = kernel_matern(2.5), adapt = FALSE)
  posterior <- shortcut(case)
  expect_true("ar1" %in% posterior$screened)
})

test_that("the screen does not hide a slow random walk", {
  withr::local_seed(1)
  noise <- function(x) cumsum(rnorm(x, sd = 1 / 60)) + rnorm(x, sd = 0.2)
  case <- hard_case(0:899 / 899, function(x) sin(7 * x) + x^2, noise)
  expect_true(any(shortcut(case)$candidates$noise != "white"))
})

test_that("a large surface reaches the optimum from a few of its rows", {
  skip_on_cran()
  withr::local_seed(1)
  data <- data.frame(u = runif(1200), v = runif(1200))
  data$z <- sin(6 * data$u) * cos(3 * data$v) + rnorm(1200, sd = 0.2)
  arguments <- list(z ~ u + v, data, kernel = kernel_se(), method = "eb")
  posterior <- shortcut(arguments, data[1:20, ], c(u = 1))
  expect_near(posterior$candidates$logLik, posterior$exact_log_lik, 1e-3)
})

test_that("one more row with a known error changes little", {
  withr::local_seed(7)
  se <- 10^runif(5001, -1.2, -0.2)
  noise <- function(x) rnorm(x, sd = se) + 0.057 * ar1_noise(x, 0.99)
  data <- cbind(hard_case(0:5000 / 5000, noise = noise)[[2]], se)
  rates <- lapply(5000:5001, function(n) {
    predict(gp_deriv(y ~ x, data[1:n, ], se = se), 1:49 / 50, 1)
  })
  before <- list(mean = rates[[1]]$estimate, sd = rates[[1]]$std.error)
  expect_posterior(rates[[2]], before, 0.1)
  expect_lt(sqrt(mean((before$mean - 6 * cos(6 * rates[[1]]$x))^2)), 0.5)
})

test_that("the default finds AR(1) noise in a long series", {
  withr::local_seed(1)
  x <- 1:50000 / 50000
  data <- hard_case(x, noise = function(x) 0.3 * ar1_noise(x, 0.6))[[2]]
  fit <- gp_deriv(y ~ x, data)
  hyper <- gp_hyper(fit)[1, ]
  expect_identical(hyper$noise, "ar1")
  expect_near(exp(-x[1] / hyper$timescale) * hyper$share, 0.6, 0.02)
  rate <- predict(fit, 0:10 / 10, deriv = 1)
  expect_lt(max(abs(rate$estimate - 6 * cos(6 * rate$x)) / rate$std.error), 3)
})

test_that("a rough curve does not stand in for strong AR(1) noise", {
  withr::local_seed(1)
  x <- 1:4000 / 4000
  for (cycles in c(1, 6, 24)) {
    curve <- function(x) sin(2 * pi * cycles * x)
    data <- hard_case(x, curve, function(x) 0.3 * ar1_noise(x, 0.9))[[2]]
    rate <- predict(gp_deriv(y ~ x, data), 0:200 / 200, deriv = 1)
    misfit <- rate$estimate / (2 * pi * cycles) - cos(2 * pi * cycles * rate$x)
    expect_lt(sqrt(mean(misfit^2)), 0.3)
  }
})

test_that("fitted values of a long series are those of predict()", {
  withr::local_seed(1)
  fit <- do.call(gp_deriv, hard_series[["datum step"]](30000))
  rows <- seq(1, 30000, 97)
  curve <- predict(fit)[rows, ]
  step <- coef(fit)[[3]] * (curve$x > 0.437)
  errors <- (fitted(fit)[rows] - curve$estimate - step) / curve$std.error
  expect_lt(max(abs(errors)), 1e-4)
})

test_that("many adjust terms can wait until the peak is found", {
  skip_on_cran()
  withr::local_seed(1)
  curve <- function(x) sin(3000 * x) + sin(2000 * pi * x)
  noise <- function(x) 0.3 * ar1_noise(x, 0.9)
  errors <- reduction_errors(c(
    hard_case(1:21000 / 21000, curve, noise, kernel = kernel_matern(2.5)),
    list(adjust = ~ harmonics(x, 0.001, k = 4), noise = "ar1")
  ))
  expect_lt(max(errors[c("mean", "sd")]), 0.01)
})

test_that("a banded factorisation gives the dense answer", {
  withr::local_seed(1)
  data <- hard_case(runif(400), function(x) sin(200 * x))[[2]]
  fit <- gp_deriv(
    y ~ x, data,
    kernel = kernel_se(0.004, 1), sigma2 = 0.09, noise = "white", method = "eb"
  )
  dense <- dense_fit(data$x, data$y, dense_se(0.004), 1, diag(0.09, 400))
  at <- seq(-0.1, 1.1, 0.05)
  expect_posterior(predict(fit, at, 0:2), dense$predict(at, 0:2))
  exact <- update(fit, control = gp_control(tol = 0))
  expect_equal(gp_hyper(fit), gp_hyper(exact))
})

# A chirp under AR(1) and white noise, which correlated noise could swallow.
noisy_chirp <- function(seed, n, cycles, correlation) {
  withr::local_seed(seed)
  x <- sort(runif(n))
  slow <- ar1_noise(x, correlation) # nolint: object_usage.
  phase <- 2 * pi * cycles * x * (1 + x / 3)
  data.frame(x, y = sin(phase) + 0.3 * slow + rnorm(n, sd = 0.28))
}

test_that("the search finds a signal that AR(1) noise could swallow", {
  at <- 1:99 / 100
  truth <- 16 * pi * (1 + 2 * at / 3) * cos(16 * pi * at * (1 + at / 3))
  for (seed in 1:4) {
    fit <- gp_deriv(y ~ x, noisy_chirp(seed, 1300, 8, 0.6))
    expect_gt(cor(predict(fit, at, 1)$estimate, truth), 0.95)
  }
})

test_that("long memory is not dropped for failing beside a smooth curve", {
  errors <- reduction_errors(list(y ~ x, noisy_chirp(1, 700, 10, 0.3)))
  expect_lt(max(errors[c("mean", "sd")]), 0.01)
})

test_that("faint, slow noise is found from no other model's start", {
  data <- random_series(783)$arguments[[2]]
  fit <- function(noise) {
    gp_deriv(y ~ x, data, noise = noise, adapt = FALSE)
  }
  expect_gt(c(logLik(fit("ar1")) - logLik(fit("white"))), 5)
})

test_that("repeated rows, which leave no white noise, do not blur the peak", {
  withr::local_seed(1)
  x <- sort(runif(5000))
  data <- data.frame(x, y = sin(6 * x) + 0.3 * ar1_noise(x, 0.6))
  data <- data[c(seq_along(x), 500, 3000, 4500), ]
  rates <- vapply(1 + 1:6 / 1000, function(unit) {
    fit <- gp_deriv(
      I(unit * y) ~ x, data,
      kernel = kernel_matern(2.5), noise = "ar1", adapt = FALSE,
      control = gp_control(tol = 0)
    )
    predict(fit, 1, deriv = 1)$std.error / unit
  }, 0)
  expect_lt(diff(range(rates)) / mean(rates), 1e-3)
})
