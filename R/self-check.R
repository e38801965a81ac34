# The warning that a fit gives when its own whitened residuals, which should be
# independent and standard normal, plainly contradict it.

check_limits <- list(
  # A correlation this strong makes a mean's standard error a third too small.
  correlation = 0.3,
  # Known errors are far too large if the rows scatter by under half of them.
  spread = 0.5,
  # Each sign must also be this unlikely by chance, so that short series and
  # thousands of groups seldom warn without cause.
  chance = 1e-4,
  # Noise under this share of y's sd about its trend is the error of
  # interpolating exact data, which has no reason to look independent.
  noise = 0.01
)

#' What a series' whitened residuals contradict
#' @param checks List, a posterior's `checks`; NULL or NaN where there are none.
#' @param has_se Logical(1), whether the rows have known errors.
#' @return Named logical vector: `errors`, `correlation` and `drift`.
#' @noRd
contradictions <- function(checks, has_se) {
  n <- checks$points
  noisy <- isTRUE(checks$noise > check_limits$noise)
  is_rare <- function(chance) isTRUE(chance < check_limits$chance)
  errors <- has_se && isTRUE(checks$spread < check_limits$spread) &&
    is_rare(stats::pchisq(n * checks$spread^2, max(n - 2, 1)))
  # Residuals that are far too small say nothing reliable of their pattern.
  patterned <- noisy && !errors
  c(
    errors = errors,
    correlation = patterned &&
      isTRUE(abs(checks$correlation) > check_limits$correlation) &&
      is_rare(2 * stats::pnorm(-abs(checks$correlation) * sqrt(n))),
    # The reflection principle bounds the chance of the largest partial sum.
    drift = patterned && is_rare(4 * stats::pnorm(-checks$drift))
  )
}

#' Warn, once for all groups, of what the residuals contradict
#' @param fit The fit so far, with its posteriors.
#' @noRd
warn_of_contradictions <- function(fit) {
  judged <- which(series_status(fit) == "ok")
  found <- vapply(fit$series[judged], function(series) {
    contradictions(series$posterior$checks, !is.null(fit$se))
  }, c(errors = NA, correlation = NA, drift = NA))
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
  checks <- series$posterior$checks
  freer <- c(
    if (length(fit$model$noises) == 1L) "`noise = \"auto\"`",
    if (!is.null(fit$call$kernel)) "the default `kernel`",
    if (!is.na(fit$model$cutoff)) "a shorter `cutoff`"
  )
  advice <- function(...) paste0("Try ", listed(c(freer, ...), "or"), ".")
  switch(kind,
    errors = c(
      paste0(
        "The known errors are about ", signif(1 / checks$spread, 1L),
        " times the scatter of the rows"
      ),
      "Check that `se` is one sigma in the unit of y, or leave it out."
    ),
    correlation = c(
      paste0(
        "Neighbouring residuals are correlated (", round(checks$correlation, 2L),
        ")"
      ),
      advice("an `adjust` term for a cycle or a covariate")
    ),
    drift = c(
      "A trend is left in the residuals",
      advice("`breaks` at a known event", "a higher `trend`")
    )
  )
}
