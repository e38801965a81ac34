# Predictors as users hold them (numbers, dates, date-times, durations) and as
# the plain numbers that the core takes.

seconds_in <- c(
  millisecond = 0.001, second = 1, minute = 60, hour = 3600, day = 86400,
  week = 604800, month = 2629800, quarter = 7889400, year = 31557600,
  decade = 315576000, century = 3155760000
)

difftime_words <- c(
  secs = "second", mins = "minute", hours = "hour", days = "day", weeks = "week"
)

#' Which of the supported classes some values have
#' @param values Any object.
#' @param name Character(1), its name in messages.
#' @noRd
input_class <- function(values, name) {
  if (is.numeric(values)) {
    return(if (is.integer(values)) "integer" else "numeric")
  }
  times <- inherits(values, c("Date", "POSIXt", "difftime"), which = TRUE) > 0L
  if (!any(times)) {
    abort_not_numbers(values, name)
  }
  c("Date", "POSIXct", "difftime")[times][1L]
}

#' Explain why values are not numbers, and how to convert them
#' @inheritParams input_class
#' @param advice NULL, or character(1) to end the message about text.
#' @noRd
abort_not_numbers <- function(values, name, advice = NULL) {
  if (!is.character(values) && !is.factor(values)) {
    abort(
      quoted(name), " must be numeric, not of class ", class(values)[1L],
      ". Convert it, for instance with as.numeric()."
    )
  }
  text <- as.character(values)
  unreadable <- is.na(suppressWarnings(as.numeric(text))) & !is.na(text)
  row <- c(which(unreadable), which(!is.na(text)), 1L)[1L]
  abort(
    quoted(name), " must be numeric, but is ",
    if (is.factor(values)) "a factor" else "text", ": row ", row, " holds ",
    found(text[row]), ". Convert it with ",
    conversion_for(text[row], is.factor(values)), ".", advice
  )
}

#' The call that would convert a piece of text
#' @param text Character(1).
#' @param is_factor Logical(1), whether it came from a factor.
#' @noRd
conversion_for <- function(text, is_factor) {
  column <- if (is_factor) "as.character(column)" else "column"
  date <- "^ *[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}"
  is_like <- function(pattern) grepl(pattern, text, useBytes = TRUE)
  if (is_like(paste0(date, "[ T][0-9]+:"))) {
    paste0("as.POSIXct(", column, ", format = , tz = )")
  } else if (is_like(date)) {
    paste0("as.Date(", column, ", format = )")
  } else if (is_like("^ *[-+]?[0-9]*,[0-9]+ *$")) {
    "as.numeric(sub(\",\", \".\", column)) if that is a decimal comma"
  } else {
    paste0("as.numeric(", column, "), which turns other text into NA")
  }
}

#' Describe a predictor
#' @param values Vector, the predictor.
#' @param label Character(1), its name.
#' @param word NULL, or a name in `seconds_in`: the unit of plain numbers.
#' @return A list: `label`, `class`, `zone` (of date-times), `word` and
#'   `seconds` (the unit of numeric x, NA if unknown), and `per` and `unit` (the
#'   unit of rates, as a multiple of that and in words).
#' @noRd
new_input <- function(values, label, word = NULL) {
  class <- input_class(values, label)
  word <- switch(class,
    Date = "day",
    POSIXct = "second",
    difftime = difftime_words[[units(values)]],
    if (is.null(word)) NA_character_ else word
  )
  list(
    label = label, class = class,
    zone = if (class == "POSIXct") c(attr(values, "tzone"), "")[1L],
    word = word, seconds = if (is.na(word)) NA_real_ else seconds_in[[word]],
    per = 1, unit = if (is.na(word)) label else word
  )
}

#' Lengths of time, or of x, in the unit of numeric x
#' @param span Positive numbers, a difftime, or names in `seconds_in`.
#' @param input List, from new_input().
#' @param name Character(1), the argument's name.
#' @noRd
span_to_numeric <- function(span, input, name) {
  if (!is.character(span) && !inherits(span, "difftime")) {
    return(as.double(check_positive(span, name, several = TRUE)))
  }
  if (is.na(input$seconds)) {
    abort(
      quoted(name), " is a length of time, but ", quoted(input$label),
      " is plain numbers of unknown unit. Give ", quoted(name), " as a number ",
      "in that unit, or make the predictor a Date, POSIXct or difftime."
    )
  }
  seconds <- if (is.character(span)) {
    seconds_in[vapply(span, check_choice, "", names(seconds_in), name)]
  } else {
    as.double(span, units = "secs")
  }
  unname(check_positive(seconds, name, several = TRUE)) / input$seconds
}

#' Set the unit that rates are reported in
#' @param inputs Named list of inputs.
#' @param per gp_deriv()'s argument, to be checked.
#' @noRd
set_per <- function(inputs, per) {
  if (is.null(per)) {
    return(inputs)
  }
  labels <- if (is.null(names(per))) names(inputs) else names(per)
  if (!all(labels %in% names(inputs)) ||
        length(per) != max(1L, length(unique(names(per))))) {
    abort(
      "`per` must be one value, or values named after the inputs (",
      listed(quoted(names(inputs))), "), not ", found(per), "."
    )
  }
  for (label in labels) {
    value <- if (is.null(names(per))) per else per[[label]]
    input <- inputs[[label]]
    input$per <- span_to_numeric(value, input, "per")
    check_number(input$per, "per", 1e-40, 1e40)
    input$unit <- if (is.character(value)) value else multiple_of_unit(input)
    inputs[[label]] <- input
  }
  inputs
}

#' `per` units of x in words, such as "10 days"
#' @param input List, from new_input().
#' @noRd
multiple_of_unit <- function(input) {
  if (input$per == 1) {
    return(input$unit)
  }
  paste0(format(input$per), " ", input$unit, if (!is.na(input$word)) "s")
}

#' Values of a predictor as numeric x, converted from another time class where
#' that has one meaning
#' @param values Any object, to be checked.
#' @param input List, from new_input().
#' @param name Character(1), the name of `values` in messages.
#' @noRd
input_to_numeric <- function(values, input, name) {
  if (is.logical(values) && all(is.na(values))) {
    return(as.double(values))
  }
  kinds <- c(
    numeric = "numeric", integer = "numeric", difftime = "a difftime",
    Date = "a Date or POSIXct", POSIXct = "a Date or POSIXct"
  )
  class <- input_class(values, name)
  if (kinds[[class]] != kinds[[input$class]]) {
    abort(
      quoted(name), " must be ", kinds[[input$class]], ", as ",
      quoted(input$label), " was in the fit, not ", class, ". Convert it."
    )
  }
  if (is.numeric(values)) as.double(values) else time_to_numeric(values, input)
}

#' Times as numeric x. A date is midnight on the date-times' own clock.
#' @param values A Date, POSIXt or difftime vector.
#' @param input List, from new_input(), of a matching class.
#' @noRd
time_to_numeric <- function(values, input) {
  is_date <- inherits(values, "Date")
  if (input$class == "difftime") {
    as.double(values, units = difftime_units(input))
  } else if (is_date == (input$class == "Date")) {
    as.double(values)
  } else if (is_date) {
    clock <- format(.POSIXct(86400 * as.double(values), "UTC"), "%F %T")
    as.double(as.POSIXct(clock, input$zone, format = "%Y-%m-%d %H:%M:%S"))
  } else {
    clock <- as.POSIXlt(values)
    as.double(as.Date(clock)) +
      (3600 * clock$hour + 60 * clock$min + clock$sec) / 86400
  }
}

#' The units attribute of a difftime predictor
#' @param input List, from new_input().
#' @noRd
difftime_units <- function(input) {
  names(difftime_words)[difftime_words == input$word]
}

#' Numeric x in the predictor's own class
#' @param x Numeric vector.
#' @param input List, from new_input().
#' @noRd
input_from_numeric <- function(x, input) {
  switch(input$class,
    numeric = x,
    integer = {
      whole <- x == trunc(x) & abs(x) <= .Machine$integer.max
      if (all(whole, na.rm = TRUE)) as.integer(x) else x
    },
    Date = .Date(x),
    POSIXct = .POSIXct(x, input$zone),
    difftime = .difftime(x, difftime_units(input))
  )
}

#' Check values of x that are given before the predictor's class is known
#' @inheritParams input_class
#' @noRd
check_positions <- function(values, name) {
  input_class(values, name)
  check_number(as.double(values), name, several = TRUE)
  values
}

#' Check the two ends of a range of x
#' @param ends Vector of numbers or times.
#' @param name Character(1), the argument's name.
#' @noRd
check_interval <- function(ends, name) {
  if (length(ends) != 2L || !all(is.finite(ends)) || ends[1L] >= ends[2L]) {
    abort(
      quoted(name), " must be two finite values in increasing order, not ",
      listed(as.character(ends)), "."
    )
  }
  ends
}

#' One input's column of numeric x
#' @param j Integer(1), which input.
#' @param x Numeric vector, or matrix with a column for each input.
#' @noRd
input_column <- function(j, x) if (is.matrix(x)) x[, j] else x

#' Columns of numeric x as the core takes them: a vector, or else a matrix
#' @param columns List of numeric vectors, one for each input.
#' @noRd
bind_inputs <- function(columns) {
  if (length(columns) == 1L) {
    return(columns[[1L]])
  }
  matrix(unlist(columns, use.names = FALSE), ncol = length(columns))
}
