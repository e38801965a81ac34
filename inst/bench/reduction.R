# Measures how far the default `tol` moves a fit from the exact one, on series
# made to defeat the reduction. From the sources:
#   Rscript inst/bench/reduction.R

source("inst/bench/hard-series.R")

cases <- expand.grid(
  n = c(3000, 1e5), series = names(hard_series), stringsAsFactors = FALSE
)
set.seed(7)
errors <- t(mapply(
  function(series, n) reduction_errors(hard_series[[series]](n)),
  cases$series, cases$n,
  USE.NAMES = FALSE
))
errors[, c("mean", "sd")] <- signif(errors[, c("mean", "sd")], 2)
results <- cbind(cases[2:1], errors)
print(results, row.names = FALSE)
