# Sharp features, outliers, changing noise and steps: the default against a fit
# that is told the truth, and against mgcv's remedy. From the sources:
#   Rscript inst/bench/messy.R <half> [repetitions] [cores] [peers]
# <half> is "tuning" or "held-out", and [peers] is 0 to leave mgcv out. A
# held-out run is stored in inst/bench/results/messy.csv.

library(gpderiv)
design <- new.env()
source("inst/bench/accuracy/design.R", local = design)

given <- commandArgs(trailingOnly = TRUE)
settings <- replace(c("tuning", "10", "1", "1"), seq_along(given), given)
half <- match.arg(settings[1], c("tuning", "held-out"))
grid <- seq(0, 1, length.out = 201)
step_at <- 0.4375

# Each fault turns clean data, whose noise has sd `size`, into messy data, and
# says what a fit would be told of it.
spoil <- function(run, signs) {
  function(d, size) {
    starts <- sample(seq(3, nrow(d) - 6, 6), round(0.05 * nrow(d) / run))
    rows <- rep(starts, each = run) + seq_len(run)
    jumps <- runif(length(starts), 8, 30) * sample(signs, length(starts), TRUE)
    d$y[rows] <- d$y[rows] + size * d$scale[rows] * rep(jumps, each = run)
    d$good[rows] <- FALSE
    d
  }
}
grow <- function(d, size) {
  d$scale <- 10^(d$x - 0.5)
  d$y <- d$f + (d$y - d$f) * d$scale
  d
}
shift <- function(d, size) {
  d$after <- d$x > step_at
  d[c("f", "y")] <- d[c("f", "y")] + 10 * size * d$after
  d
}
faults <- list(
  "outliers" = spoil(1, c(-1, 1)), "one-sided outliers" = spoil(1, c(1, 1)),
  "runs of outliers" = spoil(3, c(-1, 1)), "one-sided runs" = spoil(3, c(1, 1)),
  "growing noise" = grow, "step" = shift,
  "all, with AR(1)" = function(d, size) {
    spoil(1, c(-1, 1))(shift(grow(d, size), size), size)
  },
  "clean" = function(d, size) d, "clean AR(1)" = function(d, size) d,
  "sharp" = function(d, size) d
)

cases <- expand.grid(
  fault = names(faults), truth = names(design$truths), n = c(200, 1000),
  stringsAsFactors = FALSE
)
about <- function(name) vapply(design$truths[cases$truth], `[[`, "", name)
cases <- cases[
  about("half") == half & (cases$n == 200 | cases$fault == "sharp") &
    about("kind") == ifelse(cases$fault == "sharp", "local", "smooth"),
]

gam_rate <- function(d, fault) {
  fit <- switch(fault,
    "sharp" = mgcv::gam(y ~ s(x, k = 50, bs = "ad"), data = d, method = "REML"),
    "growing noise" = mgcv::gam(
      list(y ~ s(x, k = 40), ~ s(x)), data = d, family = mgcv::gaulss()
    ),
    "outliers" = mgcv::gam(
      y ~ s(x, k = 40), data = d, family = mgcv::scat(), method = "REML"
    ),
    return(NA)
  )
  at <- function(x) as.matrix(predict(fit, data.frame(x = x)))[, 1]
  (at(grid + 1e-5) - at(grid - 1e-5)) / 2e-5
}

told_fit <- function(d, fault) {
  if (startsWith(fault, "clean") || fault == "sharp") {
    return(gp_deriv(y ~ x, d, adapt = FALSE))
  }
  d <- d[d$good, ]
  errors <- if (sd(d$scale) > 0) d$size * d$scale
  gp_deriv(
    y ~ x, d, adapt = FALSE, adjust = if (any(d$after)) ~after, se = errors
  )
}

score_series <- function(case, seed) {
  set.seed(seed)
  x <- seq(0, 1, length.out = case$n)
  truth <- design$true_values(case$truth, grid)
  size <- design$noise_levels[seed %% 2 + 1] * sd(truth[, 1])
  ar <- if (grepl("AR(1)", case$fault, fixed = TRUE)) 0.6 else 0
  noise <- c(stats::filter(rnorm(case$n + 50), ar, "recursive"))[-(1:50)]
  f <- design$true_values(case$truth, x)[, 1]
  d <- data.frame(x, f, size, scale = 1)
  d[c("y", "good", "after")] <- list(
    d$f + size * sqrt(1 - ar^2) * noise, TRUE, FALSE
  )
  d <- faults[[case$fault]](d, size)
  seconds <- system.time(fit <- gp_deriv(y ~ x, d))[[1]]
  rate <- predict(fit, grid, deriv = 1)
  error <- function(estimate) mean((estimate - truth[, 2])^2) / size^2
  covered <- rate$conf.low <= truth[, 2] & truth[, 2] <= rate$conf.high
  new <- predict(fit, interval = "prediction")
  fresh <- d$f + size * d$scale * rnorm(case$n)
  inside <- new$conf.low <= fresh & fresh <= new$conf.high
  events <- gp_events(fit)$type
  c(
    own = error(rate$estimate),
    told = error(predict(told_fit(d, case$fault), grid, 1, "none")$estimate),
    gam = if (settings[4] != "0") error(gam_rate(d, case$fault)) else NA,
    coverage = mean(covered),
    sharpest = mean(covered[rank(-abs(truth[, 3])) <= 20]),
    third = tapply(inside, cut(x, 3, FALSE), mean),
    step = "step" %in% events, outlier = "outlier" %in% events,
    seconds = seconds
  )
}

scores <- parallel::mclapply(
  seq_len(nrow(cases)),
  function(i) {
    seeds <- 1000 * i + seq_len(as.integer(settings[2]))
    rowMeans(sapply(seeds, score_series, case = cases[i, ]))
  },
  mc.cores = as.integer(settings[3])
)
scores <- as.data.frame(do.call(rbind, scores))
summarise <- function(rows) {
  ratio <- function(other) exp(mean(log(rows$own / other)) / 2)
  data.frame(
    series = nrow(rows) * as.integer(settings[2]),
    to_told = ratio(rows$told), to_gam = ratio(rows$gam),
    t(colMeans(rows[-(1:3)]))
  )
}
table <- do.call(rbind, lapply(
  split(scores, factor(cases$fault, names(faults))), summarise
))
table <- data.frame(fault = rownames(table), signif(table, 3))
options(width = 150)
print(table, row.names = FALSE)
if (half == "held-out") {
  write.csv(
    table[names(table) != "seconds"], "inst/bench/results/messy.csv",
    row.names = FALSE
  )
}
