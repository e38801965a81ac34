# From formula and data to plain columns. A frame is a list of `columns` (named
# by label), their `roles` ("y", "x", "se", "group" or "adjust"), and `rows`,
# the numbers of the rows of the data that remain (NULL for all).

#' Evaluate and convert every term of a model
#' @param terms List of expressions, named by role.
#' @param data NULL, a list or a data frame.
#' @param envs List of environments: the `main` formula's, and that of `adjust`.
#' @param word NULL, or the unit of a plain numeric predictor.
#' @return A frame, with `terms`: the description of each for use on new data.
#' @noRd
read_frame <- function(terms, data, envs, word) {
  roles <- names(terms)
  labels <- vapply(terms, label_of, "", USE.NAMES = FALSE)
  columns <- vector("list", length(terms))
  for (j in seq_along(terms)) {
    env <- if (roles[j] == "adjust") envs$adjust else envs$main
    values <- term_values(terms[[j]], data, env)
    n <- if (j == 1L) NROW(values) else n
    check_length(values, labels[j], n, roles[j])
    term <- if (roles[j] == "x") {
      new_input(values, labels[j], word)
    } else {
      list(label = labels[j], cyclic = inherits(values, "gp_harmonics"))
    }
    if (NROW(values) < n) {
      term$expr <- values
    } else if (j > 1L) {
      term$expr <- freeze_term(terms[[j]], values, data, env)
    }
    terms[[j]] <- term
    columns[[j]] <- plain_column(values, labels[j], roles[j], n)
  }
  names(columns) <- names(terms) <- labels
  if (anyDuplicated(labels[roles %in% c("y", "x", "group")])) {
    abort("`formula` uses ", quoted(labels[duplicated(labels)][1L]), " twice.")
  }
  list(columns = columns, roles = roles, terms = terms)
}

#' Check that a term has a value for each row
#' @param values Any object.
#' @param label Character(1), the term's name.
#' @param n Integer(1), the number of rows.
#' @param role Character(1), the term's role. One `se` may serve all rows, and
#'   an `adjust` term may be a matrix.
#' @noRd
check_length <- function(values, label, n, role) {
  size <- if (role == "adjust") NROW(values) else length(values)
  if (!is.atomic(values) || is.null(values)) {
    abort(quoted(label), " must be a vector, not ", found(values), ".")
  }
  if (size != n && !(role == "se" && size == 1L)) {
    abort(
      quoted(label), " must have one value for each of the ", n,
      " rows, not ", size, "."
    )
  }
}

#' A term as the plain values that its role needs; doubles are not copied
#' @inheritParams check_length
#' @noRd
plain_column <- function(values, label, role, n) {
  if (role == "group") {
    return(values)
  }
  if (role == "adjust") {
    return(adjust_column(values, label))
  }
  if (role != "x" && !is.numeric(values) && !all(is.na(values))) {
    abort_not_numbers(values, label)
  }
  if (length(values) == n) as.double(values) else rep_len(as.double(values), n)
}

#' Keep some rows of a frame
#' @param frame A frame.
#' @param keep Integer vector of positions.
#' @noRd
frame_rows <- function(frame, keep) {
  frame$columns <- lapply(frame$columns, take_rows, keep)
  frame$rows <- if (is.null(frame$rows)) keep else frame$rows[keep]
  frame
}

#' The column that has a role, or NULL
#' @inheritParams frame_rows
#' @param role Character(1).
#' @noRd
frame_column <- function(frame, role) frame$columns[[match(role, frame$roles)]]

#' The positions that `subset` keeps; as in lm(), NA keeps nothing
#' @param subset Any object, to be checked.
#' @param n Integer(1), the number of rows.
#' @param data NULL, a list or a data frame, for its row names.
#' @noRd
subset_rows <- function(subset, n, data) {
  if (is.character(subset)) {
    subset <- match(subset, row.names(data), nomatch = n + 1L)
  }
  if (is.logical(subset) && length(subset) %in% c(1L, n)) {
    return(which(rep_len(subset, n)))
  }
  if (!is.numeric(subset) || any(abs(subset) > n, na.rm = TRUE)) {
    abort(
      "`subset` must be TRUE or FALSE for each of the ", n, " rows, or ",
      "numbers or names of those rows, not ", found(subset), "."
    )
  }
  seq_len(n)[subset[!is.na(subset)]]
}

#' Whether a column has nothing missing or infinite, in one pass
#' @param values A vector or matrix.
#' @noRd
is_clean <- function(values) {
  if (is.double(values) && !is.object(values)) {
    is.finite(sum(values))
  } else {
    !anyNA(values)
  }
}

#' Hand the rows with missing values to `na.action`
#' @inheritParams frame_rows
#' @param action gp_deriv()'s `na.action`.
#' @return The frame, with `na.action` as in lm(), and `clean`: TRUE if every
#'   value is known to be finite.
#' @noRd
drop_missing <- function(frame, action) {
  if (!is.function(action) && !is.character(action) && !is.null(action)) {
    abort(
      "`na.action` must be a function such as na.omit, not ", found(action), "."
    )
  }
  frame$clean <- all(vapply(frame$columns, is_clean, NA))
  if (frame$clean || is.null(action)) {
    return(frame)
  }
  action <- match.fun(action)
  frame <- if (identical(action, stats::na.omit) ||
                 identical(action, stats::na.exclude)) {
    omit_rows(frame, action)
  } else {
    apply_action(frame, action)
  }
  frame$clean <- all(vapply(frame$columns, is_clean, NA))
  frame
}

#' The numbers in the user's data of a frame's rows
#' @inheritParams frame_rows
#' @noRd
row_numbers <- function(frame) {
  if (is.null(frame$rows)) seq_along(frame$columns[[1L]]) else frame$rows
}

#' Any `na.action`, which sees the columns as a data frame
#' @inheritParams frame_rows
#' @param action Function.
#' @noRd
apply_action <- function(frame, action) {
  kept <- action(new_frame(c(frame$columns, list(row = row_numbers(frame)))))
  frame$columns[] <- unclass(kept)[-length(kept)]
  frame$rows <- kept[[length(kept)]]
  frame$na.action <- attr(kept, "na.action")
  frame
}

#' na.omit() or na.exclude(), without a data frame's several copies of the data
#' @inheritParams apply_action
#' @noRd
omit_rows <- function(frame, action) {
  gone <- which(!do.call(stats::complete.cases, unname(frame$columns)))
  if (length(gone) == 0L) {
    return(frame)
  }
  numbers <- row_numbers(frame)
  frame <- frame_rows(frame, seq_along(numbers)[-gone])
  frame$na.action <- structure(
    gone, names = numbers[gone], class = class(stats::na.action(action(NA)))
  )
  frame
}

#' Refuse values that break a rule, naming their rows
#' @param bad Logical vector or matrix, with a row for each row of `values`.
#' @param values A vector or matrix.
#' @param label Character(1), the name of `values`.
#' @param rule Character(1), what they must be.
#' @param rows NULL, or the numbers of these rows in the user's data.
#' @noRd
check_rows <- function(bad, values, label, rule, rows = NULL) {
  if (any(bad, na.rm = TRUE)) {
    first <- values[which(bad)[1L]]
    bad <- sort(unique((which(bad) - 1L) %% NROW(values) + 1L))
    abort(
      quoted(label), " must be ", rule, ", but is ",
      if (is.infinite(first)) "infinite or undefined" else first, " in ",
      listed_rows(if (is.null(rows)) bad else rows[bad]),
      ". Correct those values, or leave their rows out."
    )
  }
}

#' Refuse what `na.action` left missing, infinite values and negative errors
#' @inheritParams frame_rows
#' @noRd
check_frame <- function(frame) {
  labels <- names(frame$columns)
  for (j in which(!frame$clean & frame$roles != "group")) {
    values <- frame$columns[[j]]
    check_rows(!is.finite(values), values, labels[j], "finite", frame$rows)
  }
  se <- frame_column(frame, "se")
  if (length(se) > 0L && min(se) < 0) {
    check_rows(se < 0, se, "se", "zero or more", frame$rows)
  }
}
