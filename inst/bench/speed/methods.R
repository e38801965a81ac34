# The contestants. Each fits a series and gives f' on the grid; gpderiv and
# mgcv compute its standard error too.

#' @param ... Arguments of gp_deriv().
ours <- function(...) {
  function(data) {
    predict(gpderiv::gp_deriv(y ~ x, data, ...), grid, deriv = 1)$estimate
  }
}

#' @param kernel,... Arguments of gp_deriv().
plug_in <- function(kernel, ...) {
  ours(kernel = kernel, method = "eb", noise = "white", ...)
}

#' @param curve Function of x.
difference <- function(curve) (curve(grid + 1e-4) - curve(grid - 1e-4)) / 2e-4

#' @param fit A fit by mgcv, whose first term is a spline in x.
spline_rate <- function(fit) {
  term <- fit$smooth[[1]]
  own <- term$first.para:term$last.para
  basis <- difference(function(x) mgcv::PredictMat(term, data.frame(x)))
  structure(
    c(basis %*% coef(fit)[own]),
    sd = sqrt(rowSums(basis %*% fit$Vp[own, own] * basis))
  )
}

spline <- y ~ s(x, k = 40, bs = "cr")

#' @param formula,... Arguments of mgcv::gam() or mgcv::bam().
gam <- function(formula = spline, ...) {
  function(data) {
    spline_rate(mgcv::gam(formula, data = data, method = "REML", ...))
  }
}

bam <- function(formula = spline, ...) {
  function(data) {
    spline_rate(mgcv::bam(formula, data = data, discrete = TRUE, ...))
  }
}

#' The first fit learns the correlation, and the second allows for it
#' @param formula,data Arguments of mgcv::bam().
fit_bam_twice <- function(formula, data) {
  first <- mgcv::bam(formula, data = data, discrete = TRUE)
  rho <- acf(residuals(first), lag.max = 1, plot = FALSE)$acf[2]
  mgcv::bam(formula, data = data, discrete = TRUE, rho = rho)
}

bam_twice <- function(data) spline_rate(fit_bam_twice(spline, data))

fastgasp <- function(data) {
  model <- FastGaSP::fgasp(data$x, data$y)
  best <- optim(
    c(0, -2), FastGaSP::log_lik,
    object = model, method = "L-BFGS-B", lower = -20, upper = 10,
    control = list(fnscale = -1)
  )
  sides <- FastGaSP::predict(
    param = best$par, object = model,
    testing_input = c(rbind(grid - 1e-4, grid + 1e-4))
  )
  c(diff(matrix(sides@mean, 2))) / 2e-4
}

#' @param covtype Character(1), as in DiceKriging::km().
kriging <- function(covtype) {
  function(data) {
    model <- DiceKriging::km(
      ~x, data["x"], data$y, covtype,
      nugget.estim = TRUE, control = list(trace = FALSE)
    )
    difference(function(x) {
      DiceKriging::predict(model, data.frame(x), "UK", se.compute = FALSE)$mean
    })
  }
}

#' celerite2 times itself, in the Python that `GPDERIV_PYTHON` names
#' @param task "fit" or "likelihood".
celerite <- function(task) {
  function(data) {
    file <- tempfile()
    on.exit(unlink(file))
    writeBin(c(data$x, data$y), file)
    script <- "inst/bench/speed/celerite.py"
    output <- system2(Sys.getenv("GPDERIV_PYTHON"), c(script, task, file), TRUE)
    list(seconds = as.numeric(output))
  }
}
