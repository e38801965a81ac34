# What gp_deriv() is asked to fit: its formula, data and other terms.

#' What is to be fitted, from a formula and data or from a time series
#' @param formula,data gp_deriv()'s arguments, to be checked.
#' @param expr The expression that gave `formula`.
#' @param env Environment, the caller's.
#' @param likelihood Character(1), from read_family().
#' @return A list: `formula`, its `parts` and `env`, `data`, `likelihood`,
#'   `log_base`, and for a `ts` its `season` and the `word` for its unit of
#'   time.
#' @noRd
read_source <- function(formula, expr, data, env, likelihood) {
  source <- if (inherits(formula, c("ts", "zoo"))) {
    ts_model(formula, expr, data, env)
  } else {
    list(formula = formula, data = data)
  }
  source$parts <- formula_parts(source$formula)
  if (!is.null(data) && !is.list(data)) {
    abort("`data` must be a data frame or a list, not ", found(data), ".")
  }
  source$env <- formula_env(source$formula, env)
  source$likelihood <- likelihood
  if (nzchar(likelihood)) {
    source$log_base <- if (family_of(source)$link == "log") exp(1) else NA_real_
    return(source)
  }
  if (length(source$parts$offset) > 0L) {
    abort(
      "`formula` cannot use `offset()` without a `family` that has a link, ",
      "such as poisson(). Otherwise, subtract it from the response."
    )
  }
  warn_shifted_log(source)
  if (is.null(source$log_base)) {
    source$log_base <- log_base(source$parts$response, data, source$env)
  }
  source
}

#' The frame of a model, cut to `subset`, with its `group`
#' @param source List, from read_source().
#' @param columns Named list, the expressions of `se`, `x_se` and `subject`.
#' @param subset The expression given for that argument.
#' @param adjust NULL or a list, from read_adjust().
#' @noRd
model_frame <- function(source, columns, adjust, subset) {
  parts <- source$parts
  columns <- lapply(columns, function(expr) {
    if (!is_absent(expr, source)) list(expr)
  })
  terms <- list(
    y = list(parts$response), x = parts$inputs, group = parts$groups,
    subject = columns$subject, se = columns$se, x_se = columns$x_se,
    offset = parts$offset,
    adjust = as.list(attr(adjust$terms, "variables"))[-1L]
  )
  roles <- rep.int(names(terms), lengths(terms))
  terms <- unlist(terms, recursive = FALSE, use.names = FALSE)
  names(terms) <- roles
  envs <- list(main = source$env, adjust = adjust$env)
  frame <- read_frame(terms, source$data, envs, source$word, has_trials(source))
  keep <- if (!is_absent(subset, source)) {
    evaluate_term(subset, source$data, source$env)
  }
  if (!is.null(keep)) {
    keep <- subset_rows(keep, NROW(frame$columns[[1L]]), source$data)
  }
  if (length(parts$groups) > 0L) {
    frame$group <- new_group(frame, keep)
  }
  if (is.null(keep)) frame else frame_rows(frame, keep)
}

#' Whether an optional argument is NULL, or a variable or `if` that gives NULL
#' @param expr The expression given for the argument.
#' @inheritParams model_frame
#' @noRd
is_absent <- function(expr, source) {
  if (calls(expr, "if")) {
    return(is.null(evaluate_term(expr, source$data, source$env)))
  }
  if (!is.name(expr)) {
    return(is.null(expr))
  }
  name <- as.character(expr)
  !name %in% names(source$data) &&
    is.null(get0(name, source$env, ifnotfound = NA))
}
