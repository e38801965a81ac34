#' Read a tide-gauge file from the PSMSL
#'
#' Reads one station's monthly or annual mean sea levels, as the Permanent
#' Service for Mean Sea Level distributes them (`.rlrdata` and `.metdata`).
#'
#' Each line holds four fields separated by semicolons: the date, the level,
#' the missing days and a flag for attention. Any line ends, a UTF-8 byte-order
#' mark, blank lines, quoted fields and flags that a spreadsheet has stripped of
#' their leading zeros are all read alike. Any other line is an error that shows
#' it. Flagged rows are kept: use `subset = !suspect` in [gp_deriv()] to leave
#' them out.
#'
#' @param file A string, the path of the file.
#' @return A data frame with a row for each line of data, so none for an empty
#'   file:
#' \describe{
#'   \item{`year`}{The decimal year at the middle of the month or year, so the
#'     annual mean of 1990 is at 1990.5.}
#'   \item{`level`}{Mean sea level in mm; `NA` where the file has -99999.}
#'   \item{`missing_days`}{Days of the month without data; `NA` for an annual,
#'     missing or interpolated value.}
#'   \item{`incomplete`}{Whether the archive marks days as missing: one or more
#'     in a month, or `Y` for a year. `NA` where `level` is.}
#'   \item{`interpolated`}{Whether the value was interpolated over a gap (99
#'     missing days).}
#'   \item{`mean_tide`}{Whether it is a mean tide level in a series of mean sea
#'     levels (flags 010 and 011).}
#'   \item{`suspect`}{Whether the archive advises caution (flags 001 and 011).}
#' }
#' @references Holgate et al. (2013),
#'   \doi{10.2112/JCOASTRES-D-12-00175.1}.
#' @examples
#' file <- tempfile(fileext = ".rlrdata")
#' writeLines(c(
#'   "  2000.0417;  7012; 0;000",
#'   "  2000.1250;-99999;00;000",
#'   "  2000.2083;  6987; 4;001"
#' ), file)
#' read_psmsl(file)
#' unlink(file)
#' @export
read_psmsl <- function(file) {
  fields <- psmsl_fields(psmsl_lines(file))
  annual <- fields$days %in% c("Y", "N")
  level <- as.numeric(fields$level)
  level[level == -99999] <- NA
  days <- as.integer(replace(fields$days, annual, NA))
  interpolated <- days %in% 99L
  incomplete <- ifelse(annual, fields$days == "Y", days > 0)
  flag <- as.integer(fields$flag)
  data.frame(
    year = as.numeric(fields$date) + annual / 2,
    level = level,
    missing_days = replace(days, interpolated | is.na(level), NA),
    incomplete = replace(incomplete, is.na(level), NA),
    interpolated = interpolated,
    mean_tide = flag %/% 10L == 1L,
    suspect = flag %% 10L == 1L
  )
}

#' The lines of a file that hold something, named by their numbers
#' @param file A string, the path of the file.
#' @noRd
psmsl_lines <- function(file) {
  if (!is.character(file) || length(file) != 1 || is.na(file)) {
    abort("`file` must be one path, as a string.")
  }
  if (!utils::file_test("-f", file)) {
    abort("`file` must exist, but there is no file \"", file, "\".")
  }
  connection <- file(file, encoding = "UTF-8-BOM")
  on.exit(close(connection))
  # R only warns at a byte that is not UTF-8, and drops the rest of the file.
  lines <- withCallingHandlers(
    scan(connection, "", sep = "\n", quote = "", na.strings = character(),
         blank.lines.skip = FALSE, quiet = TRUE),
    warning = function(condition) {
      abort(
        "`file` must be plain text, but \"", file, "\" is not. Save it as ",
        "UTF-8, or download it again."
      )
    }
  )
  names(lines) <- seq_along(lines)
  lines[grepl("[^[:space:];\"]", lines)]
}

#' Split lines into their four fields, as text, and check each
#' @param lines A character vector, named by line number.
#' @noRd
psmsl_fields <- function(lines) {
  cells <- strsplit(sub("[[:space:];]+$", "", gsub("\"", "", lines)), ";")
  psmsl_require(
    lengths(cells) == 4, lines,
    "four fields separated by semicolons, and no header"
  )
  fields <- as.data.frame(matrix(trimws(unlist(cells)), ncol = 4, byrow = TRUE))
  names(fields) <- c("date", "level", "days", "flag")
  psmsl_require(
    grepl("^[0-9]{4}([.][0-9]+)?$", fields$date), lines,
    "a year such as 1990 or 1990.0417 in field 1, and no header"
  )
  psmsl_require(
    grepl("^-?[0-9]+([.]0)?$", fields$level), lines,
    "a level in whole mm, or -99999, in field 2"
  )
  annual <- !grepl(".", fields$date, fixed = TRUE)
  psmsl_require(
    ifelse(annual, fields$days %in% c("Y", "N"),
           grepl("^([0-2]?[0-9]|3[01]|99)$", fields$days)),
    lines, "a month's missing days (0-31 or 99), or a year's Y or N, in field 3"
  )
  psmsl_require(
    grepl("^0?[01]?[01]$", fields$flag), lines,
    "a flag of 000, 001, 010 or 011 in field 4"
  )
  fields
}

#' Stop at the first line that breaks a rule of the format
#' @param ok A logical vector, one value a line.
#' @param lines A character vector, named by line number.
#' @param rule A string, what each line must have.
#' @noRd
psmsl_require <- function(ok, lines, rule) {
  if (all(ok)) return(invisible())
  line <- lines[!ok][1]
  abort(
    "Each line of `file` must have ", rule, ", but line ", names(line), " is ",
    encodeString(substr(line, 1, 60), quote = "\""),
    ". Correct it, or use the file as the archive gives it."
  )
}
