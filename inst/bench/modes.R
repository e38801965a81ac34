# Looks for modes that the fit's search missed, by a slow search that shares
# none of its starts. It rewrites inst/bench/results/modes.csv. From the
# sources:
#   Rscript inst/bench/modes.R [series = 600] [cores = 1]

library(gpderiv)
source("inst/bench/hard-series.R")

starts_each <- 8
worth <- 0.05
# These repeat the core: the bare trend's prior weight beside a kernel's, and
# the distance in posterior sds within which two peaks are one.
bare_odds <- 0.1
same_mode <- 3

# Each takes x in [0, 1], and is in units of the noise's sd.
curves <- list(
  chirp = function(x) {
    runif(1, 1, 5) * sin(2 * pi * runif(1, 1, 6) * x * (1 + runif(1, 0, 2) * x))
  },
  "two scales" = function(x) {
    runif(1, 2, 10) * sin(runif(1, 3, 8) * x) +
      runif(1, 0.3, 1.5) * sin(2 * pi * runif(1, 5, 15) * x)
  },
  "faint cycles" = function(x) {
    amplitude <- runif(1, 4, 10) / sqrt(length(x))
    x + amplitude * sin(2 * pi * runif(1, 2, 12) * x)
  }
)
noises <- random_noises[c("white", "ar", "walk")]

#' One series, with the names of its curve and noise
#' @param seed Integer(1).
hard_modes <- function(seed) {
  set.seed(seed)
  n <- round(exp(runif(1, log(60), log(400))))
  x <- if (runif(1) < 0.5) seq(0, 1, length.out = n) else sort(runif(n))
  curve <- names(curves)[seed %% 3 + 1]
  noise <- names(noises)[seed %/% 3 %% 3 + 1]
  y <- curves[[curve]](x) + noises[[noise]](x)
  list(about = data.frame(seed, n, curve, noise), data = data.frame(x, y))
}

#' The distance between two points in a mode's posterior sds
#' @param mode List with the `root` of its curvature.
#' @param a,b Numeric vectors.
sds_apart <- function(mode, a, b) sqrt(sum((mode$root %*% (a - b))^2))

#' The modes that climbs from random starts reach
#' @param data,model Lists, as the core takes them, with one kernel and noise.
#' @return A list of modes: each one's place `at`, the `root` of its curvature,
#'   and its log `evidence` by Laplace's approximation.
slow_search <- function(data, model) {
  objective <- function(at) gpderiv:::cpp_objective(data, model, cbind(at))
  limits <- objective(matrix(0, 0, 0))$limits
  size <- ncol(limits)
  if (size == 0) {
    value <- objective(matrix(0, 0, 1))$points[[1]]$value
    return(list(list(at = numeric(), root = diag(0), evidence = value)))
  }
  last <- list()
  point <- function(at) {
    if (!identical(at, last$at)) {
      last <<- c(objective(at)$points[[1]], list(at = at))
    }
    last
  }
  depth <- function(at) min(-point(at)$value, 1e10)
  slope <- function(at) -replace(point(at)$gradient, depth(at) == 1e10, 0)

  # A Latin hypercube, less the far tails where the prior alone gives the slope.
  starts <- apply(limits, 2, function(ends) {
    if (diff(ends) > 20) ends <- c(-4, 7)
    ends[1] + diff(ends) * (sample(starts_each) - runif(starts_each)) /
      starts_each
  })
  modes <- list()
  for (start in asplit(starts, 1)) {
    peak <- optim(
      c(start), depth, slope,
      method = "L-BFGS-B", control = list(pgtol = 0.01)
    )
    known <- vapply(modes, function(mode) {
      sds_apart(mode, mode$peak, peak$par) < 1
    }, NA)
    if (any(known)) next
    curvature <- optimHess(peak$par, depth, slope)
    root <- tryCatch(chol(curvature), error = function(e) NULL)
    if (is.null(root)) next
    # The objective squeezes its points smoothly into the limits.
    at <- peak$par + log1p(exp(limits[1, ] - peak$par)) -
      log1p(exp(peak$par - limits[2, ]))
    evidence <- size / 2 * log(2 * pi) - peak$value - sum(log(diag(root)))
    modes <- c(modes, list(list(
      peak = peak$par, at = at, root = root, evidence = evidence
    )))
  }
  modes
}

#' The components of a fit, each as its kernel, noise and point of the search
#' @param stored List, the components of a posterior.
component_points <- function(stored) {
  lapply(seq_along(stored$weight), function(i) {
    blocks <- lapply(stored$blocks, `[`, stored$blocks$component == i)
    time <- blocks$timescale
    shape <- if (length(time) == 0) {
      list(white = NULL)
    } else if (is.finite(blocks$period[1])) {
      list(oscillating = c(blocks$period[1], time[1] / blocks$period[1]))
    } else if (length(time) > 1) {
      twice_d <- 1 + diff(log(blocks$variance[1:2])) / diff(log(time[1:2]))
      list(longmemory = twice_d / (1 - twice_d))
    } else if (blocks$order > 1) {
      list(smooth = time)
    } else if (stored$loading[i] == 0) {
      list(wandering = NULL)
    } else {
      list(ar1 = time)
    }
    white <- stored$white$variance[i]
    correlated <- sum(blocks$variance)
    variance <- stored$curve$variance[i]
    ratios <- c(
      if (variance > 0) stored$curve$lengthscale[i], shape[[1]],
      if (length(time) > 0) correlated / white,
      if (variance > 0) variance / (white + correlated)
    )
    list(
      kernel = stored$kernel[i], noise = names(shape),
      at = log(as.double(ratios))
    )
  })
}

#' The modes of every kernel under one noise model, a row each
#'
#' `odds` are a mode's against the whole fit: the noise model's weight, times
#' the mode's evidence over that of the modes which the fit has.
#' @param fit A `gp_deriv` fit.
#' @param noise Character(1).
noise_modes <- function(fit, noise) {
  series <- fit$series[[1]]
  points <- component_points(series$posterior$components)
  modes <- do.call(rbind, lapply(seq_along(fit$kernels), function(kernel) {
    model <- fit$model
    model[c("kernels", "noises")] <- list(model$kernels[kernel], noise)
    bare <- model$kernels[[1]]$family == "none"
    own <- Filter(function(p) p$kernel == kernel && p$noise == noise, points)
    do.call(rbind, lapply(slow_search(series$data, model), function(mode) {
      apart <- vapply(own, function(p) sds_apart(mode, mode$at, p$at), 0)
      data.frame(
        kernel, model = noise,
        lengthscale = if (bare) Inf else exp(mode$at[1]),
        ratio = if (bare) 0 else exp(mode$at[length(mode$at)]),
        evidence = mode$evidence + if (bare) log(bare_odds) else 0,
        found = any(apart < same_mode)
      )
    }))
  }))
  candidates <- series$posterior$candidates
  evidence <- exp(modes$evidence - max(modes$evidence))
  modes$odds <- sum(candidates$weight[candidates$noise == noise]) *
    evidence / sum(evidence[modes$found])
  modes
}

#' The curve's degrees of freedom at a mode
#' @param mode One row of noise_modes().
#' @param fit A `gp_deriv` fit.
#' @param data Its data frame.
mode_df <- function(mode, fit, data) {
  if (mode$ratio == 0) return(0)
  nu <- fit$model$kernels[[mode$kernel]]$shape
  gp_deriv(
    y ~ x, data,
    kernel = kernel_matern(nu, mode$lengthscale), noise = mode$model,
    lambda = 1 / (nrow(data) * mode$ratio)
  )$series[[1]]$posterior$df
}

#' A row for one series: the weight of the heaviest mode that its fit lacks, in
#' the fit's own reading (`missed`) and in another (`other`)
#' @param seed Integer(1).
check_series <- function(seed) {
  case <- hard_modes(seed)
  fit <- gp_deriv(
    y ~ x, case$data, adapt = FALSE, control = gp_control(threads = 1)
  )
  posterior <- fit$series[[1]]$posterior
  candidates <- posterior$candidates
  weighed <- unique(candidates$noise[candidates$weight > 0.001])
  modes <- do.call(rbind, lapply(weighed, noise_modes, fit = fit))
  modes$weight <- 1 / (1 + 1 / modes$odds)
  lacking <- modes[which(!modes$found & modes$weight > worth / 5), ]
  df <- vapply(seq_len(nrow(lacking)), function(i) {
    mode_df(lacking[i, ], fit, case$data)
  }, 0)
  # As in src/inference/readings.cpp. A fit with a slow curve has turned down
  # the fast ones.
  fast <- function(lengthscale) lengthscale < diff(range(case$data$x)) / 30
  other <- abs(log((df + 10) / (posterior$df + 10))) > log(3) |
    fast(lacking$lengthscale) & !isTRUE(fast(candidates$lengthscale[1]))
  cbind(
    case$about, modes = nrow(modes),
    missed = round(max(0, lacking$weight[!other]), 3),
    other = round(max(0, lacking$weight[other]), 3)
  )
}

arguments <- c(series = 600, cores = 1)
given <- as.integer(commandArgs(trailingOnly = TRUE))
arguments[seq_along(given)] <- given
rows <- parallel::mclapply(
  seq_len(arguments[["series"]]), check_series, mc.cores = arguments[["cores"]]
)
stopifnot(vapply(rows, is.data.frame, NA))
results <- do.call(rbind, rows)
print(results[pmax(results$missed, results$other) > worth, ], row.names = FALSE)
cat(
  "Of", nrow(results), "series,", sum(results$missed > worth),
  "have a missed mode, and", sum(results$other > worth),
  "a mode of another reading.\n"
)
write.csv(results, "inst/bench/results/modes.csv", row.names = FALSE)
