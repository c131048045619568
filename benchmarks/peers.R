# Times the peers in R: `Rscript peers.R WORKLOAD FOLDER CORES`. It reads and writes as timing.py does.
arguments <- commandArgs(trailingOnly = TRUE)
floats <- function(name) {
  path <- file.path(arguments[2], name)
  readBin(path, "double", file.size(path) / 8)
}
cores <- as.integer(arguments[3])
if (arguments[1] %in% c("lasso", "cox lasso")) doParallel::registerDoParallel(cores = cores)
y <- floats("y")
x <- matrix(floats("x"), nrow = length(y), byrow = TRUE)
colnames(x) <- paste0("x", seq_len(ncol(x)))
times <- survival::Surv(abs(y), y > 0)
tuned <- function(...) glmnet::cv.glmnet(x, ..., foldid = floats("fold") + 1, parallel = cores > 1)

# As in ours.py. `make` gives a fold's table, with its held-out rows in it, from a mask of its training rows.
digests <- function(make) {
  fold <- floats("fold")
  digest <- function(at) c(sum(fold != at), mean(make(fold != at)[fold == at, ]))
  result <- unlist(parallel::mclapply(sort(unique(fold)), digest, mc.cores = cores))
  function() result
}
spline <- function(column, training) {
  Hmisc::rcspline.eval(column, Hmisc::rcspline.eval(column[training], nk = 4, knots.only = TRUE), inclx = TRUE)
}
first_to_enter <- function(training, k = 20) {
  is_in <- as.matrix(glmnet::glmnet(x[training, ], y[training], family = "binomial", dfmax = k)$beta != 0)
  x[, order(ifelse(rowSums(is_in) > 0, max.col(is_in, "first"), Inf))[seq_len(k)]]
}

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
  "spline" = function() {
    loadNamespace("Hmisc")
    digests(function(training) do.call(cbind, apply(x, 2, spline, training, simplify = FALSE)))
  },
  "select by lasso" = function() {
    loadNamespace("glmnet")
    digests(first_to_enter)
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
