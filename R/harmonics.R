#' Seasonal and tidal terms
#'
#' Cosines and sines for the `adjust` argument of [gp_deriv()], which fits the
#' cycle jointly with the curve and leaves it out of the rate.
#'
#' @param x Numbers or times, in any class that [gp_deriv()] takes.
#' @param period One or more periods: numbers in the unit of `x` (days for a
#'   `Date`, seconds for a `POSIXct`), durations, `units`, or words among
#'   `"millisecond"`, `"second"`, `"minute"`, `"hour"`, `"day"`, `"week"`,
#'   `"month"`, `"quarter"`, `"year"`, `"decade"` and `"century"`. A year is
#'   365.25 days and a month is a twelfth of that.
#' @param k A whole number: how many harmonics of each period. Give one for each
#'   period if they differ. Evenly spaced data resolve harmonics whose period is
#'   two steps or more, so at most 6 for monthly data and a period of a year. At
#'   exactly two steps they see only one of the cosine and the sine, and the fit
#'   leaves the other out.
#' @return A matrix of class `gp_harmonics` with a row for each `x`. Columns
#'   `cos1`, `sin1`, `cos2`, ... hold `cos(2 * pi * j * x / period)` and the
#'   matching sine for `j` up to `k`. With several periods, the names end in the
#'   period.
#' @examples
#' air <- data.frame(year = as.numeric(time(co2)), ppm = as.numeric(co2))
#' fit <- gp_deriv(ppm ~ year, air, adjust = ~ harmonics(year, 1, k = 2))
#' coef(fit)
#'
#' harmonics(as.Date("2020-01-01") + 0:3 * 91, "year")
#' @export
harmonics <- function(x, period, k = 1) {
  x <- base_values(x, "x")
  input <- new_input(x, "x")
  period <- base_values(period, "period")
  periods <- span_to_numeric(period, input, "period")
  check_number(k, "k", 1, 1000, whole = TRUE, several = TRUE)
  if (!length(k) %in% c(1L, length(periods))) {
    abort(
      "`k` must have one value, or one for each of the ", length(periods),
      " periods, not ", length(k), "."
    )
  }
  k <- rep_len(k, length(periods))
  x <- as.double(x)
  columns <- unlist(Map(waves, list(x), periods, k), recursive = FALSE)
  basis <- unlist(columns)
  dim(basis) <- c(length(x), length(columns))
  suffix <- if (length(periods) > 1L) paste0("_", as.vector(period))
  colnames(basis) <- paste0(
    c("cos", "sin"), rep(sequence(k), each = 2L), rep(suffix, 2L * k)
  )
  class(basis) <- c("gp_harmonics", "matrix", "array")
  basis
}

#' The cosine and sine of each harmonic of one period, as a list
#' @param x Numeric vector.
#' @param period Numeric(1).
#' @param k Integer(1), the number of harmonics.
#' @noRd
waves <- function(x, period, k) {
  cycles <- x / period
  angle <- 2 * pi * (cycles - floor(cycles))
  cosine <- cos(angle)
  sine <- sin(angle)
  columns <- list(cosine, sine)
  # Angle addition is several times cheaper than cos() and sin().
  for (j in 2L * seq_len(k - 1L)) {
    columns[[j + 1L]] <- columns[[j - 1L]] * cosine - columns[[j]] * sine
    columns[[j + 2L]] <- columns[[j]] * cosine + columns[[j - 1L]] * sine
  }
  columns
}

#' The columns of harmonics that the sampling can see
#'
#' At two samples a cycle the phases are all a or a + pi, so the cosine and sine
#' are one alternating column, and the smaller of them holds only the rounding
#' of x. Then the doubled phases agree, while the phases themselves do not.
#' @param basis Matrix, from harmonics().
#' @return Integer vector of column numbers.
#' @noRd
visible_harmonics <- function(basis) {
  agreement <- function(rows, j, power) {
    phase <- complex(real = basis[rows, j], imaginary = basis[rows, j + 1L])
    Mod(mean(phase^power))
  }
  # The first rows nearly always settle it, which spares a pass over the rest.
  first <- seq_len(min(nrow(basis), 64L))
  hidden <- lapply(seq(1L, ncol(basis), 2L), function(j) {
    # 0.999 allows phases an sd of 0.02, as from years rounded to three places.
    alternates <- agreement(first, j, 2L) > 0.99 &&
      agreement(TRUE, j, 2L) > 0.999 && agreement(TRUE, j, 1L) < 0.99
    if (alternates) j + (mean(basis[, j]^2) >= 0.5)
  })
  setdiff(seq_len(ncol(basis)), unlist(hidden))
}

#' @export
print.gp_harmonics <- function(x, ...) {
  print(unclass(x), ...)
  invisible(x)
}
