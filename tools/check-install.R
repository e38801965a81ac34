# Installs the package as users will, from the tarball and from git (the last
# commit), each into an empty library, and runs it outside the checkout. Needs
# remotes and stevedata. Usage: Rscript tools/check-install.R
source("tools/setup.R")
root <- normalizePath(".")

#' Run R code in a new folder, in a process that sees only what it should
#' @param lib A string, the library that holds gpderiv.
#' @param packages A character vector, copied there with all that they need.
#' @param code A string.
run_isolated <- function(lib, packages, code) {
  needs <- tools::package_dependencies(
    packages, utils::installed.packages(), recursive = TRUE
  )
  paths <- find.package(unique(c(packages, unlist(needs))))
  file.symlink(paths[!basename(paths) %in% c(dir(lib), dir(.Library))], lib)
  folder <- tempfile("elsewhere")
  dir.create(folder)
  isolate <- ".libPaths(commandArgs(TRUE), include.site = FALSE)"
  writeLines(c(isolate, code), file.path(folder, "run.R"))
  setwd(folder)
  on.exit(setwd(root))
  r_cmd("Rscript", "--vanilla", "run.R", lib)
  stopifnot("no plot was written" = length(dir(pattern = "[.]png$")) == 1)
}

installers <- list(
  tarball = function(lib) r_cmd("INSTALL", "-l", lib, build_tarball()),
  git = function(lib) {
    remotes::install_git(paste0("file://", root), lib = lib, git = "external",
                         dependencies = FALSE, upgrade = "never", force = TRUE)
  }
)
for (origin in names(installers)) {
  lib <- tempfile("library")
  dir.create(lib)
  installers[[origin]](lib)
  run_isolated(lib, declared_packages("Imports"), c(
    "stopifnot(!requireNamespace('future.apply', quietly = TRUE))",
    "png('co2.png')", "plot(gpderiv::gp_deriv(datasets::co2))"
  ))
  run_isolated(lib, "stevedata", readLines("inst/examples/sea-level.R"))
  cat("Installed from ", origin, ": both examples ran\n", sep = "")
}
