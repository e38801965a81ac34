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
#' @noRd
new_table <- function(fit, columns, x = NULL, series = NULL, orders = NULL) {
  inputs <- if (!is.null(x)) fit$inputs
  for (j in seq_along(inputs)) {
    inputs[[j]] <- input_from_numeric(input_column(j, x), inputs[[j]])
  }
  table <- keyed_frame(c(inputs, group_column(fit, series)), columns)
  attr(table, "unit") <- if (!is.null(orders)) rate_unit(fit, orders)
  attr(table, "orders") <- orders
  attr(table, "response") <- fit$response
  attr(table, "log_base") <- fit$log_base # nolint: object_name.
  class(table) <- c("gp_table", "data.frame")
  table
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

#' @export
print.gp_table <- function(x, ...) {
  NextMethod()
  units <- attr(x, "unit")
  if (!is.matrix(attr(x, "orders")) && !is.null(x[["deriv"]])) {
    # Rows may have been dropped, or bound on from a table of other orders.
    units <- units[match(unique(x[["deriv"]]), attr(x, "orders"))]
  }
  if (!anyNA(units) && any(nzchar(units))) {
    units <- trimws(paste(attr(x, "response"), units))
    writeLines(paste("Units:", paste(units, collapse = "; ")))
  }
  invisible(x)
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
