# The families: how a row's value arises from f. Each is an entry here, and a
# file in the core's model/likelihoods that registers the same name.

# An entry's functions take the `mean` of y and the `rows`, a list with each
# row's `trials` or the `sd` of its additive noise. A binomial y is a count of
# successes, and its mean is that of one trial.
families <- list(
  poisson_log = list(
    family = "poisson", link = "log", call = quote(poisson()), counts = TRUE,
    check = function(y, label, rows) check_counts(y, label, rows),
    empirical = function(data) log(data$y + 0.5),
    draw = function(mean, rows) stats::rpois(length(mean), mean),
    cdf = function(y, mean, rows) stats::ppois(y, mean),
    quantile = function(p, mean, rows) stats::qpois(p, mean)
  ),
  binomial_logit = list(
    family = "binomial", link = "logit", call = quote(binomial()),
    counts = TRUE,
    check = function(y, label, rows) check_successes(y, label, rows),
    empirical = function(data) {
      stats::qlogis((data$y + 0.5) / (trials_of(data) + 1))
    },
    draw = function(mean, rows) stats::rbinom(length(mean), rows$trials, mean),
    cdf = function(y, mean, rows) stats::pbinom(y, rows$trials, mean),
    quantile = function(p, mean, rows) stats::qbinom(p, rows$trials, mean)
  ),
  gaussian_log = list(
    family = "gaussian", link = "log", call = quote(gaussian("log")),
    counts = FALSE,
    check = function(y, label, rows) check_some_positive(y, label),
    empirical = function(data) log(replace(data$y, data$y <= 0, NA)),
    cdf = function(y, mean, rows) stats::pnorm(y, mean, rows$sd),
    quantile = function(p, mean, rows) stats::qnorm(p, mean, rows$sd)
  )
)

#' The core's name for a family, which is "" for plain Gaussian data
#' @param family Any object, to be checked.
#' @noRd
read_family <- function(family) {
  if (is.function(family)) {
    family <- tryCatch(family(), error = function(e) family)
  }
  if (is.character(family) && length(family) == 1L) {
    name <- family
    link <- NULL
  } else if (inherits(family, "family")) {
    name <- family$family
    link <- family$link
  } else {
    abort(
      "`family` must be a family such as poisson(), its function or its name, ",
      "not ", found(family), "."
    )
  }
  known <- c(list(list(
    family = "gaussian", link = "identity", call = quote(gaussian())
  )), families)
  for (i in seq_along(known)) {
    if (identical(known[[i]]$family, name) && all(known[[i]]$link == link)) {
      return(names(known)[i])
    }
  }
  abort_family(known, name, link)
}

#' Refuse a family or link by name
#' @param known List, the families that can be fitted.
#' @param name Character(1), the family given.
#' @param link NULL or character(1), its link.
#' @noRd
abort_family <- function(known, name, link) {
  abort(
    "`family` must be ",
    listed(vapply(known, function(one) deparse1(one$call), ""), "or"),
    ", not ", found(name), if (!is.null(link)) paste(" with link", found(link)),
    ".",
    if (grepl("^quasi.|^neg|^nb$", name, ignore.case = TRUE)) {
      " poisson() and binomial() already allow for overdispersion."
    }
  )
}

#' A model's entry in `families`, or NULL for plain Gaussian data
#' @param model List with the core's `likelihood`: a model, or a source.
#' @noRd
family_of <- function(model) families[[model$likelihood]]

#' Whether y is counts, whose noise is overdispersion on the scale of the link
#' @inheritParams family_of
#' @noRd
has_counts <- function(model) isTRUE(family_of(model)$counts)

#' Whether y is successes among trials
#' @inheritParams family_of
#' @noRd
has_trials <- function(model) identical(family_of(model)$family, "binomial")

#' A model's family as it is written in a call
#' @inheritParams family_of
#' @noRd
family_text <- function(model) deparse1(family_of(model)$call)

#' The trials of each row, or 1 for all
#' @param data List, the core's data or rows from read_newdata().
#' @noRd
trials_of <- function(data) if (is.null(data$trials)) 1 else data$trials

#' The offset of each row, or 0 for all
#' @inheritParams trials_of
#' @noRd
offset_of <- function(data) if (is.null(data$offset)) 0 else data$offset

#' Each row's own estimate of f plus the `adjust` terms, or NA if it has none.
#' Counts gain half an event, so that zeros have a place.
#' @inheritParams family_of
#' @param data List, the core's data.
#' @noRd
linked_y <- function(model, data) {
  family <- family_of(model)
  if (is.null(family)) data$y else family$empirical(data) - offset_of(data)
}

#' A binomial response as numbers. As in glm(), a factor's first level is
#' failure.
#' @param values Any object.
#' @param label Character(1), the response's name.
#' @noRd
as_successes <- function(values, label) {
  if (is.factor(values)) {
    if (nlevels(values) > 2L) {
      abort(
        quoted(label), " must have two levels, but has ", found(levels(values)),
        ". Say which are successes, as in I(y == ", found(levels(values)[2L]),
        ") ~ x."
      )
    }
    return(as.integer(values) - 1L)
  }
  if (is.logical(values)) values + 0L else values
}

#' Refuse counts that are negative or fractional
#' @param y Numeric vector or matrix.
#' @inheritParams check_rows
#' @noRd
check_counts <- function(y, label, rows) {
  check_rows(y < 0, y, label, "a count of zero or more", rows)
  check_rows(!is_whole(y), y, label, "a whole number", rows, paste(
    "For a rate, give the count and add offset(log(exposure)) to the formula;",
    "for an amount, use family = gaussian(\"log\")."
  ))
}

#' Whether numbers are whole, but for rounding errors such as that of 0.07 * 100
#' @inheritParams check_counts
#' @noRd
is_whole <- function(y) abs(y - round(y)) <= 1e-7

#' Refuse a binomial response that is not 0 or 1, or successes and failures
#' @inheritParams check_counts
#' @noRd
check_successes <- function(y, label, rows) {
  advice <- "Give counts or proportions as cbind(successes, failures)."
  if (!is.matrix(y)) {
    return(check_rows(y != 0 & y != 1, y, label, "0 or 1", rows, advice))
  }
  excess <- which(y[, 2L] < 0)
  if (length(excess) > 0L) {
    abort(
      quoted(label), " has more successes than trials in ",
      listed_rows(if (is.null(rows)) excess else rows[excess]),
      ": its second column, the failures, is negative."
    )
  }
  check_rows(y < 0, y, label, "counts of zero or more", rows)
  check_rows(!is_whole(y), y, label, "whole numbers", rows)
  if (all(y == 0)) {
    abort(quoted(label), " has no trials: it is 0 in every row.")
  }
}

#' Refuse readings that no positive curve could have given
#' @inheritParams check_counts
#' @noRd
check_some_positive <- function(y, label) {
  if (max(y) <= 0) {
    abort(
      "family = gaussian(\"log\") fits a positive curve, but ", quoted(label),
      " is never above zero. Change its sign, or leave out `family`."
    )
  }
}

#' What to do about a logarithm that is undefined in some rows, or NULL
#' @param fit The fit so far.
#' @param y Numeric vector, the response.
#' @noRd
log_advice <- function(fit, y) {
  if (is.null(fit$outcome) && !is.na(fit$log_base) && !anyNA(y)) {
    paste(
      "Zeros are data: fit the response itself, with family = poisson() for",
      "counts or family = gaussian(\"log\") for readings."
    )
  }
}

#' The terms of the sum that a call takes the logarithm of, or NULL
#' @inheritParams calls
#' @noRd
logged_summands <- function(expr) {
  if (calls(expr, "log1p")) {
    list(logged_term(expr), 1)
  } else if (calls(expr, logarithms) && calls(logged_term(expr), "+")) {
    as.list(logged_term(expr))[-1L]
  }
}

#' Warn of log(y + 1) and log1p(y) where they distort the rate
#'
#' Adding c shrinks the relative rate by y / (y + c). That matters once it takes
#' a tenth off the rate in a tenth of the rows.
#' @param source List, from read_source().
#' @noRd
warn_shifted_log <- function(source) {
  distortion <- 0.1
  response <- source$parts$response
  terms <- logged_summands(response)
  values <- lapply(terms, evaluate_term, source$data, source$env)
  values <- values[order(-lengths(values))]
  if (length(values) != 2L || !is_number(values[[2L]]) ||
        !is.numeric(values[[1L]]) || is.object(values[[1L]])) {
    return(invisible())
  }
  y <- values[[1L]][is.finite(values[[1L]])]
  shrunk <- values[[2L]] / (y + values[[2L]]) >= distortion
  if (all(y >= 0 & is_whole(y)) && isTRUE(mean(shrunk) >= distortion)) {
    warning(
      quoted(label_of(response)), " understates the growth or decline of ",
      "small counts. Fit the counts themselves, with family = poisson().",
      call. = FALSE
    )
  }
}
