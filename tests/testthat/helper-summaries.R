# Series with known rates, for the tests of summaries, printing and plots.

#' A noisy curve on an even grid
#' @param truth Function of x.
#' @param n Integer(1), the number of rows.
#' @param sd Numeric(1), the noise.
#' @param to Numeric(1), the last x.
#' @param seed Integer(1).
#' @noRd
noisy_curve <- function(truth = sin, n = 120, sd = 0.1, to = 10, seed = 1) {
  x <- seq(0, to, length.out = n)
  data.frame(x = x, y = truth(x) + withr::with_seed(seed, rnorm(n, sd = sd)))
}

#' Noisy lines, a group for each slope
#' @param slopes Numeric vector, named by group.
#' @noRd
noisy_lines <- function(slopes) {
  do.call(rbind, lapply(seq_along(slopes), function(i) {
    line <- noisy_curve(function(x) slopes[[i]] * x, n = 30, seed = i)
    cbind(line, g = names(slopes)[i])
  }))
}

#' A fit with every hyperparameter fixed, so that dense_twin() can repeat it
#' @param data Data frame with `x` and `y`.
#' @param formula Formula.
#' @param ... Further arguments of gp_deriv().
#' @noRd
fixed_fit <- function(data, formula = y ~ x, ...) {
  gp_deriv(formula, data,
    kernel = kernel_matern(3.5, lengthscale = 3, variance = 1), sigma2 = 0.01,
    noise = "white", method = "eb", control = gp_control(tol = 0), ...
  )
}

#' The dense posterior of fixed_fit(), as a function of points and orders
#' @inheritParams fixed_fit
#' @noRd
dense_twin <- function(data) {
  noise <- diag(0.01, nrow(data))
  dense_fit(data$x, data$y, dense_matern(3.5, 3), 1, noise)$predict
}

#' Draws from a dense posterior, a column each
#' @param posterior List with `mean` and `cov`.
#' @param n Integer(1).
#' @noRd
dense_draws <- function(posterior, n = 20000) {
  parts <- eigen(posterior$cov, symmetric = TRUE)
  kept <- parts$values > 1e-8 * parts$values[1]
  normals <- withr::with_seed(1, matrix(rnorm(sum(kept) * n), ncol = n))
  posterior$mean +
    parts$vectors[, kept] %*% (sqrt(parts$values[kept]) * normals)
}

#' Two sound groups around one that has too few rows to fit
#' @noRd
fit_with_failure <- function() {
  data <- noisy_lines(c(a = 1, b = 2, c = -1))
  data <- data[data$g != "b" | data$x == 0, ]
  testthat::expect_warning(fit <- gp_deriv(y ~ x | g, data), "1 of 3 groups")
  fit
}

#' A small surface with gradient (2 cos(2 u), 1)
#' @noRd
surface_fit <- function() {
  data <- expand.grid(u = seq(0, 2, 0.2), v = seq(0, 1, 0.2))
  data$z <- sin(2 * data$u) + data$v + withr::with_seed(1, rnorm(66, sd = 0.01))
  gp_deriv(z ~ u + v, data, kernel = kernel_se(), method = "eb")
}

#' Expect a value inside each row's interval
#' @param truth,low,high Numeric vectors.
#' @noRd
expect_covered <- function(truth, low, high) {
  testthat::expect_length(low, length(truth))
  testthat::expect_true(all(low <= truth & truth <= high))
}

#' Expect a table to equal a stored one, in the columns that were stored
#' @param table,stored Data frames.
#' @noRd
expect_stored <- function(table, stored) {
  table[setdiff(names(table), names(stored))] <- NULL
  testthat::expect_equal(table, stored, tolerance = 1e-6)
}

#' What print() shows, as one string
#' @param x Any object.
#' @param collapse Character(1), what joins the lines.
#' @noRd
printed <- function(x, collapse = "\n") {
  paste(capture.output(print(x)), collapse = collapse)
}

#' The number that follows some words
#' @param text Character(1).
#' @param words Character(1), a regular expression.
#' @noRd
number_after <- function(text, words) {
  as.numeric(sub(paste0(".*", words, " *([-+.e0-9]+).*"), "\\1", text))
}
