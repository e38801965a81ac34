#' Numerical settings of a fit
#'
#' @param solver `"auto"` picks the fastest solver for each kernel.
#'   `"statespace"` is the linear-time filter, for half-integer Matern and
#'   Sobolev kernels of one input. `"cholesky"` factorises the covariance, for
#'   any kernel and at most 5,000 points after reduction.
#' @param tol A number from 0 to 1: the error, in posterior standard deviations,
#'   allowed to the approximations described in [gpderiv-method]. `0` turns all
#'   of them off, along with the screening of candidates, and refuses a problem
#'   that is then too large.
#' @param threads A whole number, the most threads to use. Results do not depend
#'   on it.
#' @param check_codes `TRUE` or `FALSE`. If `TRUE`, a response that looks like a
#'   missing-value code is an error: one written as three or more nines (`999`,
#'   `-99999`, `-99.99`) that is over 10 robust standard deviations from its
#'   neighbours.
#' @return A list of class `gp_control`, for the `control` argument of
#'   [gp_deriv()].
#' @examples
#' gp_deriv(Nile, control = gp_control(tol = 0, threads = 1))
#' @export
gp_control <- function(solver = "auto", tol = 0.01, threads = 2,
                       check_codes = TRUE) {
  check_choice(solver, c("auto", "statespace", "cholesky"), "solver")
  check_number(tol, "tol", 0, 1)
  check_number(threads, "threads", 1, 1024, whole = TRUE)
  check_flag(check_codes, "check_codes")
  control <- list(
    solver = solver, tol = as.double(tol), threads = as.integer(threads),
    check_codes = check_codes
  )
  class(control) <- "gp_control"
  control
}
