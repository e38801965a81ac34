# Liu and Li (2022). The tide-gauge values come from an independent dense
# computation, and Table 1's from the authors' own results for each seed.

paper_fit <- function(data, kernel, ..., method = "eb") {
  gp_deriv(
    y ~ x, data,
    kernel = kernel, trend = "none", noise = "white", method = method, ...
  )
}

paper_prior <- list(
  sigma2 = prior_inv_gamma(20, 1), lambda = prior_gamma(1, 1000)
)

tide_gauges <- function() {
  file <- shared_file("CSIRO_Recons_gmsl_yr_2015.txt")
  read.table(file, nrows = 130, col.names = c("x", "y", "error"))
}

tide_kernel <- kernel_sobolev(origin = 0, lengthscale = 133)

expect_rates <- function(fit, rate, sd, digits) {
  found <- predict(fit, c(1880, 1910, 1940, 1970, 2010), deriv = 1)
  testthat::expect_equal(round(found$estimate, digits), rate)
  testthat::expect_equal(round(found$std.error, digits), sd)
}

uniform_radius <- function(fit) {
  band <- predict(fit, 1950, deriv = 1, interval = "uniform", level = 0.9)
  band$conf.high - band$estimate
}

test_that("Figure 2(a) comes from the bound on lambda", {
  fit <- paper_fit(tide_gauges(), tide_kernel, lambda = bounds(0.002, 1))
  expect_equal(gp_hyper(fit)$lambda, 0.002)
  expect_equal(round(sqrt(gp_hyper(fit)$sigma2), 2), 8.89)
  expect_rates(
    fit, c(1.2170, 1.3155, 1.5175, 1.7099, 1.8085),
    c(0.0688, 0.0458, 0.0371, 0.0413, 0.0716), 4
  )
  expect_near(uniform_radius(fit), 0.151, 0.005)
})

# The same record by way of inches, which moves it by up to 1.4 mm.
test_that("Figure 2 comes from the record that stevedata ships", {
  skip_if_not_installed("stevedata")
  inches <- stevedata::sealevels[1:130, ]
  data <- with(inches, data.frame(
    x = year + 0.5, y = 25.4 * adjlev, error = 25.4 * (ub - lb) / 2
  ))
  at <- c(1880, 1910, 1940, 1970, 2010)
  fit <- paper_fit(data, tide_kernel, lambda = bounds(0.002, 1))
  expect_equal(gp_hyper(fit)$lambda, 0.002)
  expect_equal(
    round(predict(fit, at, deriv = 1)$estimate, 3),
    c(1.226, 1.319, 1.519, 1.713, 1.815)
  )
  expect_near(uniform_radius(fit), 0.151, 0.005)
  fit <- paper_fit(data, tide_kernel, se = error, lambda = 0.001, sigma2 = 36)
  expect_near(
    predict(fit, at, deriv = 1)$estimate,
    c(1.3244, 1.4196, 1.5585, 1.6974, 1.7797), 0.02
  )
  expect_near(uniform_radius(fit), 0.165, 0.005)
})

test_that("Figure 2(b) adds the known errors", {
  data <- tide_gauges()
  fit <- paper_fit(
    data, tide_kernel, se = data$error, lambda = 0.001, sigma2 = 36
  )
  expect_rates(
    fit, c(1.3244, 1.4196, 1.5585, 1.6974, 1.7797),
    c(0.0786, 0.0595, 0.0449, 0.0442, 0.0710), 4
  )
  expect_near(uniform_radius(fit), 0.165, 0.005)
})

test_that("the tide gauges' free optimum is far from the bound", {
  data <- tide_gauges()
  fit <- paper_fit(data, tide_kernel)
  hyper <- gp_hyper(fit)
  bounded <- gp_hyper(paper_fit(data, tide_kernel, lambda = 0.002))
  expect_equal(signif(hyper$lambda * 1e7, 3), 8.11)
  expect_equal(round(sqrt(hyper$sigma2), 2), 4.73)
  expect_equal(round(hyper$logLik - bounded$logLik), 58)
  expect_rates(
    fit, c(1.265, 1.297, 2.071, 1.906, 3.609),
    c(0.709, 0.356, 0.356, 0.356, 0.713), 3
  )
})

test_that("with known errors the tide gauges need no further noise", {
  data <- tide_gauges()
  hyper <- gp_hyper(expect_silent(paper_fit(data, tide_kernel, se = error)))
  expect_identical(hyper$sigma2, 0)
  expect_equal(signif(hyper$variance, 3), 40300)
})

test_that("leave-one-out picks the Sobolev kernel for the tide gauges", {
  kernels <- list(
    kernel_matern(seq(2, 10, 0.5), lengthscale = 133),
    kernel_se(133 * sqrt(1 / 2)), tide_kernel
  )
  hyper <- gp_hyper(
    paper_fit(tide_gauges(), kernels, lambda = 0.002, select = "loo")
  )
  family <- sub("[(].*", "", hyper$kernel)
  expect_identical(family[1], "Sobolev")
  expect_equal(
    round(c(tapply(hyper$loo, family, min))[c("Sobolev", "Matern", "SE")], 1),
    c(Sobolev = 48.8, Matern = 51.8, SE = 53.3)
  )
})

test_that("Table 1 matches the authors' results seed by seed", {
  theirs <- read.csv(shared_file("table1_per_seed_rmse.csv"))
  i <- 1:9999
  frequency <- (i - 0.5) * pi
  amplitude <- sqrt(2) * sin(i) / i^4
  f0 <- function(x) c(cos(outer(x, frequency)) %*% amplitude)
  grid <- seq(0, 1, length.out = 100)
  truth <- c(f0(grid), -sin(outer(grid, frequency)) %*% (amplitude * frequency))
  kernels <- list(
    se = kernel_se(sqrt(1 / 2)), sobolev = kernel_sobolev(2, 0, 1),
    bspline = kernel_bspline(1:10, c(0, 1))
  )

  for (row in which(theirs$seed <= 2)) {
    n <- theirs$n[row]
    withr::local_seed(theirs$seed[row])
    x <- sort(runif(n))
    data <- data.frame(x, y = f0(x) + sqrt(0.1) * rnorm(n))
    fits <- Map(
      paper_fit, kernel = kernels,
      lambda = list(bounds(0.002, 1), bounds(0.002, 1), 1 / n),
      MoreArgs = list(data, select = "loo", control = gp_control(tol = 1e-6))
    )
    for (name in names(fits)) {
      errors <- predict(fits[[name]], grid, deriv = 0:1)$estimate - truth
      expect_near(
        sqrt(colMeans(matrix(errors^2, 100))),
        unlist(theirs[row, paste0(name, c("_rmse_f", "_rmse_df"))]), 1e-5
      )
    }
  }
})

test_that("quadrature under the paper's priors agrees with a fine grid", {
  data <- wave_data(40, sd = 0.25)
  at <- c(0, 3, 7)
  grid <- expand.grid(
    sigma2 = exp(seq(-3.8, -1.8, 0.1)), lambda = exp(seq(-10, -4, 0.25))
  )
  parts <- Map(function(sigma2, lambda) {
    dense <- dense_fit(
      data$x, data$y, dense_se(1), sigma2 / (40 * lambda), diag(sigma2, 40),
      "none"
    )
    log_prior <- dgamma(1 / sigma2, 20, 1, log = TRUE) - log(sigma2) +
      dgamma(lambda, 1, 1000, log = TRUE) + log(lambda)
    c(dense$predict(at, 1), weight = exp(dense$logLik + log_prior))
  }, grid$sigma2, grid$lambda)
  each <- function(name) sapply(parts, `[[`, name)
  weights <- proportions(each("weight"))
  mean <- c(each("mean") %*% weights)
  sd <- sqrt(c((each("sd")^2 + (each("mean") - mean)^2) %*% weights))
  fit <- paper_fit(data, kernel_se(1), method = "bayes", prior = paper_prior)
  expect_posterior(predict(fit, at, 1), list(mean = mean, sd = sd), 0.02)
})

# Random-walk Metropolis in (log sigma2, log lambda) under the paper's priors,
# with a draw of f' given each state. In the kernel matrix's eigenbasis a step
# costs O(n).
metropolis_rates <- function(data, kernel, at, steps) {
  n <- nrow(data)
  x <- cbind(data$x)
  spectrum <- eigen(kernel(x, x, 0, 0), symmetric = TRUE)
  y <- c(crossprod(spectrum$vectors, data$y))
  cross <- kernel(cbind(at), x, 1, 0) %*% spectrum$vectors
  prior <- diag(kernel(cbind(at), cbind(at), 1, 1))
  log_posterior <- function(v) {
    variances <- v[1] * (spectrum$values / (n * v[2]) + 1)
    sum(dnorm(y, sd = sqrt(variances), log = TRUE)) +
      dgamma(1 / v[1], 20, 1, log = TRUE) - log(v[1]) +
      dgamma(v[2], 1, 1000, log = TRUE) + log(v[2])
  }
  state <- c(0.05, 1e-3)
  draws <- matrix(0, steps, length(at))
  for (step in seq_len(steps)) {
    proposal <- state * exp(c(0.2, 0.7) * rnorm(2))
    if (log(runif(1)) < log_posterior(proposal) - log_posterior(state)) {
      state <- proposal
    }
    inverse <- 1 / (spectrum$values + n * state[2])
    variance <- state[1] / (n * state[2]) * (prior - cross^2 %*% inverse)
    draws[step, ] <- rnorm(at, cross %*% (inverse * y), sqrt(variance))
  }
  draws[-(1:1000), ]
}

test_that("quadrature under the paper's priors agrees with Metropolis", {
  skip_unless_slow()
  withr::local_seed(1)
  x <- seq(0, 10, length.out = 100)
  data <- data.frame(x, y = x * sin(x) / 10 + 0.2 * rnorm(100))
  at <- c(0, 2, 5, 8, 10)
  pairs <- list(
    list(kernel_sobolev(2, 0, 1), dense_sobolev(2, 0, 1)),
    list(kernel_matern(3, 1), dense_matern(3, 1)),
    list(kernel_se(sqrt(1 / 2)), dense_se(sqrt(1 / 2)))
  )
  for (pair in pairs) {
    fit <- paper_fit(data, pair[[1]], method = "bayes", prior = paper_prior)
    found <- predict(fit, at, deriv = 1)
    draws <- metropolis_rates(data, pair[[2]], at, 2e5)
    sds <- apply(draws, 2, sd)
    limits <- apply(draws, 2, quantile, c(0.025, 0.975))
    expect_posterior(found, list(mean = colMeans(draws), sd = sds), 0.02)
    expect_near(found$conf.low / sds, limits[1, ] / sds, 0.05)
    expect_near(found$conf.high / sds, limits[2, ] / sds, 0.05)
  }
})
