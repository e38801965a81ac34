#' Outliers and steps
#'
#' What did the fit set aside, and where did the curve jump?
#'
#' An outlier is a row that the fit leaves out. A step is part of the curve:
#' derivatives are those on either side of it, and a mean rate leaves it out.
#' Both are weighed under the `adapt` argument of [gp_deriv()].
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
#' @family summaries
#' @examples
#' gp_events(gp_deriv(Nile))
#' @export
gp_events <- function(fit) {
  fit <- check_fit(fit)
  series_table(fit, function(series) {
    events <- series$posterior$events
    rows <- as.integer(events$row)
    list(
      type = c("outlier", "step")[events$is_step + 1L],
      at = input_from_numeric(events$at, fit$inputs[[1L]]),
      row = if (is.null(series$numbers)) rows else series$numbers[rows],
      size = events$size, probability = events$probability
    )
  })
}
