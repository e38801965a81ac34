library(gpderiv)
gmsl <- subset(stevedata::sealevels, !is.na(adjlev))
gmsl <- data.frame(year = gmsl$year + 0.5, level = 25.4 * gmsl$adjlev)

fit <- gp_deriv(level ~ year, gmsl)
predict(fit, c(1900, 1950, 2010), deriv = 1) # the rate, in mm per year
figure <- autoplot(fit, unit = "mm")
ggplot2::ggsave("sea-level.png", figure, width = 7, height = 4.5, dpi = 120)
