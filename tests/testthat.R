library(testthat)
library(gpderiv)

test_check("gpderiv")
