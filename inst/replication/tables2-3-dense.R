# Tables 2 and 3 again, on the same seeds, in plain R without the package. Where
# the package and the paper differ, this says which of them the formulae give.

source("tests/testthat/helper-dense-kernels.R")

grid <- cbind(seq(0, 10, length.out = 100))
truth <- (sin(grid) + grid * cos(grid)) / 10
lambdas <- 10^seq(-9, 1, 0.02)

kernels <- list(
  Matern = lapply(seq(2, 10, 0.5), dense_matern, lengthscale = 1),
  SE = list(dense_se(sqrt(1 / 2))),
  Sobolev = list(dense_sobolev(2, 0, 1)),
  "B-splines" = lapply(1:10, dense_bspline, boundary = c(0, 10))
)

# Every seed shares x, and so the eigenvectors of the kernel matrix, in which
# A = K + n lambda I is diagonal. A column of `y` is a seed's data.
dense_scores <- function(kernel, x, y, lambdas) {
  n <- nrow(x)
  spectrum <- eigen(kernel(x, x, 0, 0), symmetric = TRUE)
  vectors <- spectrum$vectors
  rotated <- crossprod(vectors, y)
  inverse <- 1 / outer(spectrum$values, n * lambdas, "+")
  half_log_det <- colSums(log(sweep(inverse, 2, n * lambdas, "*"))) / 2
  squares <- n * lambdas * crossprod(inverse, rotated^2)
  cross <- kernel(grid, x, 1, 0) %*% vectors
  rmse <- function(inverse) {
    sqrt(colMeans((cross %*% (inverse * rotated) - c(truth))^2))
  }

  best <- inverse[, apply(half_log_det - n / 2 * log(squares), 2, which.max)]
  residuals <- vectors %*% (best * rotated) / vectors^2 %*% best

  # The inverse-gamma(20, 1) prior on sigma2 integrates out in closed form.
  log_weights <- half_log_det - (20 + n / 2) * log(1 + squares / 2) +
    dgamma(lambdas, 1, 1000, log = TRUE) + log(lambdas)
  weights <- exp(sweep(log_weights, 2, apply(log_weights, 2, max)))
  data.frame(
    seed = seq_len(ncol(y)), loo = colMeans(residuals^2), eb = rmse(best),
    fb = rmse(inverse %*% proportions(rbind(weights), 2))
  )
}

best_by_loo <- function(scores) {
  scores <- do.call(rbind, scores)
  scores <- scores[order(scores$seed, scores$loo), ]
  scores[!duplicated(scores$seed), ]
}

results <- NULL
for (n in c(100, 500)) for (sigma in c(0.1, 0.2, 0.3)) {
  x <- cbind(seq(0, 10, length.out = n))
  y <- sapply(1:100, function(seed) {
    set.seed(seed)
    x * sin(x) / 10 + sigma * rnorm(n)
  })
  scores <- Map(
    function(family, lambdas) {
      best_by_loo(lapply(family, dense_scores, x, y, lambdas))
    },
    kernels, list(lambdas, lambdas, lambdas, 1 / n)
  )
  bayes <- sapply(scores[1:3], function(score) mean(score$fb))
  scores$CV <- best_by_loo(scores[1:3])
  results <- rbind(results, data.frame(
    method = c(names(scores), paste(names(bayes), "(FB)")), sigma, n,
    dense = signif(c(sapply(scores, function(score) mean(score$eb)), bayes), 4)
  ))
}
write.csv(
  results, "inst/replication/results/tables2-3-dense.csv", row.names = FALSE
)
