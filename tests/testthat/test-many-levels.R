# More adjust terms than the reduction has nodes.

batches <- function(batch) {
  withr::local_seed(1)
  data <- data.frame(x = sort(runif(2400, 0, 10)), wind = rnorm(2400))
  data$wind <- data$wind - mean(data$wind)
  # The last level has one row.
  data$batch <- factor(replace(batch, 700, 999))
  data$y <- sin(data$x / 2) + data$wind + rnorm(999)[data$batch] +
    rnorm(2400, sd = 0.3)
  data
}

mixed <- batches(rep_len(1:200, 2400))

test_that("absorbed terms give the dense formula's answers", {
  for (data in list(mixed, batches(rep(1:200, each = 12)))) {
    fit <- gp_deriv(
      y ~ x, data, adjust = ~ batch + wind, noise = "white", method = "eb",
      kernel = kernel_matern(4.5, 6, 1.5), sigma2 = 0.09
    )
    expect_false(is.null(fit$series[[1]]$posterior$supports[[1]]$absorbed))
    columns <- model.matrix(~ batch + wind, data)[, -1]
    dense <- dense_fit(
      data$x, data$y, dense_matern(4.5, 6), 1.5, diag(0.09, 2400),
      adjust = columns
    )
    expect_posterior(
      predict(fit, 1:9, deriv = 0:1), dense$predict(1:9, 0:1), 0.01
    )
    expect_near(c(logLik(fit)), dense$logLik, 0.01)

    exact <- update(fit, control = gp_control(tol = 0))
    sd <- sqrt(diag(vcov(exact)))
    expect_near(coef(fit) / sd, coef(exact) / sd, 0.01)
    expect_near(vcov(fit) / tcrossprod(sd), vcov(exact) / tcrossprod(sd), 0.01)
    new <- data[c(1, 700, 1500), ]
    table <- predict(exact, new, interval = "prediction")
    expect_posterior(
      predict(fit, new, interval = "prediction"),
      list(mean = table$estimate, sd = table$std.error), 0.01
    )
    loo <- residuals(fit, "loo")
    expect_identical(which(is.na(loo)), 700L)
    expect_near(loo[-700], residuals(exact, "loo")[-700], 0.003)

    # What simulate() draws from.
    query <- new_query(new$x, 0L, columns[c(1, 700, 1500), ])
    joint <- function(fit) cpp_covariance(fit$series[[1]]$posterior, query)
    expect_equal(joint(fit), joint(exact), tolerance = 0.01)
  }
})

test_that("the default judges rows among many terms, and keeps a small fit", {
  mixed$y[1000] <- mixed$y[1000] + 4
  mixed$y[1601:2400] <- mixed$y[1601:2400] + 2
  fit <- gp_deriv(y ~ x, mixed, adjust = ~ batch + wind)
  expect_identical(gp_events(fit)$type, c("outlier", "step"))
  expect_identical(gp_events(fit)$row, c(1000L, 1601L))
  rate <- predict(fit, 1:9, deriv = 1)
  expect_near(rate$estimate, cos(1:9 / 2) / 2, 0.06)
  expect_near(coef(fit)[["wind"]], 1, 0.02)
  expect_lt(length(serialize(fit, NULL)), 8 * 2400 * 200)
  expect_equal(sd(residuals(fit)[-1000]), 0.3 * sqrt(11 / 12), tolerance = 0.04)
})

test_that("a mode that moves to finer bins takes their columns", {
  withr::local_seed(4)
  data <- data.frame(x = runif(2400), batch = factor(sample(120, 2400, TRUE)))
  data$y <- sin(runif(1, 2, 12) * data$x) + rnorm(2400, sd = runif(1, 0.1, 1))
  fit <- gp_deriv(y ~ x, data, adjust = ~batch)
  spline <- lm(y ~ batch + poly(x, 12), data)
  terms <- grep("batch", names(coef(spline)), value = TRUE)
  expect_near(coef(fit)[terms], coef(spline)[terms], 0.05)
})
