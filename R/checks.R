# Errors and checks of single arguments.

#' Signal an error
#' @param ... Character pieces, pasted as they are.
#' @noRd
abort <- function(...) {
  stop(errorCondition(paste0(...), class = "gpderiv_error"))
}

#' Names as they appear in messages
#' @param x Character vector.
#' @noRd
quoted <- function(x) paste0("`", x, "`")

#' Values as a phrase, cut short if there are many
#' @param x Vector.
#' @param last Character(1), the word before the last value.
#' @param most Integer(1), how many to show.
#' @noRd
listed <- function(x, last = "and", most = 6L) {
  if (length(x) > most) {
    x <- c(x[seq_len(most)], paste(length(x) - most, "more"))
  }
  if (length(x) < 2L) {
    return(paste(x, collapse = ""))
  }
  paste(paste(x[-length(x)], collapse = ", "), last, x[length(x)])
}

#' Row numbers as a phrase
#' @param rows Integer vector.
#' @noRd
listed_rows <- function(rows) {
  paste(if (length(rows) == 1L) "row" else "rows", listed(rows))
}

#' A short description of any value, for messages
#' @param x Any object.
#' @noRd
found <- function(x) {
  if (is.null(x)) {
    "NULL"
  } else if (!is.atomic(x) || is.object(x)) {
    paste("an object of class", class(x)[1L])
  } else if (length(x) == 0L) {
    "an empty vector"
  } else if (is.character(x)) {
    listed(encodeString(x, quote = "\""))
  } else {
    listed(if (is.double(x)) signif(x, 7L) else x)
  }
}

#' Refuse arguments that no parameter took
#' @param ... The caller's dots, which are not evaluated.
#' @noRd
check_no_dots <- function(...) {
  if (...length() == 0L) {
    return(invisible())
  }
  given <- setdiff(...names(), c("", NA))
  known <- setdiff(names(formals(sys.function(sys.parent()))), "...")
  abort(
    if (length(given) > 0L) {
      paste0("Unknown argument ", listed(quoted(given)), ". ")
    } else {
      "An argument has no name and matches nothing. "
    },
    if ("weights" %in% given && "se" %in% known) {
      paste0(
        "Give each row's known error as `se`, which is 1 / sqrt(weights) for ",
        "inverse-variance weights. "
      )
    },
    "The arguments are ", listed(quoted(known), most = 20L), "."
  )
}

#' Check one word among several
#' @param value Any object.
#' @param choices Character vector.
#' @param name Character(1), the argument's name.
#' @noRd
check_choice <- function(value, choices, name) {
  if (!is.character(value) || length(value) != 1L || !value %in% choices) {
    abort(
      quoted(name), " must be ",
      listed(paste0("\"", choices, "\""), "or", most = 20L),
      ", not ", found(value), "."
    )
  }
  value
}

#' Check TRUE or FALSE
#' @inheritParams check_choice
#' @noRd
check_flag <- function(value, name) {
  if (!isTRUE(value) && !isFALSE(value)) {
    abort(quoted(name), " must be TRUE or FALSE, not ", found(value), ".")
  }
  value
}

#' Whether a value is one or more plain finite numbers
#' @param value Any object.
#' @param several Logical(1), whether more than one is allowed.
#' @noRd
is_number <- function(value, several = FALSE) {
  is.numeric(value) && is.na(foreign_class(value)) && all(is.finite(value)) &&
    (length(value) == 1L || several && length(value) > 1L)
}

#' Check finite numbers within closed limits
#' @inheritParams check_choice
#' @param lower,upper Numeric(1), the limits.
#' @param whole Logical(1), whether fractions are refused.
#' @param several Logical(1), whether more than one number is allowed.
#' @noRd
check_number <- function(value, name, lower = -Inf, upper = Inf,
                         whole = FALSE, several = FALSE) {
  valid <- is_number(value, several) &&
    all(value >= lower & value <= upper & (!whole | value == round(value)))
  if (!valid) {
    limits <- c(paste("at least", lower), paste("at most", upper))
    limits <- limits[is.finite(c(lower, upper))]
    abort(
      quoted(name), " must be a ", if (whole) "whole" else "finite", " number",
      if (length(limits) > 0L) paste0(" of ", listed(limits)),
      ", not ", found(value), "."
    )
  }
  value
}

#' Check finite numbers above zero
#' @inheritParams check_number
#' @noRd
check_positive <- function(value, name, several = FALSE) {
  if (!is_number(value, several) || any(value <= 0)) {
    abort(quoted(name), " must be a positive number, not ", found(value), ".")
  }
  value
}

#' Check a credible level
#' @param level Any object.
#' @noRd
check_level <- function(level) {
  if (!is_number(level) || level <= 0 || level >= 1) {
    abort(
      "`level` must be a number between 0 and 1, such as 0.95, not ",
      found(level), "."
    )
  }
  level
}
