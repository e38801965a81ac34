fit <- gp_deriv(y ~ x | well, wells_data())

summaries_of <- function(fit) {
  list(
    gp_peak(fit), gp_turns(fit), gp_periods(fit), gp_average(fit),
    predict(fit, 1:9, deriv = 1, interval = "simultaneous"),
    gp_summarise(fit, function(curve) c(top = max(curve$rate)))
  )
}

test_that("summaries do not depend on the number of threads", {
  alone <- update(fit, control = gp_control(threads = 1))
  expect_identical(summaries_of(alone), summaries_of(fit))
})

test_that("summaries run on a future plan, with the same results", {
  skip_on_cran()
  skip_if_not_installed("future.apply")
  skip_unless_installed()
  serial <- summaries_of(fit)
  previous <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(previous))
  expect_identical(summaries_of(fit), serial)
  workers <- map_series(1:2, function(task) Sys.getpid())
  expect_false(Sys.getpid() %in% workers)
})

test_that("slow work shows its progress, and quick work does not", {
  skip_on_cran()
  expect_silent(map_series(1:2, identity, progress = TRUE))
  expect_output(map_series(c(2.1, 0), Sys.sleep, progress = TRUE), "50%.*100%")
})
