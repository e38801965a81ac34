# The backward pass against differences of the dense formula.

gradient_data <- withr::with_seed(1, {
  x <- sort(c(0, 10, runif(30, 0, 10), rep(c(2.5, 7), 2)))
  list(
    x = x, y = sin(x) + rnorm(36, sd = 0.3), se = runif(36, 0.1, 0.3),
    adjust = cbind(wind = rnorm(36))
  )
})

# The core's model. It does not depend on the data, so a few rows serve.
core_model <- function(kernel, noise, solver = "auto", method = "eb",
                       formula = y ~ x, ...) {
  rows <- data.frame(x = 1:8, u = cos(1:8), y = sin(1:8))
  gp_deriv(
    formula, rows,
    kernel = kernel, noise = noise, se = 0.1, method = method, adapt = FALSE,
    control = gp_control(solver), ...
  )$model
}

objective_at <- function(data, model, at) {
  result <- cpp_objective(data, model, cbind(at))
  c(result$points[[1]], unit = result$unit)
}

# The slope of f at 0, to the fourth order in the step.
difference <- function(f, step) {
  sum(c(1, -8, 8, -1) * vapply(c(-2, -1, 1, 2) * step, f, 0)) / (12 * step)
}

# The slope of f along each column of `directions`.
differences <- function(f, at, directions = diag(length(at)), step = 2e-3) {
  apply(directions, 2, function(direction) {
    difference(function(t) f(at + t * direction), step)
  })
}

# Errors are relative where a slope exceeds 1.
expect_slopes <- function(found, expected) {
  scale <- pmax(abs(expected), 1)
  expect_near(found / scale, expected / scale, 1e-6)
}

# A point of the search, named by parameter. Without known errors the variances
# are multiples of sigma2, which is profiled out.
search_point <- function(data, noise, lengthscale) {
  shapes <- c(timescale = 0.3, period = 1, coherence = 0.8, d = 0.7, share = 2)
  log(c(
    lengthscale = lengthscale, shapes[noise_parameters[[noise]]], variance = 3,
    sigma2 = if (!is.null(data$se)) 0.1
  ))
}

# The restricted log-likelihood there. `extra` adds to the rows' variances.
dense_objective <- function(data, reference, noise, at, unit, extra = 0) {
  ratios <- exp(at)
  hyper <- utils::modifyList(list(noise = noise, sigma2 = 1), as.list(ratios))
  hyper$share <- hyper$share / (1 + hyper$share)
  hyper$d <- hyper$d / (1 + hyper$d) / 2
  hyper$sigma2 <- hyper$sigma2 * unit^2
  dense <- dense_fit(
    data$x, data$y, reference(unname(ratios[startsWith(names(at), "length")])),
    hyper$variance * unit^2,
    dense_noise(data$x, hyper, data$se) + diag(extra, length(data$y)),
    adjust = data$adjust
  )
  if (is.null(data$se)) dense$profile else dense$logLik
}

expect_gradient <- function(data, model, reference, lengthscale) {
  at <- search_point(data, model$noises, lengthscale)
  found <- objective_at(data, model, at)
  expect_slopes(found$gradient, differences(function(at) {
    dense_objective(data, reference, model$noises, at, found$unit)
  }, at))
}

# With neither known errors nor adjust terms, and with both.
data_for <- function(noise, data = gradient_data) {
  bare <- data
  bare[c("se", "adjust")] <- list(NULL)
  c(if (noise != "se_ar1") list(bare), list(data))
}

matern <- function(nu) function(scale) dense_matern(nu, scale)
fixed <- function(kernel) function(scale) kernel

# Each is a kernel, its reference, and a length-scale if one is searched.
markov_kernels <- list(
  list(kernel_matern(0.5), matern(0.5), 2),
  list(kernel_matern(1.5), matern(1.5), 2),
  list(kernel_matern(7.5), matern(7.5), 2),
  list(kernel_sobolev(2, 3, 4), fixed(dense_sobolev(2, 3, 4)), NULL)
)
other_kernels <- list(
  list(kernel_matern(2), matern(2), 2),
  list(kernel_se(), dense_se, 2),
  list(kernel_poly(2, 2), fixed(dense_poly(2, 2)), NULL),
  list(kernel_bspline(6, c(-2, 12)), fixed(dense_bspline(6, c(-2, 12))), NULL),
  list(
    kernel_integrated(1.5),
    function(scale) dense_integrated(1.5, scale, c(0, 10)), 2
  )
)

kernel_cases <- list(
  statespace = markov_kernels, cholesky = c(markov_kernels, other_kernels)
)

for (solver in names(kernel_cases)) for (case in kernel_cases[[solver]]) {
  test_that(toString(c("the gradient of", format(case[[1]]), solver)), {
    model <- core_model(case[[1]], "ar1", solver)
    for (data in data_for("ar1")) {
      expect_gradient(data, model, case[[2]], case[[3]])
    }
  })
}

for (solver in names(kernel_cases)) for (noise in names(noise_parameters)) {
  model <- core_model(kernel_matern(2.5), noise, solver)

  test_that(toString(c("the gradient of", noise, solver)), {
    for (data in data_for(noise)) expect_gradient(data, model, matern(2.5), 2)
  })

  test_that(toString(c("each row's variance", noise, solver)), {
    rows <- c(1, 2, match(2.5, gradient_data$x) + 0:1, 20, 36)
    for (data in data_for(noise)) {
      at <- search_point(data, noise, 2)
      found <- objective_at(data, model, at)
      expect_slopes(found$row_variances[rows], differences(function(extra) {
        -2 * dense_objective(data, matern(2.5), noise, at, found$unit, extra)
      }, numeric(36), diag(36)[, rows], 1e-4))
    }
  })
}

for (noise in names(noise_parameters)) {
  test_that(paste("each step's length", noise), {
    data <- gradient_data
    nu <- rep_len(c(1.5, 2.5, 4.5), 7)[noise == names(noise_parameters)]
    at <- search_point(data, noise, 2)
    found <- objective_at(data, core_model(kernel_matern(nu), noise), at)
    # A longer step moves every later row, on the curve's clock alone.
    later <- outer(data$x, unique(data$x)[c(1:3, 10:20, 31:33)], ">")
    expected <- differences(function(places) {
      moved <- dense_matern(nu, 2)(cbind(places), cbind(places), 0, 0)
      reference <- fixed(function(...) moved)
      -2 * dense_objective(data, reference, noise, at, found$unit)
    }, data$x, later, 2e-4)
    expect_slopes(c(found$places %*% later), expected)
  })
}

test_that("the gradient of a surface has each length-scale", {
  data <- gradient_data
  data$x <- cbind(data$x, cos(1:36))
  for (case in list(list(kernel_se(), dense_se), other_kernels[[1]])) {
    model <- core_model(case[[1]], "white", formula = y ~ x + u)
    expect_gradient(data, model, case[[2]], c(2, 0.7))
  }
})

# An even grid, on which the filter's gains settle, with one gap and one tie.
long_data <- function(n) {
  withr::local_seed(1)
  x <- sort(c(seq_len(n)[-(n %/% 3 + 0:4)], rep(n %/% 2, 5))) / 8
  list(
    x = x, y = sin(x / 2) + rnorm(n, sd = 0.3), se = rep(0.2, n),
    adjust = cbind(wind = rnorm(n))
  )
}

test_that("the gradient of a narrow kernel is that of the whole matrix", {
  for (noise in c("white", "ar1")) {
    model <- core_model(kernel_se(), noise)
    expect_gradient(long_data(300), model, dense_se, 0.3)
  }
})

# The tape holds about 3,000 rows at a time. The dense formula would take
# minutes, so the value, which it checks elsewhere, stands in.
for (noise in names(noise_parameters)) {
  test_that(paste("the gradient spans segments of the tape:", noise), {
    model <- core_model(kernel_matern(2.5), noise, method = "bayes")
    for (data in data_for(noise, long_data(7000))) {
      at <- search_point(data, noise, 2)
      expect_slopes(
        objective_at(data, model, at)$gradient,
        differences(function(at) objective_at(data, model, at)$value, at)
      )
    }
  })
}

test_that("rows and steps have their gradients in every segment of the tape", {
  model <- core_model(kernel_matern(2.5), "white", trend = "constant")
  data <- long_data(7000)
  at <- search_point(data, "white", 2)
  found <- objective_at(data, model, at)
  # The unit of y changes with neither x nor se when the trend is a constant.
  deviance <- function(...) {
    -2 * objective_at(utils::modifyList(data, list(...)), model, at)$value
  }
  rows <- c(1, 1500, 2978, 2979, 5000, 6999)
  expect_slopes(found$row_variances[rows], differences(
    function(known) deviance(se = sqrt(known)), data$se^2,
    outer(1:7000, rows, "=="), 1e-3
  ))
  later <- outer(1:7000, rows, ">")
  expect_slopes(
    c(found$places %*% later),
    differences(function(x) deviance(x = x), data$x, later, 4e-3)
  )
})
