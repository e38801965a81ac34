# The data of each layer of one geom, as they are drawn.
drawn <- function(figure, geom) {
  wanted <- vapply(figure$layers, function(one) inherits(one$geom, geom), NA)
  ggplot2::ggplot_build(figure)$data[wanted]
}
panels <- function(figure) ggplot2::ggplot_build(figure)$layout$layout

test_that("the plot shows the data, and predict()'s curves and bands", {
  data <- noisy_curve()
  fit <- gp_deriv(y ~ x, data, per = 10)
  figure <- autoplot(fit, level = 0.9)
  expect_equal(drawn(figure, "GeomPoint")[[1]]$y, data$y)
  ribbons <- drawn(figure, "GeomRibbon")
  names(ribbons) <- c("simultaneous", "pointwise")
  for (interval in names(ribbons)) {
    ribbon <- ribbons[[interval]]
    band <- predict(fit, unique(ribbon$x), 0:1, interval, level = 0.9)
    expect_equal(ribbon$ymin, band$conf.low)
    expect_equal(ribbon$ymax, band$conf.high)
  }
})

test_that("the coloured pieces are the periods against the reference", {
  fit <- gp_deriv(y ~ x, noisy_curve())
  figure <- autoplot(fit, deriv = 1, reference = 0.3)
  pieces <- drawn(figure, "GeomLine")[[2]]
  periods <- gp_periods(fit, reference = 0.3)
  expect_equal(as.vector(tapply(pieces$x, pieces$group, min)), periods$from)
  expect_equal(as.vector(tapply(pieces$x, pieces$group, max)), periods$to)
  expect_equal(
    pieces$colour[!duplicated(pieces$group)],
    unname(plot_colours[periods$direction])
  )
  expect_equal(drawn(figure, "GeomHline")[[1]]$yintercept, 0.3)
})

test_that("axes name their units, and extrapolation is shaded", {
  start <- as.Date("2020-01-01")
  fit <- gp_deriv(y ~ x, transform(noisy_curve(), x = start + x), per = "year")
  figure <- autoplot(fit, deriv = 0:2, unit = "mm", over = start + c(2, 12))
  expect_equal(
    as.character(panels(figure)$panel),
    c("y\n(mm)", "Rate\n(mm per year)", "Acceleration\n(mm per year^2)")
  )
  shade <- drawn(figure, "GeomRect")[[1]]
  expect_equal(.Date(c(shade$xmin[1], shade$xmax[1])), start + c(10, 12))
  hours <- noisy_curve(exp)
  hours$x <- as.difftime(hours$x, units = "hours")
  figure <- autoplot(gp_deriv(log(y) ~ x, hours))
  expect_equal(figure$labels$x, "x (hours)")
  expect_equal(levels(panels(figure)$panel)[2], "Relative rate (per hour)")
})

test_that("a long series is thinned, and its outlier kept", {
  data <- noisy_curve(n = 1e5)
  data$y[777] <- 5
  fit <- gp_deriv(y ~ x, data, noise = "white", method = "eb")
  points <- drawn(autoplot(fit), "GeomPoint")[[1]]
  expect_lt(nrow(points), 10000)
  expect_equal(max(points$y), 5)
})

test_that("a panel says what a group's number is of", {
  data <- noisy_lines(c(a = 1, b = 2))
  data$dose <- match(data$g, c("a", "b")) / 2
  titles <- function(formula) {
    as.character(panels(autoplot(fixed_fit(data, formula), deriv = 1))$series)
  }
  expect_equal(titles(y ~ x | dose), c("dose 0.5", "dose 1"))
  expect_equal(titles(y ~ x | g + dose), c("a, dose 0.5", "b, dose 1"))
})

test_that("groups are faceted, and those left out are counted", {
  few <- autoplot(fit_with_failure())
  expect_equal(as.character(panels(few)$series), c("a", "c", "a", "c"))
  expect_equal(few$labels$caption, "Showing 2 of 3 groups")
  fit <- fixed_fit(noisy_lines(setNames(1:6, letters[1:6])), y ~ x | g)
  expect_equal(nrow(panels(autoplot(fit))), 6)
  expect_equal(nrow(panels(autoplot(fit, deriv = 0:1))), 12)
  rate <- drawn(autoplot(fit, deriv = 1, groups = "e"), "GeomLine")[[1]]$y
  expect_near(mean(rate), 5, 0.05)
})

test_that("groups have their own axes, unless they are asked to share", {
  fit <- fixed_fit(noisy_lines(c(a = 1, b = 20)), y ~ x | g)
  axes <- function(...) length(unique(panels(autoplot(fit, ...))$SCALE_Y))
  expect_equal(c(axes(), axes(deriv = 1)), c(4, 2))
  expect_equal(axes(scales = "fixed"), 2)
  expect_equal(axes(deriv = 1, scales = "fixed"), 1)
  expect_error(autoplot(fit, scales = TRUE), "`scales` must be")
})

test_that("the user's own columns can lay out the panels", {
  data <- noisy_lines(c(a = 1, b = 2, c = 3))
  data$site <- data$g
  data$wet <- data$g == "b"
  figure <- autoplot(fixed_fit(data, y ~ x | site + wet), deriv = 1)
  by_site <- figure + ggplot2::facet_wrap(~site)
  line <- drawn(by_site, "GeomLine")[[1]]
  expect_equal(panels(by_site)$site, c("a", "b", "c"))
  expect_near(tapply(line$y, line$PANEL, mean), 1:3, 0.05)
  line <- drawn(figure + ggplot2::facet_wrap(~wet), "GeomLine")[[1]]
  expect_length(unique(line$group[line$PANEL == 1]), 2)
})

test_that("the diagnostics show the whitened residuals' autocorrelation", {
  fit <- gp_deriv(y ~ x, noisy_curve())
  figure <- autoplot(fit, type = "diagnostics")
  whitened <- na.omit(residuals(fit, type = "whitened"))
  expected <- acf(whitened, 30, plot = FALSE, demean = FALSE)$acf[-1]
  bars <- drawn(figure, "GeomCol")[[1]]
  expect_equal(bars$ymin + bars$ymax, expected)
  expect_match(drawn(figure, "GeomText")[[1]]$label[1], gp_hyper(fit)$noise[1])
  expect_match(
    figure$labels$subtitle, "resolves changes over about .* units of x"
  )
  expect_equal(length_text(3 * 86400, new_input(Sys.time(), "t")), "3 days")
})

test_that("a surface's arrows point up its gradient", {
  fit <- surface_fit()
  arrows <- drawn(autoplot(fit), "GeomSegment")[[1]]
  # On axes scaled to their ranges, 2 and 1, the gradient is (4 cos(2 u), 1).
  angle <- atan2(arrows$yend - arrows$y, (arrows$xend - arrows$x) / 2)
  expect_near(angle, atan2(1, 4 * cos(arrows$x + arrows$xend)), 0.1)
  partial <- autoplot(fit, deriv = c(u = 1))$layers[[1]]$data
  expect_near(partial$z, 2 * cos(2 * partial$x), 0.15)
})

test_that("plot() draws each figure without a message", {
  withr::local_pdf(NULL)
  flat <- gp_deriv(y ~ x, data.frame(x = 1:10, y = 3))
  for (fit in list(flat, fit_with_failure(), surface_fit())) {
    expect_silent(plot(fit))
    expect_silent(plot(fit, type = "diagnostics"))
  }
})

test_that("plots that cannot be made are refused", {
  fit <- fixed_fit(noisy_curve())
  expect_error(autoplot(fit, unit = 3), "`unit` must be one string")
  expect_error(autoplot(fit, type = "map"), "`type` must be")
  expect_error(plot(fit, refrence = 1), "Unknown argument `refrence`")
  expect_error(autoplot(surface_fit(), over = 0:1), "A map shows one order")
  solid <- gp_deriv(mpg ~ wt + hp + disp, mtcars, method = "eb")
  expect_error(autoplot(solid), "needs two predictors, but the fit has 3")
})
