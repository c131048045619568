# Times the peers in R: `Rscript peers.R WORKLOAD FOLDER CORES`. It reads and writes as measure.py does.
arguments <- commandArgs(trailingOnly = TRUE)
floats <- function(name) {
  path <- file.path(arguments[2], name)
  readBin(path, "double", file.size(path) / 8)
}
cores <- as.integer(arguments[3])
if (endsWith(arguments[1], "lasso")) doParallel::registerDoParallel(cores = cores)
y <- floats("y")
x <- matrix(floats("x"), nrow = length(y), byrow = TRUE)
colnames(x) <- paste0("x", seq_len(ncol(x)))
times <- survival::Surv(abs(y), y > 0)
tuned <- function(...) glmnet::cv.glmnet(x, ..., foldid = floats("fold") + 1, parallel = cores > 1)

# A workload returns a function that gives its result, which is not timed. glmnet gives every fold the grid of
# all rows, so the lassos are compared at foldwise's penalty.
work <- switch(arguments[1],
  "lasso" = function() {
    fit <- tuned(y, family = "binomial")
    function() predict(fit, x, s = floats("penalty"), type = "response")
  },
  "cox lasso" = function() {
    fit <- tuned(times, family = "cox", cox.ties = "breslow")
    function() scale(predict(fit, x, s = floats("penalty")), scale = FALSE)
  },
  "combat" = function() {
    batch <- (seq_along(y) - 1) %/% 50
    # sva cannot correct held-out rows, so it has less to do.
    corrected <- parallel::mclapply(sort(unique(floats("fold"))), function(fold) {
      training <- floats("fold") != fold
      suppressMessages(sva::ComBat(t(x[training, ]), batch[training], BPPARAM = BiocParallel::SerialParam()))[1, ]
    }, mc.cores = cores)
    function() corrected[[1]]
  },
  "survival forest" = function() {
    held_out <- floats("fold") %% 5 == 0
    # By default it keeps a curve over every event time in each leaf, which takes longer and several gigabytes.
    fit <- ranger::ranger(
      x = x[!held_out, ], y = times[!held_out], num.trees = 100, num.threads = cores, time.interest = 50,
      oob.error = FALSE, verbose = FALSE, seed = 1
    )
    risk <- rowSums(predict(fit, x[held_out, ], num.threads = cores)$chf)
    function() survival::concordance(times[held_out] ~ risk, reverse = TRUE)$concordance
  }
)
seconds <- system.time(result <- work())[["elapsed"]]
# A quick first run is only a warm-up.
if (seconds < 4) seconds <- system.time(result <- work())[["elapsed"]]
status <- if (file.exists("/proc/self/status")) readLines("/proc/self/status") else "VmHWM: NaN kB"
cat(seconds, 1024 * as.numeric(strsplit(grep("VmHWM", status, value = TRUE), "\\s+")[[1]][2]), "\n")
writeBin(as.vector(result()), file.path(arguments[2], "result"))
