wave <- wave_data()
wave$wind <- cos(7 * wave$x) + 3
wave$y <- wave$y + 2 * wave$wind
fit <- known_fit(y ~ x, wave, adjust = ~wind)
at <- matrix(wave$x)
prior <- 1.5 * dense_matern(2.5, 2)(at, at, 0, 0)
covariance <- prior + diag(0.01, 60)
design <- cbind(1, wave$x, wave$wind - mean(wave$wind))
spread <- solve(crossprod(design, solve(covariance, design)))
gls <- drop(spread %*% crossprod(design, solve(covariance, wave$y)))

test_that("coefficients are those of generalised least squares", {
  terms <- c("(Intercept)", "x", "wind")
  expect_equal(coef(fit), setNames(gls, terms))
  expect_equal(vcov(fit), structure(spread, dimnames = list(terms, terms)))
  limits <- gls + sqrt(diag(spread)) %o% qnorm(c(0.05, 0.95))
  dimnames(limits) <- list(terms, c("5 %", "95 %"))
  expect_equal(confint(fit, level = 0.9), limits)
  expect_equal(confint(fit, 3:2, 0.9), limits[3:2, ])
  expect_equal(confint(fit, "wind", 0.9), limits[3, , drop = FALSE])
  expect_equal(coef(update(fit, per = 10)), coef(fit) * c(1, 10, 1))
  expect_length(coef(update(fit, trend = "none", adjust = NULL)), 0)
  expect_refusal(confint(fit, "rain"), "`parm` must name or number")
})

test_that("a quadratic surface's coefficients are lm()'s without the process", {
  fit <- gp_deriv(
    Volume ~ Girth + Height, trees, trend = "quadratic", method = "eb",
    kernel = kernel_se(1, variance = 1e-12), sigma2 = 9
  )
  peer <- lm(
    Volume ~ Girth + Height + I(Girth^2) + I(Girth * Height) + I(Height^2),
    trees
  )
  expect_equal(unname(coef(fit)), unname(coef(peer)), tolerance = 1e-6)
  expect_identical(names(coef(fit))[4:5], c("Girth^2", "Girth:Height"))
})

test_that("fitted values and residuals include the `adjust` terms", {
  linear <- drop(design %*% gls)
  exact <- linear + drop(prior %*% solve(covariance, wave$y - linear))
  expect_equal(fitted(fit), exact)
  expect_equal(residuals(fit), wave$y - exact)
  expect_equal(adjust_effect(fit$series[[1]]), design[, 3] * gls[3])

  left_out <- predict(
    update(fit, subset = -7), wave[7, ], interval = "prediction"
  )
  expect_equal(residuals(fit, "loo")[7], wave$y[7] - left_out$estimate)
  expect_equal(gp_hyper(fit)$loo, mean(residuals(fit, "loo")^2))
  expect_refusal(residuals(fit, "pearson"), "`type` must be")
})

test_that("logLik() is the restricted likelihood, and counts parameters", {
  exact <- known_dense(wave$x, wave$y, adjust = design[, 3, drop = FALSE])
  expect_equal(as.numeric(logLik(fit)), exact$logLik)
  expect_equal(attr(logLik(fit), "df"), 3)
  free <- update(fit, kernel = kernel_matern(), sigma2 = NULL)
  expect_equal(attr(logLik(free), "df"), 6)
  expect_identical(nobs(fit), 60L)
})

test_that("logLik() counts observations as lm() does under REML", {
  peer <- logLik(lm(y ~ x + wind, wave), REML = TRUE)
  counts <- c("nobs", "nall")
  expect_equal(attributes(logLik(fit))[counts], attributes(peer)[counts])
  expect_equal(BIC(fit), -2 * c(logLik(fit)) + 3 * log(57))
  expect_equal(AIC(fit, k = 3), -2 * c(logLik(fit)) + 9)
})

test_that("AIC() and BIC() warn of likelihoods that cannot be compared", {
  other <- update(fit, kernel = kernel_se(2, variance = 1))
  expect_silent(table <- AIC(fit, other))
  expect_identical(row.names(table), c("fit", "other"))
  expect_equal(table$AIC, 6 - 2 * c(logLik(fit), logLik(other)))
  rivals <- list(
    update(fit, adjust = ~ I(2 * wind)), update(fit, trend = "constant"),
    update(fit, I(2 * y) ~ .), lm(y ~ x + wind, wave)
  )
  for (rival in rivals) {
    for (criterion in c(AIC, BIC)) {
      warnings <- capture_warnings(criterion(fit, rival))
      expect_match(warnings[1], "the likelihood is restricted")
    }
  }
})

test_that("the usual generics follow lm()'s conventions", {
  peer <- lm(y ~ x + wind, wave)
  expect_identical(vcov(fit, complete = FALSE), vcov(fit))
  for (level in c(0.5, 0.999, 0.99999)) {
    expect_identical(
      dimnames(confint(fit, level = level)),
      dimnames(confint(peer, level = level))
    )
  }
  expect_equal(sigma(fit), 0.1)
  expect_equal(
    sigma(known_fit(y ~ x | well, wells_data())), c(a = 0.1, b = 0.1, c = 0.1)
  )
  expect_identical(is.na(sigma(fit_with_failure()))[["b"]], TRUE)
  expect_false("noise" %in% names(update(fit, noise = NULL, evaluate = FALSE)))
  expect_identical(
    fitted(update(fit, noise = NULL)), fitted(update(fit, noise = "auto"))
  )
})

test_that("model.frame() has the rows that were fitted", {
  wells <- wells_data()
  wells$y[4] <- NA
  frame <- model.frame(known_fit(exp(y) ~ x | well, wells, se = x / 9))
  peer <- model.frame(exp(y) ~ x + well, wells, se = x / 9)
  expect_equal(c(frame), c(peer))
  expect_equal(unname(model.response(frame)), exp(wells$y[-4]))
  expect_identical(na.action(frame), na.action(peer))
})

test_that("simulations have the moments of a new observation", {
  fit <- update(fit, se = 0.2)
  withr::local_seed(2)
  before <- .Random.seed
  draws <- simulate(fit, 4000, seed = 1)
  expect_identical(.Random.seed, before)
  expect_identical(draws, simulate(fit, 4000, seed = 1))
  new <- predict(fit, interval = "prediction")
  expect_lt(max(abs(rowMeans(draws) - new$estimate) / new$std.error), 0.07)
  expect_lt(max(abs(apply(draws, 1, sd) / new$std.error - 1)), 0.05)
  expect_identical(attr(simulate(fit), "seed"), before)
  expect_named(simulate(fit, 2), c("sim_1", "sim_2"))
})

test_that("simulations carry correlated noise", {
  data <- withr::with_seed(1, {
    data.frame(x = 1:80, y = c(arima.sim(list(ar = 0.7), 80)))
  })
  fit <- gp_deriv(
    y ~ x, data, kernel = kernel_matern(), noise = "ar1", method = "eb"
  )
  exact <- gp_cov(fit) + dense_noise(data$x, gp_hyper(fit))
  found <- cov(t(simulate(fit, 8000, seed = 1)))
  expect_near(found / exact[1, 1], exact / exact[1, 1], 0.07)
})

test_that("update() changes the formula or any argument", {
  expect_equal(formula(fit), y ~ x, ignore_attr = TRUE)
  expect_equal(fitted(update(fit, I(-.) ~ .)), -fitted(fit))
  wells <- wells_data()
  grouped <- known_fit(y ~ x | well, wells)
  expect_equal(fitted(update(grouped, I(-.) ~ .)), -fitted(grouped))
  expect_identical(update(fit, per = 2, evaluate = FALSE)$per, 2)
  expect_refusal(update(fit, . ~ ., "eb"), "must be named")
  expect_refusal(update(fit, kernal = 1), "Unknown argument `kernal`")
})
