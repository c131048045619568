# Writes omics.json, some expected values of test_omics.py: `Rscript omics.R`, in this folder.
# It needs the packages sva, glmnet and jsonlite. The table is that of omics_peers.py.
cohort <- read.csv("omics.csv")
training <- cohort[cohort$set == "training", ]
genes <- as.matrix(training[startsWith(names(training), "g")])

corrected <- function(...) t(suppressMessages(sva::ComBat(t(genes), training$lab, ...)))

entry_order <- function(y, family) {
  path <- glmnet::glmnet(genes, y, family = family, nlambda = 2000, lambda.min.ratio = 0.01, thresh = 1e-14)
  entry <- apply(as.matrix(path$beta) != 0, 1, function(is_in) match(TRUE, is_in))
  names(sort(entry))[1:8]
}

expected <- list(
  plain = corrected(),
  kept = corrected(mod = model.matrix(~ age + sex, training)),
  reference = corrected(ref.batch = "b"),
  entry_number = entry_order(training$number, "gaussian"),
  entry_class = entry_order(training$class, "binomial")
)
jsonlite::write_json(expected, "omics.json", digits = 9)
