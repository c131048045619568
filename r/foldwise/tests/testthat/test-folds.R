test_that("an rset gives the folds", {
  skip_if_not_installed("rsample")
  set.seed(1)
  folds <- rsample::vfold_cv(mtcars, v = 4, repeats = 2)
  run <- fw_cv(mpg ~ wt + hp, mtcars, folds = folds, steps = "none", model = "linear", checks = FALSE)
  expected <- lapply(folds$splits, function(split) {
    predict(lm(mpg ~ wt + hp, rsample::analysis(split)), rsample::assessment(split))
  })
  expect_equal(stats::setNames(run$predictions$prediction, run$predictions$id), unlist(expected))
  expect_identical(run$scores[["repeat"]], rep(1:2, each = 4))
  expect_true(fw_verify(run)$passed)

  rolling <- rsample::rolling_origin(mtcars, initial = 20, assess = 6, cumulative = FALSE, skip = 5)
  run <- fw_cv(mpg ~ wt, mtcars, folds = rolling, steps = "none", model = "linear", checks = FALSE)
  expect_equal(tail(run$predictions$prediction, 6), unname(predict(lm(mpg ~ wt, mtcars[7:26, ]), mtcars[27:32, ])))

  expect_refusal(fw_cv(mpg ~ wt, mtcars, folds = rsample::bootstraps(mtcars, 2)), "bootstrap")
  numbered <- data.frame(id = 32:1, mtcars[c("mpg", "wt")], row.names = NULL)
  expect_s3_class(fw_cv(mpg ~ ., numbered, folds = rsample::vfold_cv(numbered, 3), checks = FALSE), "fw_run")
  expect_refusal(fw_cv(mpg ~ wt, mtcars[32:1, ], folds = folds), "same order")
  expect_refusal(fw_cv(mpg ~ wt, mtcars, folds = list(1:16, 17:32)), "either side")
})

test_that("a grouped rset keeps its groups together in the inner folds too", {
  skip_if_not_installed("rsample")
  data <- simulated(20)
  table <- data.frame(subject = 1:20, u = data$x[, 3], y = data$number, site = "A", row.names = NULL)[rep(1:20, 3), ]
  rownames(table) <- NULL
  folds <- rsample::group_vfold_cv(table, "subject", v = 4)
  run <- fw_cv(y ~ u, table, folds = folds, model = "knn(k=1|10)", checks = FALSE)
  expect_true(all(run$candidates$score > 0.1))
  expect_refusal(fw_cv(as.matrix(table["u"])[60:1, , drop = FALSE], rev(table$y), folds = folds), "same order")
})

test_that("a fold's fields can be replaced, and listed", {
  fold <- fw_prepare(mpg ~ wt + hp, mtcars, repeats = 1)[[1]]
  expect_identical(with(fold, nrow(training)), length(fold["y_training"][[1]]))
  fold$training <- fold$training[, 1]
  expect_null(dim(fold$training))
})

test_that("prepared folds are scaled by their own training rows", {
  data <- simulated()
  y <- replace(data$number, c(2, 9), NA)
  folds <- suppressWarnings(fw_prepare(data$x, y, steps = "zscore", groups = rep(1:20, 3), repeats = 1))
  expect_length(folds, 5)
  expect_setequal(unlist(lapply(folds, `[[`, "held_out_rows")), setdiff(1:60, c(2, 9)))
  for (fold in c(folds, reread(folds))) {
    training <- scale(data$x[fold$training_rows, ])
    held_out <- scale(data$x[fold$held_out_rows, ], attr(training, "scaled:center"), attr(training, "scaled:scale"))
    expect_equal(fold$training, training[, ])
    expect_equal(fold$held_out, held_out[, ])
    expect_identical(fold$y_held_out, y[fold$held_out_rows])
    expect_equal(subset(fold$parameters, parameter == "mean")$value, unname(attr(training, "scaled:center")))
    expect_true(all(tapply(fold$inner_folds, fold$groups, function(inner) length(unique(inner))) == 1))
  }
})

test_that("glmnet and rsample can use prepared folds", {
  skip_if_not_installed("glmnet")
  skip_if_not_installed("rsample")
  data <- simulated(150)
  folds <- fw_prepare(data$x, data$class, steps = "zscore, select(k=3)", repeats = 1)
  fold <- folds[[1]]
  fit <- glmnet::cv.glmnet(fold$training, fold$y_training, family = "binomial", foldid = fold$inner_folds)
  expect_gt(mean(predict(fit, fold$held_out, type = "class") == fold$y_held_out), 0.65)

  set <- fw_rset(folds)
  expect_s3_class(set, "rset")
  assessment <- rsample::assessment(set$splits[[1]])
  expect_equal(as.matrix(assessment[1:3]), fold$held_out, ignore_attr = TRUE)
  expect_identical(assessment[[4]], fold$y_held_out)
})
