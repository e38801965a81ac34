# The arguments `adapt` and `breaks`.

adaptations <- c("smoothness", "outliers", "variance", "steps")

#' The departures from the plain model that are to be weighed
#' @param adapt Any object, to be checked.
#' @param model List, the core's model so far.
#' @param limited Logical(1), whether the call limits lambda or sigma2 or gives
#'   a prior.
#' @param inputs Named list of inputs, from new_input().
#' @noRd
read_adapt <- function(adapt, model, limited, inputs) {
  possible <- if (length(inputs) > 1L) "outliers" else adaptations
  if (is.null(adapt)) {
    limits <- unlist(lapply(model$kernels, `[`, c("variance", "lengthscale")))
    adapt <- model$method == "bayes" && !limited &&
      !identical(model$noises, "none") && all(limits %in% c(0, Inf))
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
    check_one_input(paste0("adapt = \"", name, "\""), inputs)
  }
  check_adaptable(adapt, model)
  intersect(adaptations, adapt)
}

#' Refuse adaptation where there is nothing to weigh it by
#' @param adapt Character vector.
#' @inheritParams read_adapt
#' @noRd
check_adaptable <- function(adapt, model) {
  if (length(adapt) > 0L && model$method == "eb") {
    abort("`adapt` weighs models by their priors, but \"eb\" has none. Drop one.")
  }
  if (length(adapt) > 0L && identical(model$noises, "none")) {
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
