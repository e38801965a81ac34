# Identities that hold for any model and data, on seeded random ones.

pick <- function(...) sample(list(...), 1)[[1]]

# Uneven, unsorted and sometimes tied, with white or correlated noise.
random_data <- function() {
  n <- sample(25:70, 1)
  x <- sort(round(runif(n, 0, 10), pick(1, 8)))
  noise <- stats::filter(rnorm(n), pick(0, 0.6), "recursive")
  data <- data.frame(
    x, y = sin(runif(1, 0.5, 1.5) * x) + runif(1, 0.05, 0.3) * c(noise),
    error = runif(n, 0.02, 0.1), wind = rnorm(n)
  )
  data[sample(n), ]
}

# Arguments of gp_deriv() that do not depend on units.
random_model <- function(filterable = FALSE) {
  kernels <- list(
    kernel_matern(2.5), kernel_matern(4.5), kernel_sobolev(3),
    kernel_matern(c(2.5, 3.5)), kernel_se(), kernel_matern(3),
    kernel_bspline(5)
  )
  list(
    kernel = kernels[[sample(if (filterable) 4 else 7, 1)]],
    trend = pick("constant", "linear", "quadratic"),
    noise = pick("auto", "white", "ar1", "longmemory"),
    method = pick("bayes", "eb"),
    adjust = pick(NULL, ~wind),
    se = pick(NULL, quote(error))
  )
}

fit_model <- function(model, data, formula = y ~ x, ...) {
  do.call(gpderiv::gp_deriv, c(list(formula, data, ...), model))
}

# Runs `check(model, data)` as a test of its own for each seed.
for_all <- function(description, check, seeds = 1:12, ...) {
  for (seed in seeds) {
    testthat::test_that(paste0(description, ", seed ", seed), {
      withr::local_seed(seed)
      model <- random_model(...)
      data <- random_data()
      check(model, data)
    })
  }
}

moments <- function(fit, at, deriv = 0:2) {
  found <- predict(fit, at, deriv = deriv)
  list(mean = found$estimate, sd = found$std.error)
}

at <- c(1.234, 4.321, 5.005, 8.765)

# Two searches agree to within the error that the default `tol` allows.
searched <- 0.01

for_all("units do not matter", function(model, data) {
  stretch <- 10^runif(1, -8, 8)
  gain <- 10^runif(1, -8, 8)
  scaled <- data
  scaled$x <- stretch * (data$x + 2000)
  scaled$y <- gain * (data$y - 500)
  scaled$error <- gain * data$error
  found <- predict(fit_model(model, scaled), stretch * (at + 2000), deriv = 1:2)
  expected <- moments(fit_model(model, data), at, 1:2)
  factor <- gain / stretch^found$deriv
  expect_posterior(found, lapply(expected, `*`, factor), searched)
})

for_all("the order of the rows does not matter", function(model, data) {
  sorted <- fit_model(model, data[order(data$x), ])
  found <- predict(fit_model(model, data), at, deriv = 0:2)
  expect_posterior(found, moments(sorted, at), searched)
}, seeds = 21:32)

for_all("reversing x reverses the odd derivatives", function(model, data) {
  expected <- moments(fit_model(model, data), at)
  expected$mean <- expected$mean * rep(c(1, -1, 1), each = length(at))
  data$x <- -data$x
  found <- predict(fit_model(model, data), -at, deriv = 0:2)
  expect_posterior(found, expected, searched)
}, seeds = 41:52)

for_all("the solvers agree", function(model, data) {
  fits <- lapply(c("statespace", "cholesky"), function(solver) {
    fit_model(model, data, control = gp_control(solver, tol = 0))
  })
  found <- predict(fits[[1]], at, deriv = 0:2)
  expect_posterior(found, moments(fits[[2]], at), searched)
}, seeds = 61:72, filterable = TRUE)

test_that("the plug-in estimate is the higher end of a flat ridge", {
  withr::local_seed(61)
  model <- random_model(filterable = TRUE)
  best <- gp_hyper(fit_model(model, random_data()))[1, ]
  # Tied rows share noise. A lower maximum, of 15.42, has a time scale of 0.18.
  expect_gt(best$logLik, 15.45)
  expect_lt(best$timescale, 0.02)
})

for_all("sds are the covariance's diagonal", function(model, data) {
  fit <- fit_model(model, data)
  covariance <- unname(gp_cov(fit, at, deriv = 0:2))
  sd <- moments(fit, at)$sd
  expect_near(sqrt(diag(covariance)) / sd, rep(1, 12), 1e-6)
  expect_equal(covariance, t(covariance))
  expect_gt(min(eigen(cov2cor(covariance))$values), -1e-8)
}, seeds = 81:92)

for_all("draws have the posterior's moments and limits", function(model, data) {
  fit <- fit_model(model, data)
  found <- predict(fit, at, deriv = 0:1, level = 0.8)
  draws <- gp_draws(fit, at, deriv = 0:1, n = 20000)
  sampled <- list(mean = rowMeans(draws), sd = apply(draws, 1, sd))
  expect_posterior(found, sampled, 0.04)
  expect_near(cor(t(draws)), cov2cor(gp_cov(fit, at, deriv = 0:1)), 0.04)
  expect_near(rowMeans(draws < found$conf.low), rep(0.1, 8), 0.01)
  expect_near(rowMeans(draws > found$conf.high), rep(0.1, 8), 0.01)
  expect_near(rowMeans(draws > 0), found$p.positive, 0.015)
}, seeds = 101:112)

for_all("a derivative is the slope of the order below", function(model, data) {
  fit <- fit_model(model, data)
  step <- 1e-4
  above <- moments(fit, at + step, 0:1)$mean
  below <- moments(fit, at - step, 0:1)$mean
  expected <- moments(fit, at, 1:2)
  differences <- (above - below) / (2 * step)
  expect_near(differences / expected$sd, expected$mean / expected$sd, 1e-3)
}, seeds = 121:132)

for_all("groups are separate fits", function(model, data) {
  parts <- list(a = data, b = random_data(), c = random_data())
  pooled <- do.call(rbind, Map(cbind, parts, well = names(parts)))
  found <- predict(fit_model(model, pooled, y ~ x | well), at, deriv = 0:2)
  for (well in names(parts)) {
    alone <- moments(fit_model(model, parts[[well]]), at)
    expect_posterior(found[found$well == well, ], alone, 1e-6)
  }
}, seeds = 141:146)
