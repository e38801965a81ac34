# Small seeded data sets, and a fit whose posterior has a short formula.

#' A sine wave on uneven x in (0, 10), with white noise
#' @param n Integer(1), the number of rows.
#' @param sd Numeric(1), the noise's sd.
#' @param seed Integer(1).
#' @noRd
wave_data <- function(n = 60, sd = 0.1, seed = 1) {
  withr::local_seed(seed)
  x <- sort(runif(n, 0, 10))
  data.frame(x = x, y = sin(x) + rnorm(n, sd = sd))
}

#' Three waves of different heights, with their rows interleaved
#' @noRd
wells_data <- function() {
  wells <- do.call(rbind, lapply(1:3, function(i) {
    wave <- wave_data(30, seed = i)
    data.frame(x = wave$x, y = i * wave$y, well = letters[i])
  }))
  wells <- wells[order(wells$x), ]
  row.names(wells) <- NULL
  wells
}

#' A fit with nothing estimated: Matern 5/2 of length-scale 2 and variance 1.5,
#' and white noise of variance 0.01
#' @param ... Arguments of gp_deriv().
#' @noRd
known_fit <- function(...) {
  call <- match.call(gp_deriv, sys.call(), envir = parent.frame())
  call[[1]] <- quote(gp_deriv)
  call[c("kernel", "noise", "method", "sigma2")] <- list(
    quote(kernel_matern(2.5, lengthscale = 2, variance = 1.5)), "white", "eb",
    0.01
  )
  call$control <- quote(gp_control(tol = 0))
  eval(call, parent.frame())
}

#' The dense twin of known_fit()
#' @param x,y,... Arguments of dense_fit().
#' @param se Numeric, the known errors.
#' @noRd
known_dense <- function(x, y, se = 0, ...) {
  kernel <- dense_matern(2.5, rep(2, NCOL(x))) # nolint: object_usage.
  noise <- diag(0.01 + se^2, length(y))
  dense_fit(x, y, kernel, 1.5, noise, ...) # nolint: object_usage.
}

#' The numbers that predict() gives, as a plain matrix
#' @param ... Arguments of predict().
#' @noRd
predicted <- function(...) {
  columns <- c("estimate", "std.error", "conf.low", "conf.high")
  do.call(cbind, unclass(predict(...))[columns])
}

#' Expect one of the package's errors, with this text in its message
#' @param code An expression.
#' @param text Character(1), matched literally.
#' @noRd
expect_refusal <- function(code, text) {
  error <- testthat::expect_error(code, class = "gpderiv_error")
  testthat::expect_match(conditionMessage(error), text, fixed = TRUE)
}
