#' @keywords internal
#' @useDynLib gpderiv, .registration = TRUE
#' @importFrom Rcpp sourceCpp
"_PACKAGE"
