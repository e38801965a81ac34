# Each likelihood against a long MCMC run, with the hyperparameters fixed.

# A basis for a Matern 5/2 process and its slope at x, plus a line. The
# coefficients are standard normal, but for the line's two, which are flat.
matern_basis <- function(x, variance, lengthscale) {
  a <- sqrt(5) / lengthscale
  d <- outer(x, x, `-`)
  r <- a * abs(d)
  values <- (1 + r + r^2 / 3) * exp(-r)
  cross <- -a^2 * d * (1 + r) * exp(-r) / 3
  slopes <- a^2 * (1 + r - r^2) * exp(-r) / 3
  joint <- rbind(cbind(values, t(cross)), cbind(cross, slopes))
  joint <- eigen(variance * joint)
  kept <- joint$values > 1e-9 * joint$values[1L]
  cbind(
    rep(1:0, each = length(x)), c(x, rep(1, length(x))),
    t(t(joint$vectors[, kept]) * sqrt(joint$values[kept]))
  )
}

# Metropolis-Hastings in many chains at once, with Crank-Nicolson steps about
# Laplace's approximation. Returns draws of the coefficients of `design`.
sample_posterior <- function(design, log_density, working) {
  p <- ncol(design)
  precision <- c(0, 0, rep(1, p - 2L))
  mode <- numeric(p)
  eta <- NULL
  for (step in 1:50) {
    row <- working(eta)
    root <- chol(crossprod(design * sqrt(row$weight)) + diag(precision))
    mode <- drop(chol2inv(root) %*% crossprod(design, row$weight * row$y))
    eta <- drop(design %*% mode)
  }
  chains <- 200L
  normals <- function() matrix(rnorm(p * chains), p)
  coefficients <- function(z) mode + backsolve(root, z)
  excess <- function(z) {
    b <- coefficients(z)
    colSums(log_density(design %*% b)) - colSums(precision * b^2 - z^2) / 2
  }
  z <- normals()
  now <- excess(z)
  draws <- list()
  for (step in 1:500) {
    proposed <- 0.7 * z + sqrt(1 - 0.7^2) * normals()
    then <- excess(proposed)
    moved <- log(runif(chains)) < then - now
    z[, moved] <- proposed[, moved]
    now[moved] <- then[moved]
    if (step > 100L && step %% 2L == 0L) draws <- c(draws, list(z))
  }
  coefficients(do.call(cbind, draws))
}

# The largest error of the means, in sds, and of the sds, as a share.
mcmc_errors <- function(family, level, trials = 1, sigma2 = 0) {
  n <- 60L
  x <- seq(0, 1, length.out = n)
  offset <- runif(n, -0.3, 0.3)
  mean <- family$linkinv(
    family$linkfun(level) + 0.7 * sin(6 * x) + offset + sqrt(sigma2) * rnorm(n)
  )
  y <- switch(family$family,
    poisson = rpois(n, mean),
    binomial = rbinom(n, trials, mean),
    gaussian = rnorm(n, mean)
  )
  log_density <- function(eta) {
    mean <- family$linkinv(eta + offset)
    array(dim = dim(eta), switch(family$family,
      poisson = dpois(y, mean, log = TRUE),
      binomial = dbinom(y, trials, mean, log = TRUE),
      gaussian = dnorm(y, mean, log = TRUE)
    ))
  }
  working <- function(eta) {
    eta <- if (is.null(eta)) rep(family$linkfun(level), n) else eta + offset
    mean <- family$linkinv(eta)
    slope <- family$mu.eta(eta)
    list(
      y = eta - offset + (y / trials - mean) / slope,
      weight = trials * slope^2 / family$variance(mean)
    )
  }
  basis <- matern_basis(x, 0.5, 0.3)
  design <- cbind(basis[seq_len(n), ], if (sigma2 > 0) diag(sqrt(sigma2), n))
  draws <- basis %*%
    sample_posterior(design, log_density, working)[seq_len(ncol(basis)), ]
  response <- if (family$family == "binomial") cbind(y, trials - y) else y
  known <- if (family$family == "gaussian") 1
  fit <- gp_deriv(
    response ~ x + offset(offset), list(response = response),
    family = family,
    kernel = kernel_matern(2.5, variance = 0.5, lengthscale = 0.3),
    noise = if (sigma2 > 0) "white" else "none",
    sigma2 = if (sigma2 > 0) sigma2,
    se = known
  )
  ours <- predict(fit, x, deriv = 0:1)
  sd <- apply(draws, 1L, stats::sd)
  c(
    mean = max(abs(ours$estimate - rowMeans(draws)) / sd),
    sd = max(abs(ours$std.error / sd - 1))
  )
}

mcmc_cases <- list(
  "Poisson counts of mean 0.3" = list(poisson(), 0.3),
  "Poisson counts of mean 3" = list(poisson(), 3),
  "Poisson counts of mean 100" = list(poisson(), 100),
  "overdispersed counts" = list(poisson(), 3, sigma2 = 0.1),
  "binary outcomes" = list(binomial(), 0.4),
  "successes in ten trials" = list(binomial(), 0.2, trials = 10),
  "readings under a log link" = list(gaussian("log"), 10)
)

for (name in names(mcmc_cases)) {
  test_that(paste("the posterior is that of MCMC for", name), {
    skip_unless_slow()
    errors <- withr::with_seed(1, do.call(mcmc_errors, mcmc_cases[[name]]))
    expect_lt(errors[["mean"]], 0.1)
    expect_lt(errors[["sd"]], 0.1)
  })
}
