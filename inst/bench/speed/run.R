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
    methods <- c(gpderiv = ours(), bam = bam(), gam = if (n <= 1000) gam())
    rbind(
      race("Even", methods, n, "even"),
      race("Unsorted, fast", methods, n, "unsorted", "fast")
    )
  })
}

parts$correlated <- function() {
  stack(10^(2:6), function(n) {
    race("AR(1)", c(gpderiv = ours(), bam = bam_twice), n, "even", rho = 0.6)
  })
}

parts$remedies <- function() {
  # gam() is the slower of the two on long series, where bam() serves.
  both <- function(n, ...) c(bam = bam(...), gam = if (n <= 2000) gam(...))
  counts <- function(n, series = 2) {
    race(
      "Counts, nb", c(gpderiv = ours(family = poisson), both(n, family = "nb")),
      n, response = "counts", series = series
    )
  }
  scale <- gam(list(spline, ~ s(x, bs = "cr")), family = mgcv::gaulss())
  rows <- stack(c(200, 2000, 1e5), function(n) {
    adaptive <- both(n, y ~ s(x, k = 40, bs = "ad"))
    rbind(
      race("Sharp, bs = ad", c(gpderiv = ours(), adaptive), n, shape = "sharp"),
      race(
        "Outliers, scat", c(gpderiv = ours(), both(n, family = "scat")), n,
        response = "outliers"
      ),
      race(
        "Growing noise, gaulss", c(gpderiv = ours(), gam = scale), n,
        response = "growing", series = if (n > 2000) 1 else 2
      ),
      counts(n)
    )
  })
  rbind(rows, counts(1e6, series = 1))
}

parts$likelihood <- function() {
  likelihood <- function(data) {
    logLik(gp_deriv(
      y ~ x, data,
      kernel = kernel_matern(1.5, 0.3, 1), sigma2 = 0.09, trend = "none",
      noise = "white", method = "eb",
      control = gp_control(tol = 0, check_codes = FALSE)
    )) * NA
  }
  race(
    "One exact likelihood",
    c(gpderiv = likelihood, celerite2 = celerite("likelihood")), 1e6
  )
}

parts$kernels <- function() {
  against <- function(case, kernel, peer, n, ...) {
    race(case, c(gpderiv = plug_in(kernel), peer), n, ...)
  }
  lapply(c("FastGaSP", "DiceKriging"), loadNamespace)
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
    against("SE", kernel_se(), c(km = kriging("gauss")), 1e3, series = 2)
  )
}

parts <- c(parts, workloads)
# Loaded now, so that no timing includes it.
invisible(loadNamespace("mgcv"))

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
