# Limits and priors of hyperparameters.

#' Limit the search for a parameter
#'
#' Give `bounds()` in place of a number for `lambda` or `sigma2` in
#' [gp_deriv()], or for a kernel's `variance` or `lengthscale`, to estimate that
#' parameter within limits.
#'
#' @param lo,hi Numbers, with `0 <= lo < hi`. `hi` may be `Inf`.
#' @return An object of class `gp_bounds`.
#' @examples
#' fit <- gp_deriv(dist ~ speed, cars, method = "eb", noise = "white",
#'                 kernel = kernel_se(lengthscale = bounds(5, 20)))
#' gp_hyper(fit)
#' @export
bounds <- function(lo = 0, hi = Inf) {
  check_number(lo, "lo", lower = 0)
  if (!is.numeric(hi) || !isTRUE(hi > lo)) {
    abort(
      "`hi` must be a number above `lo` (", lo, "), not ", found(hi),
      ". To fix a parameter, give a number in place of bounds()."
    )
  }
  structure(list(lo = as.double(lo), hi = as.double(hi)), class = "gp_bounds")
}

#' @export
format.gp_bounds <- function(x, ...) {
  paste0("bounds(", format(x$lo), ", ", format(x$hi), ")")
}

#' Print an object as the lines that its format() method gives
#' @param x An object with a format() method.
#' @param ... Passed to format().
#' @noRd
print_lines <- function(x, ...) {
  writeLines(format(x, ...))
  invisible(x)
}

#' @export
print.gp_bounds <- print_lines

#' A parameter as the core's limits: c(0, Inf) is free and c(v, v) fixed
#' @param value NULL, a number or a `gp_bounds`.
#' @param name Character(1), the argument's name.
#' @param zero Logical(1), whether it may be fixed at zero.
#' @noRd
as_limits <- function(value, name, zero = FALSE) {
  if (is.null(value)) {
    return(c(0, Inf))
  }
  if (inherits(value, "gp_bounds")) {
    return(c(value$lo, value$hi))
  }
  if (!is_number(value) || value < 0 || (value == 0 && !zero)) {
    abort(
      quoted(name), " must be NULL (to estimate it), a ",
      if (zero) "non-negative" else "positive",
      " number (to fix it) or bounds(), not ", found(value), "."
    )
  }
  as.double(c(value, value))
}

#' Whether limits fix their parameter
#' @param limits Numeric(2).
#' @noRd
is_fixed <- function(limits) limits[1L] == limits[2L]

#' Priors for hyperparameters
#'
#' Priors for `sigma2` and `lambda`, for the `prior` argument of [gp_deriv()].
#' They are in the units of the data, unlike the default priors described in
#' [gpderiv-method].
#'
#' The gamma density is proportional to `v^(shape - 1) * exp(-rate * v)`, and
#' the inverse gamma density to `v^(-shape - 1) * exp(-rate / v)`.
#'
#' @param shape,rate Positive numbers.
#' @return An object of class `gp_prior`.
#' @examples
#' # The priors of Liu and Li
#' prior <- list(sigma2 = prior_inv_gamma(20, 1), lambda = prior_gamma(1, 1000))
#' growth <- data.frame(age = women$height / 72, size = women$weight / 50)
#' gp_deriv(size ~ age, growth, noise = "white", prior = prior)
#' @name priors
NULL

#' @rdname priors
#' @export
prior_gamma <- function(shape, rate) new_prior("gamma", shape, rate)

#' @rdname priors
#' @export
prior_inv_gamma <- function(shape, rate) new_prior("inv_gamma", shape, rate)

#' Build a prior
#' @param family Character(1), the core's name for it.
#' @param shape,rate Any objects, to be checked.
#' @noRd
new_prior <- function(family, shape, rate) {
  prior <- list(
    family = family,
    shape = as.double(check_positive(shape, "shape")),
    rate = as.double(check_positive(rate, "rate"))
  )
  structure(prior, class = "gp_prior")
}

#' @export
format.gp_prior <- function(x, ...) {
  paste0("prior_", x$family, "(", format(x$shape), ", ", format(x$rate), ")")
}

#' @export
print.gp_prior <- print_lines
