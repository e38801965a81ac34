# Simulates every case and scores the peers on it: about 20 minutes on one core.
# Finished cases are kept, so an interrupted run carries on. From the sources:
#   GPDERIV_CACHE=<directory> Rscript inst/bench/accuracy/peers.R [half]
# [half] is "tuning" or "held-out"; the default is both.

source("inst/bench/accuracy/design.R")
source("inst/bench/accuracy/methods.R")

cache <- Sys.getenv("GPDERIV_CACHE")
if (!nzchar(cache)) stop("Set GPDERIV_CACHE to a directory for the results.")
dir.create(cache, showWarnings = FALSE, recursive = TRUE)

# The costly peers get the first few of a case's series, and only gam gets those
# with smooth noise. gamm runs only where its noise model is true. At n = 2,000
# one fit takes it ten seconds on even x, and minutes on uneven x, which is left
# out.
peer_reps <- function(peer, case) {
  if (peer == "gam, k = 40") return(case$series)
  shaped <- !case$noise %in% c("white", "ar1", "longmemory")
  if (any(case$half == "tuning", case$kind == "alarm", shaped)) return(0)
  if (peer != "gamm, AR(1)") {
    return(if (startsWith(peer, "gam")) 10 else case$series)
  }
  if (case$noise != "ar1" || case$kind == "straight") return(0)
  if (case$n < 2000) 20 else 2 * (case$spacing == "even")
}

cases <- list_cases()
halves <- commandArgs(trailingOnly = TRUE)
for (i in which(cases$half %in% halves | length(halves) == 0)) {
  file <- file.path(cache, paste0(i, ".rds"))
  if (file.exists(file)) next
  data <- simulate_case(cases[i, ])
  reps <- vapply(names(peers), peer_reps, 0, case = cases[i, ])
  scores <- Map(score_method, peers[reps > 0], list(data), reps[reps > 0])
  saveRDS(list(data = data, scores = scores), file, compress = FALSE)
}
