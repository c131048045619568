# Times one workload in R: `Rscript from_r.R WORKLOAD FOLDER`. It reads and prints as from_r.py does.
library(foldwise)
arguments <- commandArgs(trailingOnly = TRUE)
floats <- function(name) {
  path <- file.path(arguments[2], name)
  readBin(path, "double", file.size(path) / 8)
}
memory <- function(name) {
  1024 * as.numeric(strsplit(grep(name, readLines("/proc/self/status"), value = TRUE), "\\s+")[[1]][2])
}
y <- floats("y")
x <- floats("columns")
dim(x) <- c(length(y), length(x) / length(y))
fold <- floats("fold") %% 5

auc <- function(run) run$summary$scores$auc$mean

# The genes with the largest t statistics, which is also the order of their correlations with the classes.
best_genes <- function(rows, k) order(-abs(cor(x[rows, ], y[rows])))[seq_len(k)]

# It selects once in each outer fold. Selecting in each inner fold too, as foldwise does, would take longer.
glmnet_fold <- function(held_out) {
  genes <- best_genes(!held_out, 1000)
  fit <- glmnet::cv.glmnet(x[!held_out, genes], y[!held_out], family = "binomial", nfolds = 5)
  chance <- predict(fit, x[held_out, genes], s = "lambda.min")
  mean(outer(chance[y[held_out] == 1], chance[y[held_out] == 0], function(a, b) (a > b) + (a == b) / 2))
}

work <- switch(arguments[1],
  defaults = function() auc(fw_cv(x, y)),
  search = function() auc(fw_cv(x, y, steps = "zscore, select(k=10|100|1000)", folds = fold)),
  lasso = function() auc(fw_cv(x, y, steps = "zscore, select(k=1000)", model = "lasso", folds = fold)),
  glmnet = function() mean(unlist(parallel::mclapply(0:4, function(at) glmnet_fold(fold == at), mc.cores = 2)))
)
if (arguments[1] == "glmnet") invisible(loadNamespace("glmnet"))
invisible(gc())
before <- memory("VmRSS")
score <- suppressWarnings(work())
peak <- memory("VmHWM") - before
cat(median(replicate(7, system.time(suppressWarnings(work()))[["elapsed"]])), peak, score)
