# Leave-one-out residuals against refitting without each row in turn.

loo_data <- withr::with_seed(2, {
  x <- sample(c(runif(26, 0, 10), 3, 3, 8, 8))
  data.frame(
    x, y = sin(x) + 0.3 * sin(7 * x) + rnorm(30, sd = 0.2),
    wind = rnorm(30), error = runif(30, 0.05, 0.3)
  )
})

# Generalised least squares on the other rows, then the best linear prediction.
brute_force <- function(y, covariance, design) {
  vapply(seq_along(y), function(i) {
    inverse <- solve(covariance[-i, -i])
    weighted <- inverse %*% design[-i, ]
    beta <- solve(crossprod(design[-i, ], weighted), crossprod(weighted, y[-i]))
    left <- y - design %*% beta
    left[i] - c(covariance[i, -i] %*% inverse %*% left[-i])
  }, 0)
}

test_that("leave-one-out equals refitting the package's own model", {
  refit <- function(data, kernel) {
    gp_deriv(
      y ~ x, data,
      kernel = kernel, trend = "none", noise = "white", method = "eb",
      sigma2 = 0.05, se = data$error, control = gp_control(tol = 0)
    )
  }
  kernels <- list(
    kernel_matern(2.5, 2, 1), kernel_matern(3, 2, 1), kernel_se(2, 1),
    kernel_sobolev(2, 4, 3, 1), kernel_bspline(4, c(0, 10), 1)
  )
  for (kernel in kernels) {
    expected <- loo_data$y - vapply(1:30, function(i) {
      predict(refit(loo_data[-i, ], kernel), loo_data$x[i])$estimate
    }, 0)
    fit <- refit(loo_data, kernel)
    expect_near(residuals(fit, type = "loo"), expected, 1e-8)
    expect_near(gp_hyper(fit)$loo, mean(expected^2), 1e-8)
  }
})

test_that("leave-one-out re-estimates coefficients, under each noise model", {
  x <- cbind(loo_data$x)
  for (solver in c("statespace", "cholesky")) {
    for (noise in c("white", "ar1", "longmemory")) {
      fit <- gp_deriv(
        y ~ x, loo_data,
        kernel = kernel_matern(2.5, 3, 1), noise = noise, method = "eb",
        se = error, adjust = ~wind, control = gp_control(solver, tol = 0)
      )
      covariance <- dense_matern(2.5, 3)(x, x, 0, 0) +
        dense_noise(c(x), gp_hyper(fit), loo_data$error)
      terms <- cbind(1, x, loo_data$wind)
      expected <- brute_force(loo_data$y, covariance, terms)
      expect_near(residuals(fit, type = "loo"), expected, 1e-8)
    }
  }
})

test_that("`select` picks the candidate that is best when fitted alone", {
  fit_with <- function(nu, select = "evidence") {
    gp_deriv(
      y ~ x, loo_data,
      kernel = kernel_matern(nu, 1), noise = "white", method = "eb",
      select = select, control = gp_control(tol = 0)
    )
  }
  orders <- c(0.5, 1.5, 2, 4.5, 10)
  alone <- lapply(orders, fit_with)
  hyper <- do.call(rbind, lapply(alone, gp_hyper))
  best <- c(loo = which.min(hyper$loo), evidence = which.max(hyper$logLik))
  for (select in names(best)) {
    fit <- fit_with(orders, select)
    expect_identical(gp_hyper(fit)$kernel[1], hyper$kernel[best[select]])
    expect_near(fitted(fit), fitted(alone[[best[select]]]), 1e-4)
  }
})
