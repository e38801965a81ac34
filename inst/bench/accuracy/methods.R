# The estimators under test. Each takes a case's data and returns a function of
# one series y, which gives matrices with a column for each of f, f' and f'' on
# the grid: `estimate`, and where the method has them the 95% pointwise limits
# `low` and `high`, and `band`, the two limits of the simultaneous band of f'.

# A gam's basis and its first two derivatives, by central differences.
derivative_bases <- function(smooth, grid, step = 1e-4) {
  basis <- function(shift) mgcv::PredictMat(smooth, list(x = grid + shift), 101)
  list(
    cbind(1, basis(0)),
    cbind(0, (basis(step) - basis(-step)) / (2 * step)),
    cbind(0, (basis(step) - 2 * basis(0) + basis(-step)) / step^2)
  )
}

gam_answer <- function(fit, bases, normals) {
  root <- mgcv::mroot(fit$Vp)
  estimate <- sapply(bases, function(basis) basis %*% coef(fit))
  sd <- sapply(bases, function(basis) sqrt(rowSums((basis %*% root)^2)))
  draws <- (bases[[2]] %*% root / sd[, 2]) %*% normals[seq_len(ncol(root)), ]
  draws <- abs(t(draws))
  largest <- draws[cbind(seq_len(nrow(draws)), max.col(draws, "first"))]
  list(
    estimate = estimate,
    low = estimate - qnorm(0.975) * sd, high = estimate + qnorm(0.975) * sd,
    band = estimate[, 2] + quantile(largest, 0.95) * outer(sd[, 2], c(-1, 1))
  )
}

fixed_normals <- function() {
  set.seed(1)
  matrix(rnorm(40 * 1000), 40)
}

# The basis depends on x alone, so a case sets it up once.
gam_method <- function(k, m = 2) {
  function(data) {
    size <- min(k, length(data$x) - 1)
    setup <- mgcv::gam(
      eval(bquote(y ~ s(x, k = .(size), m = .(m)))),
      data = data.frame(x = data$x, y = data$y[, 1]), fit = FALSE
    )
    bases <- derivative_bases(setup$smooth[[1]], data$grid)
    normals <- fixed_normals()
    function(y) {
      setup$y <- y
      gam_answer(mgcv::gam(G = setup, method = "REML"), bases, normals)
    }
  }
}

gamm_method <- function(data) {
  x <- data$x
  formula <- eval(bquote(y ~ s(x, k = .(min(40, length(x) - 1)))))
  correlation <- if (sd(diff(x)) < 1e-12) {
    nlme::corAR1()
  } else {
    nlme::corCAR1(form = ~steps)
  }
  normals <- fixed_normals()
  function(y) {
    fit <- mgcv::gamm(
      formula,
      data = data.frame(x = x, y = y, steps = x / mean(diff(x))),
      correlation = correlation, method = "REML"
    )$gam
    gam_answer(fit, derivative_bases(fit$smooth[[1]], data$grid), normals)
  }
}

smooth_spline_method <- function(data) {
  function(y) {
    fit <- smooth.spline(data$x, y)
    list(estimate = sapply(0:2, function(k) predict(fit, data$grid, k)$y))
  }
}

# The quintic smoothing spline, by generalised cross-validation.
pspline_method <- function(data) {
  function(y) {
    fit <- pspline::smooth.Pspline(data$x, y, norder = 3, method = 3)
    list(estimate = sapply(0:2, function(k) predict(fit, data$grid, k)))
  }
}

peers <- list(
  "gam, k = 40" = gam_method(40),
  "gam, default k" = gam_method(10),
  "gam, k = 40, m = 3" = gam_method(40, m = 3),
  "smooth.spline" = smooth_spline_method,
  "pspline" = pspline_method,
  "gamm, AR(1)" = gamm_method
)

# `arguments` is a list of further arguments of gp_deriv(); `simultaneous` says
# whether to compute that band too.
gpderiv_method <- function(arguments, simultaneous) {
  function(data) {
    function(y) {
      series <- data.frame(x = data$x, y = y)
      fit <- do.call(gpderiv::gp_deriv, c(list(y ~ x, series), arguments))
      rates <- predict(fit, data$grid, deriv = 0:2)
      band <- if (simultaneous) {
        predict(fit, data$grid, deriv = 1, interval = "simultaneous")
      }
      list(
        estimate = matrix(rates$estimate, ncol = 3),
        low = matrix(rates$conf.low, ncol = 3),
        high = matrix(rates$conf.high, ncol = 3),
        band = cbind(band$conf.low, band$conf.high)
      )
    }
  }
}

score_answer <- function(answer, truth) {
  holds <- function(low, high, value) low <= value & value <= high
  cover <- if (is.null(answer$low)) {
    rep(NA, 3)
  } else {
    colMeans(holds(answer$low, answer$high, truth))
  }
  whole <- if (is.null(answer$band)) {
    NA
  } else {
    all(holds(answer$band[, 1], answer$band[, 2], truth[, 2]))
  }
  c(colMeans((answer$estimate - truth)^2), cover, whole)
}

# A row of scores for each of the first `reps` series. A fit that stops with an
# error is a row of NA, and the report counts those.
score_method <- function(method, data, reps) {
  estimator <- method(data)
  score <- function(i) {
    tryCatch(
      score_answer(estimator(data$y[, i]), data$truth),
      error = function(e) {
        message("Series ", i, " failed: ", conditionMessage(e))
        rep(NA_real_, 7)
      }
    )
  }
  scores <- t(vapply(seq_len(reps), score, numeric(7)))
  colnames(scores) <- c(paste0("mse", 0:2), paste0("cover", 0:2), "whole")
  scores
}
