# Work on many series, shared as the fit's is: among the workers of a future
# plan, or else in turn, with the core's threads and a progress bar.

worker_state <- new.env(parent = emptyenv())

#' Whether a parallel future plan is set and can be used
#' @noRd
has_future_plan <- function() {
  isNamespaceLoaded("future") && !inherits(future::plan(), "sequential") &&
    requireNamespace("future.apply", quietly = TRUE)
}

#' How many threads the core may use. A plan's workers take one each.
#' @param fit A `gp_deriv` fit.
#' @noRd
core_threads <- function(fit) {
  if (isTRUE(worker_state$busy)) 1L else fit$control$threads
}

#' lapply() for tasks that are each a series' work
#' @param tasks List or vector.
#' @param work Function of one task.
#' @param local Logical(1), TRUE to keep the work in this process.
#' @param progress Logical(1), whether to show a bar after two seconds.
#' @noRd
map_series <- function(tasks, work, local = FALSE, progress = interactive()) {
  if (!local && length(tasks) > 1L && has_future_plan()) {
    return(future.apply::future_lapply(
      tasks, work_in_worker, work,
      future.seed = NULL, future.globals = FALSE, future.packages = "gpderiv"
    ))
  }
  start <- proc.time()[["elapsed"]]
  bar <- NULL
  on.exit(if (!is.null(bar)) close(bar))
  lapply(seq_along(tasks), function(i) {
    result <- work(tasks[[i]])
    if (progress && proc.time()[["elapsed"]] > start + 2) {
      if (is.null(bar)) bar <<- utils::txtProgressBar(style = 3L)
      utils::setTxtProgressBar(bar, i / length(tasks))
    }
    result
  })
}

#' One task of map_series(), in a plan's worker
#' @inheritParams map_series
#' @param task One of the tasks.
#' @noRd
work_in_worker <- function(task, work) {
  worker_state$busy <- TRUE
  on.exit(worker_state$busy <- FALSE)
  work(task)
}
