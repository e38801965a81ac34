#' Any function of the curve, with its interval
#'
#' For a question that no other summary answers: a lag time, a capacity, the
#' time to reach a threshold. `fun` is applied to each of 1,000 fixed posterior
#' draws, so the results repeat exactly and do not use R's random numbers.
#'
#' A draw is given on an even grid of at least 201 points. It has all the fine
#' detail that the data allow, so the greatest rate of a draw tends to exceed
#' that of [gp_peak()]. Return `Inf` for a time that is never reached. A term
#' that is `NA` in any draw has an `NA` result, with a warning.
#'
#' @inheritParams gp_periods
#' @param fun A function of one draw, a data frame of `x` (in the predictor's
#'   class), `value` and `rate`. It returns a numeric or logical vector, with
#'   the same names each time. `rate` is `NA` if a kernel has no derivative.
#' @param versus `NULL`, or a value of the group column. That group's terms are
#'   subtracted from those of each other group, draw by draw.
#' @return A data frame with a row for each group and name: the group, `term`,
#'   `estimate` (the median), `conf.low`, `conf.high` and `extrapolated`, which
#'   says whether `over` reaches beyond the data. A group that could not be
#'   fitted has `NA`, and the group in `versus` has no rows.
#' @family summaries
#' @examples
#' chicks <- droplevels(subset(ChickWeight, Chick %in% c(1, 21, 35)))
#' fit <- gp_deriv(weight ~ Time | Chick, chicks)
#' growth <- function(draw) {
#'   c(final = draw$value[nrow(draw)], to_150g = min(draw$x[draw$value > 150]))
#' }
#' gp_summarise(fit, growth)
#' gp_summarise(fit, growth, versus = 1)
#' @export
gp_summarise <- function(fit, fun, over = NULL, level = 0.95, versus = NULL,
                         subjects = FALSE) {
  fit <- by_subject(check_fit(fit), subjects)
  if (subjects && !is.null(versus)) {
    abort("`versus` compares populations, so it cannot take `subjects = TRUE`.")
  }
  check_summary(fit, 0L, level)
  if (!is.function(fun)) {
    abort("`fun` must be a function of one draw, not ", found(fun), ".")
  }
  over <- read_over(fit, over)
  base <- if (!is.null(versus)) check_baseline(fit, versus)
  bind <- term_binder()
  draws_of <- function(i) bind(term_draws(fit, i, fun, over))
  baseline <- if (!is.null(base)) draws_of(base)
  shown <- setdiff(seq_along(fit$series), base)
  fitted <- intersect(shown, fitted_series(fit))
  summarise <- function(i) {
    draws <- draws_of(i)
    if (!is.null(base)) draws <- draws - baseline
    outside <- !is.null(over) &&
      any(vapply(fit$series[c(i, base)], is_outside, logical(2L), x = over))
    outside <- rep(outside, nrow(draws))
    c(term_summary(draws, level), list(extrapolated = outside))
  }
  # `fun` may use anything in the user's session, so it stays there.
  parts <- map_series(fitted, summarise, local = TRUE)
  columns <- stack_columns(parts)
  warn_of_missing_terms(columns)
  terms <- parts[[1L]]$term
  series <- rep(shown, each = length(terms))
  row <- (match(series, fitted) - 1L) * length(terms) + seq_along(terms)
  columns <- lapply(columns, `[`, row)
  columns$term <- rep(terms, length(shown))
  note <- if (!is.null(base)) {
    paste0(
      "Each estimate is a difference: the group's value minus that of ",
      fit$group$label, " ", as.character(fit$group$values[base]), "."
    )
  }
  note <- c(note, jump_note(fit, over_windows(over), 0L))
  new_table(fit, columns, series = series, note = note)
}

#' The series that `versus` names
#' @param fit A `gp_deriv` fit.
#' @param versus Any object, to be checked.
#' @noRd
check_baseline <- function(fit, versus) {
  base <- match_groups(fit, versus, "versus")
  if (length(base) > 1L) {
    abort(
      "`versus` must name one group, not ", length(base), ". To pool ",
      "replicates, fit them as one group."
    )
  }
  if (length(fitted_series(fit)) == 1L) {
    abort("`versus` names the only fitted group, so there is none to compare.")
  }
  base
}

#' A function that binds a list of the user's values as columns, and checks that
#' all that it is ever given are the same named numbers
#' @noRd
term_binder <- function() {
  terms <- NULL
  function(values) {
    # Attributes hold both the names and any class, and seldom differ.
    kinds <- !duplicated(lapply(values, attributes))
    bound <- unlist(values, recursive = FALSE, use.names = FALSE)
    for (one in if (is_plain_numbers(bound)) values[kinds] else values) {
      own <- check_term_names(one)
      if (is.null(terms)) terms <<- own
      if (!identical(own, terms)) {
        abort(
          "`fun` must return the same named numbers for every draw, but gave ",
          listed(quoted(terms)), " and then ", listed(quoted(own)), "."
        )
      }
    }
    matrix(bound, length(terms), dimnames = list(terms, NULL))
  }
}

#' Whether values are numeric or logical
#' @param values Any object.
#' @noRd
is_plain_numbers <- function(values) is.numeric(values) || is.logical(values)

#' Check that values are numbers with distinct names, and give the names
#' @param values Any object.
#' @noRd
check_term_names <- function(values) {
  terms <- setdiff(names(values), c("", NA))
  if (!is_plain_numbers(values) || length(terms) != max(1L, length(values))) {
    abort(
      "`fun` must return numbers with distinct names, such as ",
      "c(top = max(draw$value)), not ", found(values),
      if (is_plain_numbers(values)) " without them", "."
    )
  }
  terms
}

#' A function's values on fixed draws of one series, as a list
#' @param fit A `gp_deriv` fit.
#' @param index Integer(1), a fitted series.
#' @param fun Function of a data frame.
#' @param over NULL or numeric(2).
#' @noRd
term_draws <- function(fit, index, fun, over) {
  series <- fit$series[[index]]
  grid <- series_grid(series, series_window(series, over))
  shape <- new_frame(list(
    x = input_from_numeric(grid, fit$inputs[[1L]]), value = grid,
    rate = NA_real_ * grid
  ))
  apply_fun <- function(draws) {
    frames <- cpp_draw_frames(draws, shape, per_factor(fit, 1L))
    list(values = lapply(frames, fun))
  }
  query <- new_query(grid, if (has_rate(fit)) 0:1 else 0L)
  visit_draws(
    fit, list(series), query, 1000L, apply_fun, streams = index
  )$values
}

#' The median and interval of each term
#' @param draws Matrix with a named row for each term.
#' @param level Numeric(1).
#' @noRd
term_summary <- function(draws, level) {
  limits <- unname(apply(draws, 1L, function(values) {
    if (anyNA(values)) rep(NA_real_, 3L) else central_quantiles(values, level)
  }))
  list(
    term = rownames(draws), estimate = limits[1L, ], conf.low = limits[2L, ],
    conf.high = limits[3L, ]
  )
}

#' Say which terms have no answer, and why
#' @param columns List with `term` and `estimate`.
#' @noRd
warn_of_missing_terms <- function(columns) {
  terms <- unique(columns$term[is.na(columns$estimate)])
  if (length(terms) > 0L) {
    warning(
      "Some draws of ", listed(quoted(terms)), " are NA, or a difference of ",
      "infinities, so the result is NA. Make `fun` give a number for each.",
      call. = FALSE
    )
  }
}
