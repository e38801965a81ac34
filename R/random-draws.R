# Random draws of a curve, in memory that grows only as the result does.

#' Refuse a matrix of draws that is too large
#' @param rows,n Numeric(1), its size.
#' @noRd
check_draws_fit <- function(rows, n) {
  gigabytes <- 8e-9 * rows * n
  if (gigabytes > 4) {
    abort(
      counted(n, "draw"), " of ", counted(rows, "value"), " would take ",
      signif(gigabytes, 2L), " GB, and the limit is 4. Ask for fewer draws or ",
      "fewer rows at a time."
    )
  }
}

#' Draws at a query's sites, with R's generator
#' @param series List, a fitted series.
#' @param query List, from new_query().
#' @param n Integer(1).
#' @return A matrix of sites by draws.
#' @noRd
random_draws <- function(series, query, n) {
  draw <- function(query) cpp_draws(series$posterior, query, n, NA_integer_, 1L)
  grid <- interpolation_grid(series, query$x)
  if (is.null(grid)) {
    return(draw(query))
  }
  orders <- unique(query$deriv)
  terms <- length(colnames(query$adjust))
  # Further sites at the first node show each draw's adjust coefficients.
  nodes <- new_query(grid, orders)
  size <- length(nodes$x)
  drawn <- draw(list(
    x = c(nodes$x, rep(grid[1L], terms)),
    deriv = c(nodes$deriv, integer(terms)),
    adjust = if (terms > 0L) rbind(matrix(0, size, terms), diag(terms))
  ))
  draws <- if (terms > 0L) {
    raised <- drawn[-seq_len(size), , drop = FALSE]
    query$adjust %*% sweep(raised, 2L, drawn[1L, ])
  } else {
    matrix(0, length(query$x), n)
  }
  jumps <- series_jumps(series)
  pieces <- function(sites) segment_of(sites$x, jumps) * 32L + sites$deriv
  asked <- pieces(query)
  given <- pieces(nodes)
  for (own in split(seq_len(size), given)) {
    at <- which(asked == given[own[1L]])
    for (j in seq_len(n)) {
      curve <- stats::splinefun(nodes$x[own], drawn[own, j], ties = "ordered")
      draws[at, j] <- draws[at, j] + curve(query$x[at])
    }
  }
  draws
}

#' A grid from which a draw at very many x can be interpolated, or NULL
#'
#' With 100 points to each length that the fit resolves, even the roughest
#' derivative loses only a few thousandths of its variance between them.
#' @inheritParams random_draws
#' @param x Numeric vector or matrix.
#' @noRd
interpolation_grid <- function(series, x) {
  posterior <- series$posterior
  if (is.matrix(x) || length(x) <= 2e4 || length(posterior$focus) > 0L) {
    return(NULL)
  }
  ends <- c(min(x), max(x))
  steps <- max(100 * diff(ends) / posterior$finest, 2000)
  if (ends[1L] < ends[2L] && steps < length(x) / 4) {
    straddle(seq(ends[1L], ends[2L], length.out = steps), series_jumps(series))
  }
}
