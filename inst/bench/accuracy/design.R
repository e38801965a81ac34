# The accuracy benchmark's truths, cases and data. All of it was fixed before
# any prior was tuned: tuning may look at the "tuning" half only.

truth <- function(half, kind, f) list(half = half, kind = kind, f = f)

# "smooth" curves vary on one scale, "local" ones have a feature much sharper
# than the rest, and "straight" ones are reported apart from the means.
truths <- list(
  sine = truth("tuning", "smooth", quote(sin(2 * pi * x))),
  exponential = truth("tuning", "smooth", quote(exp(3 * x))),
  logistic = truth("tuning", "smooth", quote(1 / (1 + exp(7.5 - 15 * x)))),
  cycles = truth("tuning", "smooth", quote(sin(6 * pi * x))),
  swell = truth("tuning", "smooth", quote(x * sin(10 * x))),
  bump = truth("tuning", "local", quote(x + exp(-200 * (x - 0.5)^2))),
  doppler = truth("tuning", "local", quote(
    sqrt(x + 0.1) * sin(2.1 * pi / (x + 0.3))
  )),
  vee = truth("tuning", "local", quote(sqrt((x - 0.4)^2 + 0.02^2))),
  rise = truth("tuning", "straight", quote(3 * x)),
  cubic = truth("tuning", "smooth", quote(x * (x - 0.45) * (x - 0.8))),
  logarithm = truth("tuning", "smooth", quote(log(1 + 5 * x))),
  gompertz = truth("tuning", "smooth", quote(exp(-exp(3.5 - 9 * x)))),
  harmonics = truth("tuning", "smooth", quote(
    sin(4 * pi * x) + 0.4 * cos(8 * pi * x)
  )),
  damped = truth("tuning", "smooth", quote(exp(-2 * x) * cos(5 * pi * x))),
  peak = truth("tuning", "local", quote(
    sin(3 * x) + exp(-250 * (x - 0.7)^2)
  )),
  chirp = truth("tuning", "local", quote(
    (1.2 - x) * sin(2.7 * pi / (1.35 - x))
  )),
  hinge = truth("tuning", "local", quote(log(1 + exp(60 * (x - 0.6))))),
  fall = truth("tuning", "straight", quote(1 - 2 * x)),
  flat = truth("tuning", "straight", quote(0 * x)),
  quartic = truth("held-out", "smooth", quote(
    (x - 0.1) * (x - 0.5) * (x - 0.7) * (x + 0.3)
  )),
  saturation = truth("held-out", "smooth", quote(x / (0.3 + x))),
  richards = truth("held-out", "smooth", quote((1 + exp(6 - 11 * x))^-0.7)),
  beats = truth("held-out", "smooth", quote(cos(11 * x) + 0.5 * sin(21 * x))),
  ripple = truth("held-out", "smooth", quote(2 * x^2 + 0.4 * sin(14 * x))),
  notch = truth("held-out", "local", quote(
    cos(2.5 * x) - 0.8 / (1 + ((x - 0.35) / 0.05)^2)
  )),
  ringing = truth("held-out", "local", quote(
    exp(-4 * x) * sin(2.4 * pi / (x + 0.32))
  )),
  switch = truth("held-out", "local", quote(0.5 * x + atan(45 * (x - 0.62)))),
  dose = truth("held-out", "local", quote(exp(-3 * x) - exp(-35 * x))),
  climb = truth("held-out", "straight", quote(0.5 + 1.5 * x)),
  level = truth("held-out", "straight", quote(1 + 0 * x))
)

# The noise's sd, as a share of the curve's sd over [0, 1] (of 1 if straight).
noise_levels <- c(0.1, 0.3)

# Correlation at a lag of h mean spacings. "longmemory" is fractionally
# integrated noise with d = 0.3, whose formula is valid at any real lag.
correlations <- list(
  ar1 = function(h) 0.6^h,
  longmemory = function(h) {
    exp(lgamma(h + 0.3) - lgamma(h + 0.7) + lgamma(0.7) - lgamma(0.3))
  }
)

# Smooth and wandering noise of unit variance, for evenly spaced rows.
moving_average <- function(n, weights) {
  padded <- rnorm(n + length(weights) - 1)
  c(na.omit(stats::filter(padded, weights))) / sqrt(sum(weights^2))
}
generators <- list(
  ar2 = function(n) {
    c(arima.sim(list(ar = c(1.5, -0.6)), n, n.start = 300)) / sqrt(12.9)
  },
  ma = function(n) moving_average(n, rep(1, 8)),
  filtered = function(n) moving_average(n, dnorm(-8:8, sd = 2)),
  interpolated = function(n) {
    knots <- seq(0, n + 5, 5)
    approx(knots, rnorm(length(knots)), seq_len(n))$y / sqrt(0.68)
  },
  walk = function(n) cumsum(rnorm(n)) * sqrt(6 / n)
)

# White noise takes every combination of spacing and level. Correlated noise
# takes half of them, alternating between truths and between sizes.
list_cases <- function() {
  index <- expand.grid(
    level = 1:2, spacing = 1:2, n = 1:3, noise = 1:3, truth = seq_along(truths)
  )
  balanced <- rowSums(index[c("level", "spacing", "n", "truth")]) %% 2 == 0
  index <- index[index$noise == 1 | balanced, ]
  cases <- data.frame(
    truth = names(truths)[index$truth],
    half = vapply(truths, `[[`, "", "half")[index$truth],
    kind = vapply(truths, `[[`, "", "kind")[index$truth],
    noise = c("white", names(correlations))[index$noise],
    n = c(30, 200, 2000)[index$n],
    spacing = c("even", "uneven")[index$spacing],
    level = noise_levels[index$level],
    row.names = NULL
  )
  cases$series <- ifelse(cases$half == "tuning", 20, 50)
  smooth <- Filter(function(truth) truth$kind == "smooth", truths)
  shaped <- expand.grid(
    truth = names(smooth), noise = names(generators), n = c(300, 10000),
    stringsAsFactors = FALSE
  )
  shaped <- data.frame(
    shaped, half = vapply(smooth[shaped$truth], `[[`, "", "half"),
    kind = "smooth", spacing = "even", level = 0.3,
    series = ifelse(shaped$n == 300, 20, 8), row.names = NULL
  )
  few <- shaped$truth %in% c("sine", "gompertz")
  shaped <- shaped[shaped$n == 300 | shaped$half == "held-out" | few, ]
  false_alarms <- data.frame(
    truth = c("flat", "level"), half = c("tuning", "held-out"), kind = "alarm",
    noise = "ar1", n = 120, spacing = "even", level = 0.3,
    series = c(400, 1000)
  )
  cases <- rbind(cases, shaped, false_alarms)
  cbind(case = seq_len(nrow(cases)), cases)
}

# A column for each of f, f' and f'' at x.
true_values <- function(name, x) {
  f <- truths[[name]]$f
  slope <- stats::D(f, "x")
  vapply(
    list(f, slope, stats::D(slope, "x")),
    function(formula) rep_len(eval(formula, list(x = x)), length(x)),
    x
  )
}

# One x for the case, a column of y for each repetition, and the truth on the
# grid where estimates are scored.
simulate_case <- function(case) {
  set.seed(case$case)
  n <- case$n
  x <- if (case$spacing == "even") (1:n - 1) / (n - 1) else sort(runif(n))
  noise <- matrix(rnorm(n * case$series), n)
  if (case$noise %in% names(generators)) {
    noise <- replicate(case$series, generators[[case$noise]](n))
  } else if (case$noise != "white") {
    lags <- abs(outer(x, x, "-")) / mean(diff(x))
    noise <- crossprod(chol(correlations[[case$noise]](lags)), noise)
  }
  curved <- case$kind %in% c("smooth", "local")
  size <- if (curved) sd(true_values(case$truth, 0:1000 / 1000)[, 1]) else 1
  grid <- seq(x[1], x[n], length.out = 101)
  list(
    x = x, y = true_values(case$truth, x)[, 1] + case$level * size * noise,
    grid = grid, truth = true_values(case$truth, grid)
  )
}
