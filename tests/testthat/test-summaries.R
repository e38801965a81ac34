all_summaries <- function(fit, reference = 0) {
  list(
    gp_average(fit), gp_periods(fit, reference = reference), gp_peak(fit),
    gp_turns(fit), gp_contrast(fit, 1, 2, interval = "simultaneous")
  )
}
two_waves <- rbind(
  cbind(noisy_curve(n = 60, to = 7), g = 1),
  cbind(noisy_curve(cos, n = 60, to = 7, seed = 2), g = 2)
)

test_that("summaries repeat exactly and leave the random seed alone", {
  fit <- gp_deriv(y ~ x | g, two_waves)
  withr::local_seed(1)
  seed <- .Random.seed
  expect_identical(all_summaries(fit), all_summaries(fit))
  expect_identical(.Random.seed, seed)
})

test_that("summaries keep the time class and follow `per`", {
  plain <- all_summaries(gp_deriv(y ~ x | g, two_waves), reference = 0.3)
  clocks <- list(
    function(days) as.Date("2020-01-01") + days,
    function(days) as.POSIXct("2020-03-25", "Europe/London") + 86400 * days,
    function(days) as.difftime(24 * days, units = "hours")
  )
  for (clock in clocks) {
    data <- transform(two_waves, x = clock(x))
    timed <- all_summaries(gp_deriv(y ~ x | g, data, per = "week"), 7 * 0.3)
    for (i in seq_along(plain)) {
      expect_equal(attr(timed[[i]], "unit"), "per week")
      columns <- names(plain[[i]])
      for (name in intersect(columns, c("x", "from", "to", "at", "at.low"))) {
        expected <- clock(plain[[i]][[name]])
        expect_s3_class(timed[[i]][[name]], class(expected), exact = TRUE)
        gaps <- as.double(timed[[i]][[name]] - expected, units = "days")
        expect_lt(max(abs(gaps)), 1e-3)
      }
      for (name in intersect(columns, c("estimate", "conf.low"))) {
        expect_near(timed[[i]][[name]], 7 * plain[[i]][[name]], 0.005)
      }
    }
  }
})

test_that("doubling a grid moves no summary by 2% of its interval", {
  moved <- function(coarse, fine, names) {
    shifts <- abs(do.call(cbind, coarse[names]) - do.call(cbind, fine[names]))
    max(shifts / (fine[[names[3]]] - fine[[names[2]]]))
  }
  value <- c("estimate", "conf.low", "conf.high")
  place <- c("at", "at.low", "at.high")
  wave <- gp_deriv(y ~ x, noisy_curve(sd = 0.03))
  step <- gp_deriv(y ~ x, noisy_curve(function(x) plogis(x - 4), sd = 0.005))
  series <- wave$series[[1]]
  for (order in 0:2) {
    at_densities <- function(summarise) lapply(1:2, summarise)
    peaks <- at_densities(function(density) {
      one <- step$series[[1]]
      curve <- contenders(step, one, order, 1, search_grid(one))
      if (density == 2) {
        # A point in a gap between contenders would change the draws themselves.
        steps <- diff(curve$x)
        near <- steps < 1.5 * diff(search_grid(one)[1:2])
        curve$x <- sort(c(curve$x, (curve$x[-1] - steps / 2)[near]))
        curve$height <- predict(step, curve$x, order)$estimate
      }
      series_peak(step, one, order, 1, 0.95, curve)
    })
    turns <- at_densities(function(density) {
      grid <- search_grid(series, density = density)
      series_turns(wave, series, order, 0.95, grid)
    })
    periods <- at_densities(function(density) {
      grid <- search_grid(series, density = density)
      series_periods(wave, series, order, 0, 0.95, grid)
    })
    means <- at_densities(function(density) {
      panel <- series$posterior$resolution / 2 / density
      window <- list(from = 1, to = 8)
      window_means(wave, series, window, order, NULL, 0.95, step = panel)
    })
    expect_lt(moved(peaks[[1]], peaks[[2]], value), 0.02)
    if (order > 0) expect_lt(moved(peaks[[1]], peaks[[2]], place), 0.02)
    expect_lt(moved(turns[[1]], turns[[2]], place), 0.02)
    expect_lt(moved(periods[[1]], periods[[2]], c("to", "from", "to")), 0.02)
    expect_lt(moved(means[[1]], means[[2]], value), 0.02)
  }
})

test_that("every summary checks the fit, the order and the level", {
  fit <- fixed_fit(noisy_curve())
  surface <- surface_fit()
  for (summarise in c(gp_average, gp_periods, gp_peak, gp_turns)) {
    expect_error(summarise(cars), class = "gpderiv_error")
    expect_error(summarise(surface), "is a surface over `u` and `v`")
    expect_error(summarise(fit, deriv = 1:2), "`deriv` must be a whole number")
    expect_error(summarise(fit, deriv = 4), "up to order 3")
    expect_error(summarise(fit, level = 95), "`level` must be")
  }
})
