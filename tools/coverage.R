# Lists the R and C++ lines that no test runs, and fails if either language is
# below 95%. Needs covr. Usage: Rscript tools/coverage.R
source("tools/setup.R")
Sys.setenv(NOT_CRAN = "true")
# Without optimisation the filter is too slow for the tests of long series.
options(covr.flags = c(CXX17FLAGS = "-O1 --coverage", LDFLAGS = "--coverage"))
copy <- tempfile("coverage")
utils::untar(build_tarball(), exdir = copy)
lines <- covr::tally_coverage(covr::package_coverage(
  file.path(copy, "gpderiv"),
  line_exclusions = list("R/RcppExports.R", "src/RcppExports.cpp")
))

missed <- lines[lines$value == 0, ]
for (file in unique(missed$filename)) {
  cat(file, ": ", toString(missed$line[missed$filename == file]), "\n",
      sep = "")
}
language <- ifelse(startsWith(lines$filename, "R/"), "R", "C++")
percent <- 100 * tapply(lines$value > 0, language, mean)
cat(sprintf("%s: %.1f%% of lines\n", names(percent), percent), sep = "")
quit(status = as.integer(any(percent < 95)))
