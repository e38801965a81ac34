# Every kernel, on each solver that takes it, against the dense reference.

conformance_data <- withr::with_seed(1, {
  x <- sample(c(0, 10, runif(40, 0, 10), rep(c(2.5, 7), 3)))
  noise <- list(noise = "ar1", sigma2 = 0.09, share = 0.7, timescale = 0.5)
  wind <- rnorm(48)
  data.frame(
    x, wind,
    y = 3 + sin(x) + 0.1 * x^2 + 0.5 * wind + (x > 6) +
      c(rnorm(48) %*% chol(dense_noise(x, noise))),
    error = runif(48, 0.05, 0.3)
  )
})

# Each pair of a trend and a noise model; known errors and adjust terms take
# turns, so that each meets every trend and every noise model.
conformance_models <- data.frame(
  expand.grid(
    noise = c("white", "ar1", "longmemory"),
    trend = c("none", "constant", "linear", "quadratic"),
    stringsAsFactors = FALSE
  ),
  se = c(FALSE, TRUE),
  adjust = c(FALSE, FALSE, TRUE, TRUE)
)

# The noise's own parameters cannot be fixed, so the reference takes the fit's.
expect_model_conforms <- function(kernel, reference, orders, solver, model) {
  data <- conformance_data
  fit <- do.call(gp_deriv, list(
    y ~ x, data,
    kernel = kernel, trend = model$trend, noise = model$noise, method = "eb",
    se = if (model$se) data$error,
    adjust = if (model$adjust) ~ wind + I(x > 6),
    sigma2 = bounds(0.01, 10), control = gp_control(solver, tol = 0)
  ))
  hyper <- gp_hyper(fit)
  dense <- dense_fit(
    data$x, data$y, reference, hyper$variance,
    dense_noise(data$x, hyper, if (model$se) data$error), model$trend,
    if (model$adjust) cbind(data$wind - mean(data$wind), data$x > 6)
  )
  at <- c(4.2, -1.5, 0, 2.5, 2.5001, 5, 10, 11)
  expected <- dense$predict(at, orders)
  expect_posterior(predict(fit, at, deriv = orders), expected)
  expect_near(hyper$logLik, dense$logLik, 1e-6)
  scale <- tcrossprod(expected$sd)
  expect_near(gp_cov(fit, at, orders) / scale, expected$cov / scale, 2e-6)
}

conforms <- function(kernel, reference, orders, solvers = "cholesky") {
  for (solver in solvers) for (i in seq_len(nrow(conformance_models))) {
    model <- conformance_models[i, ]
    test_that(toString(c(format(kernel), solver, model)), {
      expect_model_conforms(kernel, reference, orders, solver, model)
    })
  }
}

both <- c("statespace", "cholesky")

conforms(kernel_matern(0.5, 3, 2), dense_matern(0.5, 3), 0, both)
conforms(kernel_matern(1.5, 3, 2), dense_matern(1.5, 3), 0:1, both)
conforms(kernel_matern(2.5, 3, 2), dense_matern(2.5, 3), 0:2, both)
conforms(kernel_matern(4.5, 3, 2), dense_matern(4.5, 3), 0:3, both)
conforms(kernel_matern(9.5, 3, 2), dense_matern(9.5, 3), 0:3, both)
conforms(kernel_matern(0.8, 3, 2), dense_matern(0.8, 3), 0)
conforms(kernel_matern(2, 3, 2), dense_matern(2, 3), 0:1)
conforms(kernel_matern(3.3, 3, 2), dense_matern(3.3, 3), 0:3)
conforms(kernel_matern(20, 3, 2), dense_matern(20, 3), 0:3)
conforms(kernel_se(2, 2), dense_se(2), 0:3)
conforms(kernel_sobolev(1, 3, 4, 2), dense_sobolev(1, 3, 4), 0, both)
conforms(kernel_sobolev(2, -3, 4, 2), dense_sobolev(2, -3, 4), 0:1, both)
conforms(kernel_sobolev(3, variance = 9), dense_sobolev(3, 5, 10), 0:2, both)
conforms(kernel_sobolev(5, 7, 2, 2), dense_sobolev(5, 7, 2), 0:3, both)
conforms(kernel_poly(3, 2, 0.01), dense_poly(3, 2), 0:3)
conforms(kernel_bspline(6, c(-2, 12), 2), dense_bspline(6, c(-2, 12)), 0:2)
conforms(
  kernel_integrated(1.99, 2, 1), dense_integrated(1.99, 2, c(0, 10)), 0:1
)
conforms(kernel_integrated(1, 2, 1), dense_integrated(1, 2, c(0, 10)), 0:1)
