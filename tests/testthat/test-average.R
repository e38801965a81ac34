test_that("a window's mean is the dense posterior's, at every order", {
  data <- noisy_curve()
  x <- seq(2, 5, length.out = 301)
  simpson <- c(1, rep(c(4, 2), length.out = 299), 1) / 900
  for (order in 0:2) {
    dense <- dense_twin(data)(x, order)
    mean <- sum(simpson * dense$mean)
    sd <- sqrt(c(simpson %*% dense$cov %*% simpson))
    found <- gp_average(fixed_fit(data), 2, 5, deriv = order, level = 0.9)
    expect_posterior(found, list(mean = mean, sd = sd), 1e-4)
    expect_near(found$conf.low, qnorm(0.05, mean, sd), 1e-3 * sd)
    expect_near(found$p.positive, pnorm(mean / sd), 1e-4)
  }
})

test_that("`versus` allows for the correlation between the windows", {
  data <- noisy_curve()
  dense <- dense_twin(data)(c(1, 3, 4), 0)
  weights <- c(0, -1, 1) - c(-1, 1, 0) / 2
  expect_posterior(
    gp_average(fixed_fit(data), 3, 4, versus = c(1, 3)),
    list(
      mean = sum(weights * dense$mean),
      sd = sqrt(c(weights %*% dense$cov %*% weights))
    )
  )
})

test_that("a window that shrinks tends to the rate at a point", {
  data <- noisy_curve()
  found <- gp_average(fixed_fit(data), 4, 4 + c(0, 1e-12, 1e-6))
  expect_posterior(found, dense_twin(data)(c(4, 4, 4), 1), 1e-4)
})

test_that("many windows keep their order, and default to the data's ends", {
  fit <- fixed_fit(noisy_curve())
  to <- seq(10, 1, length.out = 150)
  curve <- predict(fit, c(0, to))$estimate
  found <- gp_average(fit, to = to)
  expect_equal(found$from, rep(0, 150))
  expect_equal(found$estimate, (curve[-1] - curve[1]) / to)
  expect_equal(gp_average(fit)$estimate, found$estimate[1])
})

test_that("each group has its means, and one that failed has NA", {
  found <- gp_average(fit_with_failure(), c(1, 2), 9)
  expect_equal(found$g, rep(c("a", "b", "c"), each = 2))
  expect_equal(found$from, rep(1:2, 3))
  expect_equal(found$estimate, rep(c(1, NA, -1), each = 2), tolerance = 0.02)
})

test_that("windows that make no sense are refused", {
  fit <- fixed_fit(noisy_curve())
  expect_error(gp_average(fit, c(1, 5), 3), "window 2 runs from 5 to 3")
  expect_error(gp_average(fit, 1:2, 3:5), "same length, or length 1, not 2")
  expect_error(gp_average(fit, NA_real_, 3), "`from` must be a finite")
  expect_error(gp_average(fit, 1, Sys.Date()), "`to` must be numeric")
  expect_error(gp_average(fit, 1, 2, versus = 3), "`versus` must be two")
})

test_that("regression weights give the least-squares polynomial's derivative", {
  data <- noisy_curve()
  fit <- fixed_fit(data)
  # The second window is shorter than the fit's resolution.
  for (ends in list(c(1, 9), c(4, 4.4))) {
    x <- seq(ends[1], ends[2], length.out = 301)
    root <- sqrt(c(1, rep(c(4, 2), length.out = 299), 1))
    dense <- dense_twin(data)(x, 0)
    for (order in 0:2) {
      powers <- outer(x - mean(x), 0:order, `^`)
      solution <- qr.solve(root * powers, diag(root))
      weights <- factorial(order) * solution[order + 1, ]
      expected <- list(
        mean = sum(weights * dense$mean),
        sd = sqrt(c(weights %*% dense$cov %*% weights))
      )
      found <- gp_average(
        fit, ends[1], ends[2], order, weighting = "regression"
      )
      expect_posterior(found, expected, 1e-3)
    }
  }
  found <- gp_average(fit, 4, 4, 2, weighting = "regression")
  expect_posterior(found, dense_twin(data)(4, 2), 1e-4)
  expect_error(gp_average(fit, weighting = "ols"), "`weighting` must be")
})

test_that("a difference shows both windows, and says what it is", {
  fit <- fixed_fit(noisy_curve())
  found <- gp_average(fit, 5, 9, versus = c(1, 3), weighting = "regression")
  each <- gp_average(fit, c(5, 1), c(9, 3), weighting = "regression")
  expect_equal(found$estimate, -diff(each$estimate))
  expect_equal(c(found$versus.from, found$versus.to), c(1, 3))
  expect_output(print(found), "is a difference")
})
