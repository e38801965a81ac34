# Series made to defeat the reduction to bins, shared by reduction.R and the
# tests. Each is a function of n that returns arguments of gp_deriv().

#' Continuous-time AR(1) noise of unit variance
#' @param x Increasing numeric vector.
#' @param correlation Numeric(1), the correlation at the mean spacing.
ar1_noise <- function(x, correlation) {
  kept <- correlation^(c(Inf, diff(x)) / mean(diff(x)))
  noise <- rnorm(length(x)) * sqrt(1 - kept^2)
  for (i in seq_along(x)[-1]) noise[i] <- noise[i] + kept[i] * noise[i - 1]
  noise
}

#' A curve with noise, as arguments of gp_deriv()
#' @param x Numeric vector.
#' @param curve,noise Functions of x.
#' @param ... Further arguments of gp_deriv().
hard_case <- function(x, curve = function(x) sin(6 * x),
                      noise = function(x) rnorm(length(x), sd = 0.3), ...) {
  x <- sort(x)
  list(y ~ x, data.frame(x = x, y = curve(x) + noise(x)), ...)
}

hard_series <- list(
  "narrow spike" = function(n) {
    hard_case(runif(n), function(x) x + 3 * exp(-((x - 0.37) * n / 15)^2))
  },
  "5,000 cycles" = function(n) {
    cycles <- min(5000, n / 10)
    hard_case(runif(n), function(x) x + 0.3 * sin(2 * pi * cycles * x))
  },
  "faint cycles" = function(n) {
    hard_case(runif(n), function(x) x + 8 / sqrt(n) * sin(2 * pi * n / 60 * x))
  },
  "clustered x" = function(n) {
    hard_case(sample(runif(12), n, TRUE) + rnorm(n, sd = 0.002))
  },
  "almost no noise" = function(n) {
    hard_case(runif(n), noise = function(x) rnorm(n, sd = 1e-6))
  },
  "weak AR(1)" = function(n) {
    hard_case(runif(n), noise = function(x) {
      0.1 * ar1_noise(x, 0.6) + rnorm(n, sd = 0.28)
    })
  },
  "strong AR(1)" = function(n) {
    hard_case(runif(n), noise = function(x) 0.3 * ar1_noise(x, 0.9))
  },
  "varying se" = function(n) {
    se <- exp(runif(n, log(0.02), log(2)))
    noise <- function(x) rnorm(n, sd = sqrt(se^2 + 0.01))
    hard_case(runif(n), noise = noise, se = se)
  },
  "datum step" = function(n) {
    curve <- function(x) sin(6 * x) + (x > 0.437)
    hard_case(runif(n), curve, adjust = ~ I(x > 0.437))
  },
  "unmodelled step" = function(n) {
    hard_case(runif(n), function(x) sin(6 * x) + (x > 0.437))
  }
)

# Noise of about unit variance, as functions of sorted x.
random_noises <- list(
  white = function(x) rnorm(length(x)),
  ar = function(x) ar1_noise(x, runif(1, 0.2, 0.9)),
  ma = function(x) {
    width <- sample(2:10, 1)
    sums <- cumsum(c(0, rnorm(length(x) + width - 1)))
    diff(sums, width) / sqrt(width)
  },
  "weak slow" = function(x) {
    memory <- runif(1, 0.002, 0.03) * length(x)
    rnorm(length(x)) + runif(1, 0.05, 0.4) * ar1_noise(x, exp(-1 / memory))
  },
  walk = function(x) {
    steps <- rnorm(length(x), sd = sqrt(c(0, diff(x))))
    rnorm(length(x)) + 10^runif(1, -0.5, 1) * cumsum(steps)
  }
)

#' A seeded series of 50 to 30,000 rows, most of them short
#' @param seed Integer(1), which also picks the noise and whether there is `se`.
#' @return A list: `n`, `noise`, `se` and the `arguments` of gp_deriv().
random_series <- function(seed) {
  set.seed(seed)
  n <- round(50 * 600^(runif(1)^1.6))
  x <- if (runif(1) < 0.5) seq(0, 1, length.out = n) else sort(runif(n))
  speed <- runif(1, 2, 20)
  kind <- seed %% length(random_noises) + 1
  size <- 10^runif(1, -1.3, -0.2)
  se <- if (seed %% 4 == 0) size * 10^runif(n, -0.5, 0.5)
  noise <- function(x) {
    size * random_noises[[kind]](x) + if (is.null(se)) 0 else rnorm(n, sd = se)
  }
  list(
    n = n, noise = names(random_noises)[kind], se = !is.null(se),
    arguments = hard_case(x, function(x) sin(speed * x) + x^2, noise, se = se)
  )
}

#' How far the default `tol` moves f and f' from where a tighter one puts them
#' @param arguments List, from one of `hard_series`.
#' @param tol Numeric(1), the tighter one.
#' @return The largest error of the means, in posterior sds, and of the sds,
#'   relative; and the number of points that the default fit kept.
reduction_errors <- function(arguments, tol = 0) {
  at <- c(seq(0, 1, 0.005), 0.37, 0.4369, 0.4371)
  control <- list(control = gpderiv::gp_control(tol = tol))
  fit <- do.call(gpderiv::gp_deriv, arguments)
  found <- predict(fit, at, 0:1, "none")
  exact <- do.call(gpderiv::gp_deriv, c(arguments, control))
  exact <- predict(exact, at, 0:1, "none")
  c(
    mean = max(abs(found$estimate - exact$estimate) / exact$std.error),
    sd = max(abs(found$std.error / exact$std.error - 1)),
    points = fit$series[[1]]$posterior$candidates$nodes[1]
  )
}
