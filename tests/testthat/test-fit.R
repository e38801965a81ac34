saved_path <- normalizePath(test_path("fixtures", "fits-format-1.rds"))
saved <- readRDS(saved_path)

test_that("saved fits predict as they did", {
  for (case in saved) {
    expect_equal(
      predict(case$fit, deriv = case$deriv), case$expected, tolerance = 1e-6
    )
  }
})

test_that("saved fits open in a new process", {
  skip_if_not_installed("callr")
  skip_if_not(
    file.exists(system.file("Meta", "package.rds", package = "gpderiv")),
    "a new process needs the installed package"
  )
  tables <- callr::r(function(path) {
    loadNamespace("gpderiv")
    lapply(readRDS(path), function(case) predict(case$fit, deriv = case$deriv))
  }, list(saved_path))
  expect_equal(tables, lapply(saved, `[[`, "expected"), tolerance = 1e-6)
})

test_that("a fit holds no environment or pointer", {
  wells <- wells_data()
  period <- 3
  fit <- do.call(gp_deriv, list(
    y ~ scale(x) | well, wells, se = 0.1, adjust = ~ harmonics(x, period),
    kernel = kernel_matern(), na.action = na.exclude
  ))
  serialize(fit, NULL, refhook = function(reference) stop("found a reference"))
  copy <- unserialize(serialize(fit, NULL))
  expect_identical(copy, fit)
  expect_identical(predict(copy, 1:2), predict(fit, 1:2))
})

test_that("a later format is refused", {
  fit <- saved$default$fit
  fit$format <- 2L
  expect_refusal(predict(fit), "saved in format 2, but this version")
})

test_that("a damaged fit is an error", {
  fit <- saved$dated$fit
  for (part in setdiff(names(fit), "na.action")) {
    damaged <- fit
    damaged[[part]] <- NULL
    expect_refusal(predict(damaged), "This fit is damaged")
  }
  damages <- list(
    function(series) within(series, data$y <- data$y[-1]),
    function(series) within(series, rm(posterior)),
    function(series) within(series, posterior <- posterior[1]),
    function(series) {
      within(series, posterior <- rapply(posterior, format, how = "replace"))
    }
  )
  for (damage in damages) {
    damaged <- fit
    damaged$series[[1]] <- damage(fit$series[[1]])
    expect_error(predict(damaged), "damaged")
  }
})
