# The arguments `adapt` and `breaks`, and what print() says was adapted.

adaptations <- c("smoothness", "outliers", "variance", "steps")

#' The departures from the plain model that are to be weighed
#' @param adapt Any object, to be checked.
#' @param model List, the core's model so far.
#' @param limited Logical(1), whether the call limits lambda or sigma2 or gives
#'   a prior.
#' @param fit List, the fit so far.
#' @noRd
read_adapt <- function(adapt, model, limited, fit) {
  possible <- if (length(fit$inputs) > 1L) "outliers" else adaptations
  if (!is.null(fit$subject)) possible <- setdiff(possible, "steps")
  if (is.null(adapt)) {
    adapt <- !limited && adapts_by_default(model)
  }
  if (isTRUE(adapt) || isFALSE(adapt)) {
    adapt <- possible[adapt]
  }
  if (!is.character(adapt) || !all(adapt %in% adaptations)) {
    abort(
      "`adapt` must be TRUE, FALSE or some of ", found(adaptations), ", not ",
      found(adapt), "."
    )
  }
  for (name in setdiff(adapt, possible)) {
    check_one_input(paste0("adapt = \"", name, "\""), fit$inputs)
    abort("`subject` finds no steps. Give their places as `breaks`.")
  }
  check_adaptable(adapt, model)
  intersect(adaptations, adapt)
}

#' Whether a model is Bayesian, has noise, and leaves its kernels' parameters
#' free
#' @inheritParams read_adapt
#' @noRd
adapts_by_default <- function(model) {
  limits <- unlist(lapply(model$kernels, `[`, c("variance", "lengthscale")))
  model$method == "bayes" && !interpolates(model) &&
    all(limits %in% c(0, Inf))
}

#' Refuse adaptation where there is nothing to weigh it by
#' @param adapt Character vector.
#' @inheritParams read_adapt
#' @noRd
check_adaptable <- function(adapt, model) {
  if (length(adapt) > 0L && model$method == "eb") {
    abort(
      "`adapt` weighs models by their priors, but \"eb\" has none. Drop one."
    )
  }
  if (length(adapt) > 0L && interpolates(model)) {
    abort("`adapt` judges rows against the noise, so the model must have some.")
  }
}

#' `breaks` as sorted numeric x
#' @param breaks Any object, to be checked.
#' @inheritParams read_adapt
#' @noRd
read_breaks <- function(breaks, inputs) {
  if (length(breaks) == 0L) {
    return(numeric())
  }
  check_one_input("breaks", inputs)
  sort(unique(read_positions(breaks, inputs[[1L]], "breaks")))
}

#' Refuse a kernel that cannot start afresh at a break
#' @inheritParams read_adapt
#' @param kernels List of kernel candidates.
#' @noRd
check_breaks <- function(model, kernels) {
  if (length(model$breaks) > 0L) {
    check_stationary("breaks", kernels)
  }
}

#' Whether each break has some of a series' data on both sides
#' @param series List, a series that has rows.
#' @param breaks Numeric vector.
#' @noRd
is_parted_by <- function(series, breaks) {
  ends <- series_range(series)
  breaks > ends[1L] & breaks <= ends[2L]
}

#' Refuse a break that no series could use
#' @param fit The fit so far, with its `series`.
#' @noRd
check_breaks_used <- function(fit) {
  breaks <- fit$model$breaks
  sound <- fit$series[fitted_series(fit)]
  if (length(breaks) == 0L || length(sound) == 0L) {
    return(invisible())
  }
  # A group that failed may have done so for a break near its end.
  filled <- Filter(function(series) length(series$data$y) > 0L, fit$series)
  used <- Reduce(`|`, lapply(filled, is_parted_by, breaks))
  unused <- breaks[!used %in% c(TRUE, NA)]
  if (length(unused) > 0L) {
    input <- fit$inputs[[1L]]
    abort(
      "`breaks` must lie within the data, but ",
      place_text(unused[1L], sound[[1L]], input), " is outside ",
      if (is.null(fit$group)) {
        paste(ends_text(sound[[1L]], input), collapse = " to ")
      } else {
        "the range of every group"
      },
      "."
    )
  }
}

#' Refuse breaks that leave too little of a series on one side
#' @param series List, a series that is yet to be fitted.
#' @param fit The fit so far.
#' @noRd
check_break_sides <- function(series, fit) {
  breaks <- fit$model$breaks
  if (length(breaks) == 0L) {
    return(invisible())
  }
  breaks <- breaks[is_parted_by(series, breaks)]
  # Each side has its own polynomial, so it needs what a whole series does.
  fewest <- 3L
  sides <- findInterval(unique(series$data$x), breaks) + 1L
  counts <- tabulate(sides, length(breaks) + 1L)
  short <- which(counts < fewest)[1L]
  if (length(breaks) > 0L && !is.na(short)) {
    places <- place_text(breaks, series, fit$inputs[[1L]])
    side <- c(
      paste("before", places[1L]),
      paste("between", places, "and", places[-1L])[-length(places)],
      paste("from", places[length(places)], "on")
    )
    abort(
      "`breaks` must leave at least ", fewest, " distinct values of ",
      quoted(names(fit$inputs)), " on each side, but leaves ", counts[short],
      " ", side[short], ". Drop that break, or those rows."
    )
  }
}

#' The lines of print() on what was adapted
#' @param fit A `gp_deriv` fit.
#' @noRd
describe_adaptations <- function(fit) {
  fitted <- fitted_series(fit)
  each <- function(get) vapply(fit$series[fitted], get, 0)
  warped <- each(function(one) {
    sum(one$posterior$candidates$weight[is_warped(one)])
  })
  scaled <- each(function(one) length(one$posterior$adaptation$log_scales))
  strides <- each(function(one) one$posterior$adaptation$stride)
  line <- function(holds, ...) {
    if (any(holds)) paste(c(..., in_groups(fit, fitted[holds])), collapse = " ")
  }
  along <- paste("varies along", fit$inputs[[1L]]$label)
  lines <- c(
    line(warped > 0.5, "the curve's smoothness", along),
    line(scaled > 0, "the size of the noise", along),
    line(
      strides > 1, "the noise is oversampled, so one row in",
      listed(sort(unique(strides[strides > 1])), "or"), "was fitted"
    )
  )
  if (length(lines) > 0L) {
    stats::setNames(lines, c("Adapted", character(length(lines) - 1L)))
  }
}
