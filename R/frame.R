# From formula and data to plain columns. A frame is a list of `columns` (named
# by label), their `roles` ("y", "x", "se", "x_se", "offset", "group",
# "subject" or "adjust"), and `rows`, the numbers of the rows of the data that
# remain (NULL for all). A binomial "y" may be a matrix of successes and
# failures.
#
# stats::model.frame() serves only an `na.action` of the user's own. Its
# `subset` and na.omit() each take longer than a whole fit to a million rows,
# and it refuses a POSIXlt, one `se` for all rows, and a second environment.

#' Evaluate and convert every term of a model
#' @param terms List of expressions, named by role.
#' @param data NULL, a list or a data frame.
#' @param envs List of environments: the `main` formula's, and that of `adjust`.
#' @param word NULL, or the unit of a plain numeric predictor.
#' @param binomial Logical(1), whether the response is successes.
#' @return A frame, with `terms`: the description of each for use on new data.
#' @noRd
read_frame <- function(terms, data, envs, word, binomial) {
  roles <- names(terms)
  labels <- unlist(Map(label_of, terms, roles), use.names = FALSE)
  named <- labels[roles %in% c("y", "x", "group")]
  if (anyDuplicated(named)) {
    abort("`formula` uses ", quoted(named[duplicated(named)][1L]), " twice.")
  }
  names(terms) <- labels
  envs <- envs[ifelse(roles == "adjust", "adjust", "main")]
  columns <- Map(term_values, terms, list(data), envs)
  check_aligned(columns)
  if (any(labels[roles == "subject"] %in% named)) {
    abort(
      quoted(labels[roles == "subject"]), " cannot be both `subject` and a ",
      "part of `formula`. Drop one."
    )
  }
  n <- NROW(columns[[1L]])
  of_surface <- roles == "x" & sum(roles == "x") > 1L
  for (j in seq_along(terms)) {
    values <- base_term(columns[[j]], labels[j], roles[j])
    if (j == 1L && binomial) {
      values <- as_successes(values, labels[j])
      if (is_two_columns(values)) {
        terms[[j]] <- list(label = labels[j], trials = trials_term(terms[[j]]))
        columns[[j]] <- matrix(as.double(values), n)
        next
      }
    }
    check_length(values, labels[j], n, roles[j])
    if (of_surface[j]) {
      check_not_category(values, labels[j])
    }
    term <- describe_term(values, labels[j], roles[j], word, terms)
    if (NROW(values) < n) {
      term$expr <- values
    } else if (j > 1L) {
      term$expr <- freeze_term(terms[[j]], columns[[j]], data, envs[[j]])
      term$sources <- source_units(term$expr, data, envs[[j]])
    }
    terms[[j]] <- term
    columns[[j]] <- plain_column(values, term, roles[j], n)
  }
  list(columns = columns, roles = roles, terms = terms)
}

#' Whether values could be successes and failures
#' @inheritParams check_length
#' @noRd
is_two_columns <- function(values) {
  is.matrix(values) && is.numeric(values) && ncol(values) == 2L
}

#' The term that gives new data's trials: a column `trials`, or else the sum of
#' the successes and failures
#' @param response The expression of a two-column response.
#' @noRd
trials_term <- function(response) {
  list(label = "trials", expr = call("rowSums", response))
}

#' What a term's role needs to know of its values
#' @inheritParams check_length
#' @inheritParams read_frame
#' @param described List that starts with this description of the response and
#'   of the first input.
#' @return A list with the `label`. A `measure`, from new_input(), is the unit
#'   that the term's values are converted to.
#' @noRd
describe_term <- function(values, label, role, word, described) {
  if (role == "x") {
    return(new_input(values, label, word))
  }
  term <- list(label = label, cyclic = inherits(values, "gp_harmonics"))
  term$measure <- switch(role,
    y = ,
    adjust = if (is_amount(values)) new_input(values, label),
    se = described[[1L]]$measure,
    x_se = described[[2L]]
  )
  term
}

#' Refuse categories, such as weekdays, as an input of a surface
#' @inheritParams check_length
#' @noRd
check_not_category <- function(values, label) {
  if (!is.factor(values) && !is.character(values) && !is.logical(values)) {
    return(invisible())
  }
  advice <- paste0(
    " To allow for categories use `adjust = ~ ", label, "`, and for a curve ",
    "in each write `| ", label, "` after the predictor."
  )
  if (any(grepl("^ *[-+.]?[0-9]", unique(values), useBytes = TRUE))) {
    abort_not_numbers(values, label, advice)
  }
  abort(
    quoted(label), " holds categories, but `+` in `formula` makes a surface ",
    "over numeric inputs.", advice
  )
}

error_roles <- c("se", "x_se")
label_roles <- c("group", "subject")

#' Check that a term has a value for each row
#' @param values Any object.
#' @param label Character(1), the term's name.
#' @param n Integer(1), the number of rows.
#' @param role Character(1), the term's role. One known error or offset may
#'   serve all rows, and an `adjust` term may be a matrix.
#' @noRd
check_length <- function(values, label, n, role) {
  size <- if (role == "adjust") NROW(values) else length(values)
  if (!is.atomic(values) || is.null(values)) {
    abort(quoted(label), " must be a vector, not ", found(values), ".")
  }
  if (role == "y" && NCOL(values) == 2L) {
    abort(
      quoted(label), " has two columns. Successes and failures must be ",
      "numbers, and need `family = binomial()`."
    )
  }
  if (size != n && !(role %in% c(error_roles, "offset") && size == 1L)) {
    abort(
      quoted(label), " must have one value for each of the ", n,
      " rows, not ", size, "."
    )
  }
}

#' A term as the plain values that its role needs; doubles are not copied
#' @inheritParams check_length
#' @param term List, from describe_term().
#' @noRd
plain_column <- function(values, term, role, n) {
  if (role %in% label_roles) {
    return(values)
  }
  if (role != "x") {
    values <- in_measure(values, term, is_span = role %in% error_roles)
  }
  if (role == "adjust") {
    return(adjust_column(values, term$label))
  }
  if (role != "x" && !is.numeric(values) && !all(is.na(values))) {
    abort_not_numbers(values, term$label)
  }
  if (length(values) == n) as.double(values) else rep_len(as.double(values), n)
}

#' Values with a unit as numbers in their term's; bare numbers are in it already
#' @inheritParams plain_column
#' @inheritParams amount_to_numeric
#' @noRd
in_measure <- function(values, term, is_span) {
  if (is_amount(values) && !is.null(term$measure)) {
    numbers <- amount_to_numeric(values, term$measure, term$label, is_span)
    return(`dim<-`(numbers, dim(values)))
  }
  if (inherits(values, "units")) {
    abort(
      quoted(term$label), " is in ", as.character(units(values)), ", but must ",
      "match values that have no unit. Give both a unit, or neither."
    )
  }
  values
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
  subset <- base_values(subset, "subset")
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
  if (is.null(frame$rows)) seq_len(NROW(frame$columns[[1L]])) else frame$rows
}

#' Any `na.action`, which sees the columns as a model frame
#' @inheritParams frame_rows
#' @param action Function.
#' @noRd
apply_action <- function(frame, action) {
  columns <- c(frame$columns, list("(row)" = row_numbers(frame)))
  # An `adjust` variable or `se` may repeat a variable of the formula.
  names(columns) <- make.unique(names(columns))
  kept <- stats::model.frame(~., new_frame(columns), na.action = action)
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
#' @param advice NULL, or character(1): what to do instead of mending them.
#' @noRd
check_rows <- function(bad, values, label, rule, rows = NULL, advice = NULL) {
  if (any(bad, na.rm = TRUE)) {
    first <- values[which(bad)[1L]]
    bad <- sort(unique((which(bad) - 1L) %% NROW(values) + 1L))
    abort(
      quoted(label), " must be ", rule, ", but is ",
      if (is.infinite(first)) "infinite or undefined" else first, " in ",
      listed_rows(if (is.null(rows)) bad else rows[bad]),
      ". ", c(advice, "Correct those values, or leave their rows out.")[1L]
    )
  }
}

#' Refuse what `na.action` left missing, infinite values, negative errors, and
#' a response that the family cannot give
#' @inheritParams new_series
#' @noRd
check_frame <- function(frame, fit) {
  labels <- names(frame$columns)
  for (j in which(!frame$clean & !frame$roles %in% label_roles)) {
    values <- frame$columns[[j]]
    check_rows(
      !is.finite(values), values, labels[j], "finite", frame$rows,
      if (j == 1L) log_advice(fit, values)
    )
  }
  for (role in error_roles) {
    se <- frame_column(frame, role)
    if (length(se) > 0L && min(se) < 0) {
      check_rows(se < 0, se, role, "zero or more", frame$rows)
    }
  }
  family <- family_of(fit$model)
  if (!is.null(family)) {
    family$check(frame$columns[[1L]], labels[1L], frame$rows)
  }
}
