# The parts of a formula, and of the formula that stands for a `ts`.

#' Split `y ~ x1 + x2 | group`
#' @param formula Any object, to be checked.
#' @return A list of expressions: `response`, `inputs` (a list) and `group`
#'   (NULL if there is none).
#' @noRd
formula_parts <- function(formula) {
  if (!inherits(formula, "formula") || length(formula) != 3L) {
    abort(
      "`formula` must be a two-sided formula such as y ~ x, or a ts, not ",
      if (is.call(formula)) deparse1(formula) else found(formula), "."
    )
  }
  formula <- unclass(formula)
  right <- without_brackets(formula[[3L]])
  group <- NULL
  if (calls(right, "|")) {
    group <- single_term(right[[3L]], "Combine groups with interaction().")
    right <- right[[2L]]
  }
  list(response = formula[[2L]], inputs = summands(right), group = group)
}

#' Whether an expression calls one of some functions
#' @param expr Any expression.
#' @param functions Character vector of names.
#' @noRd
calls <- function(expr, functions) {
  is.call(expr) && is.name(expr[[1L]]) &&
    as.character(expr[[1L]]) %in% functions
}

#' An expression without the outer brackets that update() adds
#' @inheritParams calls
#' @noRd
without_brackets <- function(expr) {
  if (calls(expr, "(")) without_brackets(expr[[2L]]) else expr
}

#' The terms of a sum, as a list
#' @inheritParams calls
#' @noRd
summands <- function(expr) {
  expr <- without_brackets(expr)
  if (calls(expr, "+")) {
    return(unlist(lapply(as.list(expr)[-1L], summands)))
  }
  list(single_term(expr, paste(
    "Write y ~ x, y ~ x | group or z ~ x1 + x2; wrap arithmetic in I(),",
    "and put covariates in `adjust`."
  )))
}

#' Refuse operators that mean something else in other models' formulas
#' @inheritParams calls
#' @param advice Character(1), what to do instead.
#' @noRd
single_term <- function(expr, advice) {
  expr <- without_brackets(expr)
  operators <- c("+", "-", "*", "/", ":", "^", "|", "%in%", "offset")
  if (!is.language(expr) || identical(expr, quote(.)) ||
        calls(expr, operators)) {
    abort("`formula` cannot use ", quoted(deparse1(expr)), ". ", advice)
  }
  expr
}

#' An expression as it was typed. Only `se` can be a bare value, which do.call()
#' may make too long to write out.
#' @inheritParams calls
#' @noRd
label_of <- function(expr) {
  if (is.name(expr)) {
    as.character(expr)
  } else if (is.call(expr)) {
    deparse1(expr)
  } else {
    "se"
  }
}

#' The base of the logarithm that a response is, or NA
#' @inheritParams calls
#' @param data,env Where to evaluate the base, as in evaluate_term().
#' @noRd
log_base <- function(expr, data, env) {
  if (!calls(expr, c("log", "log2", "log10"))) {
    return(NA_real_)
  }
  # The logarithm of e in base b is 1 / log(b).
  if (calls(expr, "log")) {
    expr <- match.call(function(x, base) NULL, expr)
  }
  expr[[2L]] <- exp(1)
  exp(1 / evaluate_term(expr, data, env)[1L])
}

#' A `ts` as a formula, data, a unit of time and a season
#' @param series A `ts`.
#' @param expr The expression that gave it.
#' @param data gp_deriv()'s argument.
#' @param env Environment, the caller's.
#' @noRd
ts_model <- function(series, expr, data, env) {
  if (NCOL(series) > 1L) {
    abort(
      "`formula` is a ts of ", NCOL(series), " series. Pick one column, or ",
      "stack them in a data frame and fit y ~ time | series."
    )
  }
  if (!is.language(expr) || identical(expr, quote(time))) {
    expr <- quote(y)
  }
  name <- label_of(expr)
  columns <- list(as.vector(series), as.vector(stats::time(series)))
  names(columns) <- c(name, "time")
  start <- stats::tsp(series)[1L]
  frequency <- stats::frequency(series)
  in_years <- frequency %in% c(4, 12) || (start >= 1000 && start <= 3000)
  list(
    formula = as_formula(call("~", as.name(name), quote(time)), env),
    data = c(columns, data), word = if (in_years) "year",
    log_base = log_base(expr, NULL, env),
    season = if (frequency >= 2 && length(series) >= 2 * max(frequency, 4)) {
      as_formula(call("~", season_terms(frequency, start)), env)
    }
  )
}

#' The harmonics of a season, up to the sixth. At two samples a cycle only the
#' cosine is seen, so that harmonic has one term.
#' @param frequency Numeric(1), samples in a unit of time.
#' @param start Numeric(1), the time of one sample.
#' @noRd
season_terms <- function(frequency, start) {
  k <- min(6, ceiling(frequency / 2) - 1)
  pairs <- bquote(harmonics(time, 1, k = .(k)))
  fastest <- bquote(cospi(.(frequency) * (time - .(start))))
  if (frequency == 2) {
    fastest
  } else if (frequency %in% c(4, 6, 8, 10, 12)) {
    call("+", pairs, fastest)
  } else {
    pairs
  }
}

#' A formula's environment, or a default if it was stripped of one
#' @param formula A formula.
#' @param default Environment.
#' @noRd
formula_env <- function(formula, default) {
  env <- environment(formula)
  if (is.null(env)) default else env
}

#' A call to `~` as a formula
#' @param call A call to `~`.
#' @param env Environment.
#' @noRd
as_formula <- function(call, env) {
  structure(call, class = "formula", .Environment = env)
}

#' A formula as a bare call, which holds no environment
#' @param formula Any object; other than a formula, it is returned as it is.
#' @noRd
bare_call <- function(formula) {
  if (inherits(formula, "formula")) {
    attributes(formula) <- NULL
  }
  formula
}
