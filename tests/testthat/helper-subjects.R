# Subjects' data, and their model by the textbook's dense formulae.

#' Subjects whose curves differ in level, slope and shape
#' @param x Numeric matrix of visits by subjects.
#' @noRd
cohort_data <- function(x, sd = 0.2, seed = 1) {
  withr::local_seed(seed)
  data <- data.frame(id = c(col(x)), x = c(x))
  own <- function(sd) rnorm(ncol(x), 0, sd)[data$id]
  slope <- own(0.5)
  wave <- own(0.2)
  data$rate <- 4 * cos(4 * data$x) + slope + 5 * wave * cos(5 * data$x)
  data$y <- sin(4 * data$x) + own(1) + slope * data$x + wave * sin(5 * data$x) +
    rnorm(nrow(data), 0, sd)
  data
}

shared_visits <- function(subjects, visits) {
  matrix(seq(0, 1, length.out = visits), visits, subjects)
}

differing_visits <- function(subjects, visits) {
  matrix(withr::with_seed(2, runif(subjects * visits)), visits)
}

#' The covariance of a subject's deviation, at a fit's hyperparameters
#' @param posterior List, of a series that was fitted with `subject`.
#' @return A function of two vectors of x and their orders, 0 or 1.
#' @noRd
dense_deviation <- function(posterior) {
  stored <- posterior$subjects
  support <- posterior$supports[[posterior$optima$support[1]]]
  spread <- support$pooling
  knots <- stored$knots + posterior$place[1]
  speed <- dense_spline(knots, exp(stored$clock))
  clock <- Vectorize(function(x) {
    ends <- c(knots[knots < x], x)
    left <- head(ends, -1)
    right <- ends[-1]
    sum((right - left) / 6 *
          (speed(c(left, x)) + 4 * speed(c((left + right) / 2, x)) +
             speed(c(right, x)))[seq_along(left)])
  })
  harmonics <- seq_len(nrow(stored$shapes) / 2 - 1)
  frequencies <- 2 * pi * rep(harmonics, each = 2) / 1.6
  basis <- function(x, order) {
    rates <- frequencies / clock(max(knots))
    angles <- outer(clock(x) + stored$knots[1], rates) +
      rep(c(0, -pi / 2) + order * pi / 2, each = length(x))
    if (order == 0) {
      cbind(1, (x - posterior$centre) / posterior$span, cos(angles))
    } else {
      cbind(0, 1 / posterior$span, cos(angles) * outer(speed(x), rates))
    }
  }
  shares <- (7 + (frequencies * spread$lengthscale)^2)^-4
  prior <- diag(c(
    spread$level, spread$slope, spread$variance * 2 * proportions(shares)
  ))
  prior[1, 2] <- prior[2, 1] <-
    spread$correlation * sqrt(spread$level * spread$slope)
  prior <- prior +
    stored$shapes %*% diag(c(spread$size, spread$timing)) %*% t(stored$shapes)
  function(x, z, a = 0, b = 0) {
    support$unit^2 * basis(x, a) %*% prior %*% t(basis(z, b))
  }
}

#' Universal kriging for a fit with `subject` and `method = "eb"`
#' @param data Data frame with `x`, `y` and `id`.
#' @param nu Numeric(1), of the fit's Matern kernel.
#' @param se,adjust NULL, or the known errors and a centred column.
#' @return A list of `logLik`, `loo` and `predict(x, id, order)`, in which an id
#'   of NA is the population.
#' @noRd
dense_cohort <- function(fit, data, nu, se = 0, adjust = NULL) {
  hyper <- as.list(gp_hyper(fit)[1, ])
  matern <- dense_matern(nu, hyper$lengthscale)
  deviation <- dense_deviation(fit$series[[1]]$posterior)
  covariance <- function(x, i, a, z, j, b) {
    same <- outer(i, j, `==`)
    hyper$variance * matern(cbind(x), cbind(z), a, b) +
      deviation(x, z, a, b) * (same & !is.na(same))
  }
  x <- data$x
  places <- unique(x)
  shared <- dense_noise(places, modifyList(hyper, list(
    sigma2 = hyper$shared, noise = sub("shared", "white", hyper$noise)
  )))[match(x, places), match(x, places)]
  total <- covariance(x, data$id, 0, x, data$id, 0) + shared +
    diag(hyper$sigma2 + se^2, nrow(data))
  design <- cbind(1, x, adjust)
  inverse <- solve(total)
  spread <- solve(t(design) %*% inverse %*% design)
  gain <- spread %*% t(design) %*% inverse
  projection <- inverse - inverse %*% design %*% gain
  log_det <- function(m) c(determinant(m)$modulus)
  list(
    logLik = -c(
      (nrow(design) - ncol(design)) * log(2 * pi) + log_det(total) -
        log_det(spread) - log_det(crossprod(design)) +
        data$y %*% projection %*% data$y
    ) / 2,
    loo = c(projection %*% data$y) / diag(projection),
    predict = function(at, id, order) {
      id <- rep_len(id, length(at))
      cross <- covariance(at, id, order, x, data$id, 0)
      rows <- matrix(0, length(at), ncol(design))
      rows[, 1:2] <- cbind(1 - order + 0 * at, at^(1 - order))
      left <- rows - cross %*% inverse %*% design
      cov <- covariance(at, id, order, at, id, order) -
        cross %*% inverse %*% t(cross) + left %*% spread %*% t(left)
      list(
        mean = c((cross %*% inverse + left %*% gain) %*% data$y),
        sd = sqrt(diag(cov)), cov = cov
      )
    }
  )
}
