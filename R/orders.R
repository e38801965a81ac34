# Orders of derivatives: checks, scale factors and units. Orders are an integer
# vector for one input, and a matrix with a row an order for a surface.

#' Check `deriv` against a fit's inputs and kernels
#' @param fit A `gp_deriv` fit, or a list with its `inputs` and `kernels`.
#' @param deriv Any object, to be checked.
#' @return The orders.
#' @noRd
check_deriv <- function(fit, deriv) {
  if (length(fit$inputs) == 1L) {
    orders <- totals <- check_orders(deriv)
  } else {
    wanted <- if (is.list(deriv)) deriv else list(deriv)
    check_orders(unlist(wanted))
    orders <- do.call(rbind, lapply(wanted, partial_order, names(fit$inputs)))
    totals <- rowSums(orders)
  }
  highest <- max(totals)
  for (candidate in fit$kernels) {
    if (candidate$derivatives < highest) {
      abort(
        "`deriv` asks for order ", highest, ", but ", candidate$label,
        " has derivatives up to order ", candidate$derivatives,
        ". Use a `kernel` that has it, such as kernel_matern(nu = ",
        highest + 1.5, ") or kernel_se()."
      )
    }
  }
  orders
}

#' Check that orders are small whole numbers
#' @inheritParams check_deriv
#' @noRd
check_orders <- function(deriv) {
  as.integer(check_number(deriv, "deriv", 0, 20, whole = TRUE, several = TRUE))
}

#' One partial derivative as an order for each input
#' @param deriv Numeric vector, named by input, or 0.
#' @param labels Character vector, the inputs' names.
#' @noRd
partial_order <- function(deriv, labels) {
  order <- integer(length(labels))
  if (is.null(names(deriv)) && identical(as.integer(deriv), 0L)) {
    return(order)
  }
  if (length(intersect(names(deriv), labels)) != max(1L, length(deriv))) {
    abort(
      "For a surface, `deriv` must name the inputs, as in c(",
      paste(labels, "=", c(1L, order[-1L]), collapse = ", "), "), not ",
      if (is.null(names(deriv))) found(deriv) else listed(quoted(names(deriv))),
      "."
    )
  }
  order[match(names(deriv), labels)] <- as.integer(deriv)
  order
}

#' The highest order that every candidate has
#' @param fit A `gp_deriv` fit.
#' @noRd
max_order <- function(fit) {
  min(vapply(fit$kernels, `[[`, 0, "derivatives"))
}

#' What takes each order from the unit of numeric x to that of `per`
#' @inheritParams check_deriv
#' @param orders The orders.
#' @noRd
per_factor <- function(fit, orders) {
  dim(orders) <- c(length(orders) / length(fit$inputs), length(fit$inputs))
  factor <- 1
  for (j in seq_along(fit$inputs)) {
    factor <- factor * fit$inputs[[j]]$per^orders[, j]
  }
  factor
}

#' The unit of each order: "", "per year", "per year^2"
#' @inheritParams per_factor
#' @noRd
rate_unit <- function(fit, orders) {
  dim(orders) <- c(length(orders) / length(fit$inputs), length(fit$inputs))
  words <- character(nrow(orders))
  for (j in seq_along(fit$inputs)) {
    unit <- fit$inputs[[j]]$unit
    power <- orders[, j]
    base <- if (grepl("[ /^]", unit)) paste0("(", unit, ")") else unit
    word <- paste0(" per ", base, "^", power)
    ratio <- grepl("^[^ ]*/", unit)
    word[power == 1L] <- paste0(" per ", if (ratio) base else unit)
    word[power == 0L] <- ""
    words <- paste0(words, word)
  }
  substring(words, 2L)
}

#' The core's query for every x at the first order, then at the next, and so on
#' @param x Numeric vector, or matrix with a column for each input.
#' @param orders The orders; one order of a surface may be a vector.
#' @param adjust NULL, or for one order the `adjust` matrix at `x`.
#' @noRd
new_query <- function(x, orders, adjust = NULL) {
  deriv <- rep(as.integer(orders), each = NROW(x))
  x <- repeat_rows(x, length(orders) / NCOL(x))
  dim(deriv) <- dim(x)
  list(x = x, deriv = deriv, adjust = adjust)
}

#' A vector or matrix stacked on itself
#' @param x NULL, a vector or a matrix.
#' @param times Integer(1).
#' @noRd
repeat_rows <- function(x, times) {
  if (times == 1L) x else take_rows(x, rep.int(seq_len(NROW(x)), times))
}
