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
  cubic = truth("held-out", "smooth", quote(x * (x - 0.45) * (x - 0.8))),
  logarithm = truth("held-out", "smooth", quote(log(1 + 5 * x))),
  gompertz = truth("held-out", "smooth", quote(exp(-exp(3.5 - 9 * x)))),
  harmonics = truth("held-out", "smooth", quote(
    sin(4 * pi * x) + 0.4 * cos(8 * pi * x)
  )),
  damped = truth("held-out", "smooth", quote(exp(-2 * x) * cos(5 * pi * x))),
  peak = truth("held-out", "local", quote(
    sin(3 * x) + exp(-250 * (x - 0.7)^2)
  )),
  chirp = truth("held-out", "local", quote(
    (1.2 - x) * sin(2.7 * pi / (1.35 - x))
  )),
  hinge = truth("held-out", "local", quote(log(1 + exp(60 * (x - 0.6))))),
  fall = truth("held-out", "straight", quote(1 - 2 * x)),
  flat = truth("held-out", "straight", quote(0 * x))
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
  cases$series <- ifelse(cases$half == "tuning", 20, 100)
  false_alarms <- data.frame(
    truth = "flat", half = c("tuning", "held-out"), kind = "alarm",
    noise = "ar1", n = 120, spacing = "even", level = 0.3,
    series = c(400, 1000)
  )
  cases <- rbind(cases, false_alarms)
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
  if (case$noise != "white") {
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
