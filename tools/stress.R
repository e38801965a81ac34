# Random fits with hostile scales and spacings, on the installed package. They
# run in a worker process, so that a crash or a hang is reported with its seed.
# Usage: Rscript tools/stress.R [number of fits = 10000] [first seed = 1]
arguments <- c(10000, 1)
given <- as.integer(commandArgs(trailingOnly = TRUE))
arguments[seq_along(given)] <- given
seeds <- seq(arguments[2], length.out = arguments[1])
patience_seconds <- 60

start_worker <- function() {
  worker <- callr::r_session$new(wait_timeout = 1000 * patience_seconds)
  worker$run(function() is.list(source("tools/stress-case.R")))
  worker
}

#' What went wrong with a seed, or `NA`. A worker that hangs is ended.
#' @param worker A `callr::r_session`.
#' @param seed An integer.
try_seed <- function(worker, seed) {
  worker$call(function(seed) get("stress_case")(seed), list(seed))
  if (worker$poll_process(1000 * patience_seconds) == "timeout") {
    worker$kill()
    return("hang")
  }
  reply <- worker$read()
  if (is.null(reply$error)) reply$result else paste("crash:", reply$error)
}

worker <- start_worker()
failed <- 0
for (seed in seeds) {
  if (!worker$is_alive()) worker <- start_worker()
  problem <- try_seed(worker, seed)
  if (!is.na(problem)) {
    failed <- failed + 1
    cat("seed ", seed, ": ", gsub("\n", " ", problem), "\n", sep = "")
  }
}
cat(length(seeds) - failed, "passed,", failed, "failed\n")
quit(status = as.integer(failed > 0))
