test_that("tidy() recovers an adjustment's coefficient", {
  data <- transform(noisy_curve(), wind = rep(0:2, 40))
  fit <- gp_deriv(I(y + 3 * wind) ~ x, data, adjust = ~wind)
  wind <- subset(tidy(fit, conf.level = 0.99), term == "wind")
  expect_covered(3, wind$conf.low, wind$conf.high)
  expect_named(
    tidy(fit, conf.int = FALSE), c("component", "term", "estimate", "std.error")
  )
  expect_identical(tidy(fit)$component, c("prior mean", "prior mean", "adjust"))
})

test_that("augment() adds the `adjust` terms that `newdata` supplies", {
  wells <- transform(wells_data(), wind = cos(7 * x), gauge = x > 5)
  fit <- known_fit(y ~ x | well, wells, adjust = ~ wind + gauge)
  new <- function(data) augment(fit, newdata = data)$.fitted
  expect_equal(new(wells), fitted(fit))
  expect_equal(new(wells[c("x", "well")]), predict(fit)$estimate)
  step <- coef(fit)$gaugeTRUE
  expect_equal(
    new(data.frame(x = 2, gauge = c(TRUE, NA))),
    c(rbind(predict(fit, 2)$estimate + step, NA))
  )
  expect_length(new(wells[0, ]), 0)
  seasonal <- known_fit(nottem)
  expect_equal(
    augment(seasonal, newdata = time(nottem))$.fitted, fitted(seasonal)
  )
})

test_that("glance() has a row for every group, fitted or not", {
  fit <- fit_with_failure()
  found <- glance(fit)
  expect_equal(found$g, c("a", "b", "c"))
  expect_equal(found$nobs, c(30, 1, 30))
  expect_equal(sub(":.*", "", found$status), c("ok", "failed", "ok"))
  expect_equal(found$sigma2[1], gp_hyper(fit)$sigma2[1])
  expect_equal(is.na(found$lambda), c(FALSE, TRUE, FALSE))
})

test_that("augment() gives each row its dense fitted value and rate", {
  data <- noisy_curve()[c(61:120, 60:1), ]
  found <- augment(fixed_fit(data))
  dense <- dense_twin(data)
  expect_equal(found$y, data$y)
  expect_near(found$.resid, data$y - dense(data$x, 0)$mean, 1e-6)
  expect_near(found$.rate, dense(data$x, 1)$mean, 1e-6)
  expect_near(found$.rate.se, dense(data$x, 1)$sd, 1e-6)
  new <- data.frame(x = 3, id = 7)
  new <- augment(fixed_fit(data), newdata = new, deriv = 2)
  expect_equal(new$id, 7)
  expect_near(c(new$.fitted, new$.rate), dense(3, c(0, 2))$mean, 1e-6)
})

test_that("augment() keeps rows aligned when some were dropped", {
  data <- transform(noisy_curve(), id = 1:120)
  data$y[5] <- NA
  omitted <- augment(fixed_fit(data), data)
  expect_equal(omitted$id, data$id[-5])
  excluded <- fixed_fit(data, na.action = na.exclude)
  expect_equal(augment(excluded, data)$.rate, append(omitted$.rate, NA, 4))
  expect_equal(augment(excluded)$.fitted, append(omitted$.fitted, NA, 4))
})

test_that("augment() serves groups and surfaces", {
  found <- augment(fit_with_failure(), newdata = data.frame(x = 5))
  expect_equal(found$g, c("a", "b", "c"))
  expect_equal(found$.rate, c(1, NA, -1), tolerance = 0.05)
  surface <- surface_fit()
  expect_named(augment(surface), c("u", "v", "z", ".fitted", ".resid"))
  expect_near(augment(surface, deriv = c(v = 1))$.rate, rep(1, 66), 0.05)
})

test_that("the tidiers refuse what they cannot use", {
  fit <- fixed_fit(noisy_curve())
  expect_error(augment(fit, cars), "of 120 rows that was fitted, not 50 rows")
  expect_error(augment(fit, deriv = 1:2), "must be one order, not 2")
  for (tidier in c(tidy, glance, augment)) {
    expect_error(tidier(fit, levle = 0.9), "Unknown argument `levle`")
  }
})
