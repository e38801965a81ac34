# Errors in x.

dated <- withr::with_seed(1, {
  true_x <- seq(0, 100, length.out = 120)
  error <- 0.2 * 20^runif(120)
  data.frame(
    x = true_x + error * rnorm(120), y = 3 * true_x + 0.3 * rnorm(120), error
  )
})

test_that("on a line, errors in x are errors in y times the slope", {
  fit <- gp_deriv(y ~ x, dated, x_se = error, adapt = FALSE)
  same <- gp_deriv(y ~ x, dated, se = 3 * error, adapt = FALSE)
  rates <- lapply(list(fit, same), gp_average)
  expect_lt(
    abs(rates[[1L]]$estimate - rates[[2L]]$estimate), rates[[2L]]$std.error / 10
  )
  expect_equal(rates[[1L]]$std.error / rates[[2L]]$std.error, 1,
               tolerance = 0.05)
  new <- data.frame(x = 50, error = c(0, 4))
  expect_equal(
    predict(fit, new, interval = "prediction")$std.error,
    predict(same, new, interval = "prediction")$std.error, tolerance = 0.03
  )
  spread <- apply(simulate(fit, 500, seed = 1), 1L, sd)
  expect_equal(
    unname(spread), predict(fit, interval = "prediction")$std.error,
    tolerance = 0.05
  )
})

test_that("errors of dates may be days or a duration", {
  dated$day <- as.Date("2020-01-01") + dated$x
  rate <- function(...) gp_average(gp_deriv(data = dated, ...))$estimate
  plain <- rate(y ~ x, x_se = error)
  expect_equal(rate(y ~ day, x_se = error), plain, tolerance = 1e-5)
  expect_equal(
    rate(y ~ day, x_se = as.difftime(24 * error, units = "hours")), plain,
    tolerance = 1e-5
  )
  expect_equal(rate(y ~ x, x_se = 2), rate(y ~ x, x_se = 2 + 0 * x))
})

test_that("errors in x widen the limits of steep counts", {
  x <- 1:60
  y <- withr::with_seed(1, rpois(60, 500 * exp((x + rnorm(60, 0, 2)) / 20)))
  fit <- gp_deriv(y ~ x, family = poisson, noise = "none", x_se = 2)
  middle <- predict(fit, 30)
  # Each row errs by 2 / 20 on the link's scale.
  expect_equal(middle$std.error / (0.1 / sqrt(60)), 1.2, tolerance = 0.25)
})

test_that("`x_se` is refused where it has no meaning", {
  expect_error(gp_deriv(y ~ x, dated, x_se = -error), "`x_se` must be zero or")
  expect_error(gp_deriv(y ~ x + error, dated, x_se = 1), "`x_se` needs one")
  expect_error(
    gp_deriv(y ~ x, dated, x_se = 1, kernel = kernel_matern(0.5)), "slope"
  )
})

test_that("a salt marsh shows the modern rise of the sea", {
  marsh <- read.csv(shared_file("north-carolina-proxy.csv"))
  fit <- gp_deriv(RSL ~ Age, marsh, se = RSLError, x_se = AgeError)
  rates <- 1000 * gp_average(fit, c(0, 1900), c(1000, 2000))$estimate
  expect_equal(rates[1L], 1, tolerance = 0.15)
  expect_gt(rates[2L], 2)
})
