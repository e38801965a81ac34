# The groups of a fit. Its `group` has a `label` and a `values` entry for each
# series. With one variable it is also that variable's term. With several,
# `values` are text such as "a:1", `terms` has the terms, and `columns` has each
# variable's value for each series.

#' Describe the groups of a frame
#' @param frame A frame, before `subset`.
#' @param keep NULL, or the positions that `subset` keeps.
#' @return The fit's `group`.
#' @noRd
new_group <- function(frame, keep) {
  terms <- frame$terms[frame$roles == "group"]
  columns <- frame$columns[frame$roles == "group"]
  levels <- lapply(columns, group_values, keep)
  if (length(terms) == 1L) {
    return(c(terms[[1L]], list(values = levels[[1L]])))
  }
  codes <- Map(match, lapply(columns, take_rows, keep), levels)
  first <- which(match_rows(codes, codes) == seq_along(codes[[1L]]))
  codes <- lapply(codes, `[`, first)
  sorted <- do.call(order, c(unname(codes), na.last = NA))
  columns <- Map(function(level, code) level[code[sorted]], levels, codes)
  list(
    label = paste(names(terms), collapse = ":"),
    values = make.unique(joined_text(columns)), terms = terms, columns = columns
  )
}

#' The values of one variable, in the order of a factor's levels or else sorted
#' @param values Vector, its value in every row.
#' @param keep NULL, or the positions that `subset` keeps. A level that it
#'   removes is no group, while one that never had rows is an empty group.
#' @noRd
group_values <- function(values, keep) {
  kept <- take_rows(values, keep)
  if (!is.factor(values)) {
    return(sort(unique(kept), method = "radix"))
  }
  size <- nlevels(values)
  levels <- levels(values)[
    tabulate(kept, size) > 0L | tabulate(values, size) == 0L
  ]
  factor(levels, levels, ordered = is.ordered(values))
}

#' Each grouping variable's value for each series, as a named list
#' @param group NULL, or a fit's `group`.
#' @noRd
group_keys <- function(group) {
  if (is.null(group) || !is.null(group$columns)) {
    return(group$columns)
  }
  stats::setNames(list(group$values), group$label)
}

#' The values of several columns as one string for each row
#' @param columns List of vectors.
#' @noRd
joined_text <- function(columns) {
  do.call(paste, c(unname(lapply(columns, as.character)), sep = ":"))
}

#' match() for rows of several columns
#' @param columns,table Lists of equally many vectors.
#' @noRd
match_rows <- function(columns, table) {
  at <- match(columns[[1L]], table[[1L]])
  own <- match(table[[1L]], table[[1L]])
  size <- as.double(length(own))
  for (j in seq_along(table)[-1L]) {
    pairs <- own + size * match(table[[j]], table[[j]])
    at <- match(at + size * match(columns[[j]], table[[j]]), pairs)
    own <- match(pairs, pairs)
  }
  at
}

#' The series of each row of `newdata`, or NULL if it names no groups
#' @param group NULL, or a fit's `group`.
#' @param newdata A list or data frame.
#' @param n Integer(1), the number of rows.
#' @noRd
newdata_series <- function(group, newdata, n) {
  terms <- if (is.null(group$terms)) list(group) else group$terms
  if (!any(vapply(terms, is_supplied, NA, newdata))) {
    return(NULL)
  }
  columns <- lapply(terms, function(term) {
    values <- new_term_values(term, newdata, "group")
    check_length(values, term$label, n, "group")
    as.character(values)
  })
  index <- match_rows(columns, lapply(group_keys(group), as.character))
  unknown <- is.na(index) & do.call(stats::complete.cases, unname(columns))
  if (any(unknown)) {
    abort(
      quoted(group$label), " has the group ",
      found(unique(joined_text(columns)[unknown])), " in `newdata`, but the ",
      "fit has ", found(as.character(group$values)), "."
    )
  }
  index
}

#' The names of the groups that have some values, as in list(dose = 1:2)
#' @param group A fit's `group`.
#' @param wanted Named list of the values that each variable may have, or a data
#'   frame of the combinations.
#' @param name Character(1), the argument's name.
#' @noRd
groups_having <- function(group, wanted, name) {
  keys <- lapply(group_keys(group), as.character)
  if (!all(names(wanted) %in% names(keys))) {
    abort(
      quoted(name), " must name the grouping variables (",
      listed(quoted(names(keys))), "), not ", listed(quoted(names(wanted))), "."
    )
  }
  keys <- keys[names(wanted)]
  text <- lapply(wanted, function(one) as.character(base_labels(one, name)))
  having <- if (is.data.frame(wanted)) {
    !is.na(match_rows(keys, text))
  } else {
    Reduce(`&`, Map(`%in%`, keys, text))
  }
  absent <- if (is.data.frame(wanted) || !any(having)) {
    joined_text(text)[is.na(match_rows(text, keys))]
  } else {
    unlist(Map(setdiff, text, keys), use.names = FALSE)
  }
  if (length(absent) > 0L) {
    abort(quoted(name), " asks for ", found(absent), ", which no group has.")
  }
  as.character(group$values)[having]
}
