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
  expect_refusal(fw_cv(mpg ~ wt, mtcars[32:1, ], folds = folds), "same order")
  expect_refusal(fw_cv(mpg ~ wt, mtcars, folds = list(1:16, 17:32)), "either side")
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
