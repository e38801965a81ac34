# gp_deriv()'s modelling arguments, checked together, as the core's model.

trend_degrees <- c(none = -1L, constant = 0L, linear = 1L, quadratic = 2L)

#' The core's model
#' @param candidates List of kernel candidates.
#' @param inputs Named list of inputs, from new_input().
#' @param trend,noise,method,select,lambda,sigma2,prior,control The arguments of
#'   gp_deriv(), to be checked.
#' @noRd
new_model <- function(candidates, inputs, trend, noise, method, select, lambda,
                      sigma2, prior, control) {
  if (!inherits(control, "gp_control")) {
    abort("`control` must come from gp_control(), not ", found(control), ".")
  }
  check_choice(trend, names(trend_degrees), "trend")
  model <- list(
    kernels = lapply(candidates, kernel_spec, inputs),
    noises = noise_models(noise, length(inputs) > 1L),
    trend = trend_degrees[[trend]],
    method = check_choice(method, c("bayes", "eb"), "method"),
    select = check_choice(select, c("evidence", "loo"), "select"),
    lambda = as_limits(lambda, "lambda"),
    sigma2 = as_limits(sigma2, "sigma2", zero = TRUE),
    priors = prior_specs(prior),
    solver = control$solver,
    tol = control$tol
  )
  check_method(model, names(prior))
  check_variances(model, c(
    lambda = !is.null(lambda), sigma2 = !is.null(sigma2),
    prior = !is.null(prior)
  ))
  model
}

#' The noise models to weigh
#' @param noise Any object, to be checked.
#' @param surface Logical(1), whether there are several inputs.
#' @noRd
noise_models <- function(noise, surface) {
  correlated <- c("ar1", "longmemory")
  check_choice(noise, c("auto", "white", correlated, "none"), "noise")
  if (surface && noise %in% correlated) {
    abort(
      "`noise = \"", noise, "\"` needs one input to order the rows. ",
      "A surface takes \"white\" or \"none\"."
    )
  }
  if (noise == "auto") c("white", if (!surface) correlated) else noise
}

#' The core's priors
#' @param prior Any object, to be checked.
#' @noRd
prior_specs <- function(prior) {
  valid <- is.null(prior) || is.list(prior) &&
    length(intersect(names(prior), c("sigma2", "lambda"))) == length(prior) &&
    all(vapply(prior, inherits, NA, "gp_prior"))
  if (!valid) {
    abort(
      "`prior` must be a list that names `sigma2`, `lambda` or both, such as ",
      "list(sigma2 = prior_inv_gamma(20, 1), lambda = prior_gamma(1, 1000))."
    )
  }
  list(sigma2 = unclass(prior$sigma2), lambda = unclass(prior$lambda))
}

#' Refuse settings that the method would ignore
#' @param model List, the core's model.
#' @param with_prior Character vector, the parameters given a prior.
#' @noRd
check_method <- function(model, with_prior) {
  if (model$method == "bayes" && model$select == "loo") {
    abort(
      "`select = \"loo\"` picks one candidate, but `method = \"bayes\"` ",
      "averages over them. Add `method = \"eb\"`."
    )
  }
  for (name in with_prior) {
    if (model$method == "eb") {
      abort("`prior` needs `method = \"bayes\"`; \"eb\" uses no priors.")
    }
    if (is_fixed(model[[name]])) {
      abort(quoted(name), " is both fixed and given a `prior`. Drop one.")
    }
  }
}

#' Refuse settings that contradict the definition of lambda
#' @param model List, the core's model.
#' @param given Named logical vector: which arguments on the noise were given.
#' @noRd
check_variances <- function(model, given) {
  if (!any(given)) {
    return(invisible())
  }
  if (identical(model$noises, "none")) {
    abort(
      "`noise = \"none\"` sets sigma2 and lambda to 0, so drop ",
      listed(quoted(names(given)[given])), "."
    )
  }
  if (model$sigma2[2L] == 0 && model$lambda[1L] > 0) {
    abort("`sigma2 = 0` makes lambda 0, so drop `lambda`.")
  }
  fixed <- vapply(model$kernels, function(spec) is_fixed(spec$variance), NA)
  if (is_fixed(model$lambda) && is_fixed(model$sigma2) && any(fixed)) {
    abort(
      "`lambda`, `sigma2` and the kernel's `variance` cannot all be fixed, ",
      "since lambda = sigma2 / (n variance). Leave one out."
    )
  }
}

#' Whether a model leaves any hyperparameter to the data
#' @param model List, the core's model.
#' @noRd
estimates_anything <- function(model) {
  # The Sobolev kernel's free length-scale is the range of x, not an estimate.
  stated <- vapply(model$kernels, function(spec) {
    scales <- matrix(spec$lengthscale, 2L)
    fixed <- is_fixed(spec$variance) + is_fixed(model$lambda) +
      (is_fixed(model$sigma2) || identical(model$noises, "none"))
    fixed >= 2L &&
      (spec$family == "sobolev" || all(scales[1L, ] == scales[2L, ]))
  }, NA)
  !all(stated) || !all(model$noises %in% c("white", "none"))
}
