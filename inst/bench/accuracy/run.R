# Scores the installed gpderiv on one half of the benchmark, against the scores
# that peers.R left in GPDERIV_CACHE. From the sources:
#   Rscript inst/bench/accuracy/run.R <half> [repetitions] [cores] [arguments]
# <half> is "tuning" or "held-out". [arguments] is R code for a list of further
# arguments of gp_deriv(), such as 'list(method = "eb")'. A held-out run without
# them is stored in inst/bench/results/. R_LIBS chooses the library.

library(gpderiv)
source("inst/bench/accuracy/design.R")
source("inst/bench/accuracy/methods.R")
source("inst/bench/accuracy/report.R")

given <- commandArgs(trailingOnly = TRUE)
settings <- replace(c("tuning", "100", "1", "list()"), seq_along(given), given)
half <- match.arg(settings[1], c("tuning", "held-out"))
reps <- as.integer(settings[2])
extra <- eval(str2lang(settings[4]))

cases <- list_cases()
cases <- cases[cases$half == half, ]
cases$reps <- pmin(cases$series, reps * ifelse(cases$kind == "alarm", 20, 1))

rows <- parallel::mclapply(
  split(cases, cases$case),
  function(case) {
    file <- file.path(Sys.getenv("GPDERIV_CACHE"), paste0(case$case, ".rds"))
    cached <- readRDS(file)
    long <- case$noise == "longmemory"
    method <- gpderiv_method(
      replace(if (long) list(noise = case$noise) else list(), names(extra),
              extra),
      simultaneous = !long && case$kind %in% c("smooth", "alarm")
    )
    warned <- 0
    own <- withCallingHandlers(
      score_method(method, cached$data, case$reps),
      gpderiv_contradiction = function(condition) warned <<- warned + 1
    )
    table <- summarise_case(case, c(list(gpderiv = own), cached$scores))
    cbind(table, warned = ifelse(table$method == "gpderiv", warned, NA))
  },
  mc.cores = as.integer(settings[3])
)
stopifnot(vapply(rows, is.data.frame, TRUE))
results <- do.call(rbind, rows)

options(width = 150)
print_report(results)

if (half == "held-out" && length(extra) == 0) {
  store <- function(table, name) {
    write.csv(table, file.path("inst/bench/results", name), row.names = FALSE)
  }
  straight <- results[results$kind == "straight", ]
  by <- c("noise", "method")
  store(results, "accuracy-cases.csv")
  store(check_targets(results), "accuracy-targets.csv")
  store(summarise_by(curves(results), by), "accuracy-curves.csv")
  store(summarise_by(straight, by), "accuracy-straight.csv")
}
