ends <- function(draw) {
  last <- nrow(draw)
  c(rise = draw$value[last] - draw$value[1], latest = draw$rate[last])
}

test_that("linear terms have the dense posterior's quantiles", {
  data <- noisy_curve()
  dense <- lapply(0:1, function(order) dense_twin(data)(c(2, 7), order))
  mean <- c(diff(dense[[1]]$mean), dense[[2]]$mean[2])
  sd <- c(sqrt(sum(dense[[1]]$cov * c(1, -1, -1, 1))), dense[[2]]$sd[2])
  found <- gp_summarise(fixed_fit(data), ends, over = c(2, 7), level = 0.8)
  expect_equal(found$term, c("rise", "latest"))
  scores <- (as.matrix(found[2:4]) - mean) / sd
  expect_near(scores, rep(qnorm(c(0.5, 0.1, 0.9)), each = 2), 0.17)
})

test_that("`versus` subtracts an independent group", {
  copies <- merge(noisy_curve(), data.frame(g = c("a", "b")))
  copies$y <- copies$y + (copies$g == "b") * copies$x
  fit <- fixed_fit(copies, y ~ x | g)
  found <- gp_summarise(fit, ends, versus = "a")
  sd <- sqrt(2) * dense_twin(noisy_curve())(10, 1)$sd
  expect_equal(found$g, c("b", "b"))
  expect_near(unlist(found[2, 3:5]), 1 + c(0, -1.96, 1.96) * sd, 0.26 * sd)
  expect_output(print(found), "minus that of g a")
  expect_error(gp_summarise(fit, ends, versus = c("a", "b")), "one group, not")
})

test_that("a draw has the predictor's class and the rate's unit", {
  data <- transform(noisy_curve(function(x) 2 * x), x = .Date(x))
  withr::local_seed(1)
  seed <- .Random.seed
  found <- gp_summarise(gp_deriv(y ~ x, data, per = "week"), function(draw) {
    c(dated = inherits(draw$x, "Date"), rate = mean(draw$rate), never = Inf)
  }, over = .Date(c(0, 11)))
  expect_equal(found$estimate, c(1, 14, Inf), tolerance = 0.01)
  expect_true(all(found$extrapolated))
  expect_identical(.Random.seed, seed)
  rough <- gp_deriv(y ~ x, noisy_curve(), kernel = kernel_matern(0.5))
  expect_warning(found <- gp_summarise(rough, ends), "draws of `latest` are NA")
  expect_equal(is.na(found$estimate), c(FALSE, TRUE))
})

test_that("a group that failed has NA for each term", {
  found <- gp_summarise(fit_with_failure(), ends)
  expect_equal(found$term, rep(c("rise", "latest"), 3))
  expect_equal(found$estimate, c(10, 1, NA, NA, -10, -1), tolerance = 0.02)
})

test_that("a function that gives no named numbers is refused", {
  fit <- fixed_fit(noisy_curve())
  expect_error(gp_summarise(fit, "max"), "`fun` must be a function")
  expect_error(gp_summarise(fit, nrow), "distinct names.* without them")
  expect_error(gp_summarise(fit, identity), "class data.frame")
  fickle <- function(draw) if (draw$value[1] > 0) c(a = 1) else c(b = 1)
  expect_error(gp_summarise(fit, fickle), "gave `.` and then `.`")
  expect_error(gp_summarise(fit, ends, versus = 1), "the fit has none")
  alone <- fixed_fit(noisy_lines(c(a = 1)), y ~ x | g)
  expect_error(gp_summarise(alone, ends, versus = "a"), "only fitted group")
})
