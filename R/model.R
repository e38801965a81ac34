# gp_deriv()'s modelling arguments, checked together, as the core's model.

trend_degrees <- c(none = -1L, constant = 0L, linear = 1L, quadratic = 2L)

#' The kernel candidates and the core's model
#' @param fit The fit so far, from new_fit().
#' @param asked Named list of gp_deriv()'s modelling arguments, to be checked.
#' @noRd
new_model <- function(fit, asked) {
  control <- asked$control
  if (!inherits(control, "gp_control")) {
    abort("`control` must come from gp_control(), not ", found(control), ".")
  }
  check_choice(asked$trend, names(trend_degrees), "trend")
  cutoff <- read_cutoff(asked$cutoff, fit$inputs)
  model <- list(
    noises = noise_models(asked$noise, fit, !is.na(cutoff)),
    trend = trend_degrees[[asked$trend]],
    cutoff = cutoff,
    breaks = read_breaks(asked$breaks, fit$inputs),
    likelihood = asked$likelihood,
    method = check_choice(asked$method, c("bayes", "eb"), "method"),
    select = check_choice(asked$select, c("evidence", "loo"), "select"),
    lambda = as_limits(asked$lambda, "lambda"),
    sigma2 = as_limits(asked$sigma2, "sigma2", zero = TRUE),
    priors = prior_specs(asked$prior),
    solver = control$solver,
    tol = control$tol
  )
  given <- !vapply(asked[c("lambda", "sigma2", "prior")], is.null, NA)
  kernels <- if (is.null(asked$kernel)) {
    default_candidates(length(fit$inputs) > 1L, weighs_trend(model, given))
  } else {
    as_candidates(asked$kernel)
  }
  model$kernels <- lapply(kernels, kernel_spec, fit$inputs)
  check_subject_model(model, fit, given)
  model$adapt <- read_adapt(asked$adapt, model, any(given), fit)
  check_breaks(model, kernels)
  check_method(model, names(asked$prior))
  check_variances(model, given)
  check_cutoff(model, kernels)
  check_family(model, fit, given)
  check_x_se(fit, kernels)
  if (identical(model$noises, "none")) {
    model$sigma2 <- c(0, 0)
  }
  list(kernels, model)
}

#' Whether the bare trend joins the default kernels. It has a rate only if it
#' has a slope, and has no lambda to limit.
#' @param model List, the core's model.
#' @inheritParams check_variances
#' @noRd
weighs_trend <- function(model, given) {
  model$method == "bayes" && model$trend >= 1L && !any(given) &&
    !interpolates(model)
}

#' Whether a model has no noise. Counts always have their own.
#' @param model List, the core's model.
#' @noRd
interpolates <- function(model) {
  identical(model$noises, "none") && !has_counts(model)
}

#' Refuse arguments that have no meaning in a family
#' @inheritParams check_variances
#' @inheritParams new_model
#' @noRd
check_family <- function(model, fit, given) {
  if (!nzchar(model$likelihood)) {
    return(invisible())
  }
  refuse <- function(names, reason) {
    abort(
      "family = ", family_text(model), " cannot take ", listed(quoted(names)),
      ": ", reason
    )
  }
  if (has_counts(model)) {
    if (!is.null(fit$se)) refuse("se", "a count sets its own error.")
  } else if (any(given)) {
    refuse(names(given)[given], "give a known error as `se`.")
  } else if (interpolates(model) && is.null(fit$se)) {
    refuse("noise = \"none\"", "give `se`, or interpolate log(y).")
  }
}

#' Refuse errors in x where f has no slope to carry them into y
#' @inheritParams new_model
#' @param kernels List of kernel candidates.
#' @noRd
check_x_se <- function(fit, kernels) {
  if (is.null(fit$x_se)) {
    return(invisible())
  }
  check_one_input("x_se", fit$inputs)
  if (!has_rate(list(inputs = fit$inputs, kernels = kernels))) {
    abort("`x_se` acts through the slope, so every kernel must have one.")
  }
}

#' `cutoff` in the unit of numeric x, or NA
#' @param cutoff Any object, to be checked.
#' @param inputs Named list of inputs, from new_input().
#' @noRd
read_cutoff <- function(cutoff, inputs) {
  if (is.null(cutoff)) {
    return(NA_real_)
  }
  check_one_input("cutoff", inputs)
  check_positive(span_to_numeric(cutoff, inputs[[1L]], "cutoff"), "cutoff")
}

#' Refuse an argument that has no meaning for a surface
#' @param name Character(1), the argument as it was given.
#' @inheritParams read_cutoff
#' @noRd
check_one_input <- function(name, inputs) {
  if (length(inputs) > 1L) {
    abort(
      quoted(name), " needs one input to order the rows, but the formula has ",
      length(inputs), ". Leave it out for a surface."
    )
  }
}

#' Refuse kernels that are not stationary
#' @param name Character(1), the argument that needs them to be.
#' @param kernels List of kernel candidates.
#' @noRd
check_stationary <- function(name, kernels) {
  for (kernel in kernels) {
    if (!kernel$family %in% c("matern", "se", "none")) {
      abort(
        quoted(name), " needs a stationary kernel, not ", kernel$label,
        ". Use kernel_matern() or kernel_se()."
      )
    }
  }
}

#' Refuse a model that cannot be held to a cutoff
#' @param model List, the core's model.
#' @param kernels List of kernel candidates.
#' @noRd
check_cutoff <- function(model, kernels) {
  if (is.na(model$cutoff)) {
    return(invisible())
  }
  check_stationary("cutoff", kernels)
  if (interpolates(model) || model$sigma2[2L] == 0 && !has_counts(model)) {
    abort("`cutoff` calls fast variation noise, so the model must have some.")
  }
}

# The core's models of the noise, and whether each holds slow variation, which a
# cutoff gives to the curve.
is_slow_noise <- c(
  white = FALSE, shared = FALSE, ar1 = FALSE, se_ar1 = FALSE, wandering = TRUE,
  longmemory = TRUE, smooth = FALSE, oscillating = FALSE
)

#' The noise models to weigh
#' @param noise Any object, to be checked.
#' @inheritParams new_model
#' @param has_cutoff Logical(1).
#' @noRd
noise_models <- function(noise, fit, has_cutoff) {
  names <- names(is_slow_noise)
  check_choice(noise, c("auto", names, "none"), "noise")
  pooled <- !is.null(fit$subject)
  if (noise == "auto") {
    # One trial cannot be overdispersed: noise would only rescale f.
    if (isTRUE(fit$binary)) {
      return("none")
    }
    suits <- !(is_slow_noise & has_cutoff) &
      (names != "se_ar1" | !is.null(fit$se) & !pooled) &
      (names != "shared" | pooled)
    return(if (length(fit$inputs) > 1L) "white" else names[suits])
  }
  check_noise_suits(noise, fit)
  noise
}

#' Refuse a named noise model that the call cannot have
#' @param noise Character(1).
#' @inheritParams new_model
#' @noRd
check_noise_suits <- function(noise, fit) {
  pooled <- !is.null(fit$subject)
  if (!noise %in% c("white", "none")) {
    check_one_input(paste0("noise = \"", noise, "\""), fit$inputs)
  }
  if (noise == "shared" && !pooled) {
    abort("`noise = \"shared\"` is what subjects share, so give `subject`.")
  }
  if (noise == "se_ar1" && pooled) {
    abort("`noise = \"se_ar1\"` is for one series, and cannot take `subject`.")
  }
  if (noise == "se_ar1" && is.null(fit$se)) {
    abort("`noise = \"se_ar1\"` correlates the known errors, so give `se`.")
  }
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
      is_fixed(model$sigma2)
    fixed >= 2L &&
      (spec$family == "sobolev" || all(scales[1L, ] == scales[2L, ]))
  }, NA)
  !all(stated) || !all(model$noises %in% c("white", "none"))
}
