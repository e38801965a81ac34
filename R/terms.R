# Evaluate the terms of a model, and freeze them for use on new data.

#' The value of a term, from the data or else the formula's environment
#' @param expr Any expression.
#' @param data NULL, a list or a data frame.
#' @param env Environment.
#' @noRd
evaluate_term <- function(expr, data, env) {
  if (is.name(expr)) {
    return(look_up(as.character(expr), data, env))
  }
  # harmonics() must be found even if the package is not attached.
  env <- list2env(list(harmonics = harmonics), parent = env)
  withCallingHandlers(
    eval(expr, data, env),
    error = function(e) {
      abort(
        "Cannot compute ", quoted(label_of(expr)), ": ", conditionMessage(e)
      )
    },
    warning = function(w) {
      # These become errors that name the rows.
      if (conditionMessage(w) == gettext("NaNs produced", domain = "R")) {
        invokeRestart("muffleWarning")
      }
    }
  )
}

#' The value of a variable
#' @param name Character(1).
#' @inheritParams evaluate_term
#' @noRd
look_up <- function(name, data, env) {
  value <- .subset2(data, name)
  if (is.null(value)) {
    value <- get0(name, env)
  }
  if (is.null(value) || is.function(value)) {
    abort(
      quoted(name), " was not found",
      if (length(data) > 0L) {
        paste0(". The columns of `data` are ", listed(quoted(names(data))))
      },
      "."
    )
  }
  value
}

#' A term's value for each row. A NaN that the term made from values that were
#' present, as log(-1) does, becomes Inf: an error, not a missing row.
#' @inheritParams evaluate_term
#' @noRd
term_values <- function(expr, data, env) {
  values <- evaluate_term(expr, data, env)
  if (is.call(expr) && is.double(values) && anyNA(values)) {
    made <- is.nan(values)
    for (source in row_variables(expr, data, env, NROW(values))) {
      made <- made & stats::complete.cases(source)
    }
    values[made] <- Inf
  }
  if (inherits(values, "POSIXlt")) as.POSIXct(values) else values
}

#' The variables of an expression that have a value for each row, by name
#' @inheritParams evaluate_term
#' @param n Integer(1), the number of rows.
#' @noRd
row_variables <- function(expr, data, env, n) {
  names <- if (calls(expr, c("$", "[["))) label_of(expr) else all.vars(expr)
  values <- lapply(stats::setNames(nm = names), function(name) {
    if (name %in% names(data)) data[[name]] else get0(name, env)
  })
  Filter(function(value) is.atomic(value) && NROW(value) == n, values)
}

#' An expression that gives a term on new data, each row from that row alone
#'
#' Where freezing cannot reproduce the term, as for rank(x), d$x or a local
#' function, new data must hold the term itself under its label.
#' @param values The term's values.
#' @inheritParams evaluate_term
#' @noRd
freeze_term <- function(expr, values, data, env) {
  n <- NROW(values)
  if (is.name(expr)) {
    return(expr)
  }
  probe <- c(n, (n + 1L) %/% 2L)
  reproducing <- function() {
    frozen <- freeze_call(expr, values, data, env)
    sample <- lapply(row_variables(frozen, data, env, n), take_rows, probe)
    same <- length(sample) > 0L && all(all.vars(frozen) %in% names(sample)) &&
      isTRUE(all.equal(
        as.vector(evaluate_term(frozen, sample, globalenv())),
        as.vector(take_rows(values, probe))
      ))
    if (same) frozen
  }
  frozen <- tryCatch(suppressWarnings(reproducing()), error = function(e) NULL)
  if (is.null(frozen)) as.name(label_of(expr)) else frozen
}

#' Write into a call what it took from the data as a whole or from the caller:
#' constants, summaries such as mean(x), and the centre and scale of scale(x)
#' @inheritParams freeze_term
#' @noRd
freeze_call <- function(expr, values, data, env) {
  for (i in seq_along(expr)[-1L]) {
    if (is.language(expr[[i]])) {
      part <- evaluate_term(expr[[i]], data, env)
      if (is.atomic(part) && NROW(part) != NROW(values)) {
        expr[i] <- list(part)
      } else if (is.call(expr[[i]])) {
        expr[[i]] <- freeze_call(expr[[i]], part, data, env)
      }
    }
  }
  if (calls(expr, "scale")) {
    expr <- match.call(scale, expr)
  }
  stats::makepredictcall(values, expr)
}

#' A frozen term on new data
#' @param term List with the term's `label` and frozen `expr`.
#' @param newdata A list or data frame.
#' @noRd
new_term_values <- function(term, newdata) {
  values <- .subset2(newdata, term$label)
  if (!is.null(values)) {
    return(values)
  }
  absent <- setdiff(all.vars(term$expr), names(newdata))
  if (length(absent) > 0L) {
    abort(
      "`newdata` must have the column ", listed(quoted(absent)), ". It has ",
      if (length(newdata) > 0L) listed(quoted(names(newdata))) else "none", "."
    )
  }
  term_values(term$expr, newdata, globalenv())
}

#' Some rows of a vector or matrix
#' @param values NULL, a vector or a matrix.
#' @param rows NULL for all rows, or an index.
#' @noRd
take_rows <- function(values, rows) {
  if (is.null(rows)) {
    values
  } else if (is.matrix(values)) {
    values[rows, , drop = FALSE]
  } else {
    values[rows]
  }
}
