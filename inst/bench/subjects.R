# Populations of subjects: the rates' coverage and error beside mgcv's factor
# smooth, contrasts beside nlme, and a region's rate under shared weather.
#
# Usage, from the package's root, with the package installed:
#   Rscript inst/bench/subjects.R [runs] [seed] [part ...]
# The parts are `curves`, `contrasts` and `region`, and each writes
# inst/bench/results/subjects-<part>.csv. The priors were chosen on seed 1.

library(gpderiv)

arguments <- commandArgs(trailingOnly = TRUE)
runs <- as.integer(c(arguments, 10L)[1L])
seed <- as.integer(c(arguments[-1L], 2L)[1L])
one_thread <- gp_control(threads = 1)

# The rows that `score` gives for each case, averaged over its runs.
score_cases <- function(cases, runs, score) {
  scores <- parallel::mclapply(seq_len(nrow(cases)), function(i) {
    rowMeans(sapply(seq_len(runs), function(run) {
      set.seed(1e6 * seed + 1e3 * i + run)
      do.call(score, cases[i, , drop = FALSE])
    }), na.rm = TRUE)
  }, mc.cores = 2L)
  cbind(cases, runs, signif(do.call(rbind, scores), 3L))
}

visits_of <- function(subjects, visits, times) {
  x <- seq(0, 1, length.out = visits)
  if (times == "differing") x <- runif(subjects * visits)
  data.frame(id = factor(rep(seq_len(subjects), each = visits)), x = x)
}

# Each makes one subject's curve. The mean over subjects is `population`.
kinds <- list(
  lines = function() {
    z <- rnorm(2L)
    function(x) 3 * (1 - exp(-2 * x)) + z[1L] + 0.6 * z[2L] * x
  },
  waves = function() {
    z <- rnorm(2L)
    frequencies <- rnorm(20L, 0, 4)
    phases <- runif(20L, 0, 2 * pi)
    function(x) {
      sin(4 * x) + z[1L] + 0.4 * z[2L] * x +
        0.1 * colSums(cos(outer(frequencies, x) + phases))
    }
  },
  growth = function() {
    z <- rnorm(3L)
    function(x) {
      0.3 * z[1L] + (4 + 0.6 * z[2L]) * plogis(6 * (x - 0.5 - 0.05 * z[3L]))
    }
  }
)
population <- list(
  lines = function(x) 3 * (1 - exp(-2 * x)),
  waves = function(x) sin(4 * x),
  growth = function(x) {
    4 * rowMeans(plogis(6 * outer(x - 0.5, 0.05 * qnorm(ppoints(200L)), `-`)))
  }
)

rate_of <- function(curve, x) (curve(x + 1e-4) - curve(x - 1e-4)) / 2e-4
rmse <- function(estimate, truth) sqrt(mean((estimate - truth)^2))
covers <- function(table, truth) {
  mean(table$conf.low < truth & truth < table$conf.high)
}

# The population's and the subjects' rates, or NA if the fit fails.
factor_smooth <- function(data, grid) {
  k <- min(10L, length(unique(data$x))) # nolint: object_usage.
  fit <- tryCatch(suppressWarnings(mgcv::gamm(
    y ~ s(x, k = k) + s(x, id, bs = "fs", k = k), data = data, method = "REML"
  )$gam), error = function(e) NULL)
  rate <- function(exclude) {
    if (is.null(fit)) {
      return(NA_real_)
    }
    rate_of(function(x) {
      predict(fit, data.frame(x = x, id = grid$id), exclude = exclude)
    }, grid$x)
  }
  list(population = rate("s(x,id)"), subjects = rate(NULL))
}

score_curves <- function(kind, subjects, visits, times) {
  data <- visits_of(subjects, visits, times)
  curves <- replicate(subjects, kinds[[kind]]())
  data$y <- rnorm(nrow(data), 0, 0.2) +
    unlist(Map(function(curve, x) curve(x), curves, split(data$x, data$id)))
  x <- seq(0.05, 0.95, 0.1)
  grid <- expand.grid(x = x, id = levels(data$id))
  truth <- rate_of(population[[kind]], x)
  truths <- unlist(lapply(curves, rate_of, x))
  fit <- gp_deriv(y ~ x, data, subject = "id", control = one_thread)
  ours <- predict(fit, x, deriv = 1)
  each <- predict(fit, grid, deriv = 1)
  peer <- factor_smooth(data, grid)
  # Where the peer fails, neither error counts.
  counted <- if (anyNA(peer$subjects)) NA else 1
  c(
    coverage = covers(ours, truth),
    width = mean(ours$conf.high - ours$conf.low),
    rmse = counted * rmse(ours$estimate, truth),
    peer = rmse(peer$population, truth),
    subjects_coverage = covers(each, truths),
    subjects_rmse = counted * rmse(each$estimate, truths),
    subjects_peer = rmse(peer$subjects, truths)
  )
}

# Two groups of straight lines, whose slopes differ by `size` standard errors.
score_contrast <- function(size, subjects, visits, times) {
  data <- visits_of(2L * subjects, visits, times)
  data$group <- factor(as.integer(data$id) > subjects, labels = c("a", "b"))
  information <- visits * if (times == "shared") var(data$x) else 1 / 12
  gap <- size * sqrt(2 * (0.5^2 + 0.3^2 / information) / subjects)
  slopes <- rnorm(2L * subjects, 1, 0.5)[data$id] + gap * (data$group == "a")
  data$y <- rnorm(2L * subjects)[data$id] + slopes * data$x +
    rnorm(nrow(data), 0, 0.3)
  fit <- gp_deriv(y ~ x | group, data, subject = "id", control = one_thread)
  is_credible <- function(table) table$conf.low > 0 | table$conf.high < 0
  rates <- gp_contrast(fit, "a", "b", newdata = seq(0.1, 0.9, 0.2))
  slope <- gp_summarise(fit, versus = "b", function(curve) {
    c(slope = cov(curve$x, curve$value) / var(curve$x))
  })
  peer <- tryCatch(
    summary(nlme::lme(
      y ~ x * group, data, ~ x | id, control = list(opt = "optim")
    ))$tTable[4L, "p-value"] < 0.05,
    error = function(e) NA
  )
  c(
    pointwise = mean(is_credible(rates)), slope = is_credible(slope), lme = peer
  )
}

# Monthly gauges with their own datums, land motion, noise and gaps. The weather
# that they share has an sd of 50 mm and a memory of `ar1`.
score_region <- function(ar1) {
  year <- 1970 + (1:600 - 0.5) / 12
  sea <- function(x) 1.5 * (x - 1970) + 0.02 * (x - 1970)^2 + 8 * sin(x / 7)
  weather <- 50 * sqrt(1 - ar1^2) * c(arima.sim(list(ar = ar1), 600L))
  data <- do.call(rbind, lapply(1:12, function(site) {
    gap <- sample(500L, 1L) + seq_len(sample(100L, 1L))
    level <- sea(year) + weather + rnorm(1L, 7000, 300) +
      rnorm(1L, 0, 0.5) * (year - 1995) + rnorm(600L, 0, 20)
    data.frame(site, year, level)[-c(gap, sample(600L, 20L)), ]
  }))
  seconds <- system.time(
    fit <- gp_deriv(level ~ year, data, subject = "site", control = one_thread)
  )[["elapsed"]]
  x <- seq(1972, 2018, 2)
  ours <- predict(fit, x, deriv = 1)
  c(
    coverage = covers(ours, rate_of(sea, x)),
    width = mean(ours$conf.high - ours$conf.low),
    rmse = rmse(ours$estimate, rate_of(sea, x)), seconds = seconds
  )
}

designs <- data.frame(
  subjects = c(10L, 10L, 30L, 30L, 100L, 200L),
  visits = c(4L, 30L, 6L, 12L, 8L, 3L)
)
times <- data.frame(times = c("shared", "differing"))
parts <- list(
  curves = function() {
    cases <- merge(merge(data.frame(kind = names(kinds)), designs), times)
    score_cases(cases, runs, score_curves)
  },
  contrasts = function() {
    cases <- merge(merge(data.frame(size = c(0, 2.8)), designs[c(1, 3, 5), ]),
                   times)
    score_cases(cases, 10L * runs, score_contrast)
  },
  region = function() {
    score_cases(data.frame(ar1 = c(0.4, 0.8)), 2L * runs, score_region)
  }
)
for (part in if (length(arguments) > 2L) arguments[-(1:2)] else names(parts)) {
  results <- parts[[part]]()
  print(results)
  path <- paste0("inst/bench/results/subjects-", part, ".csv")
  write.csv(results, path, row.names = FALSE)
}
