# Vectors of other packages' classes, read by those packages' own rules. Their
# bare numbers may be bit patterns, missing-value codes or in another unit.

class_packages <- c(
  Duration = "lubridate", Period = "lubridate", Interval = "lubridate",
  hms = "hms", units = "units", integer64 = "bit64", haven_labelled = "haven",
  yearmon = "zoo", yearqtr = "zoo", xts = "xts", zoo = "zoo"
)

#' Which of those classes a value has, or NA
#' @param values Any object.
#' @noRd
foreign_class <- function(values) {
  classes <- oldClass(values)
  if (is.null(classes)) {
    return(NA_character_)
  }
  classes[classes %in% names(class_packages)][1L]
}

#' foreign_class(), with the class's methods loaded, which readRDS() omits
#' @inheritParams foreign_class
#' @param name Character(1), its name in messages.
#' @noRd
load_class <- function(values, name) {
  class <- foreign_class(values)
  if (is.na(class)) {
    return(class)
  }
  if (!requireNamespace(class_packages[[class]], quietly = TRUE)) {
    abort(
      quoted(name), " is of class ", class, ", which needs the ",
      class_packages[[class]], " package. Install it."
    )
  }
  class
}

#' Values in a base class of the same meaning. `units`, `yearmon` and `yearqtr`
#' have none, and stay as they are.
#' @inheritParams load_class
#' @noRd
base_values <- function(values, name) {
  if (!is.object(values)) {
    return(values)
  }
  switch(load_class(values, name),
    Duration = ,
    Period = ,
    Interval = ,
    hms = .difftime(as.double(values), "secs"),
    integer64 = as.double(values),
    haven_labelled = as.vector(unclass(without_codes(values))),
    xts = ,
    zoo = base_values(drop(zoo::coredata(values)), name),
    if (inherits(values, "POSIXlt")) as.POSIXct(values) else values
  )
}

#' base_values() for values that name groups. Identifiers of over 15 digits
#' would merge as doubles, so they become text.
#' @inheritParams load_class
#' @noRd
base_labels <- function(values, name) {
  long <- identical(load_class(values, name), "integer64") &&
    any(abs(values) >= 1e15, na.rm = TRUE)
  if (long) as.character(values) else base_values(values, name)
}

#' A labelled vector with NA for each code that it declares missing
#' @param values A `haven_labelled` vector.
#' @noRd
without_codes <- function(values) {
  codes <- replace(unclass(values), is.na(values), NA)
  class(codes) <- class(values)
  codes
}

#' Data that an expression can safely compute with: arithmetic would turn a
#' declared missing code into an ordinary number
#' @param data NULL, a list or a data frame.
#' @param env Environment, where the variables that `data` lacks are.
#' @param names Character vector, the variables that the expression uses.
#' @noRd
computable_data <- function(data, env, names) {
  for (name in names) {
    values <- variable_value(name, data, env)
    if (identical(load_class(values, name), "haven_labelled")) {
      data <- as.list(data)
      data[[name]] <- without_codes(values)
    }
  }
  data
}

#' Refuse zoo series whose rows are not at the same times
#' @param columns Named list of any objects.
#' @noRd
check_aligned <- function(columns) {
  series <- columns[vapply(columns, inherits, NA, "zoo")]
  for (label in names(series)[-1L]) {
    times <- lapply(series[c(names(series)[1L], label)], zoo::index)
    if (!identical(as.vector(times[[1L]]), as.vector(times[[2L]]))) {
      abort(
        listed(quoted(names(times))), " are series at different times. ",
        "Align them with merge()."
      )
    }
  }
}

#' The seconds in one unit of a `units` vector, or NA if it is not a time. The
#' tropical year and month of udunits count as those of `seconds_in`.
#' @param values A `units` vector.
#' @noRd
unit_seconds <- function(values) {
  one <- structure(1, units = units(values), class = "units")
  seconds <- convert_units(one, "s")
  if (is.null(seconds)) {
    return(NA_real_)
  }
  word <- time_word(seconds)
  if (is.na(word)) seconds else seconds_in[[word]]
}

#' A `units` vector as numbers in another unit, or NULL if it cannot be
#' @inheritParams unit_seconds
#' @param unit Character(1), or the `units()` of a vector.
#' @noRd
convert_units <- function(values, unit) {
  tryCatch(
    as.double(units::set_units(values, unit, mode = "standard")),
    error = function(e) NULL
  )
}
