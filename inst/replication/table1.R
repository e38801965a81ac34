# Table 1: every method on 100 data sets of each of three sizes.

source("inst/replication/models.R")

grid <- seq(0, 1, length.out = 100)
truth <- cbind(series_truth(grid), series_truth(grid, 1))

# The authors' code confines lambda to [0.002, 1], which the paper does not say.
results <- run_settings(
  expand.grid(seed = 1:100, n = c(100, 500, 1000)),
  function(seed, n) {
    fits <- paper_fits(simulate_series(n, seed), bounds(0.002, 1), c(0, 1))
    score_fits(fits, grid, truth, 0:1)
  }
)
store(summarise_rmse(results, c("method", "n", "deriv")), "table1.csv")

# The authors publish their result for each seed, at
# github.com/xylimeng/PluginGP. With a copy in the folder GPDERIV_DATA, store
# how far ours are from theirs.
if (nzchar(Sys.getenv("GPDERIV_DATA"))) {
  theirs <- read.csv(
    file.path(Sys.getenv("GPDERIV_DATA"), "table1_per_seed_rmse.csv")
  )
  row <- match(paste(results$n, results$seed), paste(theirs$n, theirs$seed))
  column <- paste0(
    sub("b-splines", "bspline", tolower(results$method)),
    c("_rmse_f", "_rmse_df")[results$deriv + 1]
  )
  gaps <- aggregate(
    results$rmse - theirs[cbind(row, match(column, names(theirs)))],
    results[c("method", "n", "deriv")],
    function(gap) signif(c(of_means = mean(gap), by_seed = max(abs(gap))), 3)
  )
  store(cbind(gaps[1:3], gaps$x), "table1-agreement.csv")
}
