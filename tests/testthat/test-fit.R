saved_path <- normalizePath(test_path("fixtures", "fits-format-1.rds"))
saved <- readRDS(saved_path)

test_that("saved fits predict as they did", {
  for (case in saved) {
    expect_stored(predict(case$fit, deriv = case$deriv), case$expected)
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
  Map(expect_stored, tables, lapply(saved, `[[`, "expected"))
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

# Alters one vector, anywhere in a nested list.
damage_at_random <- function(part) {
  if (is.list(part) && length(part) > 0) {
    # Most of the vectors are deep inside the series.
    sizes <- vapply(unclass(part), function(each) length(unlist(each)), 0)
    chosen <- sample.int(length(part), 1, prob = sqrt(sizes + 1))
    part[chosen] <- list(damage_at_random(part[[chosen]]))
    return(part)
  }
  if (!is.numeric(part) || length(part) == 0) {
    return("damaged")
  }
  value <- sample(c(NA, Inf, -1, 0, 7, 1e300), 1)
  one <- sample.int(length(part), 1)
  options <- list(replace(part, one, value), part[-one], c(part, 1), NULL)
  options[[sample.int(4, 1, prob = c(5, 1, 1, 1))]]
}

test_that("no damage to a fit crashes R, or harms later calls", {
  withr::local_seed(1)
  uses <- list(
    function(fit) predict(fit, interval = "prediction"),
    function(fit) simulate(fit), gp_hyper, vcov
  )
  for (case in saved) {
    before <- gp_hyper(case$fit)
    for (use in rep(uses, 10)) {
      suppressWarnings(try(use(damage_at_random(case$fit)), silent = TRUE))
    }
    expect_identical(gp_hyper(case$fit), before)
  }
})
