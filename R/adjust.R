# The `adjust` terms as columns that are zero where predict() describes f.

#' Check `adjust` and expand it
#' @param adjust Any object, to be checked.
#' @return NULL if there are no terms, else a list of its `label`, its `terms`
#'   object and, apart from that, its `env`.
#' @noRd
read_adjust <- function(adjust) {
  if (is.null(adjust)) {
    return(NULL)
  }
  if (!inherits(adjust, "formula") || length(adjust) != 2L ||
        "." %in% all.vars(adjust)) {
    abort(
      "`adjust` must be a one-sided formula that names its terms, such as ",
      "~ harmonics(year, 1) + wind, not ",
      if (is.call(adjust)) deparse1(adjust) else found(adjust), "."
    )
  }
  terms <- stats::terms(adjust)
  if (!is.null(attr(terms, "offset"))) {
    abort("`adjust` cannot hold an offset(). Subtract it from the response.")
  }
  if (length(attr(terms, "term.labels")) == 0L) {
    return(NULL)
  }
  for (variable in as.list(attr(terms, "variables"))[-1L]) {
    check_not_random(variable, "adjust")
    check_not_smoother(
      variable, smoothers, "adjust",
      "For a curved effect use a fixed basis, such as splines::ns(z, 4)."
    )
  }
  environment(terms) <- NULL
  # The trend holds the constant, so every factor keeps a reference level.
  attr(terms, "intercept") <- 1L
  list(
    label = deparse1(adjust[[2L]]), terms = terms,
    env = formula_env(adjust, globalenv())
  )
}

#' One variable of `adjust` as a factor, or as plain numbers
#' @param values A vector or matrix.
#' @param label Character(1), its name.
#' @noRd
adjust_column <- function(values, label) {
  if (is.character(values)) {
    numbers <- grepl("^ *[-+]?[0-9]*[.,]?[0-9]+ *$", values, useBytes = TRUE)
    if (sum(numbers) > sum(!is.na(values)) / 2) {
      abort_not_numbers(values, label, " For categories, use factor().")
    }
  }
  if (is.character(values) || is.logical(values) || is.factor(values)) {
    return(as.factor(values))
  }
  if (is.matrix(values)) unclass(values) else as.double(values)
}

#' Learn from one series' rows how to build its columns
#' @param adjust List, from read_adjust(), with its `variables`.
#' @param columns List, the values of those variables.
#' @return A list: the `levels` of each factor; the `visible` columns of each
#'   set of harmonics; each variable's `typical` value, with harmonics at zero,
#'   numbers at their means and factors at their first level; and those values
#'   as the `reference` row.
#' @noRd
adjust_design <- function(adjust, columns) {
  levels <- lapply(Filter(is.factor, columns), function(f) levels(factor(f)))
  single <- names(levels)[lengths(levels) < 2L]
  if (length(single) > 0L) {
    abort(
      "`adjust` term ", listed(quoted(single)), " has the same value in every ",
      "row, so its effect cannot be estimated. Drop it."
    )
  }
  typical <- Map(function(values, variable) {
    if (is.factor(values)) {
      levels[[variable$label]][1L]
    } else if (variable$cyclic) {
      0 * take_rows(values, 1L)
    } else if (is.matrix(values)) {
      t(colMeans(values))
    } else {
      mean(values)
    }
  }, columns, adjust$variables)
  cyclic <- vapply(adjust$variables, `[[`, NA, "cyclic")
  design <- list(
    levels = levels, visible = lapply(columns[cyclic], visible_harmonics),
    typical = typical
  )
  c(design, list(reference = expand_terms(adjust, typical, design)))
}

#' The model matrix of the `adjust` terms, with treatment contrasts
#' @inheritParams adjust_design
#' @param design List, from adjust_design().
#' @noRd
expand_terms <- function(adjust, columns, design) {
  for (label in names(design$visible)) {
    visible <- design$visible[[label]]
    if (length(visible) < NCOL(columns[[label]])) {
      columns[[label]] <- columns[[label]][, visible, drop = FALSE]
    }
  }
  levels <- design$levels
  for (label in names(levels)) {
    values <- factor(columns[[label]], levels[[label]])
    unseen <- unique(columns[[label]][is.na(values)])
    if (length(unseen) > 0L) {
      abort(
        quoted(label), " has the level ", found(as.character(unseen)),
        " in `newdata`, but the fit saw only ", found(levels[[label]]), "."
      )
    }
    stats::contrasts(values) <- "contr.treatment"
    columns[[label]] <- values
  }
  frame <- new_frame(columns)
  attr(frame, "terms") <- adjust$terms
  expanded <- stats::model.matrix(adjust$terms, frame)
  dimnames(expanded) <- list(NULL, colnames(expanded))
  expanded[, -1L, drop = FALSE]
}

#' The core's `adjust` matrix for some rows of one series
#' @inheritParams adjust_design
#' @param design List, from adjust_design().
#' @noRd
adjust_matrix <- function(adjust, columns, design) {
  numbers <- !names(columns) %in% names(design$levels)
  for (label in names(Filter(is.factor, columns[numbers]))) {
    abort_not_numbers(columns[[label]], label)
  }
  expanded <- expand_terms(adjust, columns, design)
  for (j in which(design$reference != 0)) {
    expanded[, j] <- expanded[, j] - design$reference[j]
  }
  expanded
}

# More columns than harmonics or a calendar's factors have. Fewer are not worth
# unpacking at each use.
many_columns <- 48L

#' A series' data as a fit keeps them. Of `adjust` columns that are many and
#' mostly zero, as a factor's are, it keeps only the other entries.
#' @param data List, the core's data.
#' @noRd
pack_adjust <- function(data) {
  columns <- data$adjust
  if (NCOL(columns) > many_columns) {
    at <- which(columns != 0)
    if (length(at) < length(columns) / 4) {
      data$adjust <- list(at = at, values = columns[at])
    }
  }
  data
}

#' The names of a series' `adjust` columns, or NULL
#' @param series List, an element of a fit's `series`.
#' @noRd
adjust_names <- function(series) colnames(series$design$reference)

#' A series' data as the core takes them
#' @inheritParams adjust_names
#' @noRd
core_data <- function(series) {
  data <- series$data
  if (is.list(data$adjust)) {
    names <- list(NULL, adjust_names(series))
    columns <- matrix(0, length(data$y), length(names[[2L]]), dimnames = names)
    columns[data$adjust$at] <- data$adjust$values
    data$adjust <- columns
  }
  data
}

#' What the `adjust` terms add to each fitted row of a series
#' @param series List, an element of a fit's `series` that has a posterior.
#' @param columns NULL, or the core's `adjust` matrix for these or other rows.
#' @noRd
adjust_effect <- function(series, columns = core_data(series)$adjust) {
  if (is.null(columns)) {
    return(numeric(length(series$data$y)))
  }
  means <- cpp_coefficients(series$posterior)$mean
  drop(columns %*% utils::tail(means, ncol(columns)))
}
