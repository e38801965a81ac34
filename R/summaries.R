# What the summaries of a rate share: their checks and the loop over groups.

#' Check the arguments that every summary takes
#' @param fit A `gp_deriv` fit.
#' @param deriv,level Any objects, to be checked.
#' @return Integer(1), the order.
#' @noRd
check_summary <- function(fit, deriv, level) {
  check_level(level)
  if (length(fit$inputs) > 1L) {
    abort(
      "`fit` must have one predictor, but is a surface over ",
      listed(quoted(names(fit$inputs))), ". Use predict() or gp_draws()."
    )
  }
  check_deriv(fit, check_number(deriv, "deriv", 0, whole = TRUE))
}

#' Summarise each series and stack the answers in a table
#' @param fit A `gp_deriv` fit.
#' @param order Integer(1).
#' @param summarise Function of a fitted series that returns a list of columns.
#' @param unfitted List of the same columns, for a group that has no fit.
#' @param windows Function, as for jump_note().
#' @param note NULL, or character(1) to print under the table.
#' @noRd
summary_table <- function(fit, order, summarise, unfitted, windows,
                          note = NULL) {
  positions <- intersect(names(unfitted), position_columns)
  unfitted$extrapolated <- rep(NA, length(unfitted[[1L]]))
  parts <- rep(list(unfitted), length(fit$series))
  fitted <- fitted_series(fit)
  parts[fitted] <- map_series(fit$series[fitted], function(series) {
    part <- summarise(series)
    outside <- lapply(part[positions], is_outside, series)
    c(part, list(extrapolated = Reduce(`|`, outside)))
  })
  columns <- stack_columns(parts)
  columns[positions] <- lapply(
    columns[positions], input_from_numeric, fit$inputs[[1L]]
  )
  rows <- vapply(parts, function(part) length(part[[1L]]), 0L)
  note <- c(note, jump_note(fit, windows, order))
  new_table(fit, columns, NULL, rep(seq_along(parts), rows), order, note)
}

#' The grid on which a summary looks for periods and peaks
#'
#' They interpolate between its points, so it is coarser than a band's.
#' @inheritParams band_radius
#' @inheritParams series_grid
#' @param order Integer(1). The grid straddles its jumps.
#' @noRd
search_grid <- function(series, over = NULL, density = 1, order = 0L) {
  grid <- series_grid(series, series_window(series, over), density, 40L)
  straddle(grid, series_jumps(series, order))
}

#' The median and the central interval of some draws
#' @param draws Numeric vector, with no NA.
#' @param level Numeric(1).
#' @noRd
central_quantiles <- function(draws, level) {
  stats::quantile(draws, c(1, 1 - level, 1 + level) / 2, names = FALSE)
}

#' Columns of missing numbers
#' @param names Character vector.
#' @param n Integer(1), their length.
#' @noRd
missing_columns <- function(names, n = 1L) {
  stats::setNames(rep(list(rep(NA_real_, n)), length(names)), names)
}

#' Evenly spaced points in each of some cells, their ends included
#' @param left,right Numeric vectors, the cells' ends.
#' @param parts Integer(1), into how many parts each cell is cut.
#' @return A matrix with a column for each cell.
#' @noRd
subdivide <- function(left, right, parts) {
  inner <- outer(seq_len(parts - 1L) / parts, right - left) +
    rep(left, each = parts - 1L)
  unname(rbind(left, inner, right))
}

#' Whether a fit is a curve with a first derivative
#' @param fit A `gp_deriv` fit.
#' @noRd
has_rate <- function(fit) length(fit$inputs) == 1L && max_order(fit) >= 1
