monthly <- c(
  "  1950.0417;  7012; 0;000",
  "  1950.1250;-99999;00;000",
  "  1950.2083;  6987; 4;001",
  "  1950.2917;  7040;99;010",
  "  1950.3750;   -15;15;011"
)

read_bytes <- function(bytes) {
  file <- withr::local_tempfile()
  writeBin(bytes, file)
  read_psmsl(file)
}

read_text <- function(lines, end = "\n") {
  read_bytes(charToRaw(paste0(lines, end, collapse = "")))
}

test_that("a monthly file's codes and flags are decoded", {
  expect_identical(read_text(monthly), data.frame(
    year = c(1950.0417, 1950.125, 1950.2083, 1950.2917, 1950.375),
    level = c(7012, NA, 6987, 7040, -15),
    missing_days = c(0L, NA, 4L, NA, 15L),
    incomplete = c(FALSE, NA, TRUE, TRUE, TRUE),
    interpolated = c(FALSE, FALSE, FALSE, TRUE, FALSE),
    mean_tide = c(FALSE, FALSE, FALSE, TRUE, TRUE),
    suspect = c(FALSE, FALSE, TRUE, FALSE, TRUE)
  ))
})

test_that("annual means stand at the middle of their year", {
  annual <- c(" 1950;  7012;N;000", " 1951;-99999;N;000", " 1952;  6990;Y;010")
  expect_identical(read_text(annual), data.frame(
    year = c(1950.5, 1951.5, 1952.5),
    level = c(7012, NA, 6990),
    missing_days = NA_integer_,
    incomplete = c(FALSE, NA, TRUE),
    interpolated = FALSE,
    mean_tide = c(FALSE, FALSE, TRUE),
    suspect = FALSE
  ))
  expect_identical(read_text(annual[1])$level, 7012)
})

test_that("a file that was saved again reads the same", {
  expected <- read_text(monthly)
  text <- charToRaw(paste(monthly, collapse = "\n"))
  mark <- as.raw(c(0xef, 0xbb, 0xbf))
  quoted <- paste0("\"", gsub(";", "\";\"", monthly), "\"")
  spreadsheet <- gsub(";0+([0-9])", ";\\1", gsub(" ", "", monthly))
  expect_identical(read_text(monthly, "\r\n"), expected)
  expect_identical(read_text(monthly, "\r"), expected)
  expect_identical(read_text(monthly, "\n\n"), expected)
  expect_identical(read_text(monthly, "; \n"), expected)
  expect_identical(read_text(c(" ", monthly, ";;;")), expected)
  expect_identical(read_bytes(text), expected)
  expect_identical(read_bytes(c(mark, text)), expected)
  expect_identical(read_text(quoted), expected)
  expect_identical(read_text(spreadsheet), expected)
})

test_that("a line that breaks the format is shown with its number", {
  with_line <- function(line) read_text(c(monthly[1], "", line))
  expect_error(with_line("1950.125,7012,0,000"), "semicolons.*line 3 is \"1950")
  expect_error(with_line("1950.125;7012;0"), "four fields.*line 3")
  expect_error(with_line("year;level;days;flag"), "field 1, and no header")
  expect_error(with_line("1950,125;7012;0;000"), "1990.0417 in field 1")
  expect_error(with_line("1950.125;7.012;0;000"), "whole mm.*7[.]012")
  expect_error(with_line("1950.125;;0;000"), "field 2")
  expect_error(with_line("1950.125;7012;45;000"), "field 3")
  expect_error(with_line("1950;7012;0;000"), "Y or N, in field 3")
  expect_error(with_line("1950.125;7012;0;200"), "field 4")
})

test_that("an empty file has the usual columns and no rows", {
  expect_identical(read_bytes(raw()), read_text(monthly)[0, ])
  expect_identical(read_text(c("", " ")), read_text(monthly)[0, ])
})

test_that("a file that is absent or not UTF-8 is refused", {
  expect_error(read_psmsl(1), "`file` must be one path")
  expect_error(read_psmsl(c("a", "b")), "`file` must be one path")
  expect_error(read_psmsl(tempfile()), "there is no file")
  expect_error(read_psmsl(tempdir()), "there is no file")
  text <- charToRaw(paste0(monthly, "\n", collapse = ""))
  expect_error(read_bytes(c(text, as.raw(0xa0), text)), "as UTF-8")
  expect_error(read_bytes(c(rbind(text, as.raw(0)))), "as UTF-8")
})

test_that("the archive's own files agree with a plain reading", {
  for (name in c("1.rlrdata", "10.rlrdata", "12.rlrdata")) {
    gauge <- read_psmsl(shared_file(name))
    plain <- utils::read.table(shared_file(name), sep = ";")
    expect_equal(gauge$year, plain$V1)
    expect_equal(gauge$level, ifelse(plain$V2 == -99999, NA, plain$V2))
    expect_identical(gauge$interpolated, plain$V3 == 99)
    expect_identical(gauge$mean_tide, plain$V4 == 10)
  }
})
