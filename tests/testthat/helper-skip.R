#' Skip a test that is too slow for CRAN, unless `GPDERIV_SLOW=true`
#' @noRd
skip_unless_slow <- function() {
  testthat::skip_if_not(
    identical(Sys.getenv("GPDERIV_SLOW"), "true"), "GPDERIV_SLOW is not true"
  )
}

#' Skip a test that needs a new process to load the package
#' @noRd
skip_unless_installed <- function() {
  testthat::skip_if_not_installed("callr")
  testthat::skip_if_not(
    file.exists(system.file("Meta", "package.rds", package = "gpderiv")),
    "a new process needs the installed package"
  )
}

#' The path of a real data file that the package may not ship
#'
#' Skips when `GPDERIV_DATA` is unset. A folder that lacks the file is an
#' error, so that a wrong path cannot pass for a green run.
#' @param name A string, the file's name within that folder.
#' @noRd
shared_file <- function(name) {
  folder <- Sys.getenv("GPDERIV_DATA")
  testthat::skip_if_not(nzchar(folder), "GPDERIV_DATA is not set")
  normalizePath(file.path(folder, name), mustWork = TRUE)
}
