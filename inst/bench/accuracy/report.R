# From scores by repetition to the benchmark's tables.

# A row per method for one case. RMSEs are set against a peer's on the series
# that both fitted: `ratio0` to `ratio2` against gam with k = 40 for f to f'',
# and `ratio_gamm` against gamm for f'.
summarise_case <- function(case, scores) {
  relative <- function(own, peer, column) {
    if (is.null(peer)) return(NA)
    shared <- seq_len(min(nrow(own), nrow(peer)))
    both <- na.omit(cbind(own[shared, column], peer[shared, column]))
    sqrt(sum(both[, 1]) / sum(both[, 2]))
  }
  summarise <- function(own) {
    ratios <- vapply(
      c(ratio0 = "mse0", ratio1 = "mse1", ratio2 = "mse2"), relative, 0,
      own = own, peer = scores[["gam, k = 40"]]
    )
    c(
      reps = nrow(own), failed = sum(is.na(own[, "mse0"])), ratios,
      ratio_gamm = relative(own, scores[["gamm, AR(1)"]], "mse1"),
      colMeans(own[, c(paste0("cover", 0:2), "whole"), drop = FALSE], TRUE)
    )
  }
  data.frame(
    case[c("truth", "kind", "noise", "n", "spacing", "level")],
    method = names(scores), signif(t(sapply(scores, summarise)), 4),
    row.names = NULL
  )
}

geometric_mean <- function(x) exp(mean(log(x), na.rm = TRUE))

# A row for each combination of the columns `by`.
summarise_by <- function(results, by) {
  summarise <- function(rows) {
    smooth <- rows[rows$kind == "smooth", ]
    data.frame(
      rows[1, by, drop = FALSE],
      cases = nrow(rows), fits = sum(rows$reps), failed = sum(rows$failed),
      lapply(rows[c(paste0("ratio", 0:2), "ratio_gamm")], geometric_mean),
      worst1 = max(rows$ratio1, na.rm = TRUE),
      lapply(rows[paste0("cover", 0:2)], mean, na.rm = TRUE),
      least_smooth = if (nrow(smooth) > 0) min(smooth$cover1) else NA,
      whole_smooth = weighted.mean(smooth$whole, smooth$reps)
    )
  }
  groups <- split(results, results[rev(by)], drop = TRUE)
  do.call(rbind, c(lapply(groups, summarise), make.row.names = FALSE))
}

curves <- function(results) results[results$kind %in% c("smooth", "local"), ]

# Each aim of the default fit, beside what was measured.
check_targets <- function(results) {
  own <- results[results$method == "gpderiv", ]
  means <- summarise_by(curves(own), "noise")
  white <- means[means$noise == "white", ]
  ar1 <- means[means$noise == "ar1", ]
  shaped <- own[!own$noise %in% c("white", "ar1", "longmemory"), ]
  shaped <- summarise_by(shaped, c("noise", "n"))
  target <- function(figure, value, low = -Inf, high = Inf) {
    data.frame(figure, value, low, high, met = value >= low & value <= high)
  }
  rbind(
    target("White: RMSE of f' / gam's", white$ratio1, high = 0.65),
    target("White: RMSE of f'' / gam's", white$ratio2, high = 0.7),
    target("White: worst case of f' / gam's", white$worst1, high = 1.3),
    target("AR(1): RMSE of f' / gam's", ar1$ratio1, high = 0.4),
    target("AR(1): RMSE of f' / gamm's", ar1$ratio_gamm, high = 0.8),
    target("White: pointwise coverage", white$cover1, 0.93, 0.98),
    target("AR(1): pointwise coverage", ar1$cover1, 0.93, 0.98),
    target("White: lowest coverage, smooth", white$least_smooth, 0.85),
    target("AR(1): lowest coverage, smooth", ar1$least_smooth, 0.85),
    target("White: simultaneous coverage, smooth", white$whole_smooth, 0.9),
    target("AR(1): simultaneous coverage, smooth", ar1$whole_smooth, 0.9),
    target(
      "Long memory: pointwise coverage",
      means$cover1[means$noise == "longmemory"], 0.9
    ),
    target(
      "AR(1), no trend: false alarms",
      1 - own$whole[own$kind == "alarm"], high = 0.07
    ),
    target(
      "Smooth noise: worst RMSE of f' / gam's",
      max(shaped$ratio1[shaped$noise != "walk"]), high = 0.5
    ),
    target("Smooth noise or a walk: least coverage", min(shaped$cover1), 0.9),
    target(
      "Fits that warn of their residuals",
      sum(own$warned) / sum(own$reps), high = 0.01
    ),
    target("Failed fits", sum(own$failed), high = 0)
  )
}

print_report <- function(results) {
  show <- function(title, table) {
    cat("\n", title, "\n", sep = "")
    print(table, digits = 3, row.names = FALSE)
  }
  own <- results[results$method == "gpderiv", names(results) != "method"]
  worst <- function(rows, badness) head(rows[order(-badness), ], 6)
  white <- curves(own[own$noise == "white", ])
  ar1 <- curves(own[own$noise == "ar1", ])
  smooth <- own[own$kind == "smooth", ]
  show("By size", summarise_by(curves(own), c("noise", "n")))
  trending <- own[own$kind != "alarm", ]
  show("By truth", summarise_by(trending, c("noise", "truth")))
  show("Worst f' against gam, white noise", worst(white, white$ratio1))
  show("Worst f' against gamm", worst(ar1, ar1$ratio_gamm))
  show("Lowest coverage of f', smooth truths", worst(smooth, -smooth$cover1))
  show("Targets", check_targets(results))
}
