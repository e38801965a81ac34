# Missing-value codes, such as -99999, left in the response.

#' Refuse a response written as nines that is far from its neighbours
#' @param data List, the core's data.
#' @param model List, the core's model.
#' @param label Character(1), the response's name.
#' @param rows NULL, or the numbers of these rows in the user's data.
#' @noRd
check_codes <- function(data, model, label, rows) {
  suspects <- cpp_nines(data$y)
  if (length(suspects) == 0L) {
    return(invisible())
  }
  along <- do.call(order, lapply(seq_len(NCOL(data$x)), input_column, data$x))
  at <- which(replace(logical(length(along)), suspects, TRUE)[along])
  # Counts scatter in proportion to their size, exposure and trials.
  y <- if (has_counts(model)) linked_y(model, data) else data$y
  coded <- sort(along[at[far_from_neighbours(y, along, at)]])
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
#' @param y Numeric vector.
#' @param along Integer vector, the rows in the order of x.
#' @param at Integer vector, the suspects' positions in `along`.
#' @noRd
far_from_neighbours <- function(y, along, at) {
  others <- along[-at]
  last <- length(others) - 1L
  if (last < 1L) {
    return(logical(length(at)))
  }
  sd_at <- function(i) sd_from_steps(abs(y[others[i + 1L]] - y[others[i]]))
  before <- at - seq_along(at)
  value <- y[along[at]]
  gap <- pmin(
    abs(value - y[others[pmax(before, 1L)]]),
    abs(value - y[others[pmin(before, last) + 1L]])
  )
  # An even sample of the steps gives their median as well as all of them do.
  far <- gap > 10 * sd_at(round(seq(1, last, length.out = min(last, 1e5))))
  runs <- unique(before[far])
  local <- vapply(runs, function(i) sd_at(max(i - 5L, 1L):min(i + 5L, last)), 0)
  far & gap > 10 * local[match(before, runs)]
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
