#' Print and summarise a fit
#'
#' `print()` says what was fitted and gives the rate at the last observation,
#' with the empirical-Bayes `lambda` and `sigma2` of the leading candidate. When
#' a regular cycle makes up most of the rate (of the longest series, if there
#' are groups), it gives the `adjust` term that would set the cycle aside.
#'
#' `summary()` adds the candidates' weights, the coefficients, and checks of the
#' whitened residuals: the leading candidate's one-step prediction errors over
#' their standard deviations. If the model is right these are independent with a
#' standard deviation of 1, so their lag-1 autocorrelation is within about
#' `2 / sqrt(nobs)` of zero. `resolution` is the length of the predictor over
#' which the fit can follow a change in the rate; faster changes are smoothed.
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
#' @seealso [plot.gp_deriv()], [glance.gp_deriv()], [gp_hyper()]
#' @examples
#' fit <- gp_deriv(co2)
#' fit
#' summary(fit)
#' @export
print.gp_deriv <- function(x, digits = 3, ...) {
  check_fit(x)
  check_number(digits, "digits", 1, 22, whole = TRUE)
  writeLines(describe_fit(x, digits))
  invisible(x)
}

#' The lines that print() shows
#' @param fit A `gp_deriv` fit.
#' @param digits Integer(1).
#' @noRd
describe_fit <- function(fit, digits) {
  fields <- c(
    Data = describe_data(fit),
    Model = describe_model(fit),
    Adjusted = fit$adjust$label,
    if (is.null(fit$group)) {
      describe_series(fit, fit$series[[1L]], digits)
    } else {
      describe_statuses(fit)
    }
  )
  labels <- paste0(names(fields), ifelse(nzchar(names(fields)), ":", ""))
  c(
    paste("Gaussian process fit of", deparse1(fit$formula)),
    paste(format(labels), fields),
    if (!is.null(fit$group)) describe_groups(fit, digits),
    cycle_note(fit)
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

#' Numeric x as text in the predictor's class
#' @param x Numeric vector.
#' @param input List, from new_input().
#' @noRd
position_text <- function(x, input) {
  trimws(format(input_from_numeric(x, input)))
}

#' The rows that were used and dropped
#' @inheritParams describe_fit
#' @noRd
describe_data <- function(fit) {
  dropped <- length(fit$na.action)
  paste(collapse = ", ", c(
    counted(fit$n, "row"),
    if (dropped > 0L) paste(dropped, "more dropped for missing values"),
    if (!is.null(fit$se)) paste("known errors from", fit$se$label)
  ))
}

#' The method and the trend
#' @inheritParams describe_fit
#' @noRd
describe_model <- function(fit) {
  kernels <- counted(length(fit$kernels), "kernel")
  noises <- counted(length(fit$model$noises), "noise model")
  paste0(
    if (fit$model$method == "bayes") {
      paste("Bayesian average over", kernels, "and", noises)
    } else if (length(fit$kernels) * length(fit$model$noises) == 1L) {
      "empirical Bayes"
    } else {
      rule <- if (fit$model$select == "loo") "leave-one-out" else "evidence"
      paste("empirical Bayes, best of", kernels, "and", noises, "by", rule)
    },
    "; ", if (fit$trend == "none") "no" else fit$trend, " trend"
  )
}

#' The leading candidate and the latest rate of a fit without groups
#' @inheritParams describe_fit
#' @param series List, its series.
#' @noRd
describe_series <- function(fit, series, digits) {
  best <- leading_candidate(fit, series)
  show <- function(x) format(x, digits = digits)
  c(
    Leading = paste0(
      best$kernel, ", ", if (best$noise == "none") "no" else best$noise,
      " noise", if (best$weight < 1) paste0(", weight ", round(best$weight, 2L))
    ),
    paste0(
      "lambda = ", show(best$lambda), ", sigma2 = ", show(best$sigma2),
      " (empirical Bayes)"
    ),
    Status = if (series$status != "ok") series$status,
    if (length(fit$inputs) == 1L) describe_rate(fit, series, digits)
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

#' The rate at a series' last x, as text
#' @inheritParams describe_series
#' @return A list of `at`, `rate` and `interval`, and the numeric `estimate`.
#' @noRd
latest_rate <- function(fit, series, digits) {
  x <- series_range(series)[2L]
  rate <- series_marginals(fit, series, x, 1L, 0.95)
  values <- c(rate$estimate, rate$conf.low, rate$conf.high)
  values <- values * per_factor(fit, 1L)
  text <- format(zapsmall(values, digits), digits = digits, trim = TRUE)
  list(
    at = position_text(x, fit$inputs[[1L]]), rate = text[1L],
    interval = paste(text[2L], "to", text[3L]), estimate = values[1L]
  )
}

#' The latest rate in words
#' @inheritParams describe_series
#' @noRd
describe_rate <- function(fit, series, digits) {
  if (max_order(fit) < 1) {
    return(c(Rate = "none, because a candidate kernel has no derivative"))
  }
  latest <- latest_rate(fit, series, digits)
  unit <- rate_unit(fit, 1L)
  c(
    Rate = paste0(
      latest$rate, " ", unit, " at ", latest$at, " (95% interval ",
      latest$interval, ")"
    ),
    if (!is.na(fit$log_base)) {
      percent <- 100 * log(fit$log_base) * latest$estimate
      paste0("a relative rate of ", signif(percent, digits), "% ", unit)
    }
  )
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

#' A table of the first few groups' leading candidates and latest rates
#' @inheritParams describe_fit
#' @noRd
describe_groups <- function(fit, digits) {
  shown <- utils::head(fitted_series(fit), 4L)
  columns <- stack_columns(lapply(fit$series[shown], function(series) {
    best <- leading_candidate(fit, series)[c("lambda", "sigma2")]
    c(
      lapply(best, format, digits = digits),
      if (has_rate(fit)) latest_rate(fit, series, digits)[1:3]
    )
  }))
  headings <- c(fit$group$label, "lambda", "sigma2", if (has_rate(fit)) {
    c("at", paste("rate", rate_unit(fit, 1L)), "95% interval")
  })
  columns <- c(list(as.character(fit$group$values[shown])), unname(columns))
  columns <- lapply(Map(c, headings, columns), format, justify = "right")
  others <- length(fit$series) - length(shown)
  c(
    do.call(paste, c(unname(columns), sep = "  ")),
    if (others > 0L) paste("and", others, "more: see glance() and predict()")
  )
}
