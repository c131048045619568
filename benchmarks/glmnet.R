# Times cv.glmnet: `Rscript glmnet.R FOLDER CORES`. It reads and writes as measure.py does.
suppressPackageStartupMessages(library(glmnet))
arguments <- commandArgs(trailingOnly = TRUE)
floats <- function(name) {
  path <- file.path(arguments[1], name)
  readBin(path, "double", file.size(path) / 8)
}
cores <- as.integer(arguments[2])
doParallel::registerDoParallel(cores = cores)
y <- floats("y")
x <- matrix(floats("x"), nrow = length(y), byrow = TRUE)
work <- function() cv.glmnet(x, y, family = "binomial", foldid = floats("fold") + 1, parallel = cores > 1)
invisible(work())
seconds <- system.time(fit <- work())[["elapsed"]]
status <- if (file.exists("/proc/self/status")) readLines("/proc/self/status") else "VmHWM: NaN kB"
cat(seconds, 1024 * as.numeric(strsplit(grep("VmHWM", status, value = TRUE), "\\s+")[[1]][2]), "\n")
# glmnet gives every fold the grid of all rows, so the two are compared at foldwise's penalty.
chances <- predict(fit, x, s = floats("penalty"), type = "response")
writeBin(as.vector(chances), file.path(arguments[1], "result"))
