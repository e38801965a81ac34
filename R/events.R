#' Outliers and steps
#'
#' What did the fit set aside, and where did the curve jump?
#'
#' An outlier is a row that the fit leaves out; a run of more than three rows is
#' a feature of the curve instead. [simulate()][gp_deriv-methods] and prediction
#' intervals allow for new outliers at the share that was found.
#'
#' A step is part of the curve: derivatives are those on either side of it, and
#' a mean rate leaves it out. If what is called a step is really a rise too
#' steep for the rows to follow, and its rate is what you want, leave `"steps"`
#' out of the `adapt` argument of [gp_deriv()]. `breaks` are given, not found,
#' and are not listed.
#'
#' @param fit A fit from [gp_deriv()].
#' @return A data frame with a row for each outlier and step that is more likely
#'   than not, in order of x within each group:
#'   * `type`: `"outlier"` or `"step"`.
#'   * `at`: its place, in the predictor's class. A step lies midway between two
#'     rows. For a surface, this is the first input.
#'   * `row`: the number of its row in the data; for a step, of the first row
#'     after it.
#'   * `size`: an outlier's distance from the curve, or a step's jump, on the
#'     scale of the curve.
#'   * `probability`: its posterior probability, given the other events.
#'     An outlier that only the evidence of the whole fit supports shows 0.5.
#' @family summaries
#' @examples
#' gp_events(gp_deriv(Nile))
#'
#' # A slip of the decimal point
#' lake <- data.frame(year = c(time(LakeHuron)), feet = c(LakeHuron))
#' lake$feet[40] <- lake$feet[40] / 10
#' gp_events(gp_deriv(feet ~ year, lake))
#' @export
gp_events <- function(fit) {
  fit <- check_fit(fit)
  series_table(fit, function(series) {
    events <- series$posterior$events
    list(
      type = c("outlier", "step")[events$is_step + 1L],
      at = input_from_numeric(events$at, fit$inputs[[1L]]),
      row = as.integer(series$event_rows),
      size = events$size, probability = events$probability
    )
  })
}

#' Give each series the numbers that its events' rows have in the user's data
#' @param members List of series, from fit_series().
#' @param frame The frame that they came from.
#' @noRd
number_events <- function(members, frame) {
  numbers <- row_numbers(frame)
  lapply(members, function(series) {
    rows <- series$posterior$events$row
    if (length(rows) > 0L) {
      if (!is.null(series$rows)) rows <- series$rows[rows]
      series$event_rows <- numbers[rows]
    }
    series
  })
}

#' The lines of print() on outliers, steps and breaks
#' @param fit A `gp_deriv` fit.
#' @param digits Integer(1).
#' @noRd
describe_events <- function(fit, digits) {
  fitted <- fitted_series(fit)
  events <- stack_columns(lapply(fitted, function(i) {
    series <- fit$series[[i]]
    rows <- as.integer(series$event_rows)
    ours <- list(number = rows, series = rep(i, length(rows)))
    c(series$posterior$events, ours)
  }))
  outliers <- lapply(events, `[`, events$is_step == 0)
  steps <- lapply(events, `[`, events$is_step == 1)
  places <- function(x) {
    place_text(x, longest_series(fit$series[fitted]), fit$inputs[[1L]])
  }
  line <- function(events, what, fate) {
    if (length(events$at) > 0L) {
      what <- c(what, in_groups(fit, unique(events$series)))
      paste0(paste(what, collapse = " "), ", ", fate, "; see gp_events()")
    }
  }
  sizes <- function() {
    text <- vapply(steps$size, format, "", digits = digits)
    text <- paste0(ifelse(steps$size > 0, "+", ""), text)
    listed(paste(text, "at", places(steps$at)), most = 3L)
  }
  c(
    Outliers = line(outliers, listed_rows(sort(outliers$number)), "left out"),
    Steps = line(
      steps, if (is.null(fit$group)) sizes() else length(steps$at),
      "left out of rates"
    ),
    Breaks = if (length(fit$model$breaks) > 0L) {
      paste("at", listed(places(fit$model$breaks)))
    }
  )
}
