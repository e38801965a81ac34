# Results as data frames in the user's names, classes and units.

#' A data frame, without the checks and the cost of data.frame()
#' @param columns Named list of vectors or matrices with equally many rows.
#' @noRd
new_frame <- function(columns) {
  attributes(columns) <- list(
    names = names(columns), class = "data.frame",
    row.names = .set_row_names(NROW(columns[[1L]]))
  )
  columns
}

#' Join several lists of columns, name by name
#' @param pieces List of named lists that have the same names.
#' @noRd
stack_columns <- function(pieces) {
  lapply(stats::setNames(nm = names(pieces[[1L]])), function(name) {
    do.call(c, unname(lapply(pieces, `[[`, name)))
  })
}

#' The group of each row of a result, as a list of columns
#' @param fit A `gp_deriv` fit.
#' @param series NULL, or an integer vector: the series of each row.
#' @noRd
group_column <- function(fit, series) {
  if (is.null(fit$group) || is.null(series)) {
    return(list())
  }
  lapply(group_keys(fit$group), `[`, series)
}

#' The user's columns and then ours; a name of theirs that clashes gains ".x"
#' @param theirs,ours Named lists of columns.
#' @noRd
keyed_frame <- function(theirs, ours) {
  labels <- names(theirs)
  for (j in which(labels %in% names(ours))) {
    while (labels[j] %in% c(names(ours), labels[-j])) {
      labels[j] <- paste0(labels[j], ".x")
    }
  }
  names(theirs) <- labels
  new_frame(c(theirs, ours))
}

#' A table of results, which knows its units
#' @inheritParams group_column
#' @param columns Named list of columns, in the user's units.
#' @param x NULL, or the numeric x of each row.
#' @param orders NULL, or the orders that the table describes.
#' @param note NULL, or a character vector to print under the table.
#' @param labels NULL, or a named list with the subject's column.
#' @noRd
new_table <- function(fit, columns, x = NULL, series = NULL, orders = NULL,
                      note = NULL, labels = NULL) {
  inputs <- if (!is.null(x)) fit$inputs
  for (j in seq_along(inputs)) {
    inputs[[j]] <- input_from_numeric(input_column(j, x), inputs[[j]])
  }
  table <- keyed_frame(c(inputs, group_column(fit, series), labels), columns)
  attr(table, "unit") <- if (!is.null(orders)) rate_unit(fit, orders)
  attr(table, "orders") <- orders
  attr(table, "response") <- fit$response
  attr(table, "response_unit") <- fit$response_unit # nolint: object_name.
  attr(table, "log_base") <- fit$log_base # nolint: object_name.
  attr(table, "note") <- note
  class(table) <- c("gp_table", "data.frame")
  table
}

#' The unit of each order with the response's own, such as "mm per year"
#' @inheritParams new_table
#' @param unit NULL or character(1), the response's unit.
#' @noRd
full_unit <- function(fit, orders, unit = fit$response_unit) {
  trimws(paste(unit, rate_unit(fit, orders)))
}

#' The `deriv` column of a table, or one for each input of a surface
#' @inheritParams new_table
#' @param n Integer(1), the number of rows for each order.
#' @noRd
order_columns <- function(fit, orders, n) {
  if (!is.matrix(orders)) {
    return(list(deriv = rep(orders, each = n)))
  }
  columns <- lapply(asplit(orders, 2L), function(j) rep(c(j), each = n))
  stats::setNames(columns, paste0("deriv_", names(fit$inputs)))
}

#' Whether each x lies outside the range of a series' data
#' @param x Numeric vector, or matrix with a column for each input.
#' @param series List, an element of a fit's `series` that has rows.
#' @noRd
is_outside <- function(x, series) {
  ends <- matrix(series_range(series), 2L)
  Reduce(`|`, lapply(seq_len(ncol(ends)), function(j) {
    input_column(j, x) < ends[1L, j] | input_column(j, x) > ends[2L, j]
  }))
}

# The columns of summaries that hold values of the predictor.
position_columns <- c(
  "from", "to", "versus.from", "versus.to", "at", "at.low", "at.high"
)

#' @export
print.gp_table <- function(x, digits = NULL, ...) {
  if (nrow(x) == 0L && !is.null(attr(x, "if_empty"))) {
    writeLines(strwrap(c(attr(x, "if_empty"), attr(x, "note"))))
    return(invisible(x))
  }
  shown <- as.data.frame(x)
  if (is.logical(x[["extrapolated"]]) && ncol(x) > 1L &&
        !any(x[["extrapolated"]], na.rm = TRUE)) {
    shown[["extrapolated"]] <- NULL
  }
  # Few digits would round September 2023 to 2024. Inputs precede the orders.
  inputs <- seq_len(c(grep("^deriv(_|$)", names(shown)), 1L)[1L] - 1L)
  if (nrow(x) * ncol(x) <= getOption("max.print")) {
    places <- union(inputs, which(names(shown) %in% position_columns))
    shown[places] <- lapply(shown[places], with_decimals, digits)
  }
  print(shown, digits = digits, ...)
  writeLines(c(units_line(x), strwrap(attr(x, "note"))))
  invisible(x)
}

#' Fractional numbers as text with at least two decimals; others as they are
#' @param values Vector.
#' @param digits NULL or integer(1).
#' @noRd
with_decimals <- function(values, digits) {
  fractional <- is.double(values) && !is.object(values) &&
    any(values != round(values), na.rm = TRUE)
  if (fractional) format(values, digits = digits, nsmall = 2L) else values
}

#' The line that names a table's units, if it has any
#' @param table A `gp_table`.
#' @noRd
units_line <- function(table) {
  units <- attr(table, "unit")
  if (!is.matrix(attr(table, "orders")) && !is.null(table[["deriv"]])) {
    # Rows may have been dropped, or bound on from a table of other orders.
    units <- units[match(unique(table[["deriv"]]), attr(table, "orders"))]
  }
  known <- attr(table, "response_unit")
  if (length(units) == 0L || anyNA(units) || !any(nzchar(c(known, units)))) {
    return(character())
  }
  units <- trimws(paste(c(known, attr(table, "response"))[1L], units))
  paste("Units:", paste(units, collapse = "; "))
}

#' A plain data frame with some rows from each fitted series, and their group
#' @inheritParams group_column
#' @param columns Function from a series to a named list of columns.
#' @noRd
series_table <- function(fit, columns) {
  fitted <- fitted_series(fit)
  pieces <- lapply(fit$series[fitted], columns)
  sizes <- vapply(pieces, function(piece) length(piece[[1L]]), 0L)
  keyed_frame(group_column(fit, rep.int(fitted, sizes)), stack_columns(pieces))
}
