# Where a curve jumps: at the steps that were found and the breaks given.

#' The places where one order of a series' curve may jump
#'
#' A step moves the curve alone, and a break every order.
#' @param series List, a fitted series.
#' @param order Integer(1).
#' @return A list: increasing `at`, `is_step`, and the places `before` and
#'   `after` each, which are as near as rounding allows.
#' @noRd
series_jumps <- function(series, order = 0L) {
  support <- series$posterior$supports[[1L]]
  steps <- if (order[1L] == 0L) support$steps
  shift <- series$posterior$place[1L]
  places <- c(steps, support$breaks, numeric())
  rank <- order(places)
  at <- places[rank] + shift
  margin <- 4 * .Machine$double.eps * (abs(at) + abs(shift) + abs(at - shift)) +
    .Machine$double.eps * series$posterior$span[1L]
  list(
    at = at, is_step = rank <= length(steps), before = at - margin,
    after = at + margin
  )
}

#' The jumps that lie strictly inside any of some windows
#' @param jumps List, from series_jumps().
#' @param from,to Numeric vectors, the windows' ends.
#' @noRd
jumps_within <- function(jumps, from, to) {
  inside <- outer(jumps$before, from, `>`) & outer(jumps$after, to, `<`)
  lapply(jumps, `[`, rowSums(inside) > 0L)
}

#' How many jumps lie at or before each x
#' @param x Numeric vector.
#' @inheritParams jumps_within
#' @noRd
segment_of <- function(x, jumps) findInterval(x, jumps$at)

#' Whether each x is so near a jump that it might be on either side
#' @inheritParams segment_of
#' @noRd
is_on_jump <- function(x, jumps) {
  findInterval(x, jumps$before, left.open = TRUE) > findInterval(x, jumps$after)
}

#' A window, with an end that lies on a jump moved to the window's side of it
#' @param ends Numeric(2).
#' @inheritParams jumps_within
#' @noRd
inside_ends <- function(ends, jumps) {
  from <- max(ends[1L], jumps$after[jumps$before <= ends[1L]])
  to <- min(ends[2L], jumps$before[jumps$after >= ends[2L]])
  if (from < to) c(from, to) else ends
}

#' A grid with a point on each side of every jump that it spans
#' @param grid Increasing numeric vector.
#' @inheritParams jumps_within
#' @noRd
straddle <- function(grid, jumps) {
  if (length(jumps$at) == 0L) {
    return(grid)
  }
  ends <- inside_ends(range(grid), jumps)
  within <- jumps_within(jumps, ends[1L], ends[2L])
  inner <- grid[grid > ends[1L] & grid < ends[2L] & !is_on_jump(grid, jumps)]
  sort(unique(c(ends, inner, within$before, within$after)))
}

#' A rule for the curve that would be left if its jumps were closed up
#'
#' A jump of size d in order j at a adds d (x - a)^j / j! to the curve beyond a.
#' So the rule's value for that term is taken off, with d written as the
#' difference between the two sides.
#' @param rule List of `x`, `deriv` and `weight`.
#' @param order Integer(1): jumps in the orders below it are closed.
#' @inheritParams jumps_within
#' @noRd
close_jumps <- function(rule, order, jumps) {
  closed <- expand.grid(k = seq_along(jumps$at), j = seq_len(order) - 1L)
  corrections <- Map(function(k, j) {
    beyond <- rule$x > jumps$at[k] & rule$deriv <= j
    power <- j - rule$deriv[beyond]
    term <- (rule$x[beyond] - jumps$at[k])^power / factorial(power)
    list(
      x = c(jumps$before[k], jumps$after[k]), deriv = c(j, j),
      weight = c(1, -1) * sum(rule$weight[beyond] * term)
    )
  }, closed$k, closed$j)
  stack_columns(c(list(rule), corrections))
}

#' What a table says if its windows hold jumps, or NULL
#' @param fit A `gp_deriv` fit.
#' @param windows Function from a fitted series to a list of `from` and `to`.
#' @param order Integer(1), the order that the table describes.
#' @noRd
jump_note <- function(fit, windows, order) {
  fitted <- fitted_series(fit)
  held <- lapply(fit$series[fitted], function(series) {
    jumps <- series_jumps(series)
    if (length(jumps$at) == 0L) {
      return(jumps)
    }
    ends <- windows(series)
    jumps_within(jumps, ends$from, ends$to)
  })
  holding <- fitted[lengths(lapply(held, `[[`, "at")) > 0L]
  if (length(holding) == 0L) {
    return(NULL)
  }
  jumps <- stack_columns(held)
  kinds <- c("a break", "a step")[jumps$is_step + 1L]
  what <- if (is.null(fit$group)) {
    places <- place_text(jumps$at, fit$series[[1L]], fit$inputs[[1L]])
    listed(paste(kinds, "at", places))
  } else {
    paste(listed(unique(kinds), "or"), in_groups(fit, holding))
  }
  paste0(
    "The window holds ", what, ". ",
    if (order == 0L) "The curve jumps there." else "Rates leave the jump out."
  )
}

#' The `windows` of jump_note() for a summary that takes `over`
#' @param over NULL or numeric(2).
#' @noRd
over_windows <- function(over) {
  function(series) {
    ends <- series_window(series, over)
    list(from = ends[1L], to = ends[2L])
  }
}
