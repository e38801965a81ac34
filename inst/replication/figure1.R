# Figure 1: estimates with 95% uniform bands, on two of Table 1's data sets with
# n = 1,000. The paper gives no seeds, so these are the first on which
# leave-one-out gives the B-splines its examples' numbers of knots, 1 and 5.
# The vignette "The method and its simulations" draws the stored curves.

source("inst/replication/models.R")

grid <- seq(0, 1, length.out = 51)
truth <- c(series_truth(grid), series_truth(grid, 1))

curves <- run_settings(
  data.frame(example = 1:2, knots = c(1, 5)),
  function(example, knots) {
    for (seed in 1:100) {
      data <- simulate_series(1000, seed)
      splines <- paper_fit(
        kernel_bspline(1:10, c(0, 1)), data, lambda = 1e-3, select = "loo"
      )
      chosen <- gp_hyper(splines)$kernel[1]
      if (startsWith(chosen, paste0("B-spline(knots = ", knots, ","))) break
    }
    fits <- paper_fits(data, bounds(0.002, 1), c(0, 1))
    do.call(rbind, lapply(setdiff(names(fits), "CV"), function(method) {
      band <- predict(fits[[method]], grid, deriv = 0:1, interval = "uniform")
      # The authors' "inflation factor" halves the B-splines' band.
      inflation <- if (method == "B-splines") 0.5 else 1
      radius <- inflation * (band$conf.high - band$estimate)
      data.frame(
        seed, method, x = band$x, deriv = band$deriv,
        round(cbind(truth, estimate = band$estimate, radius), 4)
      )
    }))
  }
)
store(curves, "figure1.csv")
