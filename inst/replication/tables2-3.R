# Tables 2 and 3: f' of x sin(x) / 10 on [0, 10], with lambda free. Table 3 adds
# the fully Bayesian fits, marked "(FB)". The paper gives no seeds.

source("inst/replication/models.R")

grid <- seq(0, 10, length.out = 100)
truth <- (sin(grid) + grid * cos(grid)) / 10
prior <- list(sigma2 = prior_inv_gamma(20, 1), lambda = prior_gamma(1, 1000))

results <- run_settings(
  expand.grid(seed = 1:100, sigma = c(0.1, 0.2, 0.3), n = c(100, 500)),
  function(seed, sigma, n) {
    set.seed(seed)
    x <- seq(0, 10, length.out = n)
    data <- data.frame(x, y = x * sin(x) / 10 + sigma * rnorm(n))
    fits <- paper_fits(data, lambda = NULL, boundary = c(0, 10))
    integrated <- kernel_integrated(power = 1.99)
    fits$Integrated <- paper_fit(integrated, data, method = "bayes")
    fits$"Integrated, plug-in" <- paper_fit(integrated, data)

    # The Bayesian Matern fit keeps the order that leave-one-out chose.
    chosen <- gp_hyper(fits$Matern)$kernel[1]
    nu <- orders[match(chosen, paste0("Matern(nu = ", orders, ")"))]
    kernels <- paper_kernels
    kernels$Matern <- kernel_matern(nu, lengthscale = 1)
    bayes <- lapply(kernels, paper_fit, data, method = "bayes", prior = prior)
    names(bayes) <- paste(names(bayes), "(FB)")
    score_fits(c(fits, bayes), grid, truth, 1)
  }
)
store(summarise_rmse(results, c("method", "sigma", "n")), "tables2-3.csv")
