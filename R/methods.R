#' Model methods for a fit
#'
#' Fitted values, residuals and simulations include the `adjust` terms, and have
#' the rows of the data in their order. Under `na.action = na.exclude` dropped
#' rows come back as `NA`, as do the rows of a group that failed.
#'
#' With a `family`, fitted values and response residuals are on the scale of y
#' and include the offset. For `binomial()` they are proportions, while
#' `simulate()` gives numbers of successes. The other residuals are those of the
#' Gaussian pseudo-data that stand for the rows on the scale of the link, which
#' for small counts are skewed. `sigma()` is the overdispersion on that scale,
#' or for `gaussian("log")` the noise in y. `logLik()`, `AIC()` and `BIC()` are
#' refused, and simulations have no outliers.
#'
#' With `subject`, fitted values follow each subject's own curve, and whitened
#' residuals are the standardised leave-one-out ones. Simulations draw new
#' subjects.
#'
#' @param object,x,formula A fit from [gp_deriv()].
#' @param type `"response"` is y minus its fitted value. `"loo"` is y minus its
#'   prediction from all other rows. `"whitened"` is the standardised error of
#'   predicting each row from those before it, which should look like
#'   independent standard normal noise. The last two are for the leading
#'   candidate at its empirical-Bayes optimum.
#' @param nsim A whole number: how many data sets to simulate.
#' @param seed `NULL`, or a seed to use while leaving R's generator as it was.
#' @param formula. A change to the formula, as in [update.formula()].
#' @param evaluate `TRUE` to fit again, or `FALSE` to return the call.
#' @param k A number, the penalty for each parameter.
#' @param ... For `update()`, arguments of [gp_deriv()] to change; `NULL`
#'   restores the default. For `AIC()` and `BIC()`, more fits. Otherwise empty.
#' @return
#'   * `fitted()` and `residuals()`: a numeric vector.
#'   * `simulate()`: a data frame with a column for each new data set, which is
#'     a posterior draw of the curve and `adjust` terms plus new noise.
#'   * `logLik()`: the marginal log-likelihood of the leading candidate at its
#'     optimum, summed over groups. It is restricted, so it compares only fits
#'     with the same `trend` and `adjust`. As for [lm()] under REML, its `nobs`
#'     is the number of rows less the number of coefficients.
#'   * `AIC()` and `BIC()`: as usual, with a warning if the fits' restricted
#'     likelihoods cannot be compared.
#'   * `sigma()`: the leading candidate's noise sd, without `se`; with groups,
#'     one for each.
#'   * `model.frame()`: the response, predictors and groups of the rows used,
#'     with any `(se)`, `(x_se)`, `(offset)` and `(trials)`. A fit does not
#'     keep the variables of `adjust`.
#'   * `nobs()`: the number of rows used.
#'   * `formula()`: the formula.
#'   * `update()`: a new fit.
#' @seealso [coef.gp_deriv()] for `coef()`, `vcov()` and `confint()`.
#' @examples
#' fit <- gp_deriv(dist ~ speed, cars, noise = "white")
#' head(cbind(cars, fitted = fitted(fit), loo = residuals(fit, "loo")))
#' head(simulate(fit, nsim = 2, seed = 1))
#' logLik(update(fit, kernel = kernel_se()))
#' @name gp_deriv-methods
#' @importFrom stats coef confint fitted formula logLik nobs predict residuals
#' @importFrom stats AIC BIC model.frame sigma simulate update vcov
NULL

#' @rdname gp_deriv-methods
#' @export
fitted.gp_deriv <- function(object, ...) {
  check_no_dots(...)
  object <- check_fit(object)
  row_results(object, function(series) series_fitted(object, series))
}

#' @rdname gp_deriv-methods
#' @export
residuals.gp_deriv <- function(object, type = "response", ...) {
  check_no_dots(...)
  check_choice(type, c("response", "loo", "whitened"), "type")
  object <- check_fit(object)
  row_results(object, function(series) {
    if (type == "response") {
      series_y(series) - series_fitted(object, series)
    } else {
      series_residuals(series)[[type]]
    }
  })
}

#' @rdname gp_deriv-methods
#' @export
simulate.gp_deriv <- function(object, nsim = 1, seed = NULL, ...) {
  check_no_dots(...)
  object <- check_fit(object)
  nsim <- check_count(nsim, "nsim")
  check_draws_fit(object$n, nsim)
  # The convention of stats::simulate(): record the state, or restore it.
  if (!exists(".Random.seed", globalenv(), inherits = FALSE)) {
    stats::runif(1L)
  }
  state <- get(".Random.seed", globalenv())
  if (!is.null(seed)) {
    set.seed(check_number(seed, "seed", whole = TRUE))
    on.exit(assign(".Random.seed", state, globalenv())) # nolint: object_name.
  }
  draws <- row_results(object, function(series) {
    simulate_series(object, series, nsim)
  })
  colnames(draws) <- paste0("sim_", seq_len(nsim))
  if (!is.null(seed)) {
    attr(seed, "kind") <- as.list(RNGkind())
  }
  structure(as.data.frame(draws), seed = if (is.null(seed)) state else seed)
}

#' @rdname gp_deriv-methods
#' @export
sigma.gp_deriv <- function(object, ...) {
  check_no_dots(...)
  object <- check_fit(object)
  variances <- vapply(object$series, function(series) {
    leading_candidate(object, series)$sigma2 * noise_gain(object, series)^2
  }, 0)
  stats::setNames(sqrt(variances), object$group$values)
}

#' @rdname gp_deriv-methods
#' @export
model.frame.gp_deriv <- function(formula, ...) {
  check_no_dots(...)
  fit <- check_fit(formula)
  columns <- as.list(fitted_data(fit, fitted_rows(fit)))
  frame <- stats::model.frame(
    as_formula(call("~", as.name(y_label(fit)), quote(.)), baseenv()),
    new_frame(columns), na.action = NULL
  )
  for (role in c(if (!is.null(fit$se)) "se", row_terms(fit))) {
    frame[[paste0("(", role, ")")]] <-
      gather_rows(fit, function(series) series$data[[role]])
  }
  structure(frame, na.action = fit$na.action)
}

#' @rdname gp_deriv-methods
#' @export
nobs.gp_deriv <- function(object, ...) check_fit(object)$n

#' @rdname gp_deriv-methods
#' @export
formula.gp_deriv <- function(x, ...) {
  as_formula(check_fit(x)$formula, globalenv())
}

#' @rdname gp_deriv-methods
#' @export
update.gp_deriv <- function(object, formula., ..., # nolint: object_name.
                            evaluate = TRUE) {
  call <- check_fit(object)$call
  if (!missing(formula.)) {
    # A bare call finds its variables where update() is called.
    call$formula <- bare_call(stats::update(formula(object), formula.))
  }
  changes <- match.call(expand.dots = FALSE)$...
  if (sum(nzchar(names(changes))) < length(changes)) {
    abort("Every argument that update() changes must be named.")
  }
  call[names(changes)] <- changes
  # As in update.default(), NULL restores an argument's default.
  call <- call[!names(call) %in% names(Filter(is.null, changes))]
  if (check_flag(evaluate, "evaluate")) eval(call, parent.frame()) else call
}

#' The predictors, groups and response of the fitted rows, as a table
#' @inheritParams row_results
#' @param rows List, from fitted_rows().
#' @noRd
fitted_data <- function(fit, rows) {
  response <- list(gather_rows(fit, series_y))
  new_table(
    fit, stats::setNames(response, y_label(fit)), rows$x, rows$series,
    labels = rows$labels
  )
}

#' The name of the values that were fitted
#' @inheritParams row_results
#' @noRd
y_label <- function(fit) c(fit[["outcome"]], fit$response)[1L]

#' A series' response, with successes as proportions
#' @param series List, an element of a fit's `series`.
#' @noRd
series_y <- function(series) {
  data <- series$data
  if (is.null(data$trials)) data$y else data$y / data$trials
}

#' A result for each row of the data, padded as `na.action` asks
#' @param fit A `gp_deriv` fit.
#' @param values Function from a fitted series to a vector or matrix.
#' @noRd
row_results <- function(fit, values) {
  results <- gather_rows(fit, values, fitted_series(fit))
  unname(stats::naresid(fit$na.action, results))
}

#' The query for the mean of y at a series' own rows
#' @param series List, an element of a fit's `series` that has a posterior.
#' @noRd
data_query <- function(series) {
  data <- core_data(series)
  new_query(data$x, integer(NCOL(data$x)), data$adjust)
}

#' The `loo` and `whitened` residuals of one of a series' candidates
#' @inheritParams data_query
#' @param candidate Integer(1), its rank.
#' @noRd
series_residuals <- function(series, candidate = 1L) {
  cpp_residuals(series$posterior, core_data(series), candidate)
}

#' The fitted value of y at a series' own rows
#' @inheritParams row_results
#' @inheritParams data_query
#' @noRd
series_fitted <- function(fit, series) {
  linked <- series_linked(fit, series)
  if (!nzchar(fit$model$likelihood)) {
    return(linked)
  }
  inverse_link(fit)(linked + offset_of(series$data))
}

#' The posterior mean of f and the `adjust` terms at a series' own rows
#' @inheritParams row_results
#' @inheritParams data_query
#' @noRd
series_linked <- function(fit, series) {
  curve <- interpolated_curve(fit, series)
  if (!is.null(curve)) {
    return(curve(series$data$x) + adjust_effect(series))
  }
  posterior <- focus_on(series, own_subjects(series))$posterior
  cpp_marginals(
    posterior, data_query(series), NA_real_, NULL, core_threads(fit)
  )$estimate
}

#' The posterior mean of f as a spline, for a series with far more rows than its
#' curve has features
#' @inheritParams series_fitted
#' @return A function of x, or NULL if it would save little or miss `tol`.
#' @noRd
interpolated_curve <- function(fit, series) {
  rows <- length(series$data$y)
  if (length(fit$inputs) > 1L || rows < 2e4 || !is.null(fit$subject)) {
    return(NULL)
  }
  grid <- series_grid(series, density = 8)
  if (rows < 4 * length(grid)) {
    return(NULL)
  }
  curve <- series_marginals(fit, series, grid, 0L)
  odd <- c(TRUE, FALSE)
  coarse <- stats::splinefun(grid[odd], curve$estimate[odd])
  allowed <- fit$control$tol / 100 * curve$std.error
  if (all(abs(coarse(grid) - curve$estimate) < allowed)) {
    stats::splinefun(grid, curve$estimate)
  }
}
