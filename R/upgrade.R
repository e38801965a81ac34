# Fits saved in an earlier format, rewritten in the present one without being
# fitted again.

#' A fit of format 1 in format 2
#' @param fit A `gp_deriv` fit. If it is damaged, this may fail.
#' @noRd
upgrade_fit <- function(fit) {
  fit$model[c("cutoff", "breaks", "likelihood", "adapt")] <-
    list(NA_real_, numeric(), "", character())
  none <- function(...) Map(function(name) numeric(), c(...))
  for (i in fitted_series(fit)) {
    old <- fit$series[[i]]$posterior
    fit$series[[i]]$posterior <- c(
      old[c(
        "candidates", "screened", "df", "resolution", "centre", "span", "place",
        "model"
      )],
      list(
        other_cutoff = NA_real_, finest = old$resolution,
        events = none("is_step", "at", "row", "size", "probability"),
        adaptation = c(
          none("knots", "log_scales", "outliers", "y", "known", "scale"),
          stride = 1
        ),
        supports = lapply(old$supports, function(support) {
          c(support[c("x", "values", "weight", "known")], list(
            scale = numeric(), steps = numeric(), breaks = numeric(),
            offset = old$offset, unit = old$unit, folded = support$frozen == 1L
          ))
        })
      ),
      lapply(
        old[c("components", "optima")], name_parameters, length(old$span),
        length(old$offset)
      )
    )
  }
  fit$format <- 2L
  fit
}

#' Components of format 1, which were columns of numbers, as named parameters
#'
#' A column held the kernel and the support (from 0), the weight, the degrees of
#' freedom, the curve's variance, the white variance, the number of AR(1) terms,
#' six variances and six time scales for those, the length-scales, the
#' coefficients, and the root of their covariance.
#' @param columns Numeric matrix.
#' @param inputs,p Integer(1), the numbers of inputs and of coefficients.
#' @noRd
name_parameters <- function(columns, inputs, p) {
  count <- ncol(columns)
  rows <- function(after, n) columns[after + seq_len(n), , drop = FALSE]
  matrices <- function(after, width) {
    values <- rows(after, p * width)
    lapply(seq_len(count), function(i) matrix(values[, i], p, width))
  }
  used <- outer(1:6, columns[7L, ], `<=`)
  list(
    kernel = columns[1L, ] + 1, support = columns[2L, ] + 1,
    weight = columns[3L, ], dof = columns[4L, ],
    curve = list(
      variance = columns[5L, ], lengthscale = rows(19L, inputs),
      warp = rep(list(numeric()), count)
    ),
    white = list(variance = columns[6L, ]),
    loading = numeric(count),
    blocks = list(
      component = as.double(col(used)[used]), order = rep(1, sum(used)),
      variance = rows(7L, 6L)[used], timescale = rows(13L, 6L)[used],
      period = rep(Inf, sum(used))
    ),
    coefficients = matrices(19L + inputs, 1L),
    root = matrices(19L + inputs + p, p)
  )
}
