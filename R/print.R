#' Print and summarise a fit
#'
#' `print()` gives the mean rate over the record and the rate at the last
#' observation, as percentage changes too if the response is a logarithm, and
#' then says what was fitted. For `method = "eb"` it adds `lambda` and `sigma2`.
#' Some of its lines need a word more:
#'
#' * `Time scale` is the fit's `resolution` (see below), or the median of the
#'   groups'. The rate is that of changes which take about this long or longer.
#' * `Outliers`, `Steps` and `Breaks` name the rows that were left out and the
#'   places where the curve jumps. [gp_events()] lists the first two in full.
#' * `Model` counts the candidates. Kernels "or none" means that the trend alone
#'   was weighed too.
#' * `Adapted` says whether the curve's smoothness or the noise's size was found
#'   to vary along x. Smooth noise that is sampled many times a wiggle is fitted
#'   at every few rows, which hold all that the data say of the curve.
#'
#' Fast, smooth variation can be read as the curve or as noise, and a fit takes
#' one reading. If there is a second, `print()` ends with the `cutoff` that
#' selects it. When a regular cycle makes up most of the rate, it gives the
#' `adjust` term that would set the cycle aside. With groups, each comes from
#' the longest series that could have one.
#'
#' A fit checks itself. If its whitened residuals are strongly correlated, hold
#' a trend, or show that `se` is far too large, [gp_deriv()] gives one warning,
#' of class `gpderiv_contradiction`, that says what to try. Data without noise,
#' surfaces and `method = "eb"` are not checked.
#'
#' Rows whose x starts again or turns back, in runs that differ by more than
#' noise, are several series. They give a warning of class `gpderiv_stacked`.
#'
#' `summary()` adds the candidates' weights, the coefficients, and checks of the
#' whitened residuals: the leading candidate's one-step prediction errors over
#' their standard deviations. If the model is right these are independent with a
#' standard deviation of 1, so their lag-1 autocorrelation is within about
#' `2 / sqrt(nobs)` of zero. Rows that were not fitted, such as outliers, have
#' none. `resolution` is the length of the predictor over
#' which the fit can follow a change in the rate; faster changes are smoothed.
#' The coefficients of the `"prior mean"`, the polynomial that `trend` sets, are
#' not rates, since it shares the curve with the Gaussian process.
#'
#' @param x,object A fit from [gp_deriv()], or for `x` its summary.
#' @param digits A whole number, the significant digits to show.
#' @param ... Must be empty for `summary()`; ignored by `print()`.
#' @return `print()` returns `x`, invisibly. `summary()` returns a list of class
#'   `summary.gp_deriv` with the printed `description`, and the data frames
#'   `candidates`, `screened` (the noise models that were dropped),
#'   `coefficients` and `diagnostics`. The last has a row for each fitted group:
#'   `nobs`, the curve's effective degrees of freedom `df`,
#'   `resolution`, `residual.sd` and `autocorrelation`. `candidates` is
#'   [gp_hyper()] without `loo`, and with how each was computed (see
#'   [gpderiv-method]): its `solver`, the `nodes` left by the reduction, that
#'   reduction's estimated `error` in posterior sds, and any `jitter`.
#'
#'   With `subject`, `spread` has the number of `subjects`, and standard
#'   deviations between them: of the `level` in the middle of the range and of
#'   the `slope`, with their `correlation`; of the `smooth` deviation; of
#'   differences in the `size` and the `timing` of the population's change, in
#'   the unit of `f`; of each row's own `noise`; and of the noise that is
#'   `shared`.
#' @seealso [gp_events()], [plot.gp_deriv()], [glance.gp_deriv()], [gp_hyper()]
#' @examples
#' fit <- gp_deriv(co2)
#' fit
#' summary(fit)
#' @export
print.gp_deriv <- function(x, digits = 3, ...) {
  x <- check_fit(x)
  check_number(digits, "digits", 1, 22, whole = TRUE)
  writeLines(describe_fit(x, digits))
  invisible(x)
}

#' The lines that print() shows
#' @param fit A `gp_deriv` fit.
#' @param digits Integer(1).
#' @noRd
describe_fit <- function(fit, digits) {
  single <- is.null(fit$group)
  fields <- c(
    if (single) describe_answer(fit, fit$series[[1L]], digits),
    describe_scale(fit),
    describe_events(fit, digits),
    Data = describe_data(fit),
    Model = describe_model(fit),
    Adjusted = fit$adjust$label,
    describe_adaptations(fit),
    if (single) {
      describe_series(fit, fit$series[[1L]], digits)
    } else {
      describe_statuses(fit)
    }
  )
  labels <- paste0(names(fields), ifelse(nzchar(names(fields)), ":", ""))
  c(
    paste0(
      "Gaussian process fit of ", deparse1(fit$formula),
      if (!is.null(fit$subject)) ", for the population"
    ),
    if (!single) describe_groups(fit, digits),
    paste(format(labels), fields),
    reading_note(fit)
  )
}

#' A number of things in words
#' @param n Numeric(1).
#' @param noun Character(1), in the singular.
#' @noRd
counted <- function(n, noun) {
  number <- format(n, big.mark = ",", decimal.mark = ".", scientific = FALSE)
  paste0(number, " ", noun, if (n != 1) "s")
}

#' "in group a" or "in groups a and b"; NULL for a fit without groups
#' @inheritParams describe_fit
#' @param index Integer vector, some of its series.
#' @noRd
in_groups <- function(fit, index) {
  if (!is.null(fit$group)) {
    paste(
      if (length(index) == 1L) "in group" else "in groups",
      listed(as.character(fit$group$values[index]), most = 3L)
    )
  }
}

#' Places in or near a series' data, as text in the predictor's class
#'
#' Numbers get the digits to place them within a thousandth of the record, and
#' never so few that a fraction rounds to the next whole year.
#' @param x Numeric vector.
#' @param series List, a series that has rows.
#' @param input List, from new_input().
#' @noRd
place_text <- function(x, series, input) {
  ends <- series_range(series)
  values <- input_from_numeric(x, input)
  if (input$class %in% c("Date", "POSIXct")) {
    return(format(values))
  }
  digits <- min(3 + ceiling(log10(max(abs(ends)) / diff(ends))), 15)
  vapply(seq_along(x), function(i) {
    format(with_decimals(values[i], digits), digits = max(digits, 7))
  }, "")
}

#' The two ends of a series' data, as text
#' @inheritParams place_text
#' @noRd
ends_text <- function(series, input) {
  place_text(series_range(series), series, input)
}

#' The rows that were used and dropped
#' @inheritParams describe_fit
#' @noRd
describe_data <- function(fit) {
  dropped <- length(fit$na.action)
  paste(collapse = ", ", c(
    counted(fit$n, "row"),
    if (!is.null(fit$subject)) {
      count <- length(all_subjects(fit)$index)
      paste(counted(count, "subject"), "by", fit$subject$label)
    },
    if (dropped > 0L) paste(dropped, "more dropped for missing values"),
    if (!is.null(fit$se)) paste("known errors from", fit$se$label),
    describe_observations(fit)
  ))
}

#' The method and the trend
#' @inheritParams describe_fit
#' @noRd
describe_model <- function(fit) {
  bare <- vapply(fit$kernels, `[[`, "", "family") == "none"
  kernels <- paste(collapse = " or ", c(
    if (!all(bare)) counted(sum(!bare), "kernel"), if (any(bare)) "none"
  ))
  noises <- counted(length(fit$model$noises), "noise model")
  paste0(
    if (fit$model$method == "bayes") {
      paste("Bayesian average over", noises, "and", kernels)
    } else if (length(fit$kernels) * length(fit$model$noises) == 1L) {
      "empirical Bayes"
    } else {
      rule <- if (fit$model$select == "loo") "leave-one-out" else "evidence"
      paste("empirical Bayes, best of", kernels, "and", noises, "by", rule)
    },
    "; ", if (fit$trend == "none") "no" else fit$trend, " trend"
  )
}

#' The leading candidate and the status of a fit without groups
#' @inheritParams describe_fit
#' @param series List, its series.
#' @noRd
describe_series <- function(fit, series, digits) {
  best <- leading_candidate(fit, series)
  show <- function(x) format(x, digits = digits)
  c(
    Leading = paste0(
      curve_labels(fit, series)[1L], ", ",
      if (best$noise == "none") "no" else best$noise, " noise",
      if (best$weight < 1) paste0(", weight ", round(best$weight, 2L))
    ),
    if (fit$model$method == "eb") {
      paste0("lambda = ", show(best$lambda), ", sigma2 = ", show(best$sigma2))
    },
    Status = if (series$status != "ok") series$status
  )
}

#' The best candidate's main figures, NA for a series that has no fit
#' @inheritParams describe_series
#' @noRd
leading_candidate <- function(fit, series) {
  numbers <- c("weight", "lambda", "sigma2", "logLik")
  candidates <- series$posterior$candidates
  if (is.null(candidates)) {
    words <- list(kernel = NA_character_, noise = NA_character_)
    return(c(words, missing_columns(numbers)))
  }
  c(
    kernel = fit$kernels[[candidates$kernel[1L]]]$label,
    lapply(candidates[c("noise", numbers)], `[`, 1L)
  )
}

#' A series' mean rate over its record and its rate at the last x
#' @inheritParams describe_series
#' @return A list of `estimate`, `conf.low` and `conf.high`, two values each.
#' @noRd
headline_rates <- function(fit, series) {
  ends <- series_range(series)
  windows <- list(from = ends, to = ends[c(2L, 2L)])
  rates <- window_means(fit, series, windows, 1L, NULL, 0.95)
  rates[c("estimate", "conf.low", "conf.high")]
}

#' Estimates and their limits as text, each with the decimals of its own row
#' @param values List of three numeric vectors: estimates, lows and highs.
#' @param digits Integer(1).
#' @param percent Logical(1), whether to write them as signed percentages.
#' @return A list of `estimate` and `interval`.
#' @noRd
interval_text <- function(values, digits, percent = FALSE) {
  text <- apply(do.call(cbind, unname(values)), 1L, function(row) {
    # A percentage is bounded below, so a vast upper limit must not hide it.
    if (percent) {
      signs <- ifelse(row > 0, "+", "")
      return(paste0(signs, vapply(row, format, "", digits = digits), "%"))
    }
    format(zapsmall(row, digits), digits = digits, trim = TRUE)
  })
  list(estimate = text[1L, ], interval = paste(text[2L, ], "to", text[3L, ]))
}

#' The mean and latest rates in words
#' @inheritParams describe_series
#' @noRd
describe_answer <- function(fit, series, digits) {
  if (!has_rate(fit)) {
    reason <- "none, because a candidate kernel has no derivative"
    return(if (length(fit$inputs) == 1L) c(Rate = reason))
  }
  rates <- headline_rates(fit, series)
  ends <- ends_text(series, fit$inputs[[1L]])
  unit <- full_unit(fit, 1L)
  sentences <- function(text, where) {
    interval <- paste0(" (95% interval ", text$interval, ")")
    paste0(text$estimate, " ", unit, where, interval)
  }
  where <- c(paste(" from", ends[1L], "to", ends[2L]), paste(" at", ends[2L]))
  lines <- sentences(interval_text(rates, digits), where)
  changes <- if (!is.na(fit$log_base)) {
    text <- interval_text(percentages(rates, fit$log_base), digits, TRUE)
    paste("a change of", sentences(text, ""))
  }
  c("Mean rate" = lines[1L], changes[1L], Latest = lines[2L], changes[2L])
}

#' How many groups have each status, and the first that went wrong
#' @inheritParams describe_fit
#' @noRd
describe_statuses <- function(fit) {
  status <- series_status(fit)
  counts <- table(factor(
    sub(":.*", "", status), c("ok", "constant", "empty", "failed")
  ))
  counts <- counts[counts > 0L]
  odd <- utils::head(which(status != "ok"), 2L)
  c(
    Groups = paste0(
      length(status), " by ", fit$group$label, ": ",
      paste(counts, names(counts), collapse = ", ")
    ),
    if (length(odd) > 0L) paste(fit$group$values[odd], status[odd], sep = ": ")
  )
}

#' A table of the first few groups' mean and latest rates
#' @inheritParams describe_fit
#' @noRd
describe_groups <- function(fit, digits) {
  shown <- utils::head(fitted_series(fit), 4L)
  columns <- stack_columns(lapply(fit$series[shown], group_cells, fit, digits))
  if (length(columns) == 0L) {
    return(character())
  }
  headings <- c(fit$group$label, sub("^latest 95", "95", names(columns)))
  columns <- c(list(as.character(fit$group$values[shown])), unname(columns))
  columns <- lapply(Map(c, headings, columns), format, justify = "right")
  others <- length(fit$series) - length(shown)
  c(
    if (has_rate(fit)) {
      what <- if (is.na(fit$log_base)) "Rates" else "Changes"
      paste0(what, " (", full_unit(fit, 1L), "), on average and at the end:")
    },
    do.call(paste, c(unname(columns), sep = "  ")),
    if (others > 0L) paste("and", others, "more: see gp_average() and glance()")
  )
}

#' One group's row of that table, as a list of text named by heading
#' @inheritParams describe_series
#' @noRd
group_cells <- function(series, fit, digits) {
  cells <- list()
  if (has_rate(fit)) {
    rates <- headline_rates(fit, series)
    relative <- !is.na(fit$log_base)
    if (relative) rates <- percentages(rates, fit$log_base)
    text <- interval_text(rates, digits, relative)
    cells <- list(
      mean = text$estimate[1L], "95% interval" = text$interval[1L],
      latest = text$estimate[2L], "latest 95% interval" = text$interval[2L],
      at = ends_text(series, fit$inputs[[1L]])[2L]
    )
  }
  if (fit$model$method == "eb") {
    best <- leading_candidate(fit, series)[c("lambda", "sigma2")]
    cells <- c(cells, lapply(best, format, digits = digits))
  }
  cells
}
