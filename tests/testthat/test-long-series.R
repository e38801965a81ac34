# What is asked of a fit to so many rows that it takes a shorter way.

withr::local_seed(1)
long <- data.frame(x = seq(0, 10, length.out = 60000), wind = rnorm(60000))
long$y <- sin(long$x) + 0.5 * long$wind + rnorm(60000, sd = 0.3)
fit <- gp_deriv(y ~ x, long, adjust = ~wind)

test_that("the summary's checks are those of the residuals", {
  whitened <- residuals(fit, "whitened")
  checks <- summary(fit)$diagnostics
  expect_equal(checks$residual.sd, sqrt(mean(whitened^2)), tolerance = 1e-3)
  expect_near(
    checks$autocorrelation, cor(whitened[-1], whitened[-60000]), 1e-3
  )
  expect_equal(
    gp_hyper(fit)$loo[1], mean(residuals(fit, "loo")^2), tolerance = 1e-3
  )
})

test_that("draws at very many x have the posterior's law", {
  withr::local_seed(1)
  at <- seq(0, 10, length.out = 21000)
  draws <- gp_draws(fit, at, deriv = 0:1, n = 150)
  band <- predict(fit, at, deriv = 0:1)
  scores <- (unclass(draws) - band$estimate) / band$std.error
  expect_near(mean(scores), 0, 0.06)
  expect_near(sd(scores), 1, 0.05)
  # The rate is the slope of the same draw.
  expect_equal(
    diff(draws[1:21000, 1]) / diff(at), draws[21001 + 1:20999, 1],
    tolerance = 1e-3, ignore_attr = TRUE
  )
})

test_that("a simulation of every row has the adjust terms and the noise", {
  simulated <- simulate(fit, seed = 1)[[1]]
  peer <- lm(simulated ~ sin(x) + wind, long)
  expect_near(unname(coef(peer)), c(0, 1, 0.5), 0.01)
  expect_equal(sigma(peer), 0.3, tolerance = 0.02)
})

test_that("a request that is too large is refused with its size", {
  expect_refusal(simulate(fit, 1e4), "would take 4.8 GB")
  expect_refusal(gp_draws(fit, long$x, n = 1e4), "would take 4.8 GB")
  rough <- gp_deriv(y ~ x, wave_data(), kernel = kernel_matern(9.5))
  expect_error(
    cpp_draws(
      rough$series[[1]]$posterior, new_query(1:4e5 / 4e4, 0L), 1L, 1L, 1L
    ),
    "400000 places would need [0-9]+ GB"
  )
})

test_that("a filter that is split along time gives the whole one's answer", {
  rows <- long[sort(sample(60000, 20003)), ]
  rows$e <- runif(20003, 0.1, 0.3)
  cases <- list(
    list(kernel = kernel_matern(1.5, 3, 1), sigma2 = 0.09, trend = "none"),
    list(kernel = kernel_matern(2.5, 3, 1), sigma2 = 0.05, se = quote(e)),
    list(kernel = kernel_matern(2.5, 3, 1), sigma2 = 1e-8)
  )
  for (case in cases) {
    figures <- function() {
      fit <- do.call(gp_deriv, c(case, list(
        y ~ x, rows, adjust = ~wind, noise = "white", method = "eb",
        control = gp_control(tol = 0)
      )))
      unname(c(logLik(fit), coef(fit), diag(vcov(fit))))
    }
    # The portable code never splits.
    whole <- withr::with_envvar(c(GPDERIV_PORTABLE = "1"), figures())
    expect_near(figures() / whole, rep(1, length(whole)), 1e-6)
  }
})

test_that("noise that is folded in stretches gives the exact posterior", {
  rows <- long[-(16300:16500), ]
  rows$y <- rows$y + c(arima.sim(list(ar = 0.7), nrow(rows), sd = 0.3))
  fit <- gp_deriv(y ~ x, rows, adjust = ~wind, kernel = kernel_matern(2.5))
  expect_true(fit$series[[1]]$posterior$supports[[1]]$folded)
  exact <- update(
    fit, noise = "ar1", adapt = FALSE, control = gp_control(tol = 0)
  )
  table <- predict(exact, 0:10, deriv = 0:1)
  expect_posterior(
    predict(fit, 0:10, deriv = 0:1),
    list(mean = table$estimate, sd = table$std.error), 0.02
  )
  expect_near(c(logLik(fit)), c(logLik(exact)), 1)
  expect_equal(
    gp_hyper(fit)$loo[1], mean(residuals(exact, "loo")^2), tolerance = 1e-3
  )
})

test_that("a fit to many adjust terms is the dense one", {
  wave <- wave_data(600)
  wave$x <- round(wave$x, 1)
  wave$batch <- gl(60, 1, 600)
  wave$y <- wave$y + sin(as.integer(wave$batch))
  columns <- model.matrix(~batch, wave)[, -1]
  exact <- known_dense(wave$x, wave$y, adjust = columns)$predict(1:3, 0:1)
  table <- predict(known_fit(y ~ x, wave, adjust = ~batch), 1:3, 0:1)
  expect_equal(table$estimate, exact$mean)
  expect_equal(table$std.error, exact$sd)
})
