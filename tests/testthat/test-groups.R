wells <- wells_data()
fit <- gp_deriv(y ~ x | well, wells)
alone <- lapply(split(wells, wells$well), function(one) gp_deriv(y ~ x, one))

test_that("each group equals its own fit, in the rows' order", {
  each <- function(f, ...) unsplit(lapply(alone, f, ...), wells$well)
  expect_identical(fitted(fit), each(fitted))
  expect_identical(residuals(fit, "whitened"), each(residuals, "whitened"))
  expect_identical(predict(fit)$well, wells$well)
  expect_identical(predict(fit), predict(fit, wells))
  expect_identical(
    predict(fit, deriv = 1, interval = "simultaneous")$conf.low,
    each(function(one) predict(one, NULL, 1, "simultaneous")$conf.low)
  )
  expect_equal(c(logLik(fit)), sum(vapply(alone, logLik, 0)))
  expect_identical(dim(simulate(fit, 2)), c(90L, 2L))
})

test_that("`newdata` without the group serves every group", {
  table <- predict(fit, c(5, 2), deriv = 0:1)
  expect_identical(table$well, rep(rep(c("a", "b", "c"), each = 2), 2))
  expect_identical(
    table$estimate[table$well == "b"], predict(alone$b, c(5, 2), 0:1)$estimate
  )
  named <- predict(fit, data.frame(x = 5, well = factor(c("c", NA))))
  expect_identical(named$estimate, c(predict(alone$c, 5)$estimate, NA))
  expect_refusal(
    predict(fit, data.frame(x = 5, well = "z")), "has the group \"z\""
  )
})

test_that("tables of parameters gain the group column", {
  hyper <- gp_hyper(fit)
  expect_equal(
    hyper[hyper$well == "c", -1], gp_hyper(alone$c), ignore_attr = TRUE
  )
  expect_identical(unlist(coef(fit)[2, -1]), coef(alone$b))
  expect_identical(vcov(fit), lapply(alone, vcov))
  limits <- confint(fit, "x")
  expect_identical(limits$well, c("a", "b", "c"))
  expect_identical(limits$conf.low[3], confint(alone$c)["x", 1])
})

test_that("each group has its own `adjust` means and levels", {
  wells$wind <- cos(7 * wells$x) + match(wells$well, letters)
  wells$gauge <- paste(wells$well, wells$x > 5)
  fit <- known_fit(y ~ x | well, wells, adjust = ~ wind + gauge)
  one <- wells[wells$well == "b", ]
  for (interval in c("pointwise", "prediction")) {
    expect_identical(
      predicted(fit, one, interval = interval),
      predicted(update(fit, y ~ x, data = one), interval = interval)
    )
  }
})

test_that("an empty, constant or broken group says so and stops no other", {
  more <- rbind(wells, data.frame(
    x = c(1:10, 1:2, 1:10), y = c(rep(4, 10), 1:2, 1:9, Inf),
    well = rep(c("flat", "short", "wild"), c(10, 2, 10))
  ))
  more$well <- factor(more$well, c(unique(sort(more$well)), "none"))
  expect_warning(
    mixed <- gp_deriv(y ~ x | well, more),
    "2 of 7 groups could not be fitted, and give NA: \"short\" and \"wild\""
  )
  status <- series_status(mixed)
  expect_identical(status[-(5:6)], c("ok", "ok", "ok", "constant", "empty"))
  expect_match(status[5], "^failed: .*3 distinct")
  expect_match(status[6], "^failed: `y` must be finite.*row 112")
  table <- predict(mixed, 5, deriv = 1)
  expect_identical(table$well, factor(levels(more$well), levels(more$well)))
  expect_identical(table$estimate[1:3], predict(fit, 5, deriv = 1)$estimate)
  expect_equal(table$estimate[4:7], c(0, NA, NA, NA))
  expect_identical(is.na(fitted(mixed)), more$well %in% c("short", "wild"))

  some <- gp_deriv(y ~ x | well, more, subset = well == "a")
  expect_identical(series_status(some), c("ok", "empty"))
  expect_refusal(update(some, subset = well == "wild"), "No group could be")
})

test_that("a group that the core refuses stops no other", {
  wells$y[wells$well == "b"] <- 1e300 * wells$y[wells$well == "b"]
  expect_warning(mixed <- gp_deriv(y ~ x | well, wells), "\"b\" failed")
  expect_identical(predicted(mixed, 5)[-2, ], predicted(fit, 5)[-2, ])
})

test_that("`a + b` is a group for each combination that occurs", {
  wells$deep <- wells$x > 5 & wells$well != "c"
  wells$well <- factor(wells$well, c("c", "b", "a", "unused"))
  wells$deep[1] <- NA
  both <- known_fit(y ~ x | well + deep, wells)
  keys <- data.frame(
    well = factor(c("c", "b", "b", "a", "a"), levels(wells$well)),
    deep = c(FALSE, FALSE, TRUE, FALSE, TRUE)
  )
  exact <- vapply(1:5, function(i) {
    with(merge(wells, keys[i, ]), known_dense(x, y)$predict(5, 1)$mean)
  }, 0)
  expect_equal(predict(both, 5, 1)$estimate, exact)
  expect_equal(predict(both, cbind(keys, x = 5)[5:1, ], 1)$estimate, exact[5:1])
  tables <- list(
    predict(both, 5), glance(both), coef(both), gp_hyper(both),
    gp_average(both), gp_peak(both), augment(both, newdata = 5)
  )
  for (table in tables) {
    expect_identical(as.list(table)[names(keys)], as.list(keys))
  }
  expect_identical(augment(both)$deep, wells$deep[-1])
  expect_output(print(both), "well:deep")
  expect_no_error(ggplot2::ggplot_build(plot(both)))
  expect_length(sigma(update(both, subset = well == "a")), 2)

  contrast <- function(a, b) gp_contrast(both, a, b, newdata = 5)$estimate
  expect_equal(contrast("a:TRUE", "c:FALSE"), exact[5] - exact[1])
  expect_equal(contrast(keys[5, ], list(well = "c")), exact[5] - exact[1])
  expect_equal(
    contrast(list(deep = TRUE), list(deep = FALSE, well = c("a", "b"))),
    mean(exact[c(3, 5)]) - mean(exact[c(2, 4)])
  )
  expect_refusal(contrast(list(site = 1), "c:FALSE"), "(`well` and `deep`)")
  expect_refusal(contrast(list(well = c("a", "z")), "c:FALSE"), "for \"z\"")
  expect_refusal(
    contrast(list(well = "c", deep = TRUE), "a:TRUE"), "for \"c:TRUE\""
  )
  expect_refusal(predict(both, list(x = 5, well = "a")), "the column `deep`")
  expect_refusal(
    predict(both, list(x = 5, well = "c", deep = TRUE)), "group \"c:TRUE\""
  )
})

test_that("combinations whose names coincide stay apart", {
  wells$a <- ifelse(wells$well == "a", "p:q", "p")
  wells$b <- ifelse(wells$well == "a", "r", "q:r")
  both <- known_fit(y ~ x | a + b, wells)
  expect_identical(glance(both)$nobs, c(60L, 30L))
  expect_equal(predict(both, wells)$estimate, fitted(both))
})

test_that("a future plan gives the serial results", {
  skip_on_cran()
  skip_if_not_installed("future.apply")
  skip_if_not(
    file.exists(system.file("Meta", "package.rds", package = "gpderiv")),
    "workers need the installed package"
  )
  previous <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(previous))
  withr::local_seed(1)
  seed <- .Random.seed
  expect_identical(gp_deriv(y ~ x | well, wells), fit)
  expect_identical(.Random.seed, seed)
  expect_true(future::value(future::future(isNamespaceLoaded("gpderiv"))))
})
