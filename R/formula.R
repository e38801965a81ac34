# The parts of a formula, and of the formula that stands for a `ts`.

#' Split `y ~ x1 + x2 | a + b`
#' @param formula Any object, to be checked.
#' @return A list: the `response`, and lists of expressions for the `inputs` and
#'   the `groups`, and for the sum of the offsets, the `offset`, if any.
#' @noRd
formula_parts <- function(formula) {
  if (!inherits(formula, "formula") || length(formula) != 3L) {
    abort(
      "`formula` must be a two-sided formula such as y ~ x, or a ts, not ",
      if (is.call(formula)) deparse1(formula) else found(formula), "."
    )
  }
  formula <- unclass(formula)
  split <- split_offsets(formula[[3L]])
  if (is.null(split$rest)) {
    abort("`formula` needs a predictor beside `offset()`.")
  }
  right <- without_brackets(split$rest)
  groups <- list()
  if (calls(right, "|")) {
    groups <- summands(right[[3L]], "Join grouping variables with `+`.")
    right <- right[[2L]]
  }
  inputs <- summands(right, paste(
    "Write y ~ x, y ~ x | group or z ~ x1 + x2; wrap arithmetic in I(),",
    "and put covariates in `adjust`."
  ))
  for (input in inputs) {
    check_not_smoother(input, c(smoothers, bases), "formula", paste(
      "Name the predictor alone, as in y ~ x: gp_deriv() finds the curve",
      "itself, and `trend = \"quadratic\"` gives it a polynomial mean."
    ))
  }
  offset <- Reduce(function(a, b) call("+", a, b), split$offsets)
  list(
    response = formula[[2L]], inputs = inputs, groups = groups,
    offset = if (!is.null(offset)) list(offset)
  )
}

#' Take the offset() terms out of a formula's right side, on either side of `|`
#' @inheritParams calls
#' @return A list: the `offsets`' arguments, and the `rest`, which may be NULL.
#' @noRd
split_offsets <- function(expr) {
  if (calls(expr, "offset") && length(expr) == 2L) {
    return(list(offsets = list(expr[[2L]])))
  }
  if (!calls(expr, c("+", "|", "("))) {
    return(list(rest = expr))
  }
  sides <- lapply(as.list(expr)[-1L], split_offsets)
  rest <- Filter(Negate(is.null), lapply(sides, `[[`, "rest"))
  list(
    offsets = do.call(c, lapply(sides, `[[`, "offsets")),
    rest = if (length(rest) == length(sides)) {
      as.call(c(expr[[1L]], rest))
    } else if (calls(expr, "+") && length(rest) > 0L) {
      rest[[1L]]
    }
  )
}

# Terms that ask other models for a curve: those that only their own package can
# read, and those that are plain matrices.
smoothers <- c("s", "te", "ti", "t2", "lo")
bases <- c("poly", "ns", "bs", "rcs", "pspline")

#' Refuse a term that asks for a curve in another package's way
#' @inheritParams calls
#' @param name Character(1), the argument that holds it.
#' @param advice Character(1), what to do instead.
#' @noRd
check_not_smoother <- function(expr, functions, name, advice) {
  bare <- expr
  if (is.call(expr) && calls(expr[[1L]], "::")) {
    bare[[1L]] <- expr[[1L]][[3L]]
  }
  if (calls(bare, functions)) {
    abort(quoted(name), " cannot use ", quoted(deparse1(expr)), ". ", advice)
  }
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
#' @inheritParams single_term
#' @noRd
summands <- function(expr, advice) {
  expr <- without_brackets(expr)
  if (calls(expr, "+")) {
    return(unlist(lapply(as.list(expr)[-1L], summands, advice)))
  }
  list(single_term(expr, advice))
}

#' Refuse operators that mean something else in other models' formulas
#' @inheritParams calls
#' @param advice Character(1), what to do instead.
#' @noRd
single_term <- function(expr, advice) {
  expr <- without_brackets(expr)
  check_not_random(expr, "formula")
  operators <- c("+", "-", "*", "/", ":", "^", "%in%", "offset")
  if (!is.language(expr) || identical(expr, quote(.)) ||
        calls(expr, operators)) {
    abort("`formula` cannot use ", quoted(deparse1(expr)), ". ", advice)
  }
  expr
}

#' An expression as it was typed
#' @inheritParams calls
#' @param bare Character(1), the label of a bare value, which do.call() may make
#'   too long to write out.
#' @noRd
label_of <- function(expr, bare = "se") {
  if (is.name(expr)) {
    as.character(expr)
  } else if (is.call(expr)) {
    deparse1(expr)
  } else {
    bare
  }
}

logarithms <- c("log", "log2", "log10")

#' What a call takes the logarithm of
#' @inheritParams calls
#' @noRd
logged_term <- function(expr) {
  without_brackets(match.call(function(x, ...) NULL, expr)$x)
}

#' The base of the logarithm that a response is, or NA
#' @inheritParams calls
#' @param data,env Where to evaluate the base, as in evaluate_term().
#' @noRd
log_base <- function(expr, data, env) {
  if (!calls(expr, logarithms)) {
    return(NA_real_)
  }
  # The logarithm of e in base b is 1 / log(b).
  if (calls(expr, "log")) {
    expr <- match.call(function(x, base) NULL, expr)
  }
  expr[[2L]] <- exp(1)
  exp(1 / evaluate_term(expr, data, env)[1L])
}

#' A time series as a formula, data, a unit of time and a season
#' @param series A `ts`, `zoo` or `xts`.
#' @param expr The expression that gave it.
#' @param data gp_deriv()'s argument.
#' @param env Environment, the caller's.
#' @noRd
ts_model <- function(series, expr, data, env) {
  if (NCOL(series) > 1L) {
    abort(
      "`formula` is a ", if (inherits(series, "zoo")) "zoo" else "ts", " of ",
      NCOL(series), " series. Pick one column, or stack them in a data frame ",
      "and fit y ~ time | series."
    )
  }
  if (!is.language(expr) || identical(expr, quote(time))) {
    expr <- quote(y)
  }
  name <- label_of(expr)
  clock <- series_clock(series)
  values <- if (stats::is.ts(series)) as.vector(series) else series
  frequency <- clock$frequency
  list(
    formula = as_formula(call("~", as.name(name), quote(time)), env),
    data = c(stats::setNames(list(values, clock$time), c(name, "time")), data),
    word = clock$word, log_base = log_base(expr, NULL, env),
    season = if (frequency >= 2 && length(series) >= 2 * max(frequency, 4)) {
      k <- min(6, frequency %/% 2)
      as_formula(bquote(~ harmonics(time, 1, k = .(k))), env)
    }
  )
}

#' The `time` of each value of a series, the `frequency` of its samples in a
#' season (1 if it has none), and the `word` for its unit of time, if known
#' @inheritParams ts_model
#' @noRd
series_clock <- function(series) {
  load_class(series, "formula")
  time <- stats::time(series)
  if (inherits(time, c("yearmon", "yearqtr"))) {
    months <- inherits(time, "yearmon")
    return(list(time = time, frequency = if (months) 12 else 4))
  }
  if (!inherits(series, c("ts", "zooreg")) || !is.numeric(time)) {
    return(list(time = time, frequency = 1))
  }
  frequency <- stats::frequency(series)
  in_years <- frequency %in% c(4, 12) || (time[1L] >= 1000 && time[1L] <= 3000)
  list(
    time = as.vector(time), frequency = frequency, word = if (in_years) "year"
  )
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
