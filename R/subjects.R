# Subjects measured repeatedly. A fit's `subject` is the column's term with its
# `values`. A series' data number its own subjects from 1 in `subject`, and
# `subjects` has the place of each among those values. A posterior with a
# `focus` answers for those subjects, recycled along a query, in place of the
# population; 0 is a new subject.

#' The expression of `subject`, which may also be written "id" or ~ id
#' @param expr The argument, unevaluated.
#' @noRd
subject_term <- function(expr) {
  if (is.character(expr) && length(expr) == 1L) {
    as.name(expr)
  } else if (calls(expr, "~") && length(expr) == 2L) {
    expr[[2L]]
  } else {
    expr
  }
}

#' Refuse a mixed model's term, such as (1 | id)
#' @param expr A term, without its brackets.
#' @param name Character(1), the argument that holds it.
#' @noRd
check_not_random <- function(expr, name) {
  if (calls(expr, c("|", "||"))) {
    abort(
      quoted(name), " cannot use ", quoted(paste0("(", deparse1(expr), ")")),
      ". For a population's curve with each subject's deviation from it, use ",
      quoted(paste("subject =", deparse1(expr[[3L]]))), "."
    )
  }
}

#' A frame whose subjects are numbered, with their `subject` term
#' @param frame A frame, as in frame.R, with a "subject" column.
#' @noRd
number_subjects <- function(frame) {
  at <- match("subject", frame$roles)
  term <- frame$terms[[at]]
  column <- frame$columns[[at]]
  check_rows(is.na(column), column, term$label, "known", frame$rows)
  values <- sort(unique(column), method = "radix")
  frame$columns[[at]] <- match(column, values)
  term$values <- if (is.factor(values)) droplevels(values) else values
  frame$subject <- term
  frame
}

#' Refuse what has no meaning beside `subject`
#' @param model List, the core's model.
#' @param fit List, the fit so far.
#' @param given Named logical: whether `lambda`, `sigma2` and `prior` are.
#' @noRd
check_subject_model <- function(model, fit, given) {
  if (is.null(fit$subject)) {
    return(invisible())
  }
  check_one_input("subject", fit$inputs)
  refused <- setdiff(names(given)[given], "sigma2")
  if (length(refused) > 0L) {
    abort(
      "`subject` cannot take ", listed(quoted(refused)), ", since the rows' ",
      "noise is only a part of what surrounds the curve. Fix `sigma2` or the ",
      "kernel's `variance` instead."
    )
  }
  noiseless <- identical(model$noises, "none") || model$sigma2[2L] == 0
  if (noiseless && is.null(fit$se) && !has_counts(model)) {
    abort("`subject` needs some noise in the rows: allow it, or give `se`.")
  }
}

#' Refuse a series of one subject
#' @param data List, a series' data.
#' @inheritParams check_subject_model
#' @noRd
check_several_subjects <- function(data, fit) {
  if (length(data[["subjects"]]) == 1L) {
    abort(
      "`subject` needs at least 2 subjects, but ", quoted(fit$subject$label),
      " has one value. For a curve of each alone, drop `subject` and use it ",
      "as a group."
    )
  }
}

#' A series that answers for some of its subjects
#' @param series List, a fitted series.
#' @param index NULL for the population, or an integer vector: places among the
#'   fit's subjects, with 0 for a new one.
#' @noRd
focus_on <- function(series, index) {
  if (!is.null(index)) {
    series$posterior$focus <- match(index, series$data$subjects, nomatch = 0L)
  }
  series
}

#' The place among the fit's subjects of each of a series' rows, or NULL
#' @inheritParams focus_on
#' @noRd
own_subjects <- function(series) series$data[["subjects"]][series$data$subject]

#' Every series' subjects
#' @param fit A `gp_deriv` fit.
#' @return A list: each one's `index` among the fit's subjects, and its
#'   `series`, in order.
#' @noRd
all_subjects <- function(fit) {
  owned <- lapply(fit$series, function(series) series$data$subjects)
  list(index = unlist(owned), series = rep(seq_along(owned), lengths(owned)))
}

#' The fit with a group for each subject, if a summary asks for them
#' @param fit A `gp_deriv` fit.
#' @param subjects The summary's argument.
#' @noRd
by_subject <- function(fit, subjects) {
  if (!check_flag(subjects, "subjects")) {
    return(fit)
  }
  if (is.null(fit$subject)) {
    abort("`subjects = TRUE` needs a fit with `subject`.")
  }
  known <- all_subjects(fit)
  columns <- c(
    group_column(fit, known$series), subject_column(fit, known$index)
  )
  fit$series <- Map(function(series, own) {
    if (!is.null(series$posterior)) series$posterior$focus <- own
    series
  }, fit$series[known$series], sequence(tabulate(known$series)))
  fit$group <- list(
    label = paste(names(columns), collapse = ":"),
    values = joined_text(columns), columns = columns
  )
  fit
}

#' The subject's column of a table, as a list that may be empty
#' @inheritParams by_subject
#' @param index NULL, or an integer vector: places among the fit's subjects.
#' @noRd
subject_column <- function(fit, index) {
  if (!is.null(index)) {
    stats::setNames(list(fit$subject$values[index]), fit$subject$label)
  }
}

#' Rows of `newdata` with the `subject` of each, and its `labels` for a table
#'
#' A subject that the fit has not seen is more often a slip than a question, so
#' it is taken for a new one only when new observations are asked for.
#' @inheritParams by_subject
#' @param newdata A list or data frame that has the subject's column.
#' @param rows List with `x`, `n` and, if `newdata` has the groups, `series`.
#' @param observed Logical(1), whether the rows are new observations.
#' @noRd
with_subjects <- function(fit, newdata, rows, observed) {
  term <- fit$subject
  values <- new_term_values(term, newdata, "subject")
  check_length(values, term$label, rows$n, "subject")
  index <- match(as.character(values), as.character(term$values))
  known <- all_subjects(fit)
  if (is.null(rows$series)) {
    several <- index %in% known$index[duplicated(known$index)]
    if (!is.null(fit$group) && any(several | is.na(index) & !is.na(values))) {
      abort(
        "`newdata` must have the column ", quoted(fit$group$label), ", since ",
        quoted(term$label), " does not show which group each row is in."
      )
    }
    rows$series <- if (is.null(fit$group)) {
      rep(1L, rows$n)
    } else {
      known$series[match(index, known$index)]
    }
  }
  rows$series[is.na(values)] <- NA
  new <- is.na(match_rows(list(index, rows$series), known)) &
    !is.na(rows$series)
  if (any(new) && !observed) {
    abort(
      quoted(term$label), " has the subject ",
      found(unique(as.character(values[new]))), " in `newdata`, which the fit ",
      "has not seen", if (!is.null(fit$group)) " in that group", ". Leave the ",
      "column out for the population's curve, or use ",
      "`interval = \"prediction\"` for a new subject."
    )
  }
  rows$subject <- replace(index, new, 0L)
  rows$labels <- stats::setNames(list(values), term$label)
  rows
}

#' The spread between a series' subjects, in the user's units
#' @inheritParams by_subject
#' @inheritParams focus_on
#' @noRd
spread_columns <- function(fit, series) {
  posterior <- series$posterior
  support <- posterior$supports[[posterior$optima$support[1L]]]
  spread <- support$pooling
  sd <- function(variance) support$unit * sqrt(variance)
  gain <- noise_gain(fit, series)
  list(
    subjects = length(series$data$subjects), level = sd(spread$level),
    slope = sd(spread$slope) / posterior$span * per_factor(fit, 1L),
    correlation = spread$correlation, smooth = sd(spread$variance),
    size = sd(spread$size), timing = sd(spread$timing),
    noise = gain * sd(spread$white),
    shared = sqrt(posterior$candidates$shared[1L])
  )
}
