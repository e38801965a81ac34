# The truths and models of Liu and Li (2022), arXiv:2210.11626, section 4 and
# appendix B. Each script here sources this one, runs from the package's sources
# as `Rscript inst/replication/<script>`, and writes to results/. The
# environment variable MC_CORES sets how many processes share the work.

library(gpderiv)

# A derivative of the paper's f0, whose series is cut at 9,999 terms.
series_truth <- function(x, order = 0) {
  i <- 1:9999
  frequency <- (i - 0.5) * pi
  amplitude <- sqrt(2) * sin(i) / i^4 * frequency^order
  vapply(x, function(x) sum(amplitude * cos(frequency * x + order * pi / 2)), 0)
}

# Summing the series at every x would take longer than the fits. This
# interpolant is within 1e-9 of it.
nodes <- seq(0, 1, length.out = 2049)
f0 <- splinefunH(nodes, series_truth(nodes), series_truth(nodes, 1))

simulate_series <- function(n, seed) {
  set.seed(seed)
  x <- sort(runif(n))
  data.frame(x, y = f0(x) + sqrt(0.1) * rnorm(n))
}

# The paper's kernels have no length-scale; these values give its formulae.
orders <- seq(2, 10, 0.5)
paper_kernels <- list(
  Matern = kernel_matern(orders, lengthscale = 1),
  SE = kernel_se(lengthscale = sqrt(1 / 2)),
  Sobolev = kernel_sobolev(order = 2, origin = 0, lengthscale = 1)
)

# The tight `tol` makes results comparable with exact ones to five decimals.
paper_fit <- function(kernel, data, ..., method = "eb", tol = 1e-8) {
  gpderiv::gp_deriv(
    y ~ x, data,
    kernel = kernel, trend = "none", noise = "white", method = method, ...,
    control = gpderiv::gp_control(tol = tol, threads = 1)
  )
}

# The three plug-in fits, the best of them by leave-one-out, and the B-splines.
paper_fits <- function(data, lambda, boundary) {
  fits <- lapply(
    paper_kernels, paper_fit, data, lambda = lambda, select = "loo"
  )
  scores <- vapply(fits, function(fit) gpderiv::gp_hyper(fit)$loo[1], 0)
  splines <- paper_fit(
    gpderiv::kernel_bspline(knots = 1:10, boundary = boundary), data,
    lambda = 1 / nrow(data), select = "loo"
  )
  c(fits, list(CV = fits[[which.min(scores)]], "B-splines" = splines))
}

# A row for each fit and order. `truth` has a column for each of `deriv`.
score_fits <- function(fits, grid, truth, deriv) {
  rmse <- function(fit) {
    found <- predict(fit, grid, deriv = deriv, interval = "none")$estimate
    sqrt(colMeans((matrix(found, length(grid)) - truth)^2))
  }
  data.frame(
    method = rep(names(fits), each = length(deriv)), deriv,
    rmse = unlist(lapply(fits, rmse), use.names = FALSE)
  )
}

# Calls `run` with each row of `settings` as its arguments, and stacks the
# results beside them.
run_settings <- function(settings, run) {
  rows <- parallel::mclapply(seq_len(nrow(settings)), function(i) {
    cbind(settings[i, ], do.call(run, settings[i, ]), row.names = NULL)
  })
  stopifnot(vapply(rows, is.data.frame, TRUE))
  do.call(rbind, rows)
}

summarise_rmse <- function(results, by) {
  summary <- aggregate(results$rmse, results[by], function(rmse) {
    signif(c(mean = mean(rmse), sd = sd(rmse), max = max(rmse)), 4)
  })
  cbind(summary[by], summary$x)
}

store <- function(table, name) {
  print(table, digits = 3, row.names = FALSE, max = 1000)
  file <- file.path("inst/replication/results", name)
  write.csv(table, file, row.names = FALSE)
}
