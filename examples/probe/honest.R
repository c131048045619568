# No leak: the medians, the scaling and the components all come from the training rows.
files <- commandArgs(trailingOnly = TRUE)
table <- read.csv(files[1], check.names = FALSE, colClasses = c(id = "character"))
train <- table$split == "train"

# The first three columns are id, split and the target.
features <- as.matrix(Filter(is.numeric, table[-(1:3)]))
medians <- apply(features[train, ], 2, median, na.rm = TRUE)
gaps <- which(is.na(features), arr.ind = TRUE)
features[gaps] <- medians[gaps[, "col"]]

components <- prcomp(features[train, ], scale. = TRUE, rank. = 2)
write.csv(data.frame(id = table$id, predict(components, features)), files[2], row.names = FALSE)
