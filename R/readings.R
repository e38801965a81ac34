# The time scale that a rate refers to, and the other ways to read the data.

#' The line of print() on the time scale: the median, if there are groups
#' @param fit A `gp_deriv` fit.
#' @noRd
describe_scale <- function(fit) {
  if (!has_rate(fit)) {
    return(NULL)
  }
  input <- fit$inputs[[1L]]
  typical <- function(name) median_scale(fit$series[fitted_series(fit)], name)
  # A smaller difference is within what "about" covers.
  sharper <- typical("finest") < typical("resolution") / 2
  c("Time scale" = paste0(
    "the rate follows changes over about ",
    length_text(typical("resolution"), input),
    if (sharper) {
      paste0(" (", signif(typical("resolution") / typical("finest"), 1L),
             " times finer in places)")
    },
    if (!is.na(fit$model$cutoff)) {
      paste0("; cutoff ", length_text(fit$model$cutoff, input, 3L))
    }
  ))
}

#' The median over some series of a length of x that their posteriors hold
#' @param members List of fitted series.
#' @param name Character(1), "resolution" or "finest".
#' @noRd
median_scale <- function(members, name) {
  stats::median(vapply(members, function(one) one$posterior[[name]][1L], 0))
}

#' A length of x in words, in a unit of time that suits it if x has one
#' @param length Numeric(1).
#' @param input List, from new_input().
#' @param digits Integer(1).
#' @noRd
length_text <- function(length, input, digits = 2L) {
  if (is.na(input$seconds)) {
    count <- signif(length, digits)
    word <- label_word(input$label)
    if (word %in% c(NA, "century")) {
      return(paste(counted(count, "unit"), "of", input$label))
    }
    return(counted(count, word))
  }
  units <- c("second", "minute", "hour", "day", "year")
  count <- in_suitable_unit(length * input$seconds, units)
  counted(signif(unname(count), digits), names(count))
}

#' A duration in the longest unit of which it is at least two, named by the unit
#' @param seconds Numeric(1).
#' @param units Character vector, names of `seconds_in` from short to long.
#' @noRd
in_suitable_unit <- function(seconds, units) {
  sizes <- seconds_in[units]
  seconds / sizes[max(1L, findInterval(seconds, 2 * sizes))]
}

#' A cutoff as the user would type it
#' @param cutoff Numeric(1), in numeric x.
#' @inheritParams length_text
#' @noRd
cutoff_text <- function(cutoff, input) {
  number <- function(x) as.character(signif(unname(x), 2L))
  if (!input$class %in% c("Date", "POSIXct", "difftime")) {
    return(number(cutoff))
  }
  seconds <- cutoff * input$seconds
  # The cutoff lies well clear of the period that it parts from the curve, so a
  # word within a fifth of it selects the same reading.
  word <- names(which(abs(log(seconds_in / seconds)) < log(1.2)))
  if (length(word) > 0L) {
    return(paste0("\"", word[1L], "\""))
  }
  count <- in_suitable_unit(seconds, difftime_words[1:4])
  unit <- names(difftime_words)[difftime_words == names(count)]
  paste0("as.difftime(", number(count), ", units = \"", unit, "\")")
}

#' The series with the most rows, or NULL if there is none
#' @param members List of series.
#' @noRd
longest_series <- function(members) {
  rows <- vapply(members, function(one) length(one$data$y), 0L)
  if (length(rows) > 0L) members[[which.max(rows)]]
}

#' The note of print() on another reading of the data, and how to select it
#' @inheritParams describe_scale
#' @return Lines of text, perhaps none.
#' @noRd
reading_note <- function(fit) {
  if (!has_rate(fit)) {
    return(character())
  }
  fitted <- fitted_series(fit)
  cutoffs <- vapply(fit$series[fitted], function(one) {
    one$posterior$other_cutoff
  }, 0)
  twofold <- fitted[!is.na(cutoffs)]
  other <- longest_series(fit$series[twofold])$posterior
  slower <- isTRUE(other$other_cutoff > other$resolution)
  cutoff <- if (!is.null(other)) {
    paste("cutoff =", cutoff_text(other$other_cutoff, fit$inputs[[1L]]))
  }
  adjust <- cycle_adjustment(fit, longest_series(fit$series[fitted]))
  if (!is.null(adjust)) {
    return(c(
      "The rate includes a regular cycle. To set it aside, refit with",
      paste(" ", adjust), if (slower) paste("  or", cutoff)
    ))
  }
  if (is.null(other)) {
    return(character())
  }
  words <- if (slower) {
    c("The rate includes fast variation", "To count it as noise")
  } else {
    c("Faster, smooth variation was counted as noise", "To follow it")
  }
  subject <- paste(c(words[1L], in_groups(fit, twofold)), collapse = " ")
  c(paste0(subject, ". ", words[2L], ", refit with"), paste(" ", cutoff))
}
