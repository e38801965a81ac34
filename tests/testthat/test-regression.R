# General Gaussian process regression: the optimum, ridge regression,
# interpolation and surfaces.

curve <- withr::with_seed(3, {
  x <- runif(60, 0, 10)
  data.frame(x, y = sin(x) + 0.1 * x + rnorm(60, sd = 0.2))
})

surface <- withr::with_seed(4, {
  u <- runif(80, 0, 4)
  v <- runif(80, -20, 20)
  data.frame(u, v, z = sin(u) * cos(v / 10) + rnorm(80, sd = 0.05))
})

plug_in <- function(..., noise = "white") {
  gp_deriv(..., noise = noise, method = "eb", control = gp_control(tol = 0))
}

# The best of Nelder-Mead searches over log parameters, one from each start.
dense_optimum <- function(log_lik, starts) {
  max(vapply(starts, function(start) {
    control <- list(fnscale = -1, reltol = 1e-10)
    optim(log(start), function(p) log_lik(exp(p)), control = control)$value
  }, 0))
}

test_that("the search reaches the dense likelihood's optimum", {
  pairs <- list(
    list(kernel_matern(2.5), function(scale) dense_matern(2.5, scale)),
    list(kernel_se(), dense_se)
  )
  for (pair in pairs) {
    log_lik <- function(p) {
      dense_fit(curve$x, curve$y, pair[[2]](p[1]), p[2], diag(p[3], 60))$logLik
    }
    hyper <- gp_hyper(plug_in(y ~ x, curve, kernel = pair[[1]]))
    found <- log_lik(c(hyper$lengthscale, hyper$variance, hyper$sigma2))
    best <- dense_optimum(log_lik, list(c(0.5, 1, 0.01), c(5, 1, 0.1)))
    expect_near(c(found, hyper$logLik), c(best, best), 1e-4)
  }
})

test_that("a fixed lambda is kernel ridge regression with penalty n lambda", {
  fit <- plug_in(
    y ~ x, curve, kernel = kernel_se(1.5), trend = "none", lambda = 0.01
  )
  gram <- exp(-outer(curve$x, curve$x, "-")^2 / (2 * 1.5^2))
  weights <- solve(gram + diag(60 * 0.01, 60), curve$y)
  expect_near(fitted(fit), gram %*% weights, 1e-8)
  # Equation 20 of Liu and Li (2022).
  expect_equal(gp_hyper(fit)$sigma2, 0.01 * sum(curve$y * weights))
})

test_that("the linear kernel is ridge regression on the inputs", {
  fit <- plug_in(
    z ~ u + v, surface, kernel = kernel_poly(1), trend = "none", lambda = 0.5
  )
  design <- cbind(1, surface$u, surface$v)
  beta <- solve(crossprod(design) + diag(40, 3), crossprod(design, surface$z))
  expect_near(fitted(fit), design %*% beta, 1e-8)
  slope <- predict(fit, surface[1, ], deriv = c(u = 1, v = 0))
  expect_near(slope$estimate, beta[2], 1e-8)
})

test_that("a Sobolev kernel without noise is the natural cubic spline", {
  data <- curve[1:15, ]
  fit <- plug_in(y ~ x, data, kernel = kernel_sobolev(2), noise = "none")
  spline <- splinefun(data$x, data$y, method = "natural")
  at <- seq(-1, 11, 0.25)
  expect_near(
    predict(fit, at, deriv = 0:1)$estimate, c(spline(at), spline(at, 1)), 1e-6
  )
})

test_that("without noise the curve passes through the data", {
  data <- data.frame(x = 0:9, y = sin(0:9))
  pairs <- list(
    list(kernel_matern(2.5, 2), dense_matern(2.5, 2)),
    list(kernel_se(1), dense_se(1))
  )
  for (pair in pairs) {
    fit <- plug_in(y ~ x, data, kernel = pair[[1]], noise = "none")
    expect_near(predict(fit)$estimate, data$y, 1e-8)
    expect_lt(max(predict(fit)$std.error), 1e-5)
    dense <- dense_fit(data$x, data$y, pair[[2]], gp_hyper(fit)$variance, 0)
    at <- c(-0.5, 2.5, 7.3)
    expect_posterior(predict(fit, at, deriv = 0:2), dense$predict(at, 0:2))
  }
})

test_that("partial and mixed derivatives of a surface match the reference", {
  scales <- c(u = 1.5, v = 12)
  pairs <- list(
    list(kernel_se(scales, 1), dense_se(scales)),
    list(kernel_matern(2.5, scales, 1), dense_matern(2.5, scales)),
    list(kernel_matern(3, scales, 1), dense_matern(3, scales)),
    list(kernel_poly(2, 3, 1e-3), dense_poly(2, 3))
  )
  orders <- list(c(0, 0), c(1, 0), c(0, 1), c(1, 1), c(0, 2))
  orders <- lapply(orders, setNames, names(scales))
  at <- rbind(surface[1:2, 1:2], data.frame(u = c(2, 4.5), v = c(0, -23)))
  for (pair in pairs) for (trend in c("none", "constant", "linear")) {
    fit <- plug_in(z ~ u + v, surface, kernel = pair[[1]], trend = trend)
    hyper <- gp_hyper(fit)
    dense <- dense_fit(
      surface[1:2], surface$z, pair[[2]], hyper$variance,
      diag(hyper$sigma2, 80), trend
    )
    expect_near(hyper$logLik, dense$logLik, 1e-6)
    expect_posterior(predict(fit, at, orders), dense$predict(at, orders))
  }
})

test_that("a surface's search reaches the dense likelihood's optimum", {
  fit <- plug_in(z ~ u + v, surface, kernel = kernel_se(), trend = "quadratic")
  log_lik <- function(p) {
    noise <- diag(p[4], 80)
    dense_fit(
      surface[1:2], surface$z, dense_se(p[1:2]), p[3], noise, "quadratic"
    )$logLik
  }
  best <- dense_optimum(log_lik, list(c(1, 10, 0.5, 0.01)))
  expect_near(gp_hyper(fit)$logLik, best, 1e-3)
})

test_that("the default fit of a surface finds its gradient", {
  at <- expand.grid(u = 1:3, v = c(-10, 0, 10))
  found <- predict(gp_deriv(z ~ u + v, surface), at, deriv = c(u = 1, v = 0))
  truth <- cos(at$u) * cos(at$v / 10)
  expect_lt(max(abs(found$estimate - truth) / found$std.error), 3)
  expect_lt(max(found$std.error), 0.15)
})
