# Gaussian process regression by the textbook's dense formulae (Rasmussen and
# Williams 2006, sections 2.2 and 2.7). Every fast path must agree with it.

#' The covariance matrix of the noise
#' @param x Numeric vector or matrix of inputs.
#' @param hyper List, such as a row of gp_hyper(): `noise` and `sigma2`, and for
#'   correlated noise `share` with `timescale` or `d`.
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
  correlation <- switch(hyper$noise,
    none = ,
    white = white,
    ar1 = (1 - hyper$share) * white + hyper$share * decay(hyper$timescale),
    longmemory = (1 - hyper$share) * white + hyper$share * power_law()
  )
  hyper$sigma2 * correlation + if (is.null(se)) 0 else se^2 * white
}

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
#' @return A list: `logLik`, and `predict(at, deriv)`, which gives the `mean`,
#'   `sd` and `cov` of the rows of predict(). `deriv` is a vector of orders, or
#'   for a surface a list of such vectors.
#' @noRd
dense_fit <- function(x, y, kernel, variance, noise, trend = "linear",
                      adjust = NULL) {
  x <- as.matrix(x)
  level <- numeric(ncol(x))
  degree <- match(trend, c("none", "constant", "linear", "quadratic")) - 2
  powers <- dense_powers(degree, ncol(x))
  basis <- function(at, a) dense_monomials(sweep(at, 2, colMeans(x)), powers, a)
  design <- cbind(basis(x, level), adjust)

  root <- chol(variance * kernel(x, x, level, level) + noise)
  whiten <- function(m) backsolve(root, m, transpose = TRUE)
  columns <- whiten(design)
  precision <- crossprod(columns)
  spread <- if (ncol(design) > 0) solve(precision) else precision
  coefficients <- spread %*% crossprod(columns, whiten(y))
  residuals <- whiten(y) - columns %*% coefficients
  log_det <- function(m) c(determinant(m)$modulus)
  deviance <- (length(y) - ncol(design)) * log(2 * pi) + sum(residuals^2) +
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
  list(logLik = -deviance / 2, predict = predict)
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

#' Expect every value to be within an absolute distance of its reference
#' @param found,expected Numeric vectors.
#' @param distance Numeric(1).
#' @noRd
expect_near <- function(found, expected, distance) {
  testthat::expect_length(found, length(expected))
  testthat::expect_lt(max(abs(found - expected)), distance)
}
