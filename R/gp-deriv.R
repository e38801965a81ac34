#' Estimate a curve and its derivatives
#'
#' Fits `y = f(x) + noise` with a Gaussian-process prior on `f`. One fit gives
#' the curve, its rate and higher derivatives, each with credible bands. The
#' default needs no tuning and does not depend on the units of `x` or `y`: it
#' averages over kernels, their parameters and models of correlated noise.
#'
#' # Predictors and units
#'
#' A predictor may be numeric, a `Date`, a `POSIXct` or a `difftime`, and comes
#' back in that class. Rows may be unsorted, unevenly spaced and tied.
#' Estimation needs at least 3 distinct values of x, and 3 more rows than there
#' are trend and `adjust` coefficients.
#'
#' Other packages' classes are read by their own rules, in every argument that
#' takes data or a value of x, and refused elsewhere:
#'
#' * A `units` predictor comes back in its unit, to which `newdata`, `per` and
#'   ranges of x are converted. A response may be in `units` or a `difftime`,
#'   and `se` is converted to its unit.
#' * lubridate's durations and periods, and `hms`, are a `difftime` in seconds.
#' * `yearmon` and `yearqtr` are years, and come back in their class.
#' * `integer64` is a number; as a group, it is text if it has over 15 digits.
#' * `haven_labelled` is its codes, with `NA` for those declared missing.
#'
#' Rates over plain numbers are "per unit of age", say, unless the column is
#' named after a unit, as `year` is.
#'
#' With a transformed predictor such as `log(x)` or `scale(x)`, derivatives are
#' with respect to the transformed value, and tables and ranges of x are on that
#' scale. Only `newdata` holds the original `x`, which goes through the
#' transformation as it was at the fit.
#'
#' A `ts` is fitted against a predictor named `time`, which is in years if the
#' series is monthly or quarterly or starts between 1000 and 3000. If it has a
#' frequency, and at least two cycles and 8 values, its season (up to six
#' harmonics) is the default `adjust`. A `zoo` or `xts` series is fitted against
#' its index in the same way; one indexed by dates or date-times has no default
#' season.
#'
#' A cycle that the sampling aliases exactly looks like a slower one, and no
#' band can show that.
#'
#' # Counts, proportions and log links
#'
#' With a `family`, `f` is on the scale of its link, and so are the rates and
#' every summary. Under a log link the rate is relative growth, for
#' [doubling_time()] and [percent_change()]. `predict(type = "response")` and
#' `plot(type = "response")` give the scale of y.
#'
#' | `family` | Response | `f` | Where `noise` acts |
#' |---|---|---|---|
#' | `poisson()` | Counts | log mean | On the link |
#' | `binomial()` | `cbind(successes, failures)` | log odds | On the link |
#' | `binomial()` | 0 or 1, logical, or a factor | log odds | None by default |
#' | `gaussian("log")` | Readings of any sign | log mean | On y |
#'
#' A factor has two levels, of which the first is failure. `offset()` terms in
#' the formula add to the link and stay out of `f`, so with
#' `offset(log(population))`, `f` is the log of a rate per head.
#'
#' For counts, the noise is overdispersion, which may be correlated in time, and
#' `noise = "none"` leaves pure Poisson or binomial variation. As in a mixed
#' model, `f` describes a row whose noise is zero: the mean count is
#' `exp(sigma2 / 2)` times `exp(f)`. Counts take no `se`. `gaussian("log")`
#' takes `se` on the scale of y, and no `lambda`, `sigma2` or `prior`.
#'
#' Zeros are data. Where there is nothing else, or readings are lost in their
#' noise, the data bound the curve from above only: read the upper limit, as the
#' estimate, the lower limit and the rate come from the prior.
#'
#' # Groups
#'
#' `y ~ x | group` fits each group as if it were alone. Each has a status, which
#' [glance()] shows: `"ok"`, `"constant"` (y has one value), `"empty"`, or
#' `"failed: "` and the reason. A failed group gives a warning and `NA` results,
#' and stops no other. If you have set a parallel [future::plan()] and have the
#' future.apply package, groups run on its workers, with identical results.
#'
#' `y ~ x | a + b` has a group for each combination that occurs, and tables keep
#' both columns. Where an argument picks groups, as in [gp_contrast()], give
#' names such as `"low:2"`, values such as `list(a = "low")`, or a data frame of
#' combinations.
#'
#' # Subjects
#'
#' With `subject`, `f` is the curve of a population, and each subject departs
#' from it by a level, a slope and a smooth deviation. Their sizes are shared,
#' so each subject is shrunk towards the population, and one row is enough to
#' count. With `y ~ x | group` each group is a population of its own subjects,
#' for [gp_contrast()] to compare.
#'
#' Results describe the population. For the subjects' own, put their column in
#' `newdata`, or use `subjects = TRUE` in a summary. [fitted()] and
#' [residuals()] are the subjects', and [summary()] gives the spread between
#' them.
#'
#' Each row has its own white noise, `sigma2`. Any other `noise` is what all
#' subjects share at the same x, as neighbouring gauges share the weather, and
#' it stays out of the curve. It is weighed where subjects are mostly seen at
#' the same x. A subject's own slow noise is part of its deviation.
#'
#' Visits may be missing for reasons that earlier visits show, as when the
#' lowest drop out. With a `family`, `f` is the curve of the median subject.
#' `subject` takes no `lambda` or `prior`, and finds no steps: give `breaks`.
#'
#' # Parameters
#'
#' The prior covariance is `variance` times the kernel. `sigma2` is the variance
#' of the estimated noise, white plus correlated, without `se`. Liu and Li's
#' `lambda` is `sigma2 / (n * variance)`, so at most two of the three can be
#' fixed, and a ridge penalty is `n * lambda`. [gpderiv-method] has the default
#' priors and the limits of each solver.
#'
#' @param formula A formula: `y ~ x`, `y ~ x | group` or `y ~ x | a + b` for a
#'   fit to each group, or `z ~ x1 + x2` for a surface. With a `family` it may
#'   have `offset()` terms. A `ts`, `zoo` or `xts` series may stand for formula
#'   and data.
#' @param data A data frame or list. Variables that it lacks are looked up where
#'   the formula was written.
#' @param ... Must be empty, so that every later argument is named in full.
#' @param family As in [glm()], a family, its function or its name:
#'   `gaussian()`, `gaussian("log")`, `poisson()` or `binomial()`.
#' @param kernel A [kernel][kernels] or a list of candidates. `NULL` is a set of
#'   kernels that all have at least two derivatives.
#' @param trend The polynomial mean, which has a flat prior and is part of `f`:
#'   `"linear"`, `"constant"`, `"quadratic"` or `"none"`.
#' @param noise A string. `"auto"` weighs all the models below that suit the
#'   call, and is `"white"` for a surface. `"none"` interpolates, except counts.
#'   `"white"` is independent noise, to which the others add:
#'   * `"ar1"`: a continuous-time AR(1) process.
#'   * `"longmemory"`: a sum of those that follows a power law.
#'   * `"wandering"`: a drift like a random walk.
#'   * `"smooth"`: a smooth process with a short memory, as from a filtered
#'     sensor.
#'   * `"oscillating"`: a cycle that loses its phase.
#'   * `"se_ar1"`: no variance, but AR(1) correlation between the errors that
#'     `se` describes.
#'   * `"shared"`: with `subject`, white noise that all share at the same x.
#' @param se The known one-sigma error of each row, or one for all, looked up in
#'   `data`. Its square adds to the variance of the estimated noise.
#' @param x_se The known one-sigma error of each x, or one for all, looked up in
#'   `data`: numbers in the unit of x (days for dates, seconds for date-times),
#'   or a duration. The errors are taken to be independent, and small beside the
#'   curve's features: each adds `(f'(x) * x_se)^2` to its row's variance.
#' @param adjust A one-sided formula of terms that are fitted jointly and left
#'   out of `f`: [harmonics()], covariates, factors, and steps such as
#'   `I(year > 1989)`. `~ 0` turns off the season of a `ts`.
#' @param subject `NULL`, or a vector looked up in `data`: the subject or site
#'   that each row was measured on. Its name may be quoted.
#' @param cutoff `NULL`, or a period: a number in the unit of x, or for times a
#'   duration or a word as in [harmonics()]. Variation much slower than it is
#'   the curve, and much faster is noise, so `noise = "auto"` then leaves out
#'   `"longmemory"` and `"wandering"`. `NULL` lets the data decide.
#' @param adapt A character vector, the departures from the plain model that are
#'   weighed: `"smoothness"` that varies along x, `"outliers"`, a `"variance"`
#'   of the noise that varies along x, and `"steps"`. `TRUE` is all and `FALSE`
#'   none; a surface takes only `"outliers"`. `NULL` is all, unless the method
#'   is `"eb"`, the fit interpolates, or the call fixes, bounds or gives a prior
#'   for a parameter. [gp_events()] lists the outliers and steps.
#' @param breaks `NULL`, or values of x, in its class, where `f` and its
#'   derivatives may jump. The jumps are part of `f`, unlike a step in `adjust`.
#'   `breaks` and `cutoff` need one predictor, and Matern or squared-exponential
#'   kernels.
#' @param method `"bayes"` averages over candidates and hyperparameters. `"eb"`
#'   (empirical Bayes) plugs in the best.
#' @param select How `"eb"` picks among candidates: by `"evidence"`, the
#'   marginal likelihood, or by `"loo"`, the leave-one-out error.
#' @param lambda,sigma2 `NULL` estimates the parameter, a number fixes it, and
#'   [bounds()] limits the search.
#' @param prior `NULL`, or for `"bayes"` a list of [priors] named `sigma2` or
#'   `lambda`.
#' @param per The unit of x that rates are given in. A number is a multiple of
#'   x's own unit, such as `100` for per century when x is in years. For times
#'   it may be a duration or a word from `"millisecond"` to `"century"`, as
#'   listed in [harmonics()]; a `"year"` is 365.25 days. Dates default to days
#'   and date-times to seconds. For a surface, values may be named by input.
#' @param subset,na.action Which rows to use, and a function for those with
#'   missing values, as in [lm()].
#' @param control Numerical settings, from [gp_control()].
#' @return An object of class `gp_deriv`. It is plain data, which can be saved
#'   or sent to another process. Read it with [predict()][predict.gp_deriv()],
#'   [plot()][plot.gp_deriv()], [gp_average()], [gp_periods()], [gp_peak()],
#'   [gp_hyper()] and the usual [model methods][gp_deriv-methods].
#' @references Liu, Z. and Li, M. (2022). Optimal plug-in Gaussian processes for
#'   modelling derivatives. \doi{10.48550/arXiv.2210.11626}
#' @examples
#' # The growth of carbon dioxide at Mauna Loa, with its season set aside
#' fit <- gp_deriv(co2)
#' fit
#' predict(fit, c(1960, 1980, 1995), deriv = 1)
#'
#' # A fit to each tree, with rates per year from ages in days
#' trees <- gp_deriv(circumference ~ age | Tree, Orange, per = 365.25)
#' predict(trees, 700, deriv = 1)
#'
#' # The growth of a population of pines, and the rate of one of them
#' pines <- gp_deriv(height ~ age, Loblolly, subject = Seed)
#' predict(pines, c(5, 20), deriv = 1)
#' predict(pines, data.frame(age = 20, Seed = 305), deriv = 1)
#'
#' # Counts: the percentage change each year in great discoveries
#' inventions <- gp_deriv(discoveries, family = poisson)
#' percent_change(predict(inventions, c(1870, 1940), deriv = 1))
#' @export
gp_deriv <- function(formula, data = NULL, ..., family = "gaussian",
                     kernel = NULL, trend = "linear", noise = "auto",
                     se = NULL, x_se = NULL, adjust = NULL, subject = NULL,
                     cutoff = NULL, adapt = NULL, breaks = NULL,
                     method = "bayes", select = "evidence", lambda = NULL,
                     sigma2 = NULL, prior = NULL, per = NULL, subset = NULL,
                     na.action = getOption("na.action"), # nolint: object_name.
                     control = gp_control()) {
  check_no_dots(...)
  source <- read_source(
    formula, substitute(formula), data, parent.frame(), read_family(family)
  )
  adjust <- read_adjust(if (is.null(adjust)) source$season else adjust)
  columns <- list(
    se = substitute(se), x_se = substitute(x_se),
    subject = subject_term(substitute(subject))
  )
  frame <- model_frame(source, columns, adjust, substitute(subset))
  fit <- new_fit(match.call(), source, frame, adjust, per)
  fit[c("kernels", "model")] <- new_model(fit, list(
    kernel = kernel, trend = trend, noise = noise, cutoff = cutoff,
    adapt = adapt, breaks = breaks, likelihood = source$likelihood,
    method = method, select = select, lambda = lambda, sigma2 = sigma2,
    prior = prior, control = control
  ))
  fit$trend <- trend
  fit$control <- unclass(control)
  complete_fit(fit, drop_missing(frame, na.action))
}
