# How the errors of f, f' and f'' from a single fit fall with n, on Table 1's
# truth. The kernel is smoother than the truth and lambda is free, as in the
# paper's Theorem 10.

source("inst/replication/models.R")

grid <- seq(0, 1, length.out = 100)
truth <- sapply(0:2, series_truth, x = grid)

results <- run_settings(
  expand.grid(seed = 1:40, n = round(10^seq(2, 6, 0.5))),
  function(seed, n) {
    kernel <- kernel_matern(3.5, lengthscale = 1)
    fit <- paper_fit(kernel, simulate_series(n, seed), tol = 0.01)
    score_fits(list(Matern = fit), grid, truth, 0:2)
  }
)
store(summarise_rmse(results, c("n", "deriv")), "rates.csv")
