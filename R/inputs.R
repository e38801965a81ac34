# Predictors as users hold them (numbers, dates, date-times, durations, units)
# and as the plain numbers that the core takes.

# The classes that give numbers a unit, and what may stand for each in new data.
measured_classes <- c(
  Date = "a Date or POSIXct", POSIXct = "a Date or POSIXct",
  difftime = "a difftime", units = "a units vector",
  yearmon = "a yearmon, a yearqtr or years",
  yearqtr = "a yearmon, a yearqtr or years"
)

#' Whether values carry their own unit
#' @param values Any object, from base_values().
#' @noRd
is_measured <- function(values) inherits(values, names(measured_classes))

#' Whether values are amounts of some unit, as opposed to dates or bare numbers
#' @inheritParams is_measured
#' @noRd
is_amount <- function(values) inherits(values, c("difftime", "units"))

#' Which of the supported classes some values have
#' @param values Any object, from base_values().
#' @param name Character(1), its name in messages.
#' @param wanted Character(1), what to say that they must be.
#' @noRd
input_class <- function(values, name, wanted = "numeric") {
  if (is_measured(values)) {
    return(intersect(class(values), names(measured_classes))[1L])
  }
  if (!is.numeric(values)) {
    abort_not_numbers(values, name, wanted = wanted)
  }
  if (is.integer(values)) "integer" else "numeric"
}

#' Explain why values are not numbers, and how to convert them
#' @inheritParams input_class
#' @param advice NULL, or character(1) to end the message about text.
#' @noRd
abort_not_numbers <- function(values, name, advice = NULL, wanted = "numeric") {
  if (!is.character(values) && !is.factor(values)) {
    abort(
      quoted(name), " must be ", wanted, ", not of class ", class(values)[1L],
      ". Convert it, for instance with as.numeric()."
    )
  }
  text <- as.character(values)
  unreadable <- is.na(suppressWarnings(as.numeric(text))) & !is.na(text)
  row <- c(which(unreadable), which(!is.na(text)), 1L)[1L]
  column <- if (is.factor(values)) "as.character(column)" else "column"
  abort(
    quoted(name), " must be ", wanted, ", but is ",
    if (is.factor(values)) "a factor" else "text", ": row ", row, " holds ",
    found(text[row]), ". Convert it with ",
    conversion_for(text[row], column), ".", advice
  )
}

#' The call that would convert a piece of text
#' @param text Character(1).
#' @param column Character(1), what stands for it in the call.
#' @noRd
conversion_for <- function(text, column) {
  date <- "^ *[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}"
  is_like <- function(pattern) grepl(pattern, text, useBytes = TRUE)
  if (is_like(paste0(date, "[ T][0-9]+:"))) {
    paste0("as.POSIXct(", column, ", format = , tz = )")
  } else if (is_like("^[0-9]{4}-[0-9]{2}-[0-9]{2}$")) {
    paste0("as.Date(", column, ")")
  } else if (is_like(date)) {
    paste0("as.Date(", column, ", format = )")
  } else if (is_like("^ *[-+]?[0-9]*,[0-9]+ *$")) {
    paste0(
      "as.numeric(sub(\",\", \".\", ", column, ")) if that is a decimal comma"
    )
  } else {
    paste0("as.numeric(", column, "), which turns other text into NA")
  }
}

#' Describe a predictor, or any other values with a unit
#' @param values Vector, from base_values().
#' @param label Character(1), its name.
#' @param word NULL, or a name in `seconds_in`: the unit of plain numbers.
#' @return A list: `label`, `class`, `zone` (of date-times), `word` and
#'   `seconds` (the unit of numeric x, NA if unknown), and `per` and `unit` (the
#'   unit of rates, as a multiple of that and in words). A `units` vector adds
#'   its units `attribute` and that as text, its `symbol`.
#' @noRd
new_input <- function(values, label, word = NULL) {
  class <- input_class(values, label)
  seconds <- switch(class,
    Date = seconds_in[["day"]],
    POSIXct = 1,
    difftime = seconds_in[[difftime_words[[units(values)]]]],
    units = unit_seconds(values),
    yearmon = ,
    yearqtr = seconds_in[["year"]],
    if (is.null(word)) NA_real_ else seconds_in[[word]]
  )
  input <- list(
    label = label, class = class,
    zone = if (class == "POSIXct") c(attr(values, "tzone"), "")[1L],
    word = time_word(seconds), seconds = seconds, per = 1
  )
  if (class == "units") {
    input$attribute <- units(values)
    input$symbol <- as.character(units(values))
  }
  input$unit <- unit_text(input)
  input
}

#' Lengths of time, or of x, in the unit of numeric x
#' @param span Positive numbers, values with a unit, or names in `seconds_in`.
#' @param input List, from new_input().
#' @param name Character(1), the argument's name.
#' @noRd
span_to_numeric <- function(span, input, name) {
  span <- base_values(span, name)
  if (is.character(span)) {
    words <- vapply(span, check_choice, "", names(seconds_in), name)
    span <- .difftime(unname(seconds_in[words]), "secs")
  }
  if (is_amount(span)) {
    span <- amount_to_numeric(span, input, name, is_span = TRUE)
  }
  as.double(check_positive(span, name, several = TRUE))
}

#' A difftime or a `units` vector in the unit of numeric x
#' @param values A difftime or `units` vector.
#' @inheritParams span_to_numeric
#' @param is_span Logical(1), whether they are differences, which a scale's
#'   offset (as from kelvin to Celsius) must not shift.
#' @noRd
amount_to_numeric <- function(values, input, name, is_span = FALSE) {
  own <- new_input(values, name)
  if (!is.na(own$seconds) && !is.na(input$seconds)) {
    same <- own$seconds == input$seconds
    values <- as.double(values)
    return(if (same) values else values * own$seconds / input$seconds)
  }
  if (is.null(input$attribute) && is.na(input$seconds)) {
    abort(
      quoted(name), " is ",
      if (is.na(own$seconds)) paste("in", own$symbol) else "a length of time",
      ", but ", quoted(input$label), " is plain numbers of unknown unit. Give ",
      quoted(name), " as a number in that unit, or make ", quoted(input$label),
      " a Date, POSIXct, difftime or units vector."
    )
  }
  convert_amount(values, own, input, is_span)
}

#' amount_to_numeric() for units other than those of time
#' @inheritParams amount_to_numeric
#' @param own List, the new_input() of `values`.
#' @noRd
convert_amount <- function(values, own, input, is_span) {
  unit <- input$attribute
  converted <- if (own$class == "units" && !is.null(unit)) {
    convert_units(values, unit)
  }
  if (is.null(converted)) {
    abort(
      quoted(own$label), " is in ", amount_unit(own), ", which cannot be ",
      "converted to the ", amount_unit(input), " of ", quoted(input$label), "."
    )
  }
  if (is_span) converted - convert_units(0 * values, unit) else converted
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
    input$unit <- if (is.character(value)) value else unit_text(input)
    inputs[[label]] <- input
  }
  inputs
}

#' Values of a predictor as numeric x, converted from another time class where
#' that has one meaning
#' @param values Any object, to be checked.
#' @param input List, from new_input().
#' @param name Character(1), the name of `values` in messages.
#' @noRd
input_to_numeric <- function(values, input, name) {
  values <- base_values(values, name)
  if (is.logical(values) && all(is.na(values))) {
    return(as.double(values))
  }
  kinds <- c(numeric = "numeric", integer = "numeric", measured_classes)
  class <- input_class(values, name, kinds[[input$class]])
  both <- c(class, input$class)
  if (all(both %in% c("difftime", "units"))) {
    return(amount_to_numeric(values, input, name))
  }
  in_years <- identical(input$word, "year") &&
    all(both %in% c("numeric", "integer", "yearmon", "yearqtr"))
  if (!in_years && kinds[[class]] != kinds[[input$class]]) {
    abort(
      quoted(name), " must be ", kinds[[input$class]], ", as ",
      quoted(input$label), " was in the fit, not ", class, ". Convert it."
    )
  }
  if (class %in% c("Date", "POSIXct")) {
    time_to_numeric(values, input)
  } else {
    as.double(values)
  }
}

#' Times as numeric x. A date is midnight on the date-times' own clock.
#' @param values A Date or POSIXct vector.
#' @param input List, from new_input(), of one of those classes.
#' @noRd
time_to_numeric <- function(values, input) {
  is_date <- inherits(values, "Date")
  if (is_date == (input$class == "Date")) {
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
    difftime = .difftime(x, difftime_units(input)),
    units = structure(x, units = input$attribute, class = "units"),
    yearmon = ,
    yearqtr = structure(x, class = input$class)
  )
}

#' Check values of x that are given before the predictor's class is known
#' @param values Any object, to be checked.
#' @param name Character(1), the argument's name.
#' @noRd
check_positions <- function(values, name) {
  values <- base_values(values, name)
  if (is.character(values) && length(values) > 0L) {
    text <- found(values[1L])
    abort(
      quoted(name), " must be in the predictor's class, not the text ", text,
      ". Convert it with ", conversion_for(values[1L], text), "."
    )
  }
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
