exact_fit <- function(data, ..., tol = 0) {
  gp_deriv(
    y ~ x, data, subject = "id", kernel = kernel_matern(2.5, 0.5, 1),
    method = "eb", control = gp_control(tol = tol), ...
  )
}

expect_cohort <- function(fit, dense, tolerance = 1e-6) {
  new <- data.frame(x = c(0.1, 0.45, 0.8, 0.3, 0.45), id = c(1, 1, 1, 3, 3))
  for (order in 0:1) {
    expect_posterior(
      predict(fit, new$x, deriv = order), dense$predict(new$x, NA, order),
      tolerance
    )
    own <- dense$predict(new$x, new$id, order)
    expect_posterior(predict(fit, new, deriv = order), own, tolerance)
    scale <- tcrossprod(own$sd)
    expect_near(gp_cov(fit, new, order) / scale, own$cov / scale, 2 * tolerance)
  }
  expect_near(c(logLik(fit)), dense$logLik, 10 * tolerance)
  expect_near(residuals(fit, "loo"), dense$loo, tolerance)
}

test_that("subjects at shared visits agree with the dense reference", {
  data <- cohort_data(shared_visits(12, 6))
  # Some drop out, and the first is seen once.
  data <- data[-c(2:6, 23:24, 40:42), ]
  fit <- exact_fit(data, noise = "white")
  expect_cohort(fit, dense_cohort(fit, data, 2.5))
})

test_that("so do differing visits, with known errors and a covariate", {
  data <- cohort_data(differing_visits(14, 5))
  data$e <- rep_len(c(0.05, 0.1, 0.2), nrow(data))
  data$z <- c(scale(data$id %% 3 + cos(seq_len(nrow(data)))))
  fit <- exact_fit(data, se = e, adjust = ~z)
  expect_cohort(fit, dense_cohort(fit, data, 2.5, data$e, data$z))
})

test_that("so do a few long records with gaps and shared noise", {
  data <- cohort_data(shared_visits(3, 120))
  weather <- withr::with_seed(3, c(arima.sim(list(ar = 0.6), 120)))
  data$y <- data$y + 0.3 * weather
  data <- data[-c(10:40, 150:155, 330:360), ]
  for (noise in c("ar1", "shared")) {
    fit <- exact_fit(data, noise = noise)
    expect_gt(gp_hyper(fit)$shared, 0.02)
    expect_cohort(fit, dense_cohort(fit, data, 2.5))
  }
})

test_that("a population that is pooled in bins is within `tol` of it", {
  data <- cohort_data(differing_visits(60, 6))
  fit <- exact_fit(data, tol = 0.01)
  expect_lt(summary(fit)$candidates$nodes, nrow(data) / 2)
  expect_cohort(fit, dense_cohort(fit, data, 2.5), 0.01)
})

test_that("a new subject's interval has the spread and the noise", {
  data <- cohort_data(shared_visits(12, 6))
  fit <- exact_fit(data, noise = "white")
  expected <- dense_cohort(fit, data, 2.5)$predict(c(0.2, 0.7), 99, 0)
  expected$sd <- sqrt(expected$sd^2 + sigma(fit)^2)
  expect_posterior(predict(fit, c(0.2, 0.7), interval = "prediction"), expected)
  unseen <- data.frame(x = c(0.2, 0.7), id = 99)
  expect_posterior(predict(fit, unseen, interval = "prediction"), expected)
})
