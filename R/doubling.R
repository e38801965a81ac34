#' Doubling and halving times
#'
#' The rate of `log(y)` is the relative rate of `y`: 0.05 per hour is growth of
#' 5% an hour, compounded continuously. `doubling_time()` turns such rates into
#' the time that `y` would take to double or halve.
#'
#' What is not growing never doubles, so its doubling time is `Inf`; likewise
#' the halving time of what is not shrinking. When the rate's interval spans
#' zero, `doubling.low` and `halving.low` are finite and both upper limits are
#' `Inf`. Read that as "doubling takes at least this long, halving at least that
#' long, and neither may happen".
#'
#' @param rates A table of first derivatives from [predict.gp_deriv()],
#'   [gp_average()], [gp_peak()] or [gp_contrast()], for a fit of `log(y)`,
#'   `log2(y)` or `log10(y)`, or with a `family` that has a log link. For a
#'   difference, the times are those of the ratio of the two `y`. A data frame
#'   of your own needs the columns `estimate`, `conf.low` and `conf.high`, and
#'   is read as rates of the natural logarithm.
#' @return `rates` with six more columns: `doubling`, `doubling.low`,
#'   `doubling.high`, `halving`, `halving.low` and `halving.high`. They are
#'   numbers in the unit that the rates are per: hours for rates per hour.
#' @family summaries
#' @examples
#' fit <- gp_deriv(log(weight) ~ Time, subset(ChickWeight, Chick == "21"))
#' doubling_time(predict(fit, c(5, 10, 21), deriv = 1))
#' doubling_time(gp_peak(fit))
#' @export
doubling_time <- function(rates) {
  check_rates(rates)
  base <- attr(rates, "log_base")
  doubled <- if (is.null(base)) log(2) else log(2, base)
  time <- function(rate) abs(doubled) / abs(pmax(rate * sign(doubled), 0))
  times <- function(sign) mapped_limits(rates, function(rate) time(sign * rate))
  rates[paste0("doubling", c("", ".low", ".high"))] <- times(1)
  rates[paste0("halving", c("", ".low", ".high"))] <- times(-1)
  rates
}

#' Percentage change
#'
#' The rate of `log(y)` compounds continuously, so a rate of 0.69 a week is a
#' doubling, or +100% a week. `percent_change()` gives the percentage by which
#' `y` would change in one unit of time at each rate, `100 * (exp(rate) - 1)`.
#' For rates per year it is the annual percent change.
#'
#' @param rates A table of first derivatives of a logarithm, as for
#'   [doubling_time()]. For a difference, the change is that of the ratio of the
#'   two `y`.
#' @return `rates` with three more columns: `percent`, `percent.low` and
#'   `percent.high`.
#' @family summaries
#' @examples
#' fit <- gp_deriv(log(weight) ~ Time, subset(ChickWeight, Chick == "21"))
#' percent_change(gp_average(fit))
#' @export
percent_change <- function(rates) {
  check_rates(rates)
  base <- c(attr(rates, "log_base"), exp(1))[1L]
  rates[paste0("percent", c("", ".low", ".high"))] <- percentages(rates, base)
  rates
}

#' Rates of a logarithm as percentage changes: the estimate, low and high
#' @param rates List with `estimate`, `conf.low` and `conf.high`.
#' @param base Numeric(1), the logarithm's base.
#' @noRd
percentages <- function(rates, base) {
  mapped_limits(rates, function(rate) 100 * expm1(log(base) * rate))
}

#' An estimate and its limits through a function that rises or falls
#' @param values List with `estimate`, `conf.low` and `conf.high`.
#' @param map Function of a numeric vector.
#' @noRd
mapped_limits <- function(values, map) {
  limits <- list(map(values$conf.low), map(values$conf.high))
  list(
    estimate = map(values$estimate), conf.low = do.call(pmin, limits),
    conf.high = do.call(pmax, limits)
  )
}

#' Check that a table holds first derivatives of a logarithm
#' @param rates Any object.
#' @noRd
check_rates <- function(rates) {
  needed <- c("estimate", "conf.low", "conf.high")
  numeric <- if (is.data.frame(rates)) names(Filter(is.numeric, as.list(rates)))
  if (!all(needed %in% numeric)) {
    abort(
      "`rates` must be a data frame with numeric columns ",
      listed(quoted(needed)), ", as from predict(fit, deriv = 1), not ",
      if (is.data.frame(rates)) listed(quoted(names(rates))) else found(rates),
      "."
    )
  }
  if (anyNA(attr(rates, "log_base"))) {
    abort(
      "`rates` must be rates of a logarithm, but the response was ",
      quoted(attr(rates, "response")), ". Put log() round it in the formula ",
      "or use a `family` with a log link, and keep `type = \"link\"`."
    )
  }
  orders <- as.data.frame(rates)[grepl("^deriv(_|$)", names(rates))]
  others <- setdiff(rowSums(orders), 1)
  if (length(orders) > 0L && length(others) > 0L) {
    abort(
      "`rates` must be first derivatives, but holds order ", listed(others),
      ". Ask for `deriv = 1`."
    )
  }
}
