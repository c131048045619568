test_that("a run's tables agree with each other, and with R's own scores", {
  data <- simulated()
  run <- quick(data$x, data$number, steps = "zscore, select(k=2|4)", importance = 2)
  by_fold <- tapply((run$predictions$truth - run$predictions$prediction)^2, run$predictions$fold, mean)
  expect_equal(run$scores$rmse, sqrt(as.vector(by_fold)))
  expect_identical(as.data.frame(run), run$predictions)
  expect_named(summary(run), c("metric", "score", "low", "high", "baseline"))
  expect_named(run$parameters, c("repeat", "fold", "step", "column", "parameter", "value"))
  means <- subset(run[["parameters"]], fold == 1 & parameter == "mean")
  training <- setdiff(rownames(data$x), subset(run$predictions, fold == 1)$id)
  expect_equal(means$value, unname(colMeans(data$x[training, ])))
  expect_identical(sum(run$candidates$chosen), 5L)
  expect_setequal(run$importance$feature[1:2], c("g1", "g2"))
  expect_true(all(coef(run)["g1", ] > 0) && ncol(coef(run)) == 5)
  expect_output(print(run), "a table in R: 60 rows, 6 features")
})

test_that("the coefficients of several classes give their probabilities", {
  model <- fw_fit(Species ~ ., iris, steps = "zscore", model = "lasso(penalty=0.05)")
  odds <- exp(cbind(1, fw_transform(model, iris)) %*% coef(model))
  expect_equal(as.matrix(predict(model, iris, type = "prob")), odds / rowSums(odds), ignore_attr = TRUE)
  expect_identical(dim(coef(quick(Species ~ ., iris))), c(5L, 3L, 5L))
  expect_refusal(coef(fw_fit(Species ~ ., iris, model = "knn")), "no coefficients")
})

test_that("predict takes one row, a file and another threshold", {
  data <- simulated()
  model <- fw_fit(data$x, data$class, calibrate = "sigmoid", threshold = "youden", checks = FALSE)
  chances <- predict(model, data$x, type = "prob")$yes
  expect_identical(predict(model, data$x[7, ], type = "prob")$yes, chances[7])
  expect_identical(unname(predict(model, data$x, threshold = 0.9) == "yes"), chances > 0.9)
  expect_named(coef(model), c("(Intercept)", colnames(data$x)))
  path <- tempfile(fileext = ".csv")
  write.csv(data$x, path)
  expect_equal(predict(model, path, type = "prob")$yes, chances)
  expect_refusal(predict(model, data$x, type = "risk"), "`class`, `prob`")
  expect_refusal(predict(model, data$x[, -1]), "`g1`")
})

test_that("runs and models survive saveRDS and fw_save", {
  data <- simulated()
  run <- quick(data$x, data$class, steps = "zscore, select(k=2|4)")
  model <- fw_fit(run)
  expected <- predict(model, data$x, type = "prob")
  for (again in list(reread(run), reread(reread(run)), fw_load(fw_save(run, tempfile())))) {
    for (field in c("summary", "predictions", "scores", "parameters", "candidates")) {
      expect_identical(again[[field]], run[[field]])
    }
    expect_true(fw_verify(again)$passed)
    expect_identical(fw_report(again), fw_report(run))
    expect_identical(predict(fw_fit(again), data$x, type = "prob"), expected)
    expect_identical(reread(again)$parameters, run$parameters)
  }
  for (again in list(reread(model), fw_load(fw_save(model, tempfile(fileext = ".json"))))) {
    expect_identical(predict(again, data$x, type = "prob"), expected)
  }
  old <- unserialize(serialize(model, NULL, version = 2))
  expect_refusal(predict(old, data$x), "version = 2")
})

test_that("nothing is replaced without force", {
  path <- fw_save(fw_fit(mpg ~ wt, mtcars), tempfile(fileext = ".json"))
  expect_refusal(fw_save(fw_fit(mpg ~ hp, mtcars), path), "force=TRUE")
  expect_identical(fw_load(path)$features, "wt")
})

test_that("a report opens in the viewer, and is framed in a knitted page", {
  data <- simulated()
  colnames(data$x)[1] <- "<b>\"g\"</b>"
  page <- fw_report(quick(data$x, data$class))
  shown <- NULL
  old <- options(viewer = function(path) shown <<- path)
  on.exit(options(old))
  print(page)
  expect_identical(readChar(shown, file.size(shown), useBytes = TRUE), `Encoding<-`(page$html, "unknown"))

  skip_if_not_installed("knitr")
  knitted <- knitr::knit(text = "<!--begin.rcode\npage\nend.rcode-->", quiet = TRUE, envir = environment())
  expect_match(knitted, "<iframe [^>]*srcdoc=\"&lt;!")
  expect_false(grepl("<b>", knitted, fixed = TRUE))
})

test_that("every kind of result can be plotted", {
  skip_if_not_installed("survival")
  data <- simulated()
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  outcomes <- list(data$class, data$number, cut(data$number, 3), survival::Surv(exp(data$number), 1:60 %% 4 > 0))
  for (y in outcomes) {
    run <- suppressWarnings(quick(data$x, y, importance = 1))
    for (type in c("scores", "predictions", "importance")) expect_invisible(plot(run, type, main = "A title"))
    expect_invisible(plot(fw_fit(run)))
  }
})

test_that("a model is adapted, validated and exported", {
  set.seed(1)
  lab <- function(name, shift) transform(data.frame(level = rnorm(40), lab = name), y = level, level = level + shift)
  model <- fw_fit(y ~ ., rbind(lab("A", 0), lab("B", 1)), steps = "zscore(by=lab)", model = "linear", checks = FALSE)
  reference <- lab("C", 5)
  adapted <- fw_adapt(model, reference)
  expect_equal(as.vector(fw_transform(adapted, reference)), as.vector(scale(reference$level)))
  report <- fw_validate(adapted, reference, "y")
  expect_equal(report$scores$rmse$mean, sqrt(mean((predict(adapted, reference) - reference$y)^2)))
  expect_match(fw_export(adapted, table = "new rows", keep = "id"), "\"new rows\"")
  expect_gt(file.size(fw_export(adapted, tempfile(fileext = ".onnx"))), 100)
})
