#' Joint draws and covariance of the curve and its derivatives
#'
#' For questions that need the whole curve at once. Rows are those of
#' [predict()][predict.gp_deriv()] with the same `newdata` and `deriv`. Groups
#' are independent.
#'
#' `gp_draws()` uses R's random numbers, so call [set.seed()] to repeat it.
#' Where the rows are far closer than the fit resolves, and over 20,000, each
#' draw is interpolated from a fine grid. A result of over 4 GB is refused.
#'
#' @param object A fit from [gp_deriv()], or one [kernel][kernels] to draw from
#'   the prior. A kernel's `variance` and `lengthscale` are 1 if left out, and
#'   a Sobolev kernel's length-scale is the range of `newdata`.
#' @param fit A fit from [gp_deriv()].
#' @inheritParams predict.gp_deriv
#' @param n A whole number: how many draws.
#' @return `gp_draws()` returns a matrix with a column for each draw.
#'   `gp_cov()` returns the posterior covariance matrix, for at most 10,000
#'   rows.
#' @examples
#' fit <- gp_deriv(LakeHuron)
#' rates <- gp_draws(fit, c(1900, 1950), deriv = 1)
#' mean(rates[2, ] > rates[1, ])
#' gp_cov(fit, c(1900, 1950), deriv = 1)
#'
#' x <- seq(0, 5, length.out = 100)
#' matplot(x, gp_draws(kernel_matern(2.5), x, n = 3), type = "l")
#' @export
gp_draws <- function(object, newdata = NULL, deriv = 0, n = 1000) {
  n <- check_count(n, "n")
  if (inherits(object, "gp_kernel")) {
    return(prior_draws(object, newdata, deriv, n))
  }
  parts <- joint_queries(check_fit(object), newdata, deriv)
  check_draws_fit(length(parts$factor), n)
  draws <- matrix(NA_real_, length(parts$factor), n)
  for (part in parts$series) {
    draws[part$at, ] <- random_draws(part$series, part$query, n)
  }
  if (all(parts$factor == 1)) draws else parts$factor * draws
}

#' @rdname gp_draws
#' @export
gp_cov <- function(fit, newdata = NULL, deriv = 0) {
  parts <- joint_queries(check_fit(fit), newdata, deriv)
  size <- length(parts$factor)
  if (size > 10000L) {
    abort(
      "gp_cov() takes at most 10,000 rows and orders together, not ", size,
      ". Give fewer in `newdata`, or use gp_draws()."
    )
  }
  known <- unlist(lapply(parts$series, `[[`, "at"))
  covariance <- matrix(NA_real_, size, size)
  covariance[known, known] <- 0
  for (part in parts$series) {
    covariance[part$at, part$at] <- tcrossprod(parts$factor[part$at]) *
      cpp_covariance(part$series$posterior, part$query)
  }
  covariance
}

#' Check a number of draws
#' @inheritParams check_choice
#' @noRd
check_count <- function(value, name) {
  as.integer(check_number(value, name, 1, .Machine$integer.max, whole = TRUE))
}

#' What to ask of each series for the rows of predict()
#' @param fit A `gp_deriv` fit.
#' @param newdata,deriv As in predict(), to be checked.
#' @return A list: the `per` `factor` of each row, and for each of the `series`
#'   with rows its `posterior`, its `query` and where its answers go (`at`).
#' @noRd
joint_queries <- function(fit, newdata, deriv) {
  orders <- check_deriv(fit, deriv)
  rows <- read_newdata(fit, newdata)
  positions <- answerable_rows(fit, rows)
  series <- lapply(which(lengths(positions) > 0L), function(i) {
    subject <- rows$subject[positions[[i]]]
    list(
      series = focus_on(fit$series[[i]], subject),
      query = new_query(take_rows(rows$x, positions[[i]]), orders),
      at = stacked_positions(positions[[i]], rows$n, orders)
    )
  })
  list(factor = rep(per_factor(fit, orders), each = rows$n), series = series)
}

#' Draws from a kernel, with every column of `newdata` as an input
#' @param kernel A `gp_kernel`.
#' @inheritParams joint_queries
#' @param n Integer(1), how many draws.
#' @noRd
prior_draws <- function(kernel, newdata, deriv, n) {
  if (length(kernel) != 1L) {
    abort(
      "Prior draws need one kernel, but `object` has ", length(kernel),
      " candidates. Give one value for each of its parameters."
    )
  }
  if (length(newdata) == 0L) {
    abort("Prior draws need `newdata`: the values of x to draw at.")
  }
  if (is.matrix(newdata)) {
    newdata <- as.data.frame(newdata)
  } else if (!is.data.frame(newdata)) {
    newdata <- list(newdata = newdata)
  }
  inputs <- Map(new_input, newdata, names(newdata))
  prior <- list(inputs = inputs, kernels = kernel)
  orders <- check_deriv(prior, deriv)
  x <- newdata_x(prior, newdata)
  at <- which(stats::complete.cases(x))
  check_draws_fit(NROW(x) * NROW(orders), n)
  draws <- matrix(NA_real_, NROW(x) * NROW(orders), n)
  if (length(at) > 0L) {
    known <- take_rows(x, at)
    spec <- prior_spec(kernel_spec(kernel[[1L]], inputs), known)
    draws[stacked_positions(at, NROW(x), orders), ] <-
      cpp_prior_draws(spec, new_query(known, orders), n)
  }
  draws
}

#' Fix the parameters that a kernel left to be estimated
#' @param spec List, the core's kernel specification.
#' @param x Numeric x.
#' @noRd
prior_spec <- function(spec, x) {
  fixed <- function(limits, default) {
    limits <- matrix(limits, 2L)
    limits[, limits[1L, ] == 0 & limits[2L, ] == Inf] <- default
    if (any(limits[1L, ] != limits[2L, ])) {
      abort("Prior draws need numbers in the kernel, not bounds().")
    }
    as.vector(limits)
  }
  span <- if (spec$family == "sobolev") max(x) - min(x) else 0
  spec$variance <- fixed(spec$variance, 1)
  spec$lengthscale <- fixed(spec$lengthscale, if (span > 0) span else 1)
  spec
}
