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
  data <- computable_data(data, env, all.vars(expr))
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

#' The value of a variable, or NULL if there is none
#' @param name Character(1).
#' @inheritParams evaluate_term
#' @noRd
variable_value <- function(name, data, env) {
  value <- .subset2(data, name)
  if (!is.null(value)) {
    return(value)
  }
  # The `x` of d$x is no variable, and may be the caller's missing argument.
  tryCatch(get0(name, env), error = function(e) NULL)
}

#' The value of a variable that must exist
#' @inheritParams variable_value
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
  # Periods and integer64 are stored as doubles, but cannot be NaN.
  is_real <- is.double(values) && !isS4(values) &&
    !inherits(values, "integer64")
  if (is.call(expr) && is_real && anyNA(values)) {
    made <- is.nan(values)
    for (source in row_variables(expr, data, env, NROW(values))) {
      made <- made & stats::complete.cases(base_labels(source, label_of(expr)))
    }
    values[made] <- Inf
  }
  values
}

#' A term's values in a base class
#' @param values Any object.
#' @param label Character(1), the term's name.
#' @param role Character(1), the term's role.
#' @noRd
base_term <- function(values, label, role) {
  if (role %in% label_roles) {
    base_labels(values, label)
  } else {
    base_values(values, label)
  }
}

#' The variables of an expression that have a value for each row, by name
#' @inheritParams evaluate_term
#' @param n Integer(1), the number of rows.
#' @noRd
row_variables <- function(expr, data, env, n) {
  names <- if (calls(expr, c("$", "[["))) label_of(expr) else all.vars(expr)
  values <- lapply(stats::setNames(nm = names), variable_value, data, env)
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

#' The units of the variables that a frozen term uses
#' @inheritParams evaluate_term
#' @return NULL, or a list from new_input() for each variable that has a unit.
#' @noRd
source_units <- function(expr, data, env) {
  units <- NULL
  for (name in all.vars(expr)) {
    values <- variable_value(name, data, env)
    if (is.object(values)) {
      values <- base_labels(values, name)
      if (is_measured(values)) units[[name]] <- new_input(values, name)
    }
  }
  units
}

#' New data with a term's variables in the units that they had at the fit, since
#' a term such as harmonics(x, 24) or as.numeric(x) depends on them
#' @inheritParams new_term_values
#' @noRd
in_source_units <- function(term, newdata) {
  for (name in intersect(names(term$sources), names(newdata))) {
    source <- term$sources[[name]]
    values <- base_labels(newdata[[name]], name)
    if (is_measured(values) && !identical(new_input(values, name), source)) {
      newdata <- as.list(newdata)
      newdata[[name]] <-
        input_from_numeric(input_to_numeric(values, source, name), source)
    }
  }
  newdata
}

#' A frozen term on new data
#' @param term List with the term's `label`, frozen `expr` and `sources`.
#' @param newdata A list or data frame.
#' @inheritParams base_term
#' @noRd
new_term_values <- function(term, newdata, role) {
  newdata <- in_source_units(term, newdata)
  values <- .subset2(newdata, term$label)
  if (is.null(values)) {
    check_computable(term, newdata)
    values <- term_values(term$expr, newdata, globalenv())
  }
  base_term(values, term$label, role)
}

#' The variables that new data lack for a term
#' @inheritParams new_term_values
#' @noRd
absent_variables <- function(term, newdata) {
  if (!any(term$label %in% names(newdata))) {
    setdiff(all.vars(term$expr), names(newdata))
  }
}

#' Check that a term's variables and functions are at hand. A fit keeps no
#' environment, so a function is known to it only by name.
#' @inheritParams new_term_values
#' @noRd
check_computable <- function(term, newdata) {
  absent <- absent_variables(term, newdata)
  if (length(absent) > 0L) {
    abort(
      "`newdata` must have the column ", listed(quoted(absent)), ". It has ",
      if (length(newdata) > 0L) listed(quoted(names(newdata))) else "none", "."
    )
  }
  for (name in setdiff(called_functions(term$expr), "harmonics")) {
    if (!exists(name, globalenv(), mode = "function")) {
      abort(
        "The fit's term ", quoted(term$label), " needs the function ", name,
        "(), which is not defined here. Define it or attach its package, or ",
        "give `newdata` a column named ", quoted(term$label), "."
      )
    }
  }
}

#' The names of the functions that an expression calls without a `::`
#' @param expr Any expression.
#' @noRd
called_functions <- function(expr) {
  if (is.call(expr)) {
    c(
      if (is.name(expr[[1L]])) as.character(expr[[1L]]),
      unlist(lapply(as.list(expr)[-1L], called_functions))
    )
  }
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

#' Whether `newdata` has a term's column, or any that it is computed from
#' @param term List, a term of the fit.
#' @param newdata A list or data frame.
#' @noRd
is_supplied <- function(term, newdata) {
  any(c(term$label, all.vars(term$expr)) %in% names(newdata))
}
