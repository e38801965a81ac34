library(gpderiv)
gmsl <- subset(stevedata::sealevels, !is.na(adjlev))
gmsl <- data.frame(year = gmsl$year + 0.5, mm = 25.4 * gmsl$adjlev)

fit <- gp_deriv(mm ~ year, gmsl)
predict(fit, c(1900, 1950, 2010), deriv = 1) # the rate, in mm per year
ggplot2::ggsave("sea-level.png", autoplot(fit), width = 7, height = 4.5)
