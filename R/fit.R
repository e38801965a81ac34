# The fit: plain data with a format version, and access to its series.

# Raise this when a change to the layout, the core's posterior included, would
# make an older version misread a new fit, and add to upgrade_fit().
fit_format <- 2L

#' The part of a fit that describes its variables
#' @param call The call to gp_deriv().
#' @param source List, from read_source().
#' @param frame A frame, from model_frame().
#' @param adjust NULL or a list, from read_adjust().
#' @param per gp_deriv()'s argument.
#' @noRd
new_fit <- function(call, source, frame, adjust, per) {
  term <- function(role) frame$terms[[match(role, frame$roles)]]
  # do.call() puts the function and formulas, environments and all, in the call.
  call <- as.call(lapply(call, bare_call))
  if (is.function(call[[1L]])) {
    call[[1L]] <- quote(gpderiv::gp_deriv)
  }
  if (is.recursive(call$family) && !is.language(call$family)) {
    call$family <- family_of(source)$call
  }
  fit <- list(
    format = fit_format, call = call, formula = bare_call(source$formula),
    response = term("y")$label, log_base = source$log_base,
    inputs = set_per(frame$terms[frame$roles == "x"], per),
    group = frame$group,
    se = term("se"),
    adjust = if (!is.null(adjust)) {
      list(
        label = adjust$label, terms = adjust$terms,
        variables = frame$terms[frame$roles == "adjust"]
      )
    }
  )
  fit$subject <- term("subject")
  fit$x_se <- term("x_se")
  fit$offset <- term("offset")
  fit$trials <- term("y")$trials
  unit <- if (!is.null(term("y")$measure)) amount_unit(term("y")$measure)
  if (nzchar(source$likelihood)) {
    return(with_link(fit, source, frame$columns[[1L]], unit))
  }
  # The rate of a logarithm is relative, whatever the unit of y.
  if (is.na(fit$log_base)) {
    fit$response_unit <- unit
  }
  fit
}

#' A fit whose `response` names f, and whose `outcome` names y
#' @inheritParams complete_fit
#' @inheritParams new_fit
#' @param y Numeric vector or matrix, the response.
#' @param unit NULL or character(1), its unit.
#' @noRd
with_link <- function(fit, source, y, unit) {
  family <- family_of(source)
  fit$outcome <- if (is.matrix(y)) "proportion" else fit$response
  fit$outcome_unit <- unit
  fit$response <- paste0(family$link, "(", fit$outcome, ")")
  if (has_trials(source)) {
    fit$binary <- !is.matrix(y) || all(rowSums(y) <= 1, na.rm = TRUE)
  }
  fit
}

#' Fit a model to the rows of a frame
#' @param fit List, from new_fit(), with its model and settings.
#' @param frame A frame, from drop_missing().
#' @noRd
complete_fit <- function(fit, frame) {
  fit$n <- NROW(frame$columns[[1L]])
  fit["na.action"] <- list(frame$na.action)
  if (fit$n == 0L) {
    abort(
      "There are no rows to fit, after `subset` and `na.action`. ",
      "At least 3 distinct values of ", quoted(names(fit$inputs)[1L]),
      " are needed."
    )
  }
  if (!is.null(fit$subject)) {
    frame <- number_subjects(frame)
    fit$subject <- frame$subject
  }
  grouped <- !is.null(fit$group)
  fit$series <- if (grouped) {
    group_series(frame, fit)
  } else {
    list(new_series(frame, fit))
  }
  check_breaks_used(fit)
  fit$series <- number_events(fit_series(fit), frame)
  if (grouped) {
    report_failures(fit)
  }
  judged <- which(series_status(fit) == "ok")
  stacked <- stacked_series(fit, judged)
  warn_of_stacking(fit, stacked)
  warn_of_contradictions(fit, setdiff(judged, stacked))
  class(fit) <- "gp_deriv"
  fit
}

fit_types <- c(
  format = "integer", call = "language", formula = "language",
  response = "character", log_base = "double", inputs = "list",
  kernels = "list", model = "list", trend = "character", control = "list",
  n = "integer", series = "list"
)

#' Check that an object is a whole fit in a format that this version reads. The
#' core checks each posterior when it is used.
#' @param fit Any object.
#' @return The fit, in the present format.
#' @noRd
check_fit <- function(fit) {
  if (!inherits(fit, "gp_deriv") || !is.list(fit)) {
    abort("`fit` must come from gp_deriv(), not ", found(fit), ".")
  }
  parts <- unclass(fit)
  if (is_number(parts[["format"]]) && parts[["format"]] > fit_format) {
    abort(
      "This fit was saved in format ", parts[["format"]], ", but this version ",
      "of gpderiv reads format ", fit_format, ". Update gpderiv, or fit again."
    )
  }
  if (identical(parts[["format"]], 1L)) {
    fit <- tryCatch(upgrade_fit(fit), error = function(e) fit)
  }
  if (!is_whole_fit(unclass(fit))) {
    abort("This fit is damaged: a part is missing or altered. Fit it again.")
  }
  invisible(fit)
}

#' Whether a fit has all its parts, and they agree
#' @param fit List.
#' @noRd
is_whole_fit <- function(fit) {
  identical(vapply(fit[names(fit_types)], typeof, ""), fit_types) &&
    all(c("group", "se", "adjust") %in% names(fit)) &&
    identical(fit$format, fit_format) &&
    all(vapply(fit$inputs, is_whole_input, NA)) &&
    identical(
      c(length(fit$kernels), length(fit$series), fit$n),
      c(
        length(fit$model$kernels), max(1L, length(fit$group$values)),
        sum(vapply(fit$series, whole_series_size, 0L, length(fit$inputs)))
      )
    )
}

#' Whether the description of an input has its parts
#' @param input Any object.
#' @noRd
is_whole_input <- function(input) {
  is.list(input) && is_number(input$per) && is.language(input$expr) &&
    is.character(input$class) && is.character(input$unit)
}

#' The number of rows in a series, or NA if it is damaged
#' @param series Any object.
#' @param inputs Integer(1), the number of inputs.
#' @noRd
whole_series_size <- function(series, inputs) {
  whole <- is.list(series) && is.list(series$data) &&
    is.character(series$status) &&
    identical(is.list(series$posterior), series$status %in% fitted_status) &&
    length(series$data$x) == inputs * length(series$data$y)
  if (whole) length(series$data$y) else NA_integer_
}

fitted_status <- c("ok", "constant")

#' The status of each series
#' @param fit A `gp_deriv` fit.
#' @noRd
series_status <- function(fit) vapply(fit$series, `[[`, "", "status")

#' Which series have a posterior
#' @inheritParams series_status
#' @noRd
fitted_series <- function(fit) which(series_status(fit) %in% fitted_status)

#' The range of a series' x: c(lo, hi), or that for each input as a column
#' @param series List, an element of a fit's `series`.
#' @noRd
series_range <- function(series) {
  x <- series$data$x
  # range() would copy x.
  if (is.matrix(x)) apply(x, 2L, range) else c(min(x), max(x))
}

#' A value for each fitted row, in the order of the data
#' @inheritParams series_status
#' @param values Function from a series to a vector or matrix with a row for
#'   each of its rows.
#' @param which Integer vector, the series to ask; the others' rows are NA.
#' @noRd
gather_rows <- function(fit, values, which = seq_along(fit$series)) {
  pieces <- lapply(fit$series[which], values)
  if (is.null(fit$group)) {
    return(pieces[[1L]])
  }
  rows <- unlist(lapply(fit$series[which], `[[`, "rows"))
  stacked <- do.call(if (is.matrix(pieces[[1L]])) rbind else c, pieces)
  take_rows(stacked, replace(rep(NA_integer_, fit$n), rows, seq_along(rows)))
}

#' The fitted rows as read_newdata() would give them
#' @inheritParams series_status
#' @noRd
fitted_rows <- function(fit) {
  index <- rep.int(1L, fit$n)
  for (i in seq_along(fit$series)[-1L]) {
    index[fit$series[[i]]$rows] <- i
  }
  x <- gather_rows(fit, function(series) series$data$x)
  rows <- list(x = x, series = index, n = fit$n)
  if (!is.null(fit$subject)) {
    rows$subject <- gather_rows(fit, own_subjects)
    rows$labels <- subject_column(fit, rows$subject)
  }
  rows
}
