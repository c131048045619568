test_that("every kind of table gives the same bits", {
  data <- simulated()
  x <- round(data$x * 2)
  x[3, 2] <- NA
  y <- data$class
  frame <- data.frame(x, y = y)
  expected <- quick(x, y)$predictions
  integers <- x
  storage.mode(integers) <- "integer"
  path <- tempfile(fileext = ".csv")
  write.csv(frame, path)

  expect_identical(quick(integers, y)$predictions, expected)
  expect_identical(quick(t(x), y, samples_in = "columns")$predictions, expected)
  expect_identical(quick(frame, "y")$predictions, expected)
  expect_identical(quick(frame, frame$y)$predictions, expected)
  expect_identical(quick(cbind(x, n = data$number), data$number)$summary$features, 6)
  expect_identical(quick(frame, as.character(frame$y))$predictions, expected)
  expect_identical(quick(y ~ ., frame)$predictions, expected)
  expect_identical(quick(y ~ ., data = frame)$predictions, expected)
  expect_identical(quick(frame, y ~ g1 + g2 + g3 + g4 + g5 + g6)$predictions, expected)
  expect_identical(quick(y ~ . - extra, cbind(frame, extra = 1:60))$predictions, expected)
  expect_identical(quick(data.frame(y, m = I(x), row.names = rownames(x)), "y")$predictions, expected)
  expect_identical(quick(path, "y")$predictions, expected)
  expect_identical(quick(y ~ ., path)$predictions, expected)
  expect_identical(quick(x, "y", samples = frame[60:1, "y", drop = FALSE])$predictions, expected)
  expect_identical(quick(x, "y", samples = data.frame(y, sample = rownames(x))[60:1, ])$predictions, expected)
  expect_identical(quick(list(a = x[, 1:2], b = frame[60:1, 3:6]), y)$predictions, expected)
  genes <- data.frame(gene = colnames(x), t(x))
  expect_identical(quick(genes, y, samples_in = "columns")$predictions, expected)

  skip_if_not_installed("tibble")
  expect_identical(quick(tibble::as_tibble(frame, rownames = "sample"), "y")$predictions, expected)
  expect_identical(quick(y ~ . - sample, tibble::as_tibble(frame, rownames = "sample"))$predictions, expected)

  skip_if_not_installed("Matrix")
  sparse <- Matrix::Matrix(x, sparse = TRUE)
  expect_s4_class(sparse, "dgCMatrix")
  expect_identical(quick(sparse, y)$predictions, expected)
  expect_identical(quick(methods::as(sparse, "TsparseMatrix"), y)$predictions, expected)
  expect_identical(quick(Matrix::Matrix(x, sparse = FALSE), y)$predictions, expected)

  skip_if_not_installed("SummarizedExperiment")
  assays <- list(counts = t(integers), zeros = t(x) * 0, sparse = Matrix::t(sparse))
  experiment <- SummarizedExperiment::SummarizedExperiment(assays, colData = data.frame(y, age = 1:60))
  expect_identical(quick(experiment, "y")$predictions, expected)
  expect_identical(quick(y ~ ., experiment, layer = "sparse")$predictions, expected)
  expect_identical(quick(y ~ . + age, experiment)$summary$features, 7)
  model <- fw_fit(experiment[, ], "y", layer = "sparse", checks = FALSE)
  SummarizedExperiment::assay(experiment, "counts") <- t(x) * 0
  expect_identical(predict(model, experiment, type = "prob"), predict(model, x, type = "prob"))
  expect_identical(predict(model, list(data = experiment), type = "prob"), predict(model, x, type = "prob"))
  expect_refusal(predict(fw_load(fw_save(model, tempfile())), experiment), "layer=")
})

test_that("a fit equals R's own", {
  cars <- transform(mtcars, cyl = factor(cyl), manual = am == 1)
  model <- fw_fit(mpg ~ wt + cyl + manual, cars, steps = "onehot(drop=first)", model = "linear", checks = FALSE)
  peer <- lm(mpg ~ wt + cyl + manual, cars)
  expect_equal(unname(coef(model)[c("(Intercept)", "wt", "cyl=6", "cyl=8", "manual")]), unname(coef(peer)))
  expect_equal(predict(model, cars), predict(peer, cars))

  logged <- fw_fit(log(mpg) ~ ., mtcars[c("mpg", "wt")], steps = "zscore", model = "linear")
  expect_equal(coef(logged, original_units = TRUE), coef(lm(log(mpg) ~ wt, mtcars)))
})

test_that("a factor keeps its levels, and its second is positive as in glm", {
  data <- simulated()
  y <- factor(data$class, c("yes", "unused", "no"))
  expect_message(
    model <- fw_fit(data$x, y, steps = "none", model = "logistic(penalty=0)", checks = FALSE),
    class = "foldwise_note"
  )
  expect_equal(coef(model), coef(glm(droplevels(y) ~ ., binomial, data.frame(data$x))), tolerance = 1e-6)
  expect_identical(levels(predict(model, data$x)), levels(y))
  expect_named(predict(model, data$x, type = "prob"), c("yes", "no"))
  expect_named(predict(fw_load(fw_save(model, tempfile())), data$x, type = "prob"), c("yes", "no"))
  expect_identical(suppressMessages(fw_fit(data$x, factor(data$class, labels = c(10, 2))))$positive, "2")
  run <- quick(data$x, y, positive = "yes")
  expect_identical(run$summary$positive, "yes")
  expect_identical(run$predictions$truth, y[match(run$predictions$id, rownames(data$x))])
})

test_that("an ordered factor gives its order, and a factor of numbers stays a category", {
  size <- factor(c("S", "L", "M, or so"), c("S", "M, or so", "L"), ordered = TRUE)
  table <- data.frame(n = 1:3, size, code = factor(c(10, 2, 10), c(10, 2)))
  output <- fw_transform(fw_fit(table, steps = "ordinal(on=[size])", checks = FALSE), table)
  expect_identical(output$size, c(0, 2, 1))
  expect_identical(output$code, table$code)
})

test_that("dates are dates, and NA is missing in every type", {
  table <- data.frame(
    n = c(1L, NA, 3L), flag = c(TRUE, FALSE, NA), day = as.Date(c("2021-03-04", NA, "1965-12-31")),
    at = as.POSIXct(c("2021-07-01 23:30", "2021-01-01 00:00", NA), tz = "Asia/Tokyo"),
    wait = as.difftime(c(12, 48, NA), units = "hours")
  )
  output <- fw_transform(fw_fit(table, steps = "dates(parts=[days, hour])", checks = FALSE), table)
  expected <- cbind(n = c(1, NA, 3), flag = c(1, 0, NA), day_days = as.double(table$day), at_hour = c(23, 0, NA))
  expect_equal(output[, colnames(expected)], expected, ignore_attr = TRUE)
  expect_equal(unname(output[, "wait"]), c(0.5, 2, NA))
})

test_that("a Surv outcome gives coxph's fit", {
  skip_if_not_installed("survival")
  lung <- na.omit(survival::lung[c("time", "status", "age", "ph.ecog")])
  formula <- survival::Surv(time, status) ~ .
  model <- fw_fit(formula, lung, steps = "none", model = "cox(penalty=0)", horizon = 365, checks = FALSE)
  peer <- survival::coxph(formula, lung)
  expect_equal(coef(model), coef(peer), tolerance = 1e-6)
  expect_equal(predict(model, lung), predict(peer, lung, reference = "sample"), tolerance = 1e-6)
  curve <- summary(survival::survfit(peer, lung[1, ]), times = c(100, 365))$surv
  predicted <- predict(model, lung[1, ], type = "survival", horizon = c(100, 365))
  expect_equal(unlist(predicted), c(survival_100 = curve[1], survival_365 = curve[2]), tolerance = 1e-6)

  outcome <- survival::Surv(lung$time, lung$status)
  expected <- quick(formula, lung)$predictions
  expect_identical(quick(lung[3:4], outcome)$predictions, expected)
  expect_identical(quick(cbind(lung[3:4], y = outcome), "y")$predictions, expected)
  expect_identical(quick(lung, "time", event = "status=2")$predictions, expected)
  expect_identical(quick(lung, outcome)$predictions, expected)
  coded <- data.frame(lung[c("time", "age")], event = 2 - lung$status)
  model <- fw_fit(coded, "time", event = "event=0", checks = FALSE)
  expect_identical(fw_validate(model, coded["age"], outcome)$events, as.double(sum(lung$status == 2)))
  expect_refusal(quick(lung[3:4], survival::Surv(lung$time, lung$time + 1, lung$status)), "right-censored")
})

test_that("a formula computes no feature, however long it is", {
  expect_refusal(fw_cv(mpg ~ scale(wt), mtcars), "steps=")
  expect_refusal(fw_cv(mpg ~ wt * hp, mtcars), "`wt * hp`")
  expect_refusal(fw_cv(mpg > median(mpg) ~ wt, mtcars), "`median`")
  expect_refusal(fw_cv(mpg ~ wt + cyl, mtcars, batch = "cyl"), "batch=")
  expect_identical(fw_fit(mpg ~ . - wt + wt - hp, mtcars[c("mpg", "wt", "hp")])$features, "wt")
  expect_refusal(fw_cv(mpg ~ weight, mtcars), "`weight`")
  wide <- data.frame(simulated(20, 3000)$x, y = 1:20)
  model <- fw_fit(reformulate(paste0("g", 2:3000), "y"), wide, model = "ridge(penalty=1)", checks = FALSE)
  expect_length(model$features, 2999)
})

test_that("roles may be values, and may be columns that the formula leaves out", {
  data <- simulated()
  frame <- data.frame(data$x, y = data$number, subject = rep(1:20, 3), w = rep(1:3, 20))
  run <- quick(y ~ g1 + g2, frame, groups = "subject", weights = "w")
  expect_identical(run$summary$features, 2)
  subjects <- frame[run$predictions$id, "subject"]
  expect_true(all(tapply(run$predictions$fold, subjects, function(folds) length(unique(folds))) == 1))
  by_value <- quick(data$x[, 1:2], frame$y, groups = frame$subject, weights = frame$w)
  expect_identical(by_value$predictions, run$predictions)
  held_out <- quick(data$x, data$number, holdout = 1:60 > 45)
  expect_identical(held_out$predictions$id, rownames(data$x)[46:60])
  timed <- fw_cv(data$x, data$number, time = as.Date("2020-01-01") + 60:1, folds = 2, model = "linear", checks = FALSE)
  expect_false("s060" %in% timed$predictions$id)
})

test_that("rows that may be in another order are refused", {
  data <- simulated()
  expect_refusal(fw_cv(data$x, stats::setNames(data$class, rev(rownames(data$x)))), "disagree")
  expect_refusal(fw_cv(t(data$x), data$class), "samples_in")
  expect_refusal(fw_cv(list(a = data$x, b = data$x[-1, ]), data$class), "lacks the sample `s001`")
  expect_refusal(fw_cv(data$x, "y", samples = data.frame(y = data$class)), "cannot be matched")
  model <- fw_fit(unname(data$x), data$class)
  expect_refusal(predict(model, unname(cbind(1, data$x))), "7 unnamed features")
})

test_that("text in any encoding is the same text", {
  latin <- iconv("caf\u00e9", "UTF-8", "latin1")
  model <- fw_fit(data.frame(n = 1:4, place = c(latin, "bar")), steps = "onehot", checks = FALSE)
  output <- fw_transform(model, data.frame(n = 1, place = "caf\u00e9"))
  expect_identical(output[1, "place=caf\u00e9"], 1)
})

test_that("fw_read gives a data frame", {
  path <- tempfile(fileext = ".csv")
  write.csv2(mtcars, path)
  expect_equal(suppressMessages(fw_read(path)), mtcars)
})
