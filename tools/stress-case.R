# One random, hostile fit for each seed. To look at a failure, source this file
# and call check_case() on random_case() of its seed.
library(gpderiv)

#' One element of a vector or list
#' @param options A vector or list.
#' @param prob A numeric vector of relative chances, or `NULL`.
pick <- function(options, prob = NULL) {
  options[[sample.int(length(options), 1, prob = prob)]]
}

# Each takes the number of rows, and gives x in about [0, 1].
spacings <- list(
  even = function(n) seq(0, 1, length.out = n),
  uniform = function(n) runif(n),
  tied = function(n) rep_len(runif(max(4, n %/% 10)), n),
  near_ties = function(n) rep_len(runif(max(4, n %/% 3)), n) + 1e-12 * runif(n),
  gap = function(n) 1e-3 * runif(n) + seq_len(n) %% 2,
  clusters = function(n) rep_len(runif(5), n) + rnorm(n, sd = 1e-4),
  decades = function(n) 10^runif(n, -6, 0),
  outlier = function(n) c(1e-5 * runif(n - 1), 1)
)

# Each takes x in about [0, 1].
truths <- list(
  flat = function(x) 0 * x,
  line = function(x) 2 * x,
  parabola = function(x) x^2,
  growth = function(x) exp(5 * x),
  wave = function(x) sin(7 * x),
  fast = function(x) sin(400 * x),
  step = function(x) as.numeric(x > 0.5),
  spike = function(x) exp(-(200 * (x - 0.4))^2)
)

# Each takes the number of rows.
noises <- list(
  normal = function(n) rnorm(n),
  heavy = function(n) rt(n, df = 1.5),
  correlated = function(n) c(stats::filter(rnorm(n), 0.9, "recursive")),
  walk = function(n) cumsum(rnorm(n)),
  rounded = function(n) round(rnorm(n, sd = 0.4)),
  filtered = function(n) c(arima.sim(list(ma = choose(12, 1:12)), n)) / 1600,
  ringing = function(n) c(arima.sim(list(ar = c(1.6, -0.9)), n)) / 4,
  growing = function(n) rnorm(n) * 30^(seq_len(n) / n - 1)
)

# Each takes the number of rows, and is in units of the noise.
blemishes <- list(
  none = function(n) 0,
  outliers = function(n) {
    rows <- sample.int(n, ceiling(n / pick(c(10, 1000))))
    replace(numeric(n), rows, rnorm(length(rows)) * 10^runif(1, 1, 6))
  },
  steps = function(n) {
    cumsum(replace(numeric(n), sample.int(n, 2), rnorm(2) * 10^runif(1, 1, 4)))
  }
)

#' A kernel, the highest order to ask of it, and the most rows to give it
random_kernel <- function() {
  nu <- pick(c(1.5, 2.5, 4.5, 9.5))
  order <- pick(2:5)
  pick(list(
    list(kernel = NULL, order = 2, rows = 20000),
    list(kernel = kernel_matern(nu), order = min(nu - 0.5, 3), rows = 20000),
    list(kernel = kernel_sobolev(order), order = order - 1, rows = 20000),
    list(kernel = kernel_se(), order = 3, rows = 200),
    list(kernel = kernel_matern(pick(c(2.2, 3, 7))), order = 2, rows = 60),
    list(kernel = kernel_poly(pick(2:4)), order = 2, rows = 100),
    list(kernel = kernel_bspline(pick(1:6)), order = 2, rows = 100),
    list(kernel = kernel_integrated(), order = 1, rows = 60)
  ), prob = c(6, 3, 2, 2, 1, 1, 1, 1))
}

#' A series in hostile units, with its rows shuffled
#' @param n A number, the count of rows.
random_series <- function(n) {
  shape <- list(
    spacing = pick(names(spacings)), truth = pick(names(truths)),
    noise = pick(names(noises)), sd = pick(c(0, 1e-9, 1e-4, 0.1, 0.1, 1, 100)),
    blemish = pick(names(blemishes), c(3, 1, 1))
  )
  u <- sort(spacings[[shape$spacing]](n))
  y <- truths[[shape$truth]](u) + shape$sd *
    (noises[[shape$noise]](n) + blemishes[[shape$blemish]](n))
  x_unit <- pick(c(-1, 1)) * 10^pick(c(0, runif(1, -12, 12)))
  y_unit <- 10^pick(c(0, runif(1, -12, 12)))
  data <- data.frame(
    x = x_unit * (u + pick(c(0, 0, 2000, 1e6))),
    y = y_unit * (y + pick(c(0, 0, 1e6))),
    error = y_unit * max(shape$sd, 1e-6) * 10^runif(n, -2, 1),
    covariate = rnorm(n) * 10^runif(1, -6, 6)
  )
  data$x_error <- abs(x_unit) * 10^runif(1, -6, -1) * runif(n)
  link <- pick(c(-3, 0, 2, 9)) + pmin(pmax(y, -6), 6)
  data$exposure <- 10^runif(n, -1, 1)
  data$count <- rpois(n, data$exposure * exp(link))
  data$trials <- pick(c(1, 5, 1000))
  data$successes <- rbinom(n, data$trials, plogis(link))
  data$reading <- y_unit * (exp(link) + rnorm(n, sd = 0.1 * mean(exp(link))))
  data$id <- sample.int(max(2, n %/% pick(c(2, 6, 50))), n, replace = TRUE)
  data$batch <- factor(sample.int(max(2, min(n %/% 12, 80)), n, replace = TRUE))
  data$site <- rep_len(c("north", "south"), n)
  data$dose <- rep_len(c(1, 1, 2, 2), n)
  list(data = data[sample.int(n), ], shape = shape)
}

# The left side, and any offset, of each family's formula.
responses <- list(
  gaussian = list(formula = y ~ x),
  poisson = list(formula = count ~ x + offset(log(exposure)), family = poisson),
  binomial = list(
    formula = cbind(successes, trials - successes) ~ x, family = binomial
  ),
  log = list(formula = reading ~ x, family = gaussian("log"))
)

#' Settings with random `subject` and `x_se`, and none that these or the family
#' cannot take
#' @param settings A list of arguments of `gp_deriv()`.
#' @param response A name from `responses`.
random_structure <- function(settings, response) {
  if (response != "gaussian") settings[c("se", "lambda")] <- NULL
  if (runif(1) < 0.15) {
    settings[c("subject", "lambda")] <- list(quote(id), NULL)
    settings$noise <- pick(c("auto", "white"))
    if (is.character(settings$adapt)) settings$adapt <- "outliers"
  }
  if (runif(1) < 0.1) settings$x_se <- quote(x_error)
  if (is.null(settings[["se"]]) && settings$noise == "se_ar1") {
    settings$noise <- "auto"
  }
  settings
}

#' Random `adapt`, `cutoff` and `breaks`, where the model can take them
#' @param x A numeric vector, the input.
#' @param method A string, as in `gp_deriv()`.
#' @param kernel A kernel, or `NULL`.
random_departures <- function(x, method, kernel) {
  stationary <- is.null(kernel) || grepl("^(Matern|SE)", format(kernel))
  some <- sample(c("smoothness", "outliers", "variance", "steps"), pick(1:3))
  Filter(Negate(is.null), list(
    adapt = if (method == "bayes") pick(list(NULL, TRUE, FALSE, some)),
    cutoff = if (stationary && runif(1) < 0.25) {
      diff(range(x)) * 10^runif(1, -4, 1)
    },
    breaks = if (stationary && runif(1) < 0.25) {
      quantile(x, runif(pick(1:2)), names = FALSE, type = pick(c(1, 7)))
    }
  ))
}

#' A formula, perhaps with groups if there are rows enough for each
#' @param formula A formula.
#' @param n A number, the count of rows.
random_groups <- function(formula, n) {
  if (n >= 60 && runif(1) < 0.15) {
    groups <- pick(list(quote(site), quote(site + dose)))
    formula[[3]] <- call("|", formula[[3]], groups)
  }
  formula
}

#' Random arguments of `gp_deriv()` that any model can take
#' @param n A number, the count of rows.
random_settings <- function(n) {
  settings <- list(
    trend = pick(c("linear", "constant", "quadratic", "none"), c(4, 1, 1, 1)),
    noise = pick(
      c(
        "auto", "white", "ar1", "longmemory", "smooth", "oscillating",
        "wandering", "se_ar1"
      ),
      c(6, 4, rep(1, 6))
    ),
    method = pick(c("bayes", "eb"))
  )
  if (settings$method == "eb") settings$select <- pick(c("evidence", "loo"))
  if (runif(1) < 0.2 || settings$noise == "se_ar1") settings$se <- quote(error)
  if (runif(1) < 0.2) settings$adjust <- ~covariate
  if (n >= 60 && n <= 3000 && runif(1) < 0.04) settings$adjust <- ~batch
  if (runif(1) < 0.1) settings$per <- 10^runif(1, -3, 3)
  if (runif(1) < 0.1) settings$lambda <- 10^runif(1, -10, 2)
  settings
}

#' The arguments of a fit, the orders to predict, and a line describing them
#' @param seed An integer.
random_case <- function(seed) {
  set.seed(seed)
  kernel <- random_kernel()
  n <- min(kernel$rows, round(7 * 3000^(runif(1)^2)))
  series <- random_series(n)
  settings <- random_settings(n)
  surface <- is.null(kernel$kernel) && n <= 100 && runif(1) < 0.15
  response <- pick(names(responses), c(9, 1, 1, 1))
  if (surface) {
    settings[c("noise", "adjust")] <- list("white", NULL)
  } else {
    settings <- random_structure(response = response, c(
      settings, random_departures(series$data$x, settings$method, kernel$kernel)
    ))
  }
  formula <- random_groups(
    if (surface) y ~ x + covariate else responses[[response]]$formula, n
  )
  described <- c(formula = formula, n = n, series$shape, settings)
  settings$kernel <- kernel$kernel
  settings$family <- if (!surface) responses[[response]]$family
  list(
    arguments = c(list(formula, series$data), settings),
    orders = if (surface) c(x = 1, covariate = 1) else 0:kernel$order,
    label = toString(c(
      paste0(names(described), "=", described),
      if (!is.null(kernel$kernel)) sub(":.*", "", format(kernel$kernel))
    ))
  )
}

#' Whether every number in a table is finite
#' @param table A data frame.
is_finite <- function(table) {
  all(is.finite(unlist(Filter(is.numeric, as.list(table)))))
}

#' Stop unless the summaries of a series are finite
#' @param fit A `gp_deriv` fit with one input.
#' @param ends A numeric vector, the range of that input.
check_summaries <- function(fit, ends) {
  window <- function() ends[1] + diff(ends) * sort(runif(2, -0.1, 1.1))
  subjects <- length(fit$subject$values) %in% 1:8 && runif(1) < 0.5
  mean_rate <- gp_average(
    fit, ends[1], ends[2], versus = if (runif(1) < 0.3) window(),
    weighting = pick(c("even", "regression"), c(4, 1)), subjects = subjects
  )
  stopifnot("the mean rate is not finite" = is_finite(mean_rate))
  # These cost more than the fit, so only some cases have them, and fewer where
  # a far x makes the grid as long as it can be.
  vast <- diff(ends) > 500 * fit$series[[1]]$posterior$finest
  if (runif(1) > if (vast) 0.005 else 0.1) return(invisible())
  over <- if (runif(1) < 0.5) window()
  groups <- as.character(fit$group$values)
  band <- predict(fit, ends, deriv = 1, interval = "simultaneous", over = over)
  own <- gp_summarise(
    fit, function(draw) c(top = max(draw$rate)), over, subjects = subjects,
    versus = if (length(groups) > 0 && !subjects) groups[1]
  )
  stopifnot(
    "a summary is not finite" = is_finite(own),
    "a summary is outside its interval" =
      own$conf.low <= own$estimate & own$estimate <= own$conf.high,
    "a simultaneous band is not finite" = is_finite(band),
    "the peak is not finite" =
      is_finite(gp_peak(fit, over = over, subjects = subjects)),
    "a turn is missing" =
      !is.na(gp_turns(fit, over = over, subjects = subjects)),
    "a contrast is not finite" = length(groups) == 0 ||
      is_finite(gp_contrast(fit, groups[1], groups[-1], ends)[1:7])
  )
}

#' Fit a case, and stop unless every answer is finite and ordered
#' @param case A list from `random_case()`.
check_case <- function(case) {
  fit <- do.call(gp_deriv, case$arguments)
  x <- case$arguments[[2]]$x
  at <- c(x[1:3], min(x) + diff(range(x)) * c(-3, 0, 0.31, 0.5, 1, 1.2))
  new <- data.frame(x = at, covariate = 0, exposure = 1)
  if (!is.null(case$arguments$subject) && runif(1) < 0.5) {
    labels <- c("id", "site", "dose")
    new[labels] <- case$arguments[[2]][1, labels]
  }
  bands <- predict(fit, new, deriv = case$orders)
  events <- gp_events(fit)
  stopifnot(
    "an event is not finite" = is.finite(c(events$at, events$size)),
    "an event is in no row" = events$row %in% seq_along(x),
    "an event is unlikely" = abs(events$probability - 0.75) <= 0.25,
    "a prediction is not finite" = is_finite(bands),
    "a value of y is missing" =
      !anyNA(predict(fit, new[1:3, ], type = "response")),
    "a standard error is negative" = bands$std.error >= 0,
    "an interval is reversed" = bands$conf.low <= bands$conf.high,
    "a probability is outside [0, 1]" = abs(bands$p.positive - 0.5) <= 0.5,
    "a variance is negative" = diag(gp_cov(fit, new, case$orders)) >= 0,
    "a draw is not finite" = is.finite(gp_draws(fit, new, case$orders, n = 3)),
    "a residual is not finite" = is.finite(residuals(fit)),
    "a hyperparameter is NaN" = !unlist(rapply(gp_hyper(fit), is.nan)),
    "print() shows NaN" = !grepl("NaN", utils::capture.output(fit))
  )
  if (is.null(names(case$orders))) check_summaries(fit, range(x))
}

# The refusals that some of these designs deserve.
explained <- paste(
  "The trend's term .* is constant or collinear", "This model needs at least",
  "looks like a missing-value code", "too small to square", "`breaks` must",
  "`subject` needs at least 2", "`adjust` term .* is collinear",
  "With `subject`, the noise is so small", "fitted without `x_se`",
  sep = "|"
)

#' What went wrong with a seed, or `NA`
#'
#' A warning counts as a failure, unless it says that the model does not suit
#' the data, as a random one often does not.
#' @param seed An integer.
stress_case <- function(seed) {
  case <- random_case(seed)
  describe <- function(condition) {
    message <- conditionMessage(condition)
    # Random breaks can leave too few distinct x between them for a trend.
    crowded <- !is.null(case$arguments$breaks) && grepl("cannot tell", message)
    if (crowded || grepl(explained, message)) return(NA_character_)
    paste0(message, " [", case$label, "]")
  }
  tryCatch(
    {
      suppressWarnings(check_case(case), classes = "gpderiv_contradiction")
      NA_character_
    },
    error = describe, warning = describe
  )
}
