# How far the default `tol` moves a fit from `tol = 0`, over seeded series with
# every kind of noise. From the sources:
#   Rscript inst/bench/exactness.R [series] [cores]
# It rewrites inst/bench/results/exactness.csv.

source("inst/bench/hard-series.R")

given <- as.integer(commandArgs(trailingOnly = TRUE))
settings <- replace(c(1000L, 1L), seq_along(given), given)

results <- do.call(rbind, parallel::mclapply(
  seq_len(settings[1]),
  function(seed) {
    case <- random_series(seed)
    errors <- t(signif(reduction_errors(case$arguments), 3))
    data.frame(seed, case[c("n", "noise", "se")], errors)
  },
  mc.cores = settings[2]
))
worst <- pmax(results$mean, results$sd)
print(head(results[order(-worst), ], 12), row.names = FALSE)

summarise <- function(rows) {
  worst <- pmax(rows$mean, rows$sd)
  data.frame(
    series = nrow(rows), reduced = mean(rows$points < rows$n),
    within = mean(worst <= 0.01), worst = max(worst)
  )
}
groups <- c(split(results, results$noise), list(all = results))
table <- data.frame(
  noise = names(groups), do.call(rbind, lapply(groups, summarise))
)
print(table, row.names = FALSE)
write.csv(table, "inst/bench/results/exactness.csv", row.names = FALSE)
