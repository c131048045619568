# Simulated: the outcome follows the first two of the features.
simulated <- function(rows = 60, width = 6, seed = 1) {
  set.seed(seed)
  x <- matrix(rnorm(rows * width), rows, dimnames = list(sprintf("s%03d", seq_len(rows)), paste0("g", seq_len(width))))
  signal <- unname(x[, 1] - x[, 2] + rnorm(rows))
  list(x = x, number = signal, class = factor(ifelse(signal > 0, "yes", "no")))
}

quick <- function(...) fw_cv(..., repeats = 1, checks = FALSE)

reread <- function(object) {
  path <- tempfile(fileext = ".rds")
  saveRDS(object, path)
  readRDS(path)
}

expect_refusal <- function(code, text) testthat::expect_error(code, text, fixed = TRUE, class = "foldwise_error")
