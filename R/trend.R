# The polynomial trend: its monomials, in the core's order, and whether they
# and the `adjust` columns can be told apart.

#' The powers of each input (columns) in each monomial (rows, named)
#' @param labels Character vector, the inputs' names.
#' @param degree Integer(1), from -1 (no trend) to 2.
#' @noRd
trend_powers <- function(labels, degree) {
  linear <- diag(length(labels))
  pairs <- which(lower.tri(linear, diag = TRUE), arr.ind = TRUE)
  first <- pairs[, 2L]
  second <- pairs[, 1L]
  powers <- rbind(0, linear, linear[first, , drop = FALSE] + linear[second, ])
  rownames(powers) <- c("(Intercept)", labels, ifelse(
    first == second,
    paste0(labels[first], "^2"), paste0(labels[first], ":", labels[second])
  ))
  powers[rowSums(powers) <= degree, , drop = FALSE]
}

#' The matrix that takes coefficients of monomials in (x - centre) / span to
#' those of monomials in x, by the binomial theorem
#' @param powers Matrix, from trend_powers().
#' @param centre,span Numeric, one for each input.
#' @noRd
uncentre_trend <- function(powers, centre, span) {
  factors <- lapply(seq_along(centre), function(j) {
    outer(powers[, j], powers[, j], function(to, from) {
      choose(from, to) * (-centre[j])^pmax(from - to, 0) / span[j]^from
    })
  })
  Reduce(`*`, factors)
}

#' The trend's columns, with each input scaled to the unit interval
#' @param x Numeric vector, or matrix with a column for each input.
#' @inheritParams uncentre_trend
#' @noRd
trend_matrix <- function(x, powers) {
  basis <- matrix(1, NROW(x), nrow(powers))
  colnames(basis) <- rownames(powers)
  for (j in seq_len(NCOL(x))) {
    u <- input_column(j, x)
    u <- (u - min(u)) / max(max(u) - min(u), .Machine$double.xmin)
    for (i in which(powers[, j] > 0)) {
      basis[, i] <- basis[, i] * u^powers[i, j]
    }
  }
  basis
}

#' Refuse a column that those before it explain
#'
#' A Cholesky factorisation of the cross-products, a column at a time: the pivot
#' is the share of a column's square that the earlier columns leave.
#' @param data List, the core's data.
#' @inheritParams uncentre_trend
#' @param cyclic Character vector, the labels of terms that are harmonics. Their
#'   size is known, so that one the sampling misses counts as zero.
#' @noRd
check_collinear <- function(data, powers, cyclic) {
  trend <- trend_matrix(data$x, powers)
  adjust <- if (is.null(data$adjust)) trend[, 0L] else data$adjust
  mixed <- crossprod(trend, adjust)
  gram <- rbind(
    cbind(crossprod(trend), mixed), cbind(t(mixed), cpp_gram(adjust))
  )
  labels <- c(colnames(trend), colnames(adjust))
  size <- pmax(diag(gram), .Machine$double.xmin)
  size[sub("(cos|sin)[0-9][^)]*$", "", labels) %in% cyclic] <- nrow(trend) / 2
  gram <- gram / tcrossprod(sqrt(size))
  root <- diag(length(labels))
  for (j in seq_along(labels)) {
    explained <- backsolve(root, gram[, j] * (seq_along(labels) < j),
                           k = j, transpose = TRUE)[-j]
    pivot <- gram[j, j] - sum(explained^2)
    if (pivot < 1e-11) {
      weights <- backsolve(root, c(explained, 0), k = j)
      abort_collinear(labels, j, which(abs(weights) > 1e-4), ncol(trend))
    }
    root[seq_len(j), j] <- c(explained, sqrt(pivot))
  }
}

#' Name a redundant column and those that explain it
#' @param labels Character vector, the names of the trend's columns and then
#'   those of `adjust`.
#' @param j Integer(1), the redundant column.
#' @param partners Integer vector, the columns that explain it.
#' @param n_trend Integer(1), how many columns the trend has.
#' @noRd
abort_collinear <- function(labels, j, partners, n_trend) {
  if (j <= n_trend) {
    abort(
      "The trend's term ", quoted(labels[j]), " is constant or collinear with ",
      "its other terms. Drop a redundant input, or lower `trend`."
    )
  }
  with <- c(
    if (any(partners <= n_trend)) "the trend",
    if (any(partners > n_trend)) quoted(labels[partners[partners > n_trend]])
  )
  abort(
    "`adjust` term ", quoted(labels[j]),
    if (length(with) > 0L) {
      paste(" is collinear with", listed(with))
    } else {
      " does not vary over the rows"
    },
    ", so its effect cannot be estimated. Drop it, or lower `k` if it is a ",
    "harmonic."
  )
}
