# The reference is itself checked, against definitions and other packages.

test_that("the reference kernels match their definitions", {
  x <- cbind(c(0.1, 0.4, 0.9))
  r <- as.matrix(dist(x)) / 0.7
  low <- outer(c(x), c(x), pmin)
  high <- outer(c(x), c(x), pmax)
  expect_near(dense_se(0.7)(x, x, 0, 0), exp(-r^2 / 2), 1e-14)
  expect_near(
    dense_matern(2.5, 0.7)(x, x, 0, 0),
    (1 + sqrt(5) * r + 5 * r^2 / 3) * exp(-sqrt(5) * r), 1e-14
  )
  expect_near(
    dense_sobolev(2, 0, 1)(x, x, 0, 0),
    1 + low * high + low^2 * (3 * high - low) / 6, 1e-14
  )
  z <- cbind(x, 1 - x^2)
  expect_near(
    dense_poly(3, 2)(z, z, c(0, 0), c(0, 0)), (tcrossprod(z) + 2)^3, 1e-12
  )
})

test_that("the reference kernels' derivatives are their differences", {
  x <- cbind(c(-0.62, 0.13, 0.81))
  z <- cbind(c(-0.35, 0.44))
  expect_differences <- function(kernel, orders) {
    for (a in seq_len(orders)) for (b in 0:orders) {
      above <- kernel(x + 1e-6, z, a - 1, b)
      below <- kernel(x - 1e-6, z, a - 1, b)
      expect_equal(kernel(x, z, a, b), (above - below) / 2e-6, tolerance = 1e-6)
      expect_equal(kernel(x, z, a, b), t(kernel(z, x, b, a)))
    }
  }
  expect_differences(dense_se(0.7), 3)
  expect_differences(dense_matern(3.2, 0.7), 3)
  expect_differences(dense_sobolev(4, 0.05, 0.7), 3)
  expect_differences(dense_poly(4, 0.5), 3)
  expect_differences(dense_bspline(3, c(-1, 1)), 2)
  expect_differences(dense_integrated(1.5, 0.7, c(-1, 1.2)), 1)
})

test_that("the reference without a signal is least squares", {
  model <- lm(dist ~ speed, cars)
  reference <- dense_fit(
    cars$speed, cars$dist, dense_se(1), 0, diag(sigma(model)^2, 50)
  )
  found <- reference$predict(c(5, 30))
  expected <- predict(model, data.frame(speed = c(5, 30)), se.fit = TRUE)
  expect_near(found$mean, expected$fit, 1e-10)
  expect_near(found$sd, expected$se.fit, 1e-10)
  volume <- log(det(crossprod(model.matrix(model)))) / 2
  expect_near(reference$logLik, logLik(model, REML = TRUE) + volume, 1e-10)
})
