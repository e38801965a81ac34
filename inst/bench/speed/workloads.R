# The parts of the speed benchmark that are not a race on one series.

workloads <- list()

#' The time of a fit and its rate, and the memory that they add to the data
#'
#' It runs in a process of its own, whose peak Linux lets it reset and read.
#' @param n Numeric(1).
#' @param rho Numeric(1), as in make_series().
footprint <- function(n, rho) {
  library(gpderiv)
  source("inst/bench/speed/series.R")
  source("inst/bench/speed/methods.R")
  megabytes <- function(field) {
    line <- grep(field, readLines("/proc/self/status"), value = TRUE)
    as.numeric(gsub("\\D", "", line)) * 1024 / 1e6
  }
  set.seed(2)
  method <- ours()
  method(make_series(100))
  data <- make_series(n, if (rho > 0) "even" else "unsorted", rho = rho)
  gc()
  writeLines("5", "/proc/self/clear_refs")
  before <- megabytes("VmRSS")
  seconds <- system.time(rate <- method(data))[["elapsed"]]
  data.frame(
    n, seconds, megabytes = megabytes("VmHWM") - before,
    rmse = sqrt(mean((rate - attr(data, "rate"))^2))
  )
}

workloads$scale <- function() {
  stack(c(0, 0.6), function(rho) {
    stack(10^(5:7), function(n) cbind(rho, callr::r(footprint, list(n, rho))))
  })
}

workloads$groups <- function() {
  wells <- stack(1:1000, function(well) cbind(make_series(30), well))
  spline <- function(well) mgcv::gam(y ~ s(x), data = well, method = "REML")
  fit <- gp_deriv(y ~ x | well, wells)
  calls <- alist(
    lapply(split(wells, wells$well), spline), gp_deriv(y ~ x | well, wells),
    predict(fit, grid, deriv = 1), gp_average(fit, 0.2, 0.6), gp_periods(fit),
    gp_peak(fit), gp_turns(fit),
    predict(fit, grid, deriv = 1, interval = "simultaneous"),
    gp_summarise(fit, function(curve) c(top = max(curve$rate)))
  )
  here <- environment()
  seconds <- vapply(calls, function(call) {
    timed(function() eval(call, here))$seconds
  }, 0)
  data.frame(call = as.character(calls), seconds)
}

workloads$subjects <- function() {
  model <- y ~ s(x, k = 8) + s(x, id, bs = "fs", k = 8)
  fits <- list(
    gpderiv = function(data) gp_deriv(y ~ x, data, subject = "id"),
    gamm = function(data) mgcv::gamm(model, data = data, method = "REML"),
    bam = function(data) mgcv::bam(model, data = data, discrete = TRUE)
  )
  stack(10^(2:5), function(subjects) {
    data <- make_series(8 * subjects, "unsorted")
    data$id <- gl(subjects, 8)
    own <- matrix(rnorm(3 * subjects), subjects)[data$id, ]
    data$y <- data$y + rowSums(own * cbind(1, data$x, sin(5 * data$x) / 3))
    chosen <- if (subjects == 100) fits else fits[1]
    seconds <- vapply(chosen, function(fit) {
      timed(function() suppressWarnings(fit(data)))$seconds
    }, 0)
    data.frame(subjects, method = names(chosen), seconds)
  })
}

# One restricted likelihood, in plain R, scores both optima.
workloads$surface <- function() {
  data <- data.frame(a = runif(2000), b = runif(2000))
  data$z <- sin(6 * data$a) * cos(3 * data$b) + rnorm(2000, sd = 0.2)
  score <- function(lengths, variance, sigma2) {
    distance <- as.matrix(dist(t(t(data[1:2]) / lengths)))
    root <- chol(variance * exp(-distance^2 / 2) + diag(sigma2, 2000))
    white <- backsolve(root, cbind(1, data$z), transpose = TRUE)
    misfit <- sum(lm.fit(white[, 1, drop = FALSE], white[, 2])$residuals^2)
    -sum(log(diag(root))) - (log(sum(white[, 1]^2)) + misfit) / 2
  }
  own <- timed(function() {
    gp_deriv(
      z ~ a + b, data,
      kernel = kernel_se(), trend = "constant", noise = "white", method = "eb",
      control = gp_control(threads = 1)
    )
  })
  peer <- timed(function() {
    DiceKriging::km(
      ~1, data[1:2], data$z, "gauss",
      nugget.estim = TRUE, control = list(trace = FALSE)
    )@covariance
  })
  hyper <- gp_hyper(own$value)
  lengths <- c(hyper$lengthscale_a, hyper$lengthscale_b)
  data.frame(
    method = c("gpderiv", "km"), seconds = c(own$seconds, peer$seconds),
    logLik = round(digits = 3, c(
      score(lengths, hyper$variance, hyper$sigma2),
      score(peer$value@range.val, peer$value@sd2, peer$value@nugget)
    ))
  )
}

questions <- alist(
  gp_deriv(y ~ x, data), predict(fit, grid, deriv = 0:2),
  predict(fit, grid, deriv = 1, interval = "simultaneous"),
  predict(fit, grid, deriv = 2, interval = "simultaneous"),
  gp_draws(fit, grid), gp_cov(fit, grid), gp_average(fit, 0.2, 0.6),
  gp_periods(fit), gp_peak(fit), gp_turns(fit), gp_contrast(pair, 1, 2, grid),
  gp_hyper(fit), summary(fit), fitted(fit), print(autoplot(fit))
)

workloads$functions <- function() {
  pdf(NULL)
  on.exit(dev.off())
  cases <- data.frame(n = c(1e3, 1e3, 1e6), rho = c(0, 0.6, 0))
  stack(split(cases, 1:3), function(case) {
    data <- make_series(case$n, rho = case$rho)
    data$half <- 1:2
    fits <- list(
      data = data, fit = gp_deriv(y ~ x, data),
      pair = gp_deriv(y ~ x | half, data)
    )
    seconds <- vapply(questions, function(call) {
      timed(function() eval(call, fits))$seconds
    }, 0)
    data.frame(call = as.character(questions), case, seconds, row.names = NULL)
  })
}

# These need the records in the folder that `GPDERIV_DATA` names.
workloads$records <- function() {
  path <- function(name) file.path(Sys.getenv("GPDERIV_DATA"), name)
  row <- function(record, call) {
    run <- timed(call)
    data.frame(record, n = nobs(run$value), seconds = run$seconds)
  }
  gauges <- c(Brest = 1, "San Francisco" = 10, "New York" = 12)
  tides <- read.csv(path("vlissingen_hourly_1976_1994.csv.gz"))
  tides <- data.frame(hour = seq_len(nrow(tides)), level = tides$level_cm)
  cycles <- ~ harmonics(hour, c(12.4206, 12, 12.6583, 23.9345, 25.8193), k = 4)
  rbind(
    stack(names(gauges), function(name) {
      gauge <- read_psmsl(path(paste0(gauges[[name]], ".rlrdata")))
      row(name, function() {
        gp_deriv(level ~ year, gauge, adjust = ~ harmonics(year, 1, k = 2))
      })
    }),
    row("Vlissingen", function() {
      gp_deriv(level ~ hour, tides, noise = "ar1", adjust = cycles)
    })
  )
}

workloads$gauges <- function() {
  records <- read.csv(file.path(Sys.getenv("GPDERIV_DATA"), "gauges.csv.gz"))
  records <- records[records$suspect == 0 & !is.na(records$level), ]
  seconds <- vapply(split(records, records$station), function(gauge) {
    gauge$season <- unclass(harmonics(gauge$year, 1, k = 2))[, 1:4]
    elapsed <- function(call) system.time(call, gcFirst = FALSE)[["elapsed"]]
    c(
      elapsed(gp_deriv(level ~ year, gauge, adjust = ~ harmonics(year, 1, 2))),
      elapsed(fit_bam_twice(level ~ s(year, k = 40, bs = "cr") + season, gauge))
    )
  }, numeric(2))
  data.frame(
    method = c("gpderiv", "bam"), stations = ncol(seconds),
    mean = rowMeans(seconds), median = apply(seconds, 1, median)
  )
}
