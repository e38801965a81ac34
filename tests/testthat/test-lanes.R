# Neither the instruction set nor the number of threads changes a result.

lane_cases <- list(
  list(n = 80), list(n = 80, noise = "longmemory"), list(n = 5000),
  list(n = 2500, noise = "ar1", kernel = kernel_sobolev(3)),
  list(n = 80, kernel = kernel_matern(1.5), method = "eb")
)

lane_table <- function(case, threads = 2) {
  data <- wave_data(case$n) # nolint: object_usage.
  control <- gp_control(threads = threads)
  fit <- do.call(gp_deriv, c(list(y ~ x, data, control = control), case[-1]))
  predict(fit, 0:10, deriv = 0:1)
}

test_that("the portable code agrees with the vector code", {
  for (case in lane_cases) {
    wide <- lane_table(case)
    portable <- withr::with_envvar(c(GPDERIV_PORTABLE = "1"), lane_table(case))
    expected <- list(mean = wide$estimate, sd = wide$std.error)
    expect_posterior(portable, expected, 1e-5)
  }
})

test_that("one thread and two give identical results", {
  for (case in lane_cases) {
    expect_identical(lane_table(case, 1), lane_table(case, 2))
  }
})
