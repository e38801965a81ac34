# The warning that a fit gives when its own whitened residuals, which should be
# independent and standard normal, plainly contradict it.

check_limits <- list(
  # A correlation this strong makes a mean's standard error a third too small.
  correlation = 0.3,
  # Known errors are far too large if the rows scatter by under a third of them.
  # Published errors that are twice too large are common, and merely cautious.
  spread = 1 / 3,
  # Errors that stay correlated for this many times the record's length are one
  # offset. Those of a reconstruction drift, if slowly.
  offset = 8,
  # Each sign must also be this unlikely by chance, so that short series and
  # thousands of groups seldom warn without cause.
  chance = 1e-4,
  # Noise under this share of y's sd about its trend is the error of
  # interpolating exact data, which has no reason to look independent.
  noise = 0.01,
  # The same for a straight line, of which the trend leaves only rounding error:
  # as a share of the largest y.
  rounding = 1e-9
)

#' What a series' whitened residuals contradict
#' @param series List, a fitted series. Its posterior's `checks` are NULL or NaN
#'   where there are none.
#' @return Named logical vector: `errors`, `correlation` and `drift`.
#' @noRd
contradictions <- function(series) {
  checks <- series$posterior$checks
  n <- checks$points
  is_rare <- function(chance) isTRUE(chance < check_limits$chance)
  shrunken <- isTRUE(checks$spread < check_limits$spread) &&
    is_rare(stats::pchisq(n * checks$spread^2, max(n - 2, 1)))
  errors <- !is.null(series$data$se) && (shrunken || shares_one_error(series))
  # Residuals that are far too small say nothing reliable of their pattern.
  patterned <- !shrunken && !errors && has_noise(series)
  c(
    errors = errors,
    correlation = patterned &&
      isTRUE(abs(checks$correlation) > check_limits$correlation) &&
      is_rare(2 * stats::pnorm(-abs(checks$correlation) * sqrt(n))),
    # The reflection principle bounds the chance of the largest partial sum.
    drift = patterned && is_rare(4 * stats::pnorm(-checks$drift))
  )
}

#' Whether a series was checked and has more noise than exact data seem to
#' @inheritParams contradictions
#' @noRd
has_noise <- function(series) {
  isTRUE(series$posterior$checks$noise > check_limits$noise) &&
    has_scatter(series)
}

#' Whether a series' noise is more than rounding error
#' @inheritParams contradictions
#' @noRd
has_scatter <- function(series) {
  y <- series$data$y
  rounding <- check_limits$rounding * max(-min(y), max(y))
  !is.null(series$data$se) ||
    sqrt(series$posterior$candidates$sigma2[1L]) > rounding
}

#' Whether a fit that was free to choose reads the known errors as one offset
#' for the whole record, about which the rows scatter far less
#'
#' That is how it makes room for errors that are far too large, and its
#' residuals then look right.
#' @inheritParams contradictions
#' @noRd
shares_one_error <- function(series) {
  posterior <- series$posterior
  best <- posterior$candidates
  isTRUE(posterior$checks$points > 0) && length(posterior$model$noises) > 1L &&
    best$noise[1L] == "se_ar1" &&
    best$timescale[1L] > check_limits$offset * posterior$span &&
    sqrt(best$sigma2[1L]) < check_limits$spread * stats::median(series$data$se)
}

#' Warn, once for all groups, of what the residuals contradict
#' @param fit The fit so far, with its posteriors.
#' @param judged Integer vector, the series to check.
#' @noRd
warn_of_contradictions <- function(fit, judged) {
  found <- vapply(
    fit$series[judged], contradictions,
    c(errors = NA, correlation = NA, drift = NA)
  )
  kinds <- names(which(rowSums(found) > 0))
  if (length(kinds) == 0L) {
    return(invisible())
  }
  lines <- vapply(kinds, function(kind) {
    failed <- judged[found[kind, ]]
    words <- contradiction_words(kind, fit, fit$series[[failed[1L]]])
    paste0(
      "* ", paste(c(words[1L], in_groups(fit, failed)), collapse = " "), ". ",
      words[2L]
    )
  }, "")
  text <- c(
    "The residuals contradict this fit, so its intervals may mislead.", lines,
    "See plot(fit, type = \"diagnostics\")."
  )
  warning(warningCondition(
    paste(text, collapse = "\n"), class = "gpderiv_contradiction"
  ))
}

#' What is wrong, and what to try
#' @param kind Character(1), a name from contradictions().
#' @inheritParams warn_of_contradictions
#' @param series List, the first series that shows it.
#' @noRd
contradiction_words <- function(kind, fit, series) {
  correlation <- series$posterior$checks$correlation
  freer <- c(
    if (length(fit$model$noises) == 1L) "`noise = \"auto\"`",
    if (!is.null(fit$call$kernel)) "the default `kernel`",
    if (!is.na(fit$model$cutoff)) "a shorter `cutoff`"
  )
  advice <- function(...) paste0("Try ", listed(c(freer, ...), "or"), ".")
  switch(kind,
    errors = c(
      "The rows scatter far less than `se` says",
      paste(
        "Check that it is one sigma in the unit of y, or leave it out. If the",
        "errors are shared between rows, say so with `noise = \"se_ar1\"`."
      )
    ),
    correlation = c(
      sprintf("Neighbouring residuals are correlated (%.2f)", correlation),
      advice("an `adjust` term for a cycle or a covariate")
    ),
    drift = c(
      "A trend is left in the residuals",
      advice("`breaks` at a known event", "a higher `trend`")
    )
  )
}
