# The speed benchmark's data, and how a method is timed and scored on them.

grid <- seq(0, 1, length.out = 200)

shapes <- list(
  smooth = quote(sin(7 * x) + x^2),
  fast = quote(sin(60 * x + 20 * x^2)),
  sharp = quote(sin(7 * x) + x^2 + 3 * exp(-((x - 0.37) / 0.02)^2))
)

# Each makes y of the curve, the noise and x.
responses <- list(
  plain = function(curve, noise, x) curve + noise,
  outliers = function(curve, noise, x) {
    bad <- runif(length(x)) < 0.02
    curve + noise + bad * sign(noise) * runif(length(x), 2, 8)
  },
  growing = function(curve, noise, x) curve + noise * 10^(x - 0.7),
  counts = function(curve, noise, x) {
    rnbinom(length(x), size = 10, mu = exp(1.5 + curve))
  }
)

#' A noisy series on [0, 1], with the true rate on the grid as an attribute
#' @param n Numeric(1).
#' @param spacing "even", "uneven" or "unsorted".
#' @param shape A name from `shapes`.
#' @param rho Numeric(1), the correlation between neighbouring rows' noise.
#' @param response A name from `responses`.
make_series <- function(n, spacing = "uneven", shape = "smooth", rho = 0,
                        response = "plain") {
  x <- switch(spacing,
    even = seq(0, 1, length.out = n),
    # runif() alone has 32 bits, and FastGaSP refuses the ties that they give.
    uneven = sort(runif(n) + runif(n) / 2^32),
    unsorted = runif(n)
  )
  noise <- rnorm(n, sd = 0.3 * sqrt(1 - rho^2))
  if (rho > 0) noise <- c(stats::filter(noise, rho, "recursive"))
  structure(
    data.frame(x, y = responses[[response]](eval(shapes[[shape]]), noise, x)),
    rate = eval(D(shapes[[shape]], "x"), list(x = grid))
  )
}

#' The median time of a call, repeated for about a third of a second
#' @param call Function of no arguments.
#' @return A list: `seconds`, and the call's `value`.
timed <- function(call) {
  times <- numeric()
  gc()
  while (sum(times) < 0.3) {
    start <- Sys.time()
    value <- call()
    times <- c(times, as.double(Sys.time() - start, units = "secs"))
  }
  list(seconds = median(times), value = value)
}

#' Run methods side by side on fresh series
#' @param case Character(1), a label.
#' @param methods Named list of functions of the data. Each returns f' on the
#'   grid, or a list with its own `seconds`.
#' @param n,... Arguments of make_series().
#' @param series Integer(1), how many series to average over.
#' @return A row for each method, with its mean time and the RMSE of its f'.
race <- function(case, methods, n, ..., series = 2) {
  scores <- sapply(seq_len(series), simplify = "array", function(i) {
    data <- make_series(n, ...)
    vapply(methods, function(method) {
      run <- timed(function() method(data))
      if (is.list(run$value)) return(c(run$value$seconds, NA))
      c(run$seconds, mean((run$value - attr(data, "rate"))^2))
    }, numeric(2))
  })
  means <- apply(scores, 1:2, mean)
  data.frame(
    case, n, method = names(methods), seconds = means[1, ],
    rmse = sqrt(means[2, ]), row.names = NULL
  )
}
