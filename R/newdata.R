# New rows to evaluate a fit at. `rows` is a list of numeric `x`, the `series`
# of each row, their number `n`, and for new observations their known
# `errors`, any `x_se`, `offset` and `trials`, and `adjust`, a function from a
# series and some of its rows to the core's matrix.

#' Check `newdata` and convert it to rows
#' @param fit A `gp_deriv` fit.
#' @param newdata Any object, to be checked; NULL stands for the fitted rows.
#' @param observed Logical(1), whether the rows are for new observations.
#' @noRd
read_newdata <- function(fit, newdata, observed = FALSE) {
  if (is.null(newdata)) {
    return(default_rows(fit, observed))
  }
  newdata <- newdata_columns(fit, newdata)
  x <- newdata_x(fit, newdata)
  series <- newdata_series(fit$group, newdata, NROW(x))
  rows <- list(x = x, series = series, n = NROW(x))
  if (!is.null(fit$subject) && is_supplied(fit$subject, newdata)) {
    rows <- with_subjects(fit, newdata, rows, observed)
  }
  times <- 1L
  if (is.null(rows$series)) {
    times <- length(fit$series)
    series <- rep(seq_len(times), each = NROW(x))
    rows <- list(x = repeat_rows(x, times), series = series, n = length(series))
  }
  if (observed && !is.null(fit$subject) && is.null(rows$subject)) {
    rows$subject <- integer(rows$n)
  }
  if (observed) observed_rows(fit, newdata, rows, times) else rows
}

#' The fitted rows, with a row of NA for each that na.exclude() dropped
#' @inheritParams read_newdata
#' @noRd
default_rows <- function(fit, observed) {
  padded <- function(values) unname(stats::napredict(fit$na.action, values))
  fitted <- fitted_rows(fit)
  rows <- lapply(fitted[c("x", "series")], padded)
  rows$n <- length(rows$series)
  if (observed) {
    if (!is.null(fit$subject)) {
      rows$subject <- padded(fitted$subject)
      rows$labels <- subject_column(fit, rows$subject)
    }
    rows$errors <- padded(gather_rows(fit, series_se))
    for (role in row_terms(fit)) {
      rows[[role]] <- padded(gather_rows(fit, function(one) one$data[[role]]))
    }
    rows$adjust <- function(series, at) core_data(series)$adjust
  }
  rows
}

#' The names of the further terms that an observation of a fit has
#' @inheritParams read_newdata
#' @noRd
row_terms <- function(fit) intersect(c("x_se", "offset", "trials"), names(fit))

#' The known error of each row of a series, zero if none was given
#' @param series List, an element of a fit's `series`.
#' @noRd
series_se <- function(series) {
  se <- series$data$se
  if (is.null(se)) numeric(length(series$data$y)) else se
}

#' `newdata` as a list of columns
#' @inheritParams read_newdata
#' @noRd
newdata_columns <- function(fit, newdata) {
  if (is.list(newdata) && !inherits(newdata, "POSIXlt")) {
    return(newdata)
  }
  if (length(fit$inputs) > 1L || NCOL(newdata) > 1L) {
    abort(
      "`newdata` must be a data frame with the predictors (",
      listed(quoted(names(fit$inputs))), "), not ", found(newdata), "."
    )
  }
  is_series <- inherits(newdata, "zoo") || inherits(newdata, "ts") &&
    !isTRUE(all.equal(c(newdata), c(stats::time(newdata))))
  if (is_series) {
    abort(
      "`newdata` is a series of class ", class(newdata)[1L], ", which has ",
      "both times and values. Give time(newdata) or as.numeric(newdata)."
    )
  }
  variables <- all.vars(fit$inputs[[1L]]$expr)
  stats::setNames(list(newdata), variables[1L])
}

#' The numeric x of `newdata`
#' @inheritParams read_newdata
#' @noRd
newdata_x <- function(fit, newdata) {
  newdata <- newdata_columns(fit, newdata)
  columns <- lapply(fit$inputs, function(input) {
    values <- new_term_values(input, newdata, "x")
    x <- input_to_numeric(values, input, input$label)
    check_new_rows(is.infinite(x), x, input$label, "finite")
    x
  })
  for (label in names(columns)[-1L]) {
    check_length(columns[[label]], label, length(columns[[1L]]), "x")
  }
  bind_inputs(columns)
}

#' check_rows(), saying that the rows are those of `newdata`
#' @inheritParams check_rows
#' @noRd
check_new_rows <- function(bad, values, label, rule) {
  check_rows(bad, values, label, paste(rule, "in `newdata`"))
}

#' Add to rows the terms of new observations. A row that lacks one of them gets
#' an error of NA.
#' @inheritParams read_newdata
#' @param rows List, the rows so far.
#' @param times Integer(1), how many times they repeat `newdata`.
#' @noRd
observed_rows <- function(fit, newdata, rows, times) {
  column <- function(term, role) new_column(term, role, newdata, rows$n, times)
  se <- if (is.null(fit$se)) numeric(rows$n) else column(fit$se, "se")
  check_new_rows(se < 0, se, "se", "zero or more")
  columns <- lapply(fit$adjust$variables, column, "adjust")
  if (length(absent_variables(fit$trials, newdata)) > 0L) {
    abort("`newdata` must have the column `trials`, for the new proportions.")
  }
  further <- row_terms(fit)
  rows[further] <- Map(column, fit[further], further)
  check_new_rows(rows$x_se < 0, rows$x_se, "x_se", "zero or more")
  trials <- trials_of(rows)
  check_new_rows(
    trials < 1 | !is_whole(trials), trials, "trials", "a count of one or more"
  )
  known <- do.call(
    stats::complete.cases, unname(c(list(se), columns, rows[further]))
  )
  rows$errors <- replace(se, !known, NA)
  rows$adjust <- function(series, at) {
    if (length(columns) > 0L) {
      adjust_matrix(fit$adjust, lapply(columns, take_rows, at), series$design)
    }
  }
  rows
}

#' A term of an observation on new rows, as a plain column
#' @inheritParams new_term_values
#' @inheritParams observed_rows
#' @param n Integer(1), the number of rows, repeats included.
#' @noRd
new_column <- function(term, role, newdata, n, times) {
  values <- new_term_values(term, newdata, role)
  check_length(values, term$label, n / times, role)
  values <- plain_column(values, term, role, n / times)
  check_new_rows(is.infinite(values), values, term$label, "finite")
  repeat_rows(values, times)
}

#' The mean of y at new rows, with the `adjust` terms and offset that `newdata`
#' supplies
#' @inheritParams observed_rows
#' @param curve Numeric vector, f at the rows.
#' @noRd
supplied_mean <- function(fit, newdata, rows, curve) {
  mean <- curve + supplied_effect(fit, newdata, rows)
  newdata <- newdata_columns(fit, newdata)
  if (!is.null(fit$offset) && rows$n > 0L &&
        length(absent_variables(fit$offset, newdata)) == 0L) {
    times <- rows$n / NROW(newdata_x(fit, newdata))
    mean <- mean + new_column(fit$offset, "offset", newdata, rows$n, times)
  }
  if (nzchar(fit$model$likelihood)) inverse_link(fit)(mean) else mean
}

#' What the `adjust` variables that `newdata` supplies add to each of its rows.
#' The others stay where predict() holds them.
#' @inheritParams observed_rows
#' @noRd
supplied_effect <- function(fit, newdata, rows) {
  newdata <- newdata_columns(fit, newdata)
  supplied <- Filter(
    function(term) length(absent_variables(term, newdata)) == 0L,
    fit$adjust$variables
  )
  if (length(supplied) == 0L || rows$n == 0L) {
    return(0)
  }
  times <- rows$n / NROW(newdata_x(fit, newdata))
  given <- lapply(supplied, new_column, "adjust", newdata, rows$n, times)
  rows$series[!do.call(stats::complete.cases, unname(given))] <- NA
  effect <- rep(NA_real_, rows$n)
  positions <- answerable_rows(fit, rows)
  for (i in which(lengths(positions) > 0L)) {
    at <- positions[[i]]
    design <- fit$series[[i]]$design
    columns <- lapply(design$typical, repeat_rows, length(at))
    columns[names(given)] <- lapply(given, take_rows, at)
    # A saved fit may have no typical values, and then needs every variable.
    effect[at] <- if (length(columns) < length(fit$adjust$variables)) {
      0
    } else {
      adjust_effect(fit$series[[i]], adjust_matrix(fit$adjust, columns, design))
    }
  }
  effect
}

#' For each series, the positions of the rows that it can answer
#' @inheritParams observed_rows
#' @noRd
answerable_rows <- function(fit, rows) {
  index <- rows$series
  if (anyNA(rows$x) || anyNA(rows$errors)) {
    index[!stats::complete.cases(rows$x, rows$errors)] <- NA
  }
  positions <- if (is.null(fit$group)) {
    list(which(!is.na(index)))
  } else {
    split_rows(index, length(fit$series))
  }
  positions[-fitted_series(fit)] <- list(integer())
  positions
}

#' Where some rows stand in a result that repeats all rows for each order
#' @param at Integer vector of positions.
#' @param n Integer(1), the number of rows.
#' @param orders The orders, as from check_deriv().
#' @noRd
stacked_positions <- function(at, n, orders) {
  at + rep(n * (seq_len(NROW(orders)) - 1L), each = length(at))
}
