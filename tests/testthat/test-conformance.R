# Every kernel, on each solver that takes it, against the dense reference.

conformance_data <- withr::with_seed(1, {
  x <- sample(c(0, 10, runif(40, 0, 10), rep(c(2.5, 7), 3)))
  noise <- list(noise = "ar1", sigma2 = 0.09, share = 0.7, timescale = 0.5)
  wind <- rnorm(48)
  data.frame(
    x, wind,
    y = 3 + sin(x) + 0.1 * x^2 + 0.5 * wind + (x > 6) +
      c(rnorm(48) %*% chol(dense_noise(x, noise))),
    error = runif(48, 0.05, 0.3)
  )
})

# Each kernel takes the next dozen of these. The four cycles have no common
# factor, so each setting soon meets every other.
next_model <- local({
  turn <- 0
  function() {
    turn <<- turn + 1
    cycle <- function(options) options[[turn %% length(options) + 1]]
    noise <- cycle(names(noise_parameters))
    list(
      noise = noise,
      trend = cycle(c("none", "constant", "linear", "quadratic")),
      se = cycle(c(TRUE, FALSE, FALSE)) || noise == "se_ar1",
      adjust = cycle(c(TRUE, FALSE, TRUE, FALSE, FALSE))
    )
  }
})

# The noise's own parameters cannot be fixed, so the reference takes the fit's.
expect_model_conforms <- function(kernel, reference, orders, solver, model,
                                  breaks = NULL) {
  data <- conformance_data
  fit <- do.call(gp_deriv, list(
    y ~ x, data,
    kernel = kernel, trend = model$trend, noise = model$noise, method = "eb",
    se = if (model$se) data$error,
    adjust = if (model$adjust) ~ wind + I(x > 6),
    breaks = breaks, sigma2 = bounds(0.01, 10),
    control = gp_control(solver, tol = 0)
  ))
  hyper <- gp_hyper(fit)
  dense <- dense_fit(
    data$x, data$y, reference, hyper$variance,
    dense_noise(data$x, hyper, if (model$se) data$error), model$trend,
    if (model$adjust) cbind(data$wind - mean(data$wind), data$x > 6),
    breaks = breaks
  )
  at <- c(4.2, -1.5, 0, 2.5, 2.5001, 5, 10, 11)
  expect_dense(fit, dense, at, orders)
  expect_near(hyper$logLik, dense$logLik, 1e-6)
}

conforms <- function(kernel, reference, orders, solvers = "cholesky") {
  for (model in replicate(12, next_model(), FALSE)) for (solver in solvers) {
    test_that(toString(c(format(kernel), solver, model)), {
      expect_model_conforms(kernel, reference, orders, solver, model)
    })
  }
}

both <- c("statespace", "cholesky")

conforms(kernel_matern(0.5, 3, 2), dense_matern(0.5, 3), 0, both)
conforms(kernel_matern(1.5, 3, 2), dense_matern(1.5, 3), 0:1, both)
conforms(kernel_matern(2.5, 3, 2), dense_matern(2.5, 3), 0:2, both)
conforms(kernel_matern(4.5, 3, 2), dense_matern(4.5, 3), 0:3, both)
conforms(kernel_matern(9.5, 3, 2), dense_matern(9.5, 3), 0:3, both)
conforms(kernel_matern(0.8, 3, 2), dense_matern(0.8, 3), 0)
conforms(kernel_matern(2, 3, 2), dense_matern(2, 3), 0:1)
conforms(kernel_matern(3.3, 3, 2), dense_matern(3.3, 3), 0:3)
conforms(kernel_matern(20, 3, 2), dense_matern(20, 3), 0:3)
conforms(kernel_se(2, 2), dense_se(2), 0:3)
conforms(kernel_sobolev(1, 3, 4, 2), dense_sobolev(1, 3, 4), 0, both)
conforms(kernel_sobolev(2, -3, 4, 2), dense_sobolev(2, -3, 4), 0:1, both)
conforms(kernel_sobolev(3, variance = 9), dense_sobolev(3, 5, 10), 0:2, both)
conforms(kernel_sobolev(5, 7, 2, 2), dense_sobolev(5, 7, 2), 0:3, both)
conforms(kernel_poly(3, 2, 0.01), dense_poly(3, 2), 0:3)
conforms(kernel_bspline(6, c(-2, 12), 2), dense_bspline(6, c(-2, 12)), 0:2)
conforms(
  kernel_integrated(1.99, 2, 1), dense_integrated(1.99, 2, c(0, 10)), 0:1
)
conforms(kernel_integrated(1, 2, 1), dense_integrated(1, 2, c(0, 10)), 0:1)

# One break lies on tied rows, and one between rows.
for (solver in both) for (noise in names(noise_parameters)) {
  test_that(toString(c("breaks", solver, noise)), {
    breaks <- c(2.5, 7.7)
    se <- noise == "se_ar1"
    expect_model_conforms(
      kernel_matern(2.5, 3, 2), dense_broken(dense_matern(2.5, 3), breaks), 0:2,
      solver, list(noise = noise, trend = "linear", se = se, adjust = se),
      breaks
    )
  })
}

# Checks the heaviest component of a fit on its own, with its variances taken as
# known, and returns which departures from the plain model it has.
expect_adapted_conforms <- function(data, adapt) {
  fit <- gp_deriv(
    y ~ x, data,
    kernel = kernel_matern(2.5), noise = "white", adapt = adapt,
    control = gp_control(tol = 0)
  )
  posterior <- fit$series[[1]]$posterior
  i <- which.max(posterior$components$weight)
  pick <- function(part) {
    if (is.matrix(part)) return(part[, i, drop = FALSE])
    if (is.null(names(part))) part[i] else lapply(part, pick)
  }
  one <- pick(posterior$components)
  one[c("weight", "dof", "blocks")] <- list(1, Inf, posterior$components$blocks)
  fit$series[[1]]$posterior$components <- one

  support <- posterior$supports[[one$support]]
  shift <- posterior$place[1]
  knots <- posterior$adaptation$knots + shift
  warp <- c(one$curve$warp[[1]])
  log_scales <- posterior$adaptation$log_scales
  has <- lengths(list(warp, log_scales, support$steps)) > 0
  kernel <- dense_matern(2.5, c(one$curve$lengthscale))
  if (has[1]) kernel <- dense_warped(kernel, knots, exp(warp))
  scale <- if (has[2]) exp(dense_spline(knots, log_scales)(data$x)) else 1
  dense <- dense_fit(
    data$x, data$y, kernel, support$unit^2 * one$curve$variance,
    diag(support$unit^2 * one$white$variance * scale^2, nrow(data)),
    steps = support$steps + shift
  )
  expect_dense(fit, dense, c(-0.5, 1, 2.9, 3.1, 4.9, 5, 7.3, 10.4), 0:2)
  c("smoothness", "variance", "steps")[has]
}

departures <- list(
  smoothness = function(x, y) y + 3 * tanh(6 * (x - 5)),
  variance = function(x, y) y * exp(x / 3) / 5,
  steps = function(x, y) y + 2 * (x > 3)
)
for (adapt in c(as.list(names(departures)), list(names(departures)))) {
  test_that(paste("a fit conforms when it adapts to", toString(adapt)), {
    withr::local_seed(1)
    x <- sort(runif(150, 0, 10))
    y <- rnorm(150, sd = 0.05)
    for (name in intersect(c("variance", "steps", "smoothness"), adapt)) {
      y <- departures[[name]](x, y)
    }
    data <- data.frame(x, y = y + sin(x / 2))
    expect_identical(expect_adapted_conforms(data, adapt), adapt)
  })
}
