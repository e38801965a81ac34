# Every format that has been released has its files in fixtures/.
saved_paths <- function(name) {
  pattern <- paste0("^", name, "-format-[0-9]+[.]rds$")
  normalizePath(list.files(test_path("fixtures"), pattern, full.names = TRUE))
}
read_cases <- function(paths) do.call(c, lapply(paths, readRDS))
saved <- read_cases(saved_paths("fits"))
saved_long <- read_cases(saved_paths("long-fits"))

test_that("saved fits predict as they did", {
  expect_gte(length(saved), 7)
  expect_gte(length(saved_long), 6)
  for (case in saved) {
    expect_stored(predict(case$fit, deriv = case$deriv), case$expected)
  }
})

for (i in seq_along(saved_long)) {
  case <- saved_long[[i]]
  fit <- case$fit
  name <- paste0(names(saved_long)[i], ", format ", fit$format)

  test_that(paste("a saved fit gives all its answers:", name), {
    expect_stored(predict(fit, case$at, 0:2), case$pointwise)
    found <- predict(fit, case$at, interval = "prediction")
    expect_stored(found, case$prediction)
    for (kind in colnames(case$residuals)) {
      found <- residuals(fit, kind)[case$rows]
      expect_equal(found, case$residuals[, kind], tolerance = 1e-6)
    }
    expect_stored(gp_average(fit), case$average)
    expect_stored(gp_hyper(fit), case$hyper)
    expect_equal(coef(fit), case$coef, tolerance = 1e-6)
    expect_equal(c(logLik(fit)), c(case$logLik))
  })

  # The draws may differ, and each band's width has a Monte Carlo sd near 1%.
  test_that(paste("a saved fit gives its simultaneous band:", name), {
    band <- predict(fit, case$at, 1, "simultaneous")
    stored <- case$simultaneous
    expect_equal(band$estimate, stored$estimate, tolerance = 1e-6)
    radius <- (stored$conf.high - stored$conf.low) / 2
    expect_near(band$conf.low / radius, stored$conf.low / radius, 0.04)
    expect_near(band$conf.high / radius, stored$conf.high / radius, 0.04)
  })
}

test_that("saved fits open in a new process", {
  skip_unless_installed()
  tables <- callr::r(function(paths) {
    loadNamespace("gpderiv")
    lapply(do.call(c, lapply(paths, readRDS)), function(case) {
      predict(case$fit, deriv = case$deriv)
    })
  }, list(saved_paths("fits")))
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
  fit$format <- 99L
  expect_refusal(predict(fit), "saved in format 99, but this version")
})

# Between them these fill every part of the present format.
fresh <- withr::with_seed(1, {
  x <- 1:120 / 12
  y <- 3 * tanh(6 * (x - 5)) + 2 * (x > 2) + rnorm(120) * exp(x / 3) / 100
  cycle <- sin(x) + c(arima.sim(list(ar = c(1, -0.6)), 120)) / 10
  list(
    gp_deriv(replace(y, 90, 20) ~ x, kernel = kernel_matern(), noise = "white"),
    gp_deriv(
      cycle ~ x,
      kernel = kernel_matern(), noise = "oscillating", se = 0.01, breaks = 4
    )
  )
})

expect_damage_noticed <- function(fit) {
  for (part in setdiff(names(fit), "na.action")) {
    damaged <- fit
    damaged[[part]] <- NULL
    expect_refusal(predict(damaged), "This fit is damaged")
  }
  damages <- list(
    function(series) within(series, data$y <- data$y[-1]),
    function(series) series[names(series) != "posterior"],
    function(series) replace(series, "posterior", list(series$posterior[1])),
    function(series) {
      series$posterior <- rapply(series$posterior, format, how = "replace")
      series
    }
  )
  for (damage in damages) {
    damaged <- fit
    damaged$series[[1]] <- damage(fit$series[[1]])
    testthat::expect_error(predict(damaged), "damaged")
  }
}

test_that("a damaged fit is an error", {
  lapply(c(list(saved$dated$fit), fresh), expect_damage_noticed)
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
    function(fit) simulate(fit), gp_hyper, vcov, gp_events
  )
  for (fit in c(lapply(saved, `[[`, "fit"), rep(fresh, 3))) {
    before <- gp_hyper(fit)
    for (use in rep(uses, 10)) {
      suppressWarnings(try(use(damage_at_random(fit)), silent = TRUE))
    }
    expect_identical(gp_hyper(fit), before)
  }
})
