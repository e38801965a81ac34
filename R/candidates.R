# Kernels as lists of candidates, and candidates as the core's specifications.

#' Build a kernel, with a candidate for each combination of values
#' @param family Character(1), the core's name for the kernel.
#' @param title Character(1), its name in output.
#' @param shape Named list, in the core's order, of the values that each shape
#'   parameter takes. NA stands for a default that depends on the data.
#' @param variance The constructor's argument.
#' @param lengthscale The constructor's argument inside a list, or NULL if the
#'   kernel has no length-scale.
#' @param derivatives Function from one candidate's `shape` to how many
#'   derivatives it has.
#' @param surface Logical(1), whether it takes several inputs.
#' @noRd
new_kernel <- function(family, title, shape, variance, lengthscale = NULL,
                       derivatives = function(shape) Inf, surface = FALSE) {
  choices <- c(shape, list(
    variance = limit_choices(variance, "variance"),
    lengthscale = lengthscale_choices(lengthscale)
  ))
  kernel <- lapply(combinations(choices), function(choice) {
    shape <- choice[names(shape)]
    list(
      family = family, shape = shape, variance = choice$variance,
      lengthscale = choice$lengthscale, derivatives = derivatives(shape),
      surface = surface, label = kernel_label(title, shape)
    )
  })
  class(kernel) <- "gp_kernel"
  kernel
}

#' Every way to take one element from each of several vectors
#' @param choices Named list of vectors or lists.
#' @noRd
combinations <- function(choices) {
  counts <- lengths(choices)
  strides <- cumprod(counts) / counts
  lapply(seq_len(prod(counts)) - 1L, function(i) {
    picks <- i %/% strides %% counts + 1L
    for (j in seq_along(picks)) {
      choices[[j]] <- choices[[j]][[picks[j]]]
    }
    choices
  })
}

#' The limits that each candidate puts on a parameter
#' @param value NULL, a numeric vector or a `gp_bounds`.
#' @param name Character(1), the argument's name.
#' @noRd
limit_choices <- function(value, name) {
  if (!is_number(value, several = TRUE)) {
    value <- list(value)
  }
  lapply(value, as_limits, name)
}

#' For each candidate, a list of length-scale limits: none, one for all inputs,
#' or one named for each
#' @inheritParams new_kernel
#' @noRd
lengthscale_choices <- function(lengthscale) {
  if (is.null(lengthscale)) {
    return(list(list()))
  }
  value <- lengthscale[[1L]]
  if (is.null(names(value)) || is.object(value)) {
    lapply(limit_choices(value, "lengthscale"), list)
  } else {
    list(lapply(value, as_limits, "lengthscale"))
  }
}

#' A candidate's name in output, such as "Matern(nu = 2.5)"
#' @param title Character(1).
#' @param shape Named list of the candidate's shape parameters.
#' @noRd
kernel_label <- function(title, shape) {
  shape <- shape[!vapply(shape, anyNA, NA)]
  if (length(shape) == 0L) {
    return(title)
  }
  values <- vapply(shape, paste, "", collapse = " to ")
  paste0(title, "(", paste(names(shape), "=", values, collapse = ", "), ")")
}

#' @export
format.gp_kernel <- function(x, ...) {
  vapply(x, function(candidate) {
    scales <- vapply(candidate$lengthscale, format_limits, "")
    scales <- trimws(paste(names(scales), scales))
    paste0(
      candidate$label, ": variance ", format_limits(candidate$variance),
      if (length(scales) > 0L) paste0("; length-scale ", toString(scales))
    )
  }, "")
}

#' @export
print.gp_kernel <- function(x, ...) print_lines(x, ...)

#' Limits in words
#' @param limits Numeric(2).
#' @noRd
format_limits <- function(limits) {
  if (is_fixed(limits)) {
    format(limits[1L])
  } else if (identical(limits, c(0, Inf))) {
    "from the data"
  } else {
    paste(format(limits[1L]), "to", format(limits[2L]))
  }
}

#' The `kernel` argument as a flat list of candidates
#' @param kernel Any object, to be checked.
#' @noRd
as_candidates <- function(kernel) {
  kernels <- if (is.list(kernel) && !is.object(kernel)) kernel else list(kernel)
  valid <- vapply(kernels, inherits, NA, "gp_kernel")
  if (length(valid) == 0L || !all(valid)) {
    abort(
      "`kernel` must be a kernel such as kernel_matern(), or a list of them, ",
      "not ", found(kernels[!valid][1L][[1L]]), "."
    )
  }
  unlist(kernels, recursive = FALSE, use.names = FALSE)
}

# Built on first use: constructing them is a large part of a small fit's time.
defaults <- new.env(parent = emptyenv())

#' The default candidates
#' @param surface Logical(1), whether there are several inputs.
#' @param with_trend Logical(1), whether a curve may be its trend alone.
#' @noRd
default_candidates <- function(surface, with_trend) {
  key <- if (surface) "surface" else "curve"
  if (is.null(defaults[[key]])) {
    defaults[[key]] <- as_candidates(default_kernels(surface))
    defaults$trend <- unclass(new_kernel("none", "Trend alone", list(), NULL))
  }
  c(defaults[[key]], if (with_trend && !surface) defaults$trend)
}

#' A candidate as the core's kernel specification
#' @param candidate List, an element of a `gp_kernel`.
#' @param inputs Named list of inputs, from new_input().
#' @noRd
kernel_spec <- function(candidate, inputs) {
  if (length(inputs) > 1L && !candidate$surface) {
    abort(
      "`kernel` ", candidate$label, " takes one input, but the formula has ",
      length(inputs), ". Use kernel_matern() or kernel_se() for a surface."
    )
  }
  shape <- candidate$shape
  for (name in names(shape)) {
    if (is.object(shape[[name]])) {
      shape[[name]] <- input_to_numeric(shape[[name]], inputs[[1L]], name)
    }
  }
  list(
    family = candidate$family,
    shape = as.double(unlist(shape, use.names = FALSE)),
    variance = candidate$variance,
    lengthscale = lengthscale_spec(candidate$lengthscale, names(inputs))
  )
}

#' Length-scale limits as one pair for each input
#' @param limits List of limits, from lengthscale_choices().
#' @param labels Character vector, the inputs' names.
#' @noRd
lengthscale_spec <- function(limits, labels) {
  if (is.null(names(limits))) {
    limits <- rep(limits, length(labels))
  } else if (length(limits) == length(labels) &&
               all(labels %in% names(limits))) {
    limits <- limits[labels]
  } else {
    abort(
      "A named `lengthscale` must name each input once (",
      listed(quoted(labels)), "), not ", listed(quoted(names(limits))), "."
    )
  }
  as.double(unlist(limits, use.names = FALSE))
}
