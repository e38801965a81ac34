# Lints all R code. The package must be installed, so that lintr can tell
# which functions exist. Usage: Rscript tools/lint.R
library(gpderiv)
library(testthat)
helpers <- new.env(parent = asNamespace("gpderiv"))
invisible(source_test_helpers("tests/testthat", env = helpers))
attach(helpers, warn.conflicts = FALSE)
source("tools/setup.R")
for (file in c("series.R", "methods.R")) {
  source(file.path("inst/bench/speed", file))
}

lints <- c(lintr::lint_package(), lintr::lint_dir("tools"))
for (lint in lints) print(lint)
quit(status = as.integer(length(lints) > 0))
