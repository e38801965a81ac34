#' Kernels
#'
#' The prior covariance of the curve is `variance` times one of these kernels,
#' where `r` is the distance between two inputs `x` and `z`.
#'
#' | Kernel | Definition | Derivatives |
#' |---|---|---|
#' | `kernel_matern()` | See below | Those below `nu` |
#' | `kernel_se()` | `exp(-r^2 / (2 lengthscale^2))` | All |
#' | `kernel_sobolev()` | See below | `order - 1` |
#' | `kernel_poly()` | `(x'z + offset)^degree` | All |
#' | `kernel_bspline()` | `b(x)'b(z)` for a cubic B-spline basis `b` | 2 |
#' | `kernel_integrated()` | See below | 1 |
#'
#' The Matern kernel's Bessel function has the argument
#' `sqrt(2 nu) r / lengthscale`. Under the integrated kernel, the rate has
#' covariance `exp(-(r / lengthscale)^power)`.
#'
#' In `u = (x - origin) / lengthscale` and likewise `v`, the Sobolev kernel is
#' the sum over `j < order` of `(u v)^j / j!^2`, plus Brownian motion integrated
#' `order - 1` times, independently on each side of the origin.
#'
#' Sobolev kernels, and Matern kernels with `nu` in 0.5, 1.5, ..., 9.5, are
#' solved exactly in linear time. Surfaces take `kernel_matern()`, `kernel_se()`
#' and `kernel_poly()` of up to 5,000 terms.
#'
#' # Candidates
#'
#' An unnamed vector gives a candidate for each value, as in
#' `kernel_matern(nu = seq(2, 10, 0.5))`, and several vectors give every
#' combination. [gp_deriv()] also takes a list of kernels.
#'
#' @param nu Smoothness: numbers from 0.1 to 100.
#' @param lengthscale In the units of x (days for a `Date`, seconds for a
#'   `POSIXct`). `NULL` estimates it, numbers fix it, and [bounds()] limits it.
#'   For a surface, a named vector or list gives one for each input. For
#'   `kernel_sobolev()`, `NULL` is the range of x.
#' @param variance `NULL` estimates it (and is 1 for prior draws), numbers fix
#'   it, and [bounds()] limits it.
#' @param order Whole numbers from 1 to 10.
#' @param origin Values of x. `NULL` is the midpoint of the data.
#' @param degree Whole numbers from 1 to 10.
#' @param offset Non-negative numbers.
#' @param knots Whole numbers: how many evenly spaced interior knots.
#' @param boundary Two increasing values of x. `NULL` is the range of the data.
#' @param power Numbers from 0.1 to 2.
#' @return An object of class `gp_kernel`: a list of one or more candidates.
#' @seealso [gp_draws()] to draw from a kernel.
#' @examples
#' kernel_matern(nu = c(1.5, 2.5), lengthscale = bounds(5, 50))
#'
#' fit <- gp_deriv(dist ~ speed, cars, noise = "white",
#'                 kernel = list(kernel_se(), kernel_sobolev(order = 2:3)))
#' gp_hyper(fit)
#' @name kernels
NULL

#' @rdname kernels
#' @export
kernel_matern <- function(nu = 2.5, lengthscale = NULL, variance = NULL) {
  check_number(nu, "nu", 0.1, 100, several = TRUE)
  new_kernel(
    "matern", "Matern", list(nu = nu), variance, list(lengthscale),
    derivatives = function(shape) ceiling(shape$nu) - 1, surface = TRUE
  )
}

#' @rdname kernels
#' @export
kernel_se <- function(lengthscale = NULL, variance = NULL) {
  new_kernel("se", "SE", list(), variance, list(lengthscale), surface = TRUE)
}

#' @rdname kernels
#' @export
kernel_sobolev <- function(order = 2, origin = NULL, lengthscale = NULL,
                           variance = NULL) {
  check_number(order, "order", 1, 10, whole = TRUE, several = TRUE)
  origin <- if (is.null(origin)) NA else check_positions(origin, "origin")
  new_kernel(
    "sobolev", "Sobolev", list(order = order, origin = origin), variance,
    list(lengthscale),
    derivatives = function(shape) shape$order - 1
  )
}

#' @rdname kernels
#' @export
kernel_poly <- function(degree = 1, offset = 1, variance = NULL) {
  check_number(degree, "degree", 1, 10, whole = TRUE, several = TRUE)
  check_number(offset, "offset", lower = 0, several = TRUE)
  new_kernel(
    "poly", "Polynomial", list(degree = degree, offset = offset), variance,
    surface = TRUE
  )
}

#' @rdname kernels
#' @export
kernel_bspline <- function(knots = 1:10, boundary = NULL, variance = NULL) {
  check_number(knots, "knots", 0, 1000, whole = TRUE, several = TRUE)
  boundary <- if (is.null(boundary)) {
    c(NA, NA)
  } else {
    check_interval(check_positions(boundary, "boundary"), "boundary")
  }
  new_kernel(
    "bspline", "B-spline", list(knots = knots, boundary = list(boundary)),
    variance,
    derivatives = function(shape) 2
  )
}

#' @rdname kernels
#' @export
kernel_integrated <- function(power = 1.99, lengthscale = NULL,
                              variance = NULL) {
  check_number(power, "power", 0.1, 2, several = TRUE)
  new_kernel(
    "integrated", "Integrated", list(power = power), variance,
    list(lengthscale),
    derivatives = function(shape) 1
  )
}

#' The candidates that gp_deriv() weighs unless told otherwise
#' @param surface Logical(1), whether there are several inputs.
#' @noRd
default_kernels <- function(surface) {
  if (surface) {
    list(kernel_matern(2.5), kernel_se())
  } else {
    kernel_matern(c(2.5, 4.5, 7.5))
  }
}
