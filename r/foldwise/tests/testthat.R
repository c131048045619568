library(testthat)
library(foldwise)

test_check("foldwise")
