# Where doubles fail the dense formula, the filter is checked against that
# formula in 400-bit arithmetic.

skip_if_not_installed("Rmpfr")

precise <- function(x) Rmpfr::mpfr(x, 400)

# A half-integer Matern kernel is a polynomial times exp(-u), and so is each of
# its derivatives.
precise_matern <- function(nu, lengthscale) {
  p <- nu - 0.5
  whole <- function(k) precise(factorial(k))
  rate <- sqrt(precise(2 * nu)) / lengthscale
  function(x, z, a, b) {
    terms <- whole(p) / whole(2 * p) * whole(2 * p - 0:p) * 2^(0:p) /
      whole(0:p) / whole(p - 0:p)
    for (i in seq_len(a + b)) terms <- c(terms[-1] * seq_len(p), 0) - terms
    u <- abs(x - z) * rate
    polynomial <- 0
    for (k in p:0) polynomial <- polynomial * u + terms[k + 1]
    polynomial * exp(-u) * rate^(a + b) * (-1)^b * ifelse(x < z, -1, 1)^(a + b)
  }
}

precise_sobolev <- function(order, origin, lengthscale) {
  function(x, z, a, b) {
    scale <- function(x) (x - origin) / lengthscale
    sobolev_pairs(scale(x), scale(z), a, b, order) /
      precise(lengthscale)^(a + b)
  }
}

# Gaussian elimination on the rows (V, X, y, K*) and (X', 0, 0, X*') of the
# kriging equations, with a linear trend X and a unit signal variance.
precise_posterior <- function(data, kernel, sigma2, at, orders) {
  n <- nrow(data)
  x <- precise(data$x)
  at <- precise(at)
  each_order <- function(block) do.call(c, lapply(orders, block))
  cross <- each_order(function(b) {
    kernel(rep(x, length(at)), rep(at, each = n), 0, b)
  })
  covariance <- kernel(rep(x, n), rep(x, each = n), 0, 0) + sigma2 * c(diag(n))
  wide <- c(covariance, precise(rep(1, n)), x, precise(data$y), cross)
  rows <- lapply(seq_len(n), function(i) wide[seq(i, length(wide), by = n)])
  for (power in 0:1) {
    trend <- each_order(function(b) choose(power, b) * at^max(power - b, 0))
    rows <- c(rows, list(c(x^power, precise(c(0, 0, 0)), trend)))
  }

  explained <- fitted <- deviance <- 0
  while (length(rows) > 0) {
    pivot <- rows[[1]][1]
    rest <- rows[[1]][-1]
    y <- rest[length(rows)]
    queries <- rest[-seq_along(rows)]
    fitted <- fitted + queries * y / pivot
    explained <- explained + queries^2 / pivot
    deviance <- deviance + y^2 / pivot + log(abs(pivot))
    rows <- lapply(rows[-1], function(row) row[-1] - row[1] / pivot * rest)
  }
  prior <- each_order(function(b) kernel(at, at, b, b))
  deviance <- deviance + (n - 2) * log(2 * pi) - log(n * sum(x^2) - sum(x)^2)
  list(
    mean = as.numeric(fitted), sd = as.numeric(sqrt(prior - explained)),
    logLik = -as.numeric(deviance) / 2
  )
}

expect_precise <- function(kernel, reference, x, size, sigma2, orders) {
  noise <- withr::with_seed(1, rnorm(length(x), sd = sqrt(sigma2)))
  data <- data.frame(x, y = size * sin(3 * x) + noise)
  at <- c(-0.1, 0.3, x[8], 0.5 + 2e-9, 1.05)
  expected <- precise_posterior(data, reference, sigma2, at, orders)
  for (portable in c(NA, "1")) {
    withr::local_envvar(GPDERIV_PORTABLE = portable)
    fit <- gp_deriv(
      y ~ x, data,
      kernel = kernel, sigma2 = sigma2, noise = "white", method = "eb",
      control = gp_control("statespace", tol = 0)
    )
    expect_posterior(predict(fit, at, deriv = orders), expected)
    expect_near(gp_hyper(fit)$logLik, expected$logLik, 1e-6)
  }
}

even <- seq(0, 1, length.out = 20)
clustered <- c(seq(0, 1, length.out = 11), 0.5 + 10^-(2:10))

test_that("the filter is exact across tiny steps", {
  expect_precise(
    kernel_matern(2.5, 1, 1), precise_matern(2.5, 1), clustered, 1, 1e-12, 0:2
  )
  expect_precise(
    kernel_sobolev(4, 0.5, 1, 1), precise_sobolev(4, 0.5, 1), clustered,
    0.01, 1e-16, 0:3
  )
})

test_that("the filter is exact at long length-scales", {
  expect_precise(
    kernel_matern(2.5, 1e4, 1), precise_matern(2.5, 1e4), even, 1e-10, 1e-24,
    0:2
  )
  # Rounding the trend costs 1e-16 of its size, which must stay under 1e-6 of
  # the noise's sd. Here the trend is nearly as large as the kernel's sd.
  expect_precise(
    kernel_matern(4.5, 100, 1), precise_matern(4.5, 100), even, 1e-9, 1e-20, 0:3
  )
})

test_that("the filter is exact at high orders with almost no noise", {
  expect_precise(
    kernel_matern(9.5, 1, 1), precise_matern(9.5, 1), even, 1, 1e-14, 0:3
  )
  expect_precise(
    kernel_sobolev(8, 0.2, 0.2, 1), precise_sobolev(8, 0.2, 0.2), even, 1,
    1e-14, 0:3
  )
})
