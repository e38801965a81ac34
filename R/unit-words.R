# Units of x in words, as they follow "per".

seconds_in <- c(
  millisecond = 0.001, second = 1, minute = 60, hour = 3600, day = 86400,
  week = 604800, month = 2629800, quarter = 7889400, year = 31557600,
  decade = 315576000, century = 3155760000
)

difftime_words <- c(
  secs = "second", mins = "minute", hours = "hour", days = "day", weeks = "week"
)

time_abbreviations <- c(
  sec = "second", min = "minute", hr = "hour", wk = "week", yr = "year"
)

unit_symbols <- c(
  "nm", "mm", "cm", "km", "mg", "kg", "ml", "mL", "ms", "Hz", "ka", "Ma", "ppm"
)

#' The name of a length of time, or NA. Definitions of the year differ in the
#' fifth digit.
#' @param seconds Numeric(1).
#' @noRd
time_word <- function(seconds) {
  names(seconds_in)[which(abs(seconds / seconds_in - 1) < 1e-4)[1L]]
}

#' The unit of time that a column is named after, as `Years` is, or NA. It only
#' words the output: no number is converted on the strength of a name.
#' @param label Character(1).
#' @noRd
label_word <- function(label) {
  words <- c(names(seconds_in), time_abbreviations)
  stems <- c(names(seconds_in), names(time_abbreviations))
  unname(words[match(sub("s$", "", tolower(label)), stems)])
}

#' `per` units of x in words: "day", "14 days", "decade", "unit of age"
#' @param input List, from new_input().
#' @noRd
unit_text <- function(input) {
  word <- input$word
  if (is.na(word) && is.null(input$attribute)) {
    word <- label_word(input$label)
  }
  if (!is.na(word)) {
    whole <- time_word(input$per * seconds_in[[word]])
    plural <- if (word == "century") "centuries" else paste0(word, "s")
    return(if (is.na(whole)) multiple_text(input$per, word, plural) else whole)
  }
  if (!is.null(input$attribute)) {
    return(multiple_text(input$per, input$symbol, input$symbol))
  }
  label <- input$label
  if (label %in% unit_symbols) {
    return(multiple_text(input$per, label, label))
  }
  # A letter reads as in dy/dx, but "per age" is no unit.
  one <- if (nchar(label, "bytes") == 1L) label else paste("unit of", label)
  multiple_text(input$per, one, paste("units of", label))
}

#' A number of some unit
#' @param count Numeric(1).
#' @param one,several Character(1), the unit alone and after a number.
#' @noRd
multiple_text <- function(count, one, several) {
  if (count == 1) one else paste(format(count, scientific = 4L), several)
}

#' The unit of numeric x as it follows an amount: "mm", "days"
#' @inheritParams unit_text
#' @noRd
amount_unit <- function(input) {
  if (is.null(input$symbol)) paste0(input$word, "s") else input$symbol
}
