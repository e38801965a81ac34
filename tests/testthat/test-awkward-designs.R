# Data that are valid, but hard on the arithmetic. All use the default fit.

wave <- wave_data()

#' The default fit's table for vectors
#' @param x,y,at Numeric vectors.
#' @param deriv Integer vector.
#' @noRd
default_table <- function(x, y, at = x, deriv = 1) {
  predict(gp_deriv(y ~ x, list(x = x, y = y)), at, deriv)
}

#' Expect two tables to agree to a fraction of a posterior sd
#' @param table,expected Tables from predict().
#' @param factor Numeric, what `expected` is to be multiplied by.
#' @param within Numeric(1), that fraction.
#' @noRd
expect_same_table <- function(table, expected, factor = 1, within = 1e-3) {
  errors <- c(
    table$estimate / factor - expected$estimate,
    table$std.error / abs(factor) - expected$std.error
  )
  testthat::expect_lt(max(abs(errors) / expected$std.error), within)
}

test_that("units, direction and row order change nothing else", {
  # Multiples of 1/256, which a double still holds after adding 1e13.
  x <- round(wave$x * 256) / 256
  y <- wave$y
  at <- c(0, 2.5, 9)
  base <- default_table(x, y, at, 0:2)
  expect_same_table(default_table(x + 1e13, y, at + 1e13, 0:2), base)
  for (scale in c(1e-12, 1e12, -1)) {
    expect_same_table(default_table(x, scale * y, at, 0:2), base, scale)
    expect_same_table(
      default_table(scale * x, y, scale * at, 0:2), base, scale^-base$deriv
    )
  }
  rows <- order(y)
  expect_same_table(default_table(x[rows], y[rows], at, 0:2), base)
})

test_that("ties are replicates, and near ties tend to them", {
  withr::local_seed(1)
  x <- sample(seq(0, 8.5, 0.1), 8000, replace = TRUE)
  y <- sin(x) + rnorm(8000, sd = 0.5)
  fit <- gp_deriv(y ~ x)
  expect_equal(gp_hyper(fit)$sigma2[1], 0.25, tolerance = 0.05)
  expect_lt(max(abs(predict(fit, 1:8, 1)$estimate - cos(1:8))), 0.1)

  x <- rep(1:20 / 2, 3)
  y <- sin(x) + rnorm(60, sd = 0.1)
  expect_same_table(
    default_table(x + rep(0:2, each = 20) * 1e-12, y, 1:9),
    default_table(x, y, 1:9), within = 0.01
  )
})

test_that("gaps, clusters and outliers in x give sound fits", {
  noise <- wave$y - sin(wave$x)
  designs <- list(
    gap = wave$x + 1000 * (wave$x > 5), outlier = c(wave$x[-60], 1e4),
    clusters = wave$x / 2 + 20 * (wave$x %/% 2.5)
  )
  for (x in designs) {
    widest <- which.max(diff(x))
    at <- c(x[c(8, 25, 40)], mean(x[widest + 0:1]))
    table <- default_table(x, sin(x) + noise, at, 0)
    expect_lt(max(abs(table$estimate - sin(at))[1:3]), 0.2)
    expect_gt(table$std.error[4], 3 * max(table$std.error[1:3]))
  }
  x <- 10^seq(-3, 3, length.out = 60)
  table <- default_table(x, 3 * sin(x / 100) + noise, c(0.01, 10, 100, 900))
  errors <- table$estimate - 0.03 * cos(table$x / 100)
  expect_lt(max(abs(errors) / table$std.error), 3)
  sd <- default_table(x, 3 * sin(x / 100) + noise, c(1, 900), 0)$std.error
  expect_gt(sd[2], 3 * sd[1])
})

test_that("exact data give the exact derivative", {
  x <- seq(0, 1, length.out = 10)
  cases <- list(
    list(y = 0 * x + 7, rate = 0 * x), list(y = 0 * x, rate = 0 * x),
    list(y = 3 * x - 1, rate = 0 * x + 3), list(y = x^2, rate = 2 * x),
    list(y = exp(x), rate = exp(x))
  )
  for (case in cases) {
    fit <- gp_deriv(case$y ~ x)
    table <- predict(fit, deriv = 1, interval = "simultaneous")
    expect_lt(max(abs(table$estimate - case$rate)), 1e-3)
    expect_false(anyNA(table))
  }
})

test_that("too few points are an error, and a few more give wide bands", {
  expect_refusal(default_table(numeric(), numeric()), "3 distinct")
  expect_refusal(default_table(rep(1, 6), 1:6), "3 distinct")
  expect_refusal(default_table(rep(1:2, 3), 1:6), "3 distinct")
  expect_refusal(default_table(1:3, c(1, 3, 2)), "5 rows")
  table <- default_table(c(1, 1, 2, 3, 3), c(1, 2, 3, 1.5, 2.5), 2)
  expect_true(table$conf.low < -0.5 && table$conf.high > 1)
})

test_that("a model with nothing to estimate needs only its trend's points", {
  two <- list(x = c(0, 1), y = c(1, 3))
  expect_equal(
    predict(known_fit(y ~ x, two, trend = "constant"), 2, 1)$estimate,
    known_dense(two$x, two$y, trend = "constant")$predict(2, 1)$mean
  )
  expect_equal(predict(known_fit(y ~ x, two), 2, 1)$estimate, 2)
  one <- known_fit(y ~ x, two, subset = 1, trend = "none")
  expect_equal(predict(one, 0)$estimate, 1.5 / 1.51)
  expect_refusal(update(one, trend = "linear"), "at least 2 distinct values")
})

test_that("a dropped ball falls at g, at the ends too", {
  withr::local_seed(1)
  time <- 0:100 / 100
  height <- 5 - 9.81 * time^2 / 2 + rnorm(101, sd = 0.001)
  table <- default_table(time, height, deriv = 2)
  expect_lt(max(abs(table$estimate + 9.81)), 0.1)
})

test_that("the curve is continuous at the data, and unsure far from them", {
  fit <- gp_deriv(y ~ x, wave)
  expect_same_table(
    predict(fit, wave$x + 1e-9, 0:1), predict(fit, wave$x, 0:1), within = 1e-5
  )
  sd <- predict(fit, c(5, 12, 100, 1e6))$std.error
  expect_true(all(is.finite(sd)) && all(diff(sd) > 0))
})

test_that("variation too fast for the sampling widens the band", {
  smooth <- wave$x / 2 + (wave$y - sin(wave$x)) / 10
  calm <- default_table(wave$x, smooth, 5)
  rough <- default_table(wave$x, smooth + sin(400 * wave$x), 5)
  expect_gt(rough$std.error, 10 * calm$std.error)
})

test_that("a dense problem past the limit is refused", {
  big <- data.frame(a = 1:20000, b = sin(1:20000), z = cos(1:20000))
  expect_refusal(gp_deriv(z ~ a + b, big), "5,000")
  expect_refusal(
    gp_deriv(z ~ a, big, kernel = kernel_se(), control = gp_control(tol = 0)),
    "5,000"
  )
})

test_that("forked children fit after a threaded fit", {
  skip_on_os("windows")
  wells <- wells_data()
  refit <- function(i) fitted(gp_deriv(y ~ x | well, wells))
  expected <- refit()
  expect_identical(
    parallel::mclapply(1:2, refit, mc.cores = 2), list(expected, expected)
  )
})

test_that("a long, clustered series fits the same when shuffled", {
  withr::local_seed(1)
  x <- c(10^runif(3e4, -8, 0), rep(0.5, 1e4), 0.7 + 1e-12 * runif(1e4))
  data <- data.frame(x, y = sin(5 * x) + rnorm(5e4, sd = 0.1))
  rate <- function(rows, ...) {
    predicted(gp_deriv(y ~ x, data[rows, ], noise = "white", ...), 1:9 / 10, 1)
  }
  shuffled <- sample.int(5e4)
  expect_equal(rate(shuffled), rate(order(x)), tolerance = 1e-6)
  expect_equal(
    rate(shuffled, se = 0.05), rate(order(x), se = 0.05), tolerance = 1e-6
  )
})

test_that("an interrupt stops a long fit", {
  skip_unless_slow()
  skip_on_os("windows")
  skip_unless_installed()
  process <- callr::r_bg(function() {
    data <- data.frame(a = runif(4500), b = runif(4500), z = rnorm(4500))
    fit <- gpderiv::gp_deriv
    cat("started\n")
    tryCatch(fit(z ~ a + b, data), interrupt = function(e) "interrupted")
  })
  withr::defer(process$kill())
  process$poll_io(60000)
  Sys.sleep(2)
  process$interrupt()
  process$wait(10000)
  expect_identical(process$get_result(), "interrupted")
})

test_that("a time limit stops a long fit with an error that try() catches", {
  skip_on_cran()
  skip_unless_installed()
  outcome <- callr::r(function() {
    set.seed(1)
    data <- data.frame(a = runif(2500), b = runif(2500), z = rnorm(2500))
    fit <- gpderiv::gp_deriv
    exact <- gpderiv::gp_control(tol = 0)
    setTimeLimit(elapsed = 1, transient = TRUE)
    stopped <- try(fit(z ~ a + b, data, control = exact), silent = TRUE)
    setTimeLimit()
    list(stopped = stopped, later = nobs(fit(z ~ a, data[1:30, ])))
  }, timeout = 60)
  expect_s3_class(outcome$stopped, "try-error")
  expect_match(outcome$stopped, "time limit")
  expect_identical(outcome$later, 30L)
})

test_that("a fit leaves the seed, options and devices alone, and repeats", {
  run <- function() {
    fit <- gp_deriv(y ~ x, wave)
    list(predict(fit, 1:3, 1, "simultaneous"), gp_hyper(fit), gp_cov(fit, 1:2))
  }
  state <- function() list(globalenv()$.Random.seed, options(), dev.list())
  withr::local_seed(1)
  before <- state()
  first <- run()
  expect_identical(state(), before)
  rm(".Random.seed", envir = globalenv())
  expect_identical(run(), first)
  expect_null(globalenv()$.Random.seed)
})
