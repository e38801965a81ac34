# Times gpderiv and its peers, and rewrites inst/bench/results/speed-*.csv. From
# the sources, on an idle machine with the package and its peers installed:
#   GPDERIV_PYTHON=<python with celerite2> \
#     Rscript inst/bench/speed/run.R [parts]

library(gpderiv)
for (file in c("series.R", "methods.R", "workloads.R")) {
  source(file.path("inst/bench/speed", file))
}

stack <- function(values, rows) do.call(rbind, lapply(values, rows))

parts <- list()

parts$default <- function() {
  stack(10^(2:6), function(n) {
    methods <- c(gpderiv = ours(), bam = bam(), gam = if (n <= 1000) gam)
    rbind(
      race("even", methods, n, "even"),
      if (n <= 1e4) race("unsorted, fast", methods, n, "unsorted", "fast")
    )
  })
}

parts$correlated <- function() {
  stack(10^(2:6), function(n) {
    methods <- c(gpderiv = ours(), bam = bam(0.6), gamm = if (n == 100) gamm)
    race("AR(1)", methods, n, "even", rho = 0.6)
  })
}

parts$kernels <- function() {
  against <- function(case, kernel, peer, n, ...) {
    race(case, c(gpderiv = plug_in(kernel), peer), n, ...)
  }
  likelihood <- function(data) {
    logLik(gp_deriv(
      y ~ x, data,
      kernel = kernel_matern(1.5, 0.3, 1), sigma2 = 0.09, trend = "none",
      noise = "white", method = "eb",
      control = gp_control(tol = 0, check_codes = FALSE)
    )) * NA
  }
  five <- kernel_matern(2.5)
  rbind(
    stack(10^(2:5), function(n) {
      against("Matern 5/2", five, c(FastGaSP = fastgasp), n)
    }),
    stack(c(1e3, 1e6), function(n) {
      peer <- c(celerite2 = celerite("fit"))
      against("Matern 3/2", kernel_matern(1.5), peer, n)
    }),
    against("Matern 5/2", five, c(km = kriging("matern5_2")), 1e3, series = 2),
    against("SE", kernel_se(), c(km = kriging("gauss")), 1e3, series = 2),
    race(
      "One exact likelihood",
      c(gpderiv = likelihood, celerite2 = celerite("likelihood")), 1e6
    )
  )
}

# The records go first: the peers' packages slow R's garbage collector.
first <- names(workloads) == "records"
parts <- c(workloads[first], parts, workloads[!first])

chosen <- commandArgs(trailingOnly = TRUE)
for (part in if (length(chosen) > 0) chosen else names(parts)) {
  set.seed(2)
  rows <- parts[[part]]()
  numbers <- vapply(rows, is.double, NA) & names(rows) != "logLik"
  rows[numbers] <- signif(rows[numbers], 4)
  print(rows, row.names = FALSE)
  file <- paste0("inst/bench/results/speed-", part, ".csv")
  write.csv(rows, file, row.names = FALSE)
}
