# Installs gpderiv and the sea-level data, prints the rate of rise and writes
# sea-level.png. Usage: Rscript tools/quickstart.R
source("tools/setup.R")
install_dependencies("stevedata")
install_checkout()
source("inst/examples/sea-level.R", print.eval = TRUE)
message("The plot is in ", normalizePath("sea-level.png"))
