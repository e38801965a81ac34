test_that("vectors give a candidate for every combination", {
  kernel <- kernel_matern(c(1.5, 2.5), lengthscale = c(1, 3), variance = 2)
  expect_identical(format(kernel), paste0(
    "Matern(nu = ", c(1.5, 2.5), "): variance 2; length-scale ", c(1, 1, 3, 3)
  ))
  expect_length(kernel_bspline(), 10)
  expect_output(
    print(kernel_se(list(a = 1, b = bounds(2, 3)))),
    "SE: variance from the data; length-scale a 1, b 2 to 3", fixed = TRUE
  )
  expect_output(print(kernel_bspline(2, c(0, 1))), "boundary = 0 to 1")
})

test_that("a list of kernels reaches the fit, with its limits", {
  fit <- gp_deriv(
    y ~ x, wave_data(), noise = "white", method = "eb",
    kernel = list(kernel_se(bounds(0.2, 0.5)), kernel_matern(2.5, 7, 3)),
    control = gp_control(tol = 0)
  )
  hyper <- gp_hyper(fit)
  hyper <- hyper[order(hyper$kernel), ]
  expect_identical(hyper$kernel, c("Matern(nu = 2.5)", "SE"))
  expect_equal(hyper$lengthscale, c(7, 0.5))
  expect_equal(hyper$variance[1], 3)
})

test_that("named length-scales go to their inputs", {
  fit <- gp_deriv(
    Volume ~ Girth + Height, trees, method = "eb",
    kernel = kernel_se(c(Height = 40, Girth = 9))
  )
  expect_equal(gp_hyper(fit)$lengthscale_Girth, 9)
  expect_equal(gp_hyper(fit)$lengthscale_Height, 40)
  expect_refusal(
    update(fit, kernel = kernel_se(c(Girth = 9, Age = 1))),
    "must name each input once (`Girth` and `Height`), not `Girth` and `Age`"
  )
  expect_refusal(update(fit, kernel = kernel_sobolev()), "takes one input")
})

test_that("an origin or boundary may be a date", {
  data <- data.frame(day = as.Date("2020-01-01") + 0:19, y = sin(0:19 / 3))
  data$y <- data$y + wave_data(20)$y / 10
  rates <- function(kernel) {
    fit <- gp_deriv(y ~ day, data, kernel = kernel, noise = "white")
    predicted(fit, deriv = 1)
  }
  expect_identical(
    rates(kernel_sobolev(origin = as.Date("2020-01-03"))),
    rates(kernel_sobolev(origin = 18264))
  )
  expect_identical(
    rates(kernel_bspline(3, range(data$day) + c(-1, 1))),
    rates(kernel_bspline(3, c(18261, 18282)))
  )
})

test_that("bad kernel parameters are refused", {
  expect_refusal(kernel_matern(0), "`nu` must be a finite number of at least")
  expect_refusal(kernel_matern("2.5"), "not \"2.5\"")
  expect_refusal(kernel_matern(numeric()), "not an empty vector")
  expect_refusal(kernel_matern(NULL), "not NULL")
  expect_refusal(kernel_sobolev(2.5), "`order` must be a whole number")
  expect_refusal(kernel_sobolev(origin = Inf), "`origin` must be a finite")
  expect_refusal(kernel_poly(offset = -1), "`offset`")
  expect_refusal(kernel_integrated(3), "at most 2, not 3")
  expect_refusal(kernel_se(c(1, -1)), "`lengthscale` must be NULL (to estimate")
  expect_refusal(kernel_se(variance = 0), "a positive number (to fix it)")
  expect_refusal(kernel_bspline(boundary = 2:1), "increasing order, not 2 and")
  expect_refusal(gp_deriv(Nile, kernel = "se"), "`kernel` must be a kernel")
  expect_refusal(gp_deriv(Nile, kernel = kernel_se), "class function")
  expect_refusal(gp_deriv(Nile, kernel = list()), "`kernel` must be a kernel")
})

test_that("bounds, priors and settings print and check their values", {
  expect_output(print(bounds(0.002, 1)), "bounds(0.002, 1)", fixed = TRUE)
  expect_output(print(prior_inv_gamma(20, 1)), "prior_inv_gamma\\(20, 1\\)")
  expect_refusal(bounds(-1, 1), "`lo` must be a finite number of at least 0")
  expect_refusal(bounds(2, 1), "`hi` must be a number above `lo` (2), not 1")
  expect_refusal(prior_gamma(0, 1), "`shape` must be a positive number, not 0")
  expect_refusal(gp_control(solver = "qr"), "\"statespace\" or \"cholesky\"")
  expect_refusal(gp_control(tol = -1), "`tol`")
  expect_refusal(gp_control(threads = 0), "`threads` must be a whole number")
  expect_refusal(gp_control(check_codes = NA), "must be TRUE or FALSE, not NA")
})
