# Gaussian process regression by the textbook's dense formulae (Rasmussen and
# Williams 2006, sections 2.2 and 2.7). Every fast path must agree with it.

#' The covariance matrix of the noise
#' @param x Numeric vector or matrix of inputs.
#' @param hyper List, such as a row of gp_hyper(): `noise` and `sigma2`, and for
#'   correlated noise `share` and the parameters of its shape.
#' @param se NULL or numeric vector, the known errors.
#' @noRd
dense_noise <- function(x, hyper, se = NULL) {
  white <- diag(NROW(x))
  decay <- function(timescale) exp(-abs(outer(x, x, "-")) / timescale)
  power_law <- function() {
    distinct <- length(unique(x))
    terms <- min(6, max(2, ceiling(log(distinct) / log(6))))
    timescales <- diff(range(x)) / (distinct - 1) *
      distinct^seq(0, 1, length.out = terms)
    weights <- proportions(timescales^(2 * hyper$d - 1))
    Reduce(`+`, Map(`*`, weights, lapply(timescales, decay)))
  }
  cycle <- function(period, coherence) {
    slow <- 1 / (1 + (coherence / 0.45)^4)
    decay(coherence * period) *
      (slow + (1 - slow) * cos(2 * pi * outer(x, x, "-") / period))
  }
  smooth <- function(timescale) {
    dense_matern(3.5, timescale)(cbind(x), cbind(x), 0, 0)
  }
  errors <- if (is.null(se)) 0 else se^2 * white
  mixed <- function(correlation) {
    hyper$sigma2 * ((1 - hyper$share) * white + hyper$share * correlation) +
      errors
  }
  switch(hyper$noise,
    none = ,
    white = hyper$sigma2 * white + errors,
    ar1 = mixed(decay(hyper$timescale)),
    longmemory = mixed(power_law()),
    smooth = mixed(smooth(hyper$timescale)),
    oscillating = mixed(cycle(hyper$period, hyper$coherence)),
    wandering = mixed(decay(diff(range(x)))),
    se_ar1 = hyper$sigma2 * white + tcrossprod(se) * decay(hyper$timescale)
  )
}

# Each model of the noise, with its parameters in the order of the search.
noise_parameters <- list(
  white = character(),
  ar1 = c("timescale", "share"),
  longmemory = c("d", "share"),
  smooth = c("timescale", "share"),
  oscillating = c("period", "coherence", "share"),
  wandering = "share",
  se_ar1 = "timescale"
)

#' Condition a Gaussian process on data
#'
#' The trend and `adjust` coefficients have a flat prior, which makes `logLik`
#' the restricted likelihood.
#' @param x Numeric vector, or matrix of points by inputs.
#' @param y Numeric vector.
#' @param kernel Function, from helper-dense-kernels.R.
#' @param variance Numeric(1), which multiplies the kernel.
#' @param noise Numeric matrix, from dense_noise().
#' @param trend String, as in gp_deriv().
#' @param adjust NULL or numeric matrix, zero where predictions are wanted.
#' @param steps,breaks Numeric vectors: where the trend's level, and where all
#'   of the trend, starts afresh.
#' @return A list: `logLik`; `profile`, its maximum over a factor common to all
#'   the variances; and `predict(at, deriv)`, which gives the `mean`, `sd` and
#'   `cov` of the rows of predict(). `deriv` is a vector of orders, or for a
#'   surface a list of such vectors.
#' @noRd
dense_fit <- function(x, y, kernel, variance, noise, trend = "linear",
                      adjust = NULL, steps = NULL, breaks = NULL) {
  x <- as.matrix(x)
  level <- numeric(ncol(x))
  degree <- match(trend, c("none", "constant", "linear", "quadratic")) - 2
  powers <- dense_powers(degree, ncol(x))
  basis <- function(at, a) {
    centred <- sweep(at, 2, colMeans(x))
    terms <- dense_monomials(centred, powers, a)
    do.call(cbind, c(
      list(terms),
      lapply(steps, function(step) (at >= step) * (a == 0)),
      lapply(breaks, function(place) c(at >= place) * terms)
    ))
  }
  design <- cbind(basis(x, level), adjust)

  root <- chol(variance * kernel(x, x, level, level) + noise)
  whiten <- function(m) backsolve(root, m, transpose = TRUE)
  columns <- whiten(design)
  precision <- crossprod(columns)
  spread <- if (ncol(design) > 0) solve(precision) else precision
  coefficients <- spread %*% crossprod(columns, whiten(y))
  residuals <- whiten(y) - columns %*% coefficients
  log_det <- function(m) c(determinant(m)$modulus)
  dof <- length(y) - ncol(design)
  rss <- sum(residuals^2)
  deviance <- dof * log(2 * pi) +
    2 * sum(log(diag(root))) + log_det(precision) - log_det(crossprod(design))

  predict <- function(at, deriv = list(level)) {
    at <- as.matrix(at)
    stack <- function(block) do.call(rbind, lapply(deriv, block))
    cross <- whiten(t(variance * stack(function(a) kernel(at, x, a, level))))
    prior <- variance * stack(function(a) {
      t(stack(function(b) kernel(at, at, b, a)))
    })
    rows <- stack(function(a) basis(at, a))
    rows <- cbind(rows, matrix(0, nrow(rows), ncol(design) - ncol(rows)))
    left <- rows - crossprod(cross, columns)
    cov <- prior - crossprod(cross) + left %*% spread %*% t(left)
    list(
      mean = c(rows %*% coefficients + crossprod(cross, residuals)),
      sd = sqrt(pmax(diag(cov), 0)), cov = cov
    )
  }
  list(
    logLik = -(deviance + rss) / 2,
    profile = -(deviance + dof * (1 + log(rss / dof))) / 2, predict = predict
  )
}

#' Expect predictions to be those of a reference
#' @param found Data frame, from predict().
#' @param expected List with `mean` and `sd`.
#' @param tolerance Numeric(1): for means in posterior sds, for sds relative.
#' @noRd
expect_posterior <- function(found, expected, tolerance = 1e-6) {
  testthat::expect_length(found$estimate, length(expected$mean))
  mean_error <- max(abs(found$estimate - expected$mean) / expected$sd)
  sd_error <- max(abs(found$std.error / expected$sd - 1))
  testthat::expect_lt(mean_error, tolerance)
  testthat::expect_lt(sd_error, tolerance)
}

#' Expect a fit's moments and covariance to be those of a reference
#' @param fit A `gp_deriv` fit.
#' @param dense List, from dense_fit().
#' @param at,orders Numeric vectors, the points and the derivatives.
#' @noRd
expect_dense <- function(fit, dense, at, orders) {
  expected <- dense$predict(at, orders)
  expect_posterior(predict(fit, at, deriv = orders), expected)
  scale <- tcrossprod(expected$sd)
  expect_near(gp_cov(fit, at, orders) / scale, expected$cov / scale, 2e-6)
}

#' Expect every value to be within an absolute distance of its reference
#' @param found,expected Numeric vectors.
#' @param distance Numeric(1).
#' @noRd
expect_near <- function(found, expected, distance) {
  testthat::expect_length(found, length(expected))
  testthat::expect_lt(max(abs(found - expected)), distance)
}
