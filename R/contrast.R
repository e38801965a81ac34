#' Differences between groups
#'
#' Does one group change faster than another, or one treatment than another?
#'
#' With one group on each side, the answer is the difference of their two
#' independent posteriors, whatever their shapes: the interval and `p.positive`
#' come from a fixed set of draws, or exactly for `method = "eb"`. It speaks of
#' those two groups only.
#'
#' A side with several groups stands for the population that they were drawn
#' from, so the group, not the row, is the unit of replication. The estimate is
#' the difference of the sides' means, and its interval is Welch's t interval on
#' the groups' estimates. If replicates agree by chance more closely than their
#' own fits warrant, the interval from the posteriors alone is the wider, and is
#' given instead.
#'
#' Simultaneous and uniform bands hold over the range that the groups' data
#' share. Their critical value comes from joint draws of the difference; the t
#' interval is widened to the same pointwise tail probability.
#'
#' @inheritParams gp_average
#' @param fit A fit from [gp_deriv()] with one predictor and groups.
#' @param a,b Vectors of values of the group column, with none in common.
#' @param newdata A data frame with the predictor, or a vector of its values. By
#'   default, the values that these groups were observed at, within the range
#'   that they share.
#' @param deriv Whole numbers, the orders: 0 for the curve, 1 for its rate, 2
#'   for its acceleration.
#' @param interval `"pointwise"`, `"simultaneous"`, `"uniform"` or `"none"`, as
#'   in [predict.gp_deriv()].
#' @return A data frame of `a` minus `b`, in the order of `newdata` within each
#'   order: the predictor, `deriv`, `estimate`, `std.error`, `conf.low`,
#'   `conf.high`, `p.positive` and `extrapolated`, which says whether x is
#'   outside the data of any of the groups. If a side has several groups, `df`
#'   gives the degrees of freedom of Welch's interval.
#' @family summaries
#' @examples
#' chicks <- droplevels(subset(ChickWeight, Chick %in% c(1:5, 31:35)))
#' fit <- gp_deriv(weight ~ Time | Chick, chicks)
#'
#' # Two chicks, then two diets with five chicks on each
#' gp_contrast(fit, 35, 1, newdata = c(5, 10, 15))
#' gp_contrast(fit, 31:35, 1:5, newdata = c(5, 10, 15))
#' @export
gp_contrast <- function(fit, a, b, newdata = NULL, deriv = 1,
                        interval = "pointwise", level = 0.95) {
  fit <- check_fit(fit)
  check_summary(fit, 0L, level)
  orders <- check_deriv(fit, deriv)
  check_choice(interval, c("pointwise", whole_curve, "none"), "interval")
  sides <- contrast_sides(fit, a, b)
  x <- if (is.null(newdata)) shared_x(sides) else newdata_x(fit, newdata)
  known <- which(!is.na(x))
  outside <- Reduce(`|`, lapply(do.call(c, sides), is_outside, x = x))
  columns <- lapply(orders, function(order) {
    values <- contrast_columns(fit, sides, x[known], order, interval, level)
    values <- lapply(values, `[`, match(seq_along(x), known))
    values$extrapolated <- outside
    c(order_columns(fit, order, length(x)), values)
  })
  new_table(fit, stack_columns(columns), rep(x, length(orders)), NULL, orders)
}

#' The fitted series on each side of a contrast, named by their positions
#' @param fit A `gp_deriv` fit.
#' @param a,b Any objects, to be checked.
#' @noRd
contrast_sides <- function(fit, a, b) {
  a <- match_groups(fit, a, "a")
  b <- match_groups(fit, b, "b")
  if (any(a %in% b)) {
    abort(
      "`a` and `b` must have no group in common, but both have ",
      found(as.character(fit$group$values[intersect(a, b)])), "."
    )
  }
  series <- stats::setNames(fit$series, seq_along(fit$series))
  list(series[a], series[b])
}

#' The series of some groups, each once
#' @param fit A `gp_deriv` fit.
#' @param groups Any object, to be checked.
#' @param name Character(1), the argument's name.
#' @noRd
match_groups <- function(fit, groups, name) {
  if (is.null(fit$group)) {
    abort(
      quoted(name), " names groups, but the fit has none. Fit them as in ",
      "`y ~ x | group`."
    )
  }
  values <- as.character(fit$group$values)
  if (is.list(groups) && !is.null(names(groups))) {
    groups <- groups_having(fit$group, groups, name)
  }
  if (is.atomic(groups)) {
    groups <- unique(as.character(base_labels(groups, name)))
  }
  index <- if (is.character(groups)) match(groups, values)
  if (length(index) == 0L || anyNA(index)) {
    abort(
      quoted(name), " must hold values of ", quoted(fit$group$label), " (",
      found(values), "), not ",
      found(if (anyNA(index)) groups[is.na(index)] else groups), "."
    )
  }
  unfitted <- setdiff(index, fitted_series(fit))
  if (length(unfitted) > 0L) {
    abort(
      quoted(name), " must hold fitted groups, but ", found(values[unfitted]),
      " could not be fitted. Leave it out; glance(fit) gives the reason."
    )
  }
  index
}

#' The range of x that every series of a contrast covers
#' @param sides List of two lists of series.
#' @noRd
shared_range <- function(sides) {
  ranges <- vapply(do.call(c, sides), series_range, numeric(2L))
  shared <- c(max(ranges[1L, ]), min(ranges[2L, ]))
  if (shared[1L] >= shared[2L]) {
    abort(
      "The data of `a` and `b` share no range of the predictor. To compare ",
      "extrapolations, give `newdata` and use `interval = \"pointwise\"`."
    )
  }
  shared
}

#' The distinct observed x within the shared range
#' @inheritParams shared_range
#' @noRd
shared_x <- function(sides) {
  shared <- shared_range(sides)
  x <- lapply(do.call(c, sides), function(series) series$data$x)
  x <- unlist(x, use.names = FALSE)
  sort(unique(x[x >= shared[1L] & x <= shared[2L]]))
}

#' One order of a contrast, in the user's units
#' @param fit A `gp_deriv` fit.
#' @inheritParams shared_range
#' @param x Numeric vector.
#' @param order Integer(1).
#' @param interval Character(1).
#' @param level Numeric(1).
#' @noRd
contrast_columns <- function(fit, sides, x, order, interval, level) {
  moments <- contrast_moments(fit, sides, x, order)
  estimate <- moments$estimate
  replicated <- sum(lengths(sides)) > 2L
  own <- difference_posterior(fit, sides, x, order, moments, level)
  if (replicated) own <- widen_to_welch(own, moments, level)
  if (interval != "pointwise") {
    own$below <- own$above <- if (interval == "none") {
      NA_real_
    } else {
      contrast_band(fit, sides, moments, order, level, interval == "uniform")
    }
  }
  scale <- per_factor(fit, order)
  c(
    list(
      estimate = scale * estimate,
      std.error = scale * pmax(moments$within, moments$between),
      conf.low = scale * (estimate - own$below),
      conf.high = scale * (estimate + own$above), p.positive = own$p.positive
    ),
    if (replicated) moments["df"]
  )
}

#' A contrast as a weighted sum of series
#'
#' They are in the fit's order, so that swapping the sides mirrors the draws.
#' @inheritParams shared_range
#' @return A list of `members` and `weights`.
#' @noRd
contrast_sum <- function(sides) {
  members <- do.call(c, sides)
  rank <- order(as.integer(names(members)))
  weights <- rep(c(1, -1) / lengths(sides), lengths(sides))
  list(members = members[rank], weights = weights[rank])
}

#' The finest of some series' grids
#' @param members List of series.
#' @inheritParams series_grid
#' @noRd
finest_grid <- function(members, over) {
  grids <- lapply(members, series_grid, over)
  grids[[which.max(lengths(grids))]]
}

#' The posterior of the difference between the sides' means
#' @inheritParams contrast_columns
#' @param moments List, from contrast_moments().
#' @return A list: how far the interval reaches `below` and `above` the
#'   estimate, and `p.positive`.
#' @noRd
difference_posterior <- function(fit, sides, x, order, moments, level) {
  sd <- moments$within
  z <- ifelse(moments$estimate == 0, 0, moments$estimate / sd)
  if (fit$model$method == "eb" || length(x) == 0L) {
    radius <- stats::qnorm((1 + level) / 2) * sd
    return(list(below = radius, above = radius, p.positive = stats::pnorm(z)))
  }
  # The posterior's shape changes slowly, so many x borrow it from a grid.
  total <- contrast_sum(sides)
  anchors <- sort(unique(x))
  grid <- finest_grid(total$members, range(x))
  if (length(grid) < length(anchors)) anchors <- grid
  nearest <- findInterval(x, anchors[-1L] - diff(anchors) / 2) + 1L
  rows <- split(seq_along(x), nearest)
  anchors <- anchors[as.integer(names(rows))]
  blocks <- split(seq_along(anchors), (seq_along(anchors) - 1L) %/% 256L)
  shape <- stack_columns(lapply(blocks, function(block) {
    draws <- standard_differences(fit, sides, anchors[block], order)
    stack_columns(lapply(seq_along(block), function(i) {
      standard_summary(draws[i, ], z[rows[[block[i]]]], level)
    }))
  }))
  shape <- lapply(shape, `[`, order(unlist(rows, use.names = FALSE)))
  list(
    below = -sd * shape$low, above = sd * shape$high,
    p.positive = ifelse(sd > 0, shape$p.positive, stats::pnorm(z))
  )
}

#' Fixed draws of a contrast, less its mean and over its sd; a row for each x
#' @inheritParams contrast_columns
#' @noRd
standard_differences <- function(fit, sides, x, order) {
  total <- contrast_sum(sides)
  moments <- contrast_moments(fit, sides, x, order)
  draws <- visit_draws(
    fit, total$members, new_query(x, order), fixed_draws(length(x)),
    function(draws) list(all = draws), total$weights
  )
  (matrix(draws$all, length(x)) - moments$estimate) /
    pmax(moments$within, .Machine$double.xmin)
}

#' The limits of standardised draws, and how often they exceed minus each z
#' @param draws,z Numeric vectors.
#' @param level Numeric(1).
#' @noRd
standard_summary <- function(draws, z, level) {
  draws <- sort(draws, method = "radix")
  limits <- central_quantiles(draws, level)
  # A draw of exactly zero, as between two straight lines' accelerations, counts
  # as half.
  below <- findInterval(-z, draws) + findInterval(-z, draws, left.open = TRUE)
  list(
    low = rep(limits[2L], length(z)), high = rep(limits[3L], length(z)),
    p.positive = 1 - below / (2 * length(draws))
  )
}

#' The more cautious of a posterior and Welch's t on the groups' estimates
#' @param own List, from difference_posterior().
#' @inheritParams difference_posterior
#' @noRd
widen_to_welch <- function(own, moments, level) {
  radius <- stats::qt((1 + level) / 2, moments$df) * moments$between
  welch <- stats::pt(moments$estimate / moments$between, moments$df)
  welch[moments$estimate == 0] <- 0.5
  doubtful <- abs(welch - 0.5) < abs(own$p.positive - 0.5)
  list(
    below = pmax(own$below, radius), above = pmax(own$above, radius),
    p.positive = ifelse(doubtful, welch, own$p.positive)
  )
}

#' A contrast's estimate and its two standard errors
#' @inheritParams contrast_columns
#' @return A list: `estimate`; `within`, from the posteriors alone; `between`,
#'   from the spread of the groups' estimates, and its Welch-Satterthwaite `df`.
#' @noRd
contrast_moments <- function(fit, sides, x, order) {
  a <- side_moments(fit, sides[[1L]], x, order)
  b <- side_moments(fit, sides[[2L]], x, order)
  between <- a$between + b$between
  df <- 1 / ((a$between / between)^2 / a$df + (b$between / between)^2 / b$df)
  df[between == 0] <- Inf
  list(
    estimate = a$estimate - b$estimate, within = sqrt(a$within + b$within),
    between = sqrt(between), df = df
  )
}

#' The mean of one side's estimates and its two variances
#' @param side List of series.
#' @inheritParams contrast_columns
#' @noRd
side_moments <- function(fit, side, x, order) {
  k <- length(side)
  each <- stack_columns(lapply(unname(side), function(series) {
    series_marginals(fit, series, x, order)
  }))
  estimates <- matrix(each$estimate, ncol = k)
  estimate <- rowMeans(estimates)
  within <- rowMeans(matrix(each$std.error^2, ncol = k)) / k
  spread <- rowMeans((estimates - estimate)^2)
  list(
    estimate = estimate, within = within,
    between = if (k > 1L) spread / (k - 1L) else within,
    df = if (k > 1L) k - 1L else Inf
  )
}

#' The wider of the normal and the t half-widths at one tail probability
#' @param moments List, from contrast_moments().
#' @param z Numeric(1), the normal quantile.
#' @noRd
contrast_radius <- function(moments, z) {
  t <- -stats::qt(stats::pnorm(-z), moments$df)
  pmax(z * moments$within, t * moments$between)
}

#' The half-width of a band that holds over the shared range
#' @inheritParams contrast_columns
#' @inheritParams contrast_radius
#' @param uniform Logical(1), whether the width is fixed.
#' @noRd
contrast_band <- function(fit, sides, moments, order, level, uniform) {
  total <- contrast_sum(sides)
  grid <- finest_grid(total$members, shared_range(sides))
  on_grid <- contrast_moments(fit, sides, grid, order)
  scales <- list(relative = divisor(on_grid$within), fixed = 1)
  rough <- !uniform && is_rough(fit, order)
  critical <- critical_deviation(
    fit, total$members, path_grid(grid, order, rough, total$members),
    on_grid$estimate, scales[seq_len(1L + uniform)], level, total$weights
  )
  if (!uniform) {
    return(contrast_radius(moments, critical[["relative"]]))
  }
  max(critical[["fixed"]], if (length(total$members) > 2L) {
    contrast_radius(on_grid, critical[["relative"]])
  })
}
