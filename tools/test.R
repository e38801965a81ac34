# Installs what the tests need, builds the package in a temporary library and
# tests it. Usage: Rscript tools/test.R [pattern that test files must match]
source("tools/setup.R")
# Rmpfr needs a system library, so its tests run only where it is installed.
left_out <- c("knitr", "rmarkdown", "Rmpfr")
install_dependencies(setdiff(declared_packages("Suggests"), left_out))
install_checkout(tempfile("library"))

Sys.setenv(NOT_CRAN = "true")
pattern <- commandArgs(trailingOnly = TRUE)
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = if (length(pattern) > 0) pattern[1],
  package = "gpderiv", load_package = "installed",
  reporter = "summary", stop_on_failure = FALSE
))
failed <- results$failed > 0 | results$error
skipped <- results$skipped & !failed
cat(sprintf(
  "%d passed, %d failed, %d skipped\n",
  sum(!failed & !skipped), sum(failed), sum(skipped)
))
quit(status = as.integer(any(failed)))
