# Installation steps shared by the scripts in tools/, which run from the
# package's root and need nothing but R and a compiler.

#' Run `R CMD ...`, and stop if it fails
#' @param ... Strings, the arguments.
r_cmd <- function(...) {
  status <- system2(file.path(R.home("bin"), "R"), c("CMD", shQuote(c(...))))
  if (status != 0) stop("R CMD ", ..1, " failed: see above.", call. = FALSE)
}

#' The packages that DESCRIPTION names
#' @param fields A character vector of its fields.
declared_packages <- function(fields) {
  entries <- unlist(strsplit(read.dcf("DESCRIPTION", fields), ","))
  trimws(sub("[(].*", "", entries))
}

#' Put the user's own library first when the default one is read-only
use_writable_library <- function() {
  if (file.access(.libPaths()[1], mode = 2) != 0) {
    personal <- strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep)[[1]][1]
    dir.create(personal, recursive = TRUE, showWarnings = FALSE)
    .libPaths(c(personal, .libPaths()))
  }
}

#' Install from CRAN whatever the package needs and this machine lacks
#' @param extra A character vector of further packages.
install_dependencies <- function(extra) {
  wanted <- c(declared_packages(c("Imports", "LinkingTo")), extra)
  absent <- function() setdiff(wanted, .packages(all.available = TRUE))
  use_writable_library()
  if (length(absent()) == 0) return(invisible())
  if ("@CRAN@" %in% getOption("repos")) {
    utils::chooseCRANmirror(ind = 1, local.only = TRUE)
  }
  utils::install.packages(absent(), Ncpus = 2)
  if (length(absent()) > 0) {
    stop("Could not install ", toString(absent()), ".", call. = FALSE)
  }
}

#' Build the source tarball, without vignettes, and return its path
build_tarball <- function() {
  folder <- tempfile("build")
  dir.create(folder)
  root <- setwd(folder)
  on.exit(setwd(root))
  r_cmd("build", "--no-build-vignettes", "--no-manual", root)
  list.files(folder, "[.]tar[.]gz$", full.names = TRUE)
}

#' Install the checkout, for this process and those that it starts
#'
#' Going through a tarball means that no stale object file is ever linked.
#' @param lib A string, the library to install into.
install_checkout <- function(lib = .libPaths()[1]) {
  dir.create(lib, showWarnings = FALSE)
  .libPaths(c(lib, .libPaths()))
  Sys.setenv(
    R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep),
    MAKEFLAGS = Sys.getenv("MAKEFLAGS", "-j2")
  )
  r_cmd("INSTALL", "-l", lib, build_tarball())
}
