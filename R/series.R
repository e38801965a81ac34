# One series for each group: its checked data, its posterior and its status.

#' The positions of each series' rows
#' @param index Integer vector, the series of each row, or NA.
#' @param count Integer(1), the number of series.
#' @noRd
split_rows <- function(index, count) {
  attributes(index) <- list(
    levels = as.character(seq_len(count)), class = "factor"
  )
  unname(split(seq_along(index), index))
}

#' Check a frame and turn it into one series, yet to be fitted
#' @param frame A frame, from drop_missing().
#' @param fit The fit so far.
#' @noRd
new_series <- function(frame, fit) {
  check_frame(frame, fit)
  series <- list(status = "ok", data = frame_data(frame))
  if (fit$control$check_codes) {
    check_codes(series$data, fit$model, names(frame$columns)[1L], frame$rows)
  }
  if (!is.null(fit$adjust)) {
    columns <- frame$columns[frame$roles == "adjust"]
    series$design <- adjust_design(fit$adjust, columns)
    series$data$adjust <- adjust_matrix(fit$adjust, columns, series$design)
  }
  check_size(series$data, fit)
  check_several_subjects(series$data, fit)
  check_break_sides(series, fit)
  if (!is.null(fit$adjust) || length(fit$inputs) > 1L) {
    cyclic <- Filter(function(term) term$cyclic, fit$adjust$variables)
    powers <- trend_powers(names(fit$inputs), fit$model$trend)
    check_collinear(series$data, powers, names(cyclic))
  }
  y <- series$data$y
  alike <- is.null(series$data$offset) && is.null(series$data$trials)
  if (alike && y[1L] == y[length(y)] && min(y) == max(y)) {
    series$status <- "constant"
  }
  series
}

#' Refuse a series that is too short for its model
#' @param data List, the core's data.
#' @inheritParams new_series
#' @noRd
check_size <- function(data, fit) {
  inputs <- length(fit$inputs)
  degree <- fit$model$trend
  trend <- choose(inputs + degree, inputs)
  breaks <- fit$model$breaks
  parts <- if (length(breaks) > 0L) sum(is_parted_by(list(data = data), breaks))
  coefficients <- trend + sum(parts) * max(trend, 1L) +
    length(colnames(data$adjust))
  # The first few rows nearly always settle it, which spares a pass over x.
  first <- take_rows(data$x, seq_len(min(length(data$y), 16L)))
  distinct <- NROW(unique(first))
  if (distinct < 3L) {
    distinct <- NROW(unique(data$x))
  }
  have <- c(distinct, length(data$y))
  need <- c(3L, coefficients + 3L)
  if (any(have < need) && !estimates_anything(fit$model)) {
    need <- c(degree + 1L, coefficients)
  }
  if (any(have < need)) {
    abort(
      "This model needs at least ", need[1L], " distinct values of ",
      listed(quoted(names(fit$inputs))), " and ", need[2L], " rows, but has ",
      have[1L], " and ", have[2L], ". Add data, or use a lower `trend` or ",
      "fewer `adjust` terms", if (sum(parts) > 0L) " or `breaks`", "."
    )
  }
}

#' The core's data, before `adjust`
#' @inheritParams new_series
#' @noRd
frame_data <- function(frame) {
  y <- frame$columns[[1L]]
  data <- list(
    x = bind_inputs(frame$columns[frame$roles == "x"]),
    y = if (is.matrix(y)) y[, 1L] else y, se = frame_column(frame, "se"),
    adjust = NULL
  )
  data$x_se <- frame_column(frame, "x_se")
  data$offset <- frame_column(frame, "offset")
  data$trials <- if (is.matrix(y)) round(rowSums(y))
  subject <- frame_column(frame, "subject")
  if (!is.null(subject)) {
    data$subjects <- sort(unique(subject))
    data$subject <- as.double(match(subject, data$subjects))
  }
  data
}

#' A series for each group; one that fails its checks says so in its status
#' @inheritParams new_series
#' @noRd
group_series <- function(frame, fit) {
  grouping <- frame$roles == "group"
  columns <- frame$columns[grouping]
  for (label in names(columns)) {
    values <- columns[[label]]
    check_rows(is.na(values), values, label, "known", frame$rows)
  }
  index <- match_rows(columns, group_keys(fit$group))
  # A factor's rows are dropped at a cost that grows with its levels.
  frame$columns[grouping] <- list(index)
  lapply(split_rows(index, length(fit$group$values)), function(rows) {
    part <- frame_rows(frame, rows)
    unfitted <- function(status) list(status = status, data = frame_data(part))
    series <- if (length(rows) == 0L) {
      unfitted("empty")
    } else {
      tryCatch(new_series(part, fit), gpderiv_error = function(e) {
        unfitted(paste("failed:", conditionMessage(e)))
      })
    }
    series$rows <- rows
    series
  })
}

#' Give each sound series its posterior, or the reason it has none
#' @param fit The fit so far, with its `series`.
#' @return The series.
#' @noRd
fit_series <- function(fit) {
  series <- fit$series
  sound <- fitted_series(fit)
  datasets <- lapply(series[sound], `[[`, "data")
  results <- fit_datasets(datasets, fit$model, fit$control$threads)
  for (i in seq_along(sound)) {
    if (!is.character(results[[i]])) {
      if (nzchar(fit$model$likelihood)) {
        # It is that of the pseudo-data, and no density of y.
        results[[i]]$candidates$logLik[] <- NA_real_
      }
      series[[sound[i]]]$posterior <- results[[i]]
      series[[sound[i]]]$data <- pack_adjust(datasets[[i]])
    } else if (is.null(fit$group)) {
      abort(results[[i]])
    } else {
      series[[sound[i]]]$status <- paste("failed:", results[[i]])
    }
  }
  series
}

#' Run the core on threads, or on the workers of the user's future plan
#' @param datasets List of the core's data.
#' @param model List, the core's model.
#' @param threads Integer(1).
#' @noRd
fit_datasets <- function(datasets, model, threads) {
  if (length(datasets) < 2L || !has_future_plan()) {
    return(cpp_fit(datasets, model, threads, interactive()))
  }
  worker <- seq_along(datasets) %% min(future::nbrOfWorkers(), length(datasets))
  # The plan sets how many cores are used, so each worker takes one thread.
  results <- future.apply::future_lapply(
    split(datasets, worker), cpp_fit, model, 1L, FALSE,
    future.seed = NULL, future.globals = FALSE, future.packages = "gpderiv"
  )
  unsplit(results, worker)
}

#' Warn of groups that failed, or stop if none was fitted
#' @param fit A fit with groups.
#' @noRd
report_failures <- function(fit) {
  status <- series_status(fit)
  failed <- which(startsWith(status, "failed"))
  if (length(failed) == 0L) {
    return(invisible())
  }
  groups <- as.character(fit$group$values[failed])
  first <- paste0("Group ", found(groups[1L]), " ", status[failed[1L]])
  if (length(fitted_series(fit)) == 0L) {
    abort("No group could be fitted. ", first)
  }
  warning(
    length(failed), " of ", length(status), " groups could not be fitted, and ",
    "give NA: ", found(groups), ". ", first,
    call. = FALSE
  )
}
