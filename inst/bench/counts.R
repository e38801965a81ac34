# Counts, proportions, readings under a log link, and errors in x: the error of
# the rate and its coverage, against mgcv's gam(k = 40) with the right family.
#
# Usage, from the package's root, with the package and mgcv installed:
#   Rscript inst/bench/counts.R [runs] [seed] [parts]
# `runs` is the number of series for each case of "counts"; the other parts,
# "growth", "floor" and "x_se", take 25 times as many. With no `parts` it runs
# them all and writes inst/bench/results/counts.csv.
#
# `ratio` is the RMSE of f' over the rival's, and `width` the mean width of the
# 95% interval over the rival's. `covered` is over all x, and `last` at the end.
# Seed 1 was used in development; the stored results are for seed 2.

library(gpderiv)

arguments <- commandArgs(trailingOnly = TRUE)
runs <- as.integer(c(arguments, 2L)[1L])
seed <- as.integer(c(arguments[-1L], 2L)[1L])
chosen <- arguments[-(1:2)]
one_thread <- gp_control(threads = 1)

# Linked means on [0, 1], less their level.
truths <- list(
  growth = function(x) 2.5 * x,
  wave = function(x) 0.8 * sin(3 * pi * x),
  epidemic = function(x) 3 * exp(-(x - 0.55)^2 / 0.08),
  intervention = function(x) 3 * x - 0.4 * log1p(exp(12 * (x - 0.6))),
  saturation = function(x) 2 * plogis(10 * (x - 0.4))
)
slope_of <- function(f, x) (f(x + 1e-5) - f(x - 1e-5)) / 2e-5

# `level` is the mean count; "binomial" has four times as many trials.
count_series <- function(family, truth, n, level) {
  x <- seq(0, 1, length.out = n)
  f <- truths[[truth]](x)
  mean <- level * exp(f) / mean(exp(f))
  shocks <- rnorm(n) * c(1, rep(sqrt(1 - 0.6^2), n - 1L))
  trials <- 4 * level
  y <- switch(family,
    poisson = rpois(n, mean),
    negbin = rnbinom(n, size = 10, mu = mean),
    ar1 = rpois(n, mean * exp(0.25 * c(filter(shocks, 0.6, "recursive")))),
    binomial = rbinom(n, trials, plogis(f - mean(f) - log(3)))
  )
  data.frame(x, y, failures = trials - y)
}

gam_rate <- function(data, family, x) {
  y <- if (family == "binomial") quote(cbind(y, failures)) else quote(y)
  formula <- eval(bquote(.(y) ~ s(x, k = .(min(40L, nrow(data) - 1L)))))
  family <- switch(family,
    poisson = poisson(), binomial = binomial(), mgcv::nb()
  )
  fit <- suppressWarnings(mgcv::gam(formula, family, data, method = "REML"))
  basis <- function(x) predict(fit, data.frame(x), type = "lpmatrix")
  rows <- slope_of(basis, x)
  estimate <- drop(rows %*% coef(fit))
  radius <- qnorm(0.975) * sqrt(rowSums(rows %*% vcov(fit) * rows))
  list(
    estimate = estimate, conf.low = estimate - radius,
    conf.high = estimate + radius
  )
}

score <- function(rate, truth) {
  covered <- rate$conf.low <= truth & truth <= rate$conf.high
  c(
    mse = mean((rate$estimate - truth)^2), covered = mean(covered),
    last = covered[length(covered)],
    width = mean(rate$conf.high - rate$conf.low)
  )
}

# `scores` has a column for each series: our score(), and then the rival's.
compared <- function(scores) {
  means <- rowMeans(scores)
  data.frame(
    runs = ncol(scores), ratio = sqrt(means[[1L]] / means[[5L]]),
    covered = means[[2L]], last = means[[3L]],
    width = means[[4L]] / means[[8L]],
    rival_covered = means[[6L]], rival_last = means[[7L]]
  )
}

# Each family meets each truth at each length; the levels take turns.
counts <- function() {
  cases <- expand.grid(
    case = names(truths), n = c(30L, 120L, 500L, 2000L),
    family = c("poisson", "negbin", "binomial", "ar1"), stringsAsFactors = FALSE
  )
  turn <- seq_len(nrow(cases)) + seq_len(nrow(cases)) %/% 20L
  cases$level <- c(0.5, 5, 50, 1000)[turn %% 4L + 1L]
  x <- seq(0, 1, length.out = 30L)
  cbind(cases, do.call(rbind, Map(function(case, n, family, level) {
    truth <- slope_of(truths[[case]], x)
    compared(replicate(runs, {
      data <- count_series(family, case, n, level)
      fit <- if (family == "binomial") {
        gp_deriv(cbind(y, failures) ~ x, data, family = binomial,
                 control = one_thread)
      } else {
        gp_deriv(y ~ x, data, family = poisson, control = one_thread)
      }
      c(
        score(predict(fit, x, deriv = 1), truth),
        score(gam_rate(data, family, x), truth)
      )
    }))
  }, cases$case, cases$n, cases$family, cases$level)))
}

# Two weeks that grow 15% a day from 200 cases, with 20% extra noise. `found` is
# the share whose last day's interval is above zero.
growth <- function() {
  day <- 1:14
  last <- do.call(rbind, replicate(25L * runs, simplify = FALSE, {
    cases <- rpois(14L, 200 * 1.15^(day - 1) * exp(rnorm(14L, 0, 0.2)))
    fit <- gp_deriv(cases ~ day, data.frame(day, cases), family = poisson,
                    control = one_thread)
    predict(fit, data.frame(day = 14), deriv = 1)
  }))
  data.frame(
    case = "two weeks", n = 14L, family = "poisson", runs = nrow(last),
    found = mean(last$conf.low > 0),
    last = mean(last$conf.low <= log(1.15) & log(1.15) <= last$conf.high)
  )
}

# Logistic growth that starts below the noise. Its peak relative rate is at the
# start, where the readings say least; `width` is in units of that rate.
floor_readings <- function() {
  hour <- seq(0, 16, length.out = 97L)
  peak <- 0.8 * (1 - 0.001)
  peaks <- do.call(rbind, replicate(25L * runs, simplify = FALSE, {
    od <- round(plogis(0.8 * hour + qlogis(0.001)) + rnorm(97L, 0, 0.002), 3L)
    gp_peak(gp_deriv(od ~ hour, data.frame(hour, od), family = gaussian("log"),
                     control = one_thread))
  }))
  scores <- score(peaks, peak)
  data.frame(
    case = "peak rate", n = 97L, family = "gaussian_log", runs = nrow(peaks),
    covered = scores[["covered"]], width = scores[["width"]] / peak
  )
}

# Errors in x that vary tenfold between rows and, through the slope, are on
# average three times those in y. The rival is the fit without `x_se`.
dating <- function() {
  x <- seq(0.05, 0.95, length.out = 30L)
  do.call(rbind, lapply(names(truths)[-1L], function(case) {
    f <- truths[[case]]
    truth <- slope_of(f, x)
    scores <- replicate(25L * runs, {
      true_x <- seq(0, 1, length.out = 150L)
      error <- 0.003 * 10^runif(150L)
      sd <- sqrt(mean(truth^2) * mean(error^2)) / 3
      data <- data.frame(
        x = true_x + error * rnorm(150L), y = f(true_x) + sd * rnorm(150L),
        error
      )
      rate <- function(...) {
        predict(gp_deriv(y ~ x, data, control = one_thread, ...), x, deriv = 1)
      }
      c(score(rate(x_se = error), truth), score(rate(), truth))
    })
    data.frame(case, n = 150L, family = "gaussian", compared(scores))
  }))
}

parts <- list(
  counts = counts, growth = growth, floor = floor_readings, x_se = dating
)
columns <- c(
  "part", "case", "family", "n", "level", "runs", "ratio", "covered", "last",
  "width", "rival_covered", "rival_last", "found"
)
results <- do.call(rbind, lapply(
  if (length(chosen) > 0L) chosen else names(parts), function(part) {
    set.seed(seed)
    table <- data.frame(part, parts[[part]]())
    table[setdiff(columns, names(table))] <- NA
    table[columns]
  }
))
results[-(1:6)] <- round(results[-(1:6)] + 0, 3L)
print(results, row.names = FALSE)
if (length(chosen) == 0L) {
  write.csv(results, "inst/bench/results/counts.csv",
            row.names = FALSE, na = "")
}
