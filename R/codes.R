# Missing-value codes, such as -99999, left in the response.

#' Refuse a response written as nines that is far from its neighbours
#' @param data List, the core's data.
#' @param label Character(1), the response's name.
#' @param rows NULL, or the numbers of these rows in the user's data.
#' @noRd
check_codes <- function(data, label, rows) {
  suspects <- cpp_nines(data$y)
  if (length(suspects) == 0L) {
    return(invisible())
  }
  along <- do.call(order, lapply(seq_len(NCOL(data$x)), input_column, data$x))
  suspect <- replace(logical(length(along)), suspects, TRUE)[along]
  coded <- sort(along[suspect][far_from_neighbours(data$y[along], suspect)])
  if (length(coded) > 0L) {
    codes <- format(unique(data$y[coded]), scientific = FALSE, digits = 15L,
                    trim = TRUE, drop0trailing = TRUE)
    abort(
      quoted(label), " is ", listed(codes, "or"), " in ",
      listed_rows(if (is.null(rows)) coded else rows[coded]),
      ", far from its neighbours, which looks like a missing-value code. ",
      "Recode it, as in y[y == ", codes[1L], "] <- NA, or if it is real ",
      "use control = gp_control(check_codes = FALSE)."
    )
  }
}

#' Which suspects are over 10 robust sds from the other values on both sides
#'
#' The sd comes from successive differences, which a trend hardly inflates. It
#' is the larger of the whole series' and the local one, so that a steep or
#' noisy stretch may pass through 999.
#' @param y Numeric vector, in the order of x.
#' @param suspect Logical vector, as long as `y`.
#' @noRd
far_from_neighbours <- function(y, suspect) {
  others <- y[!suspect]
  if (length(others) < 2L) {
    return(logical(sum(suspect)))
  }
  before <- cumsum(!suspect)[suspect]
  gap <- pmin(
    abs(y[suspect] - others[pmax(before, 1L)]),
    abs(y[suspect] - others[pmin(before + 1L, length(others))])
  )
  steps <- abs(diff(others))
  far <- gap > 10 * sd_from_steps(steps)
  far[far] <- gap[far] > 10 * vapply(before[far], function(i) {
    sd_from_steps(steps[max(i - 5L, 1L):min(i + 5L, length(steps))])
  }, 0)
  far
}

#' A robust sd from absolute successive differences
#' @param steps Numeric vector. Where most are zero, as in coarsely rounded
#'   data, the others set the scale.
#' @noRd
sd_from_steps <- function(steps) {
  typical <- stats::median(steps)
  if (typical == 0 && any(steps > 0)) {
    typical <- stats::median(steps[steps > 0])
  }
  typical / (sqrt(2) * stats::qnorm(0.75))
}
