test_that("a sheet or a block in another order is matched by its ids, or refused", {
  data <- simulated()
  ids <- rownames(data$x)
  features <- data.frame(id = ids, data$x, row.names = NULL)
  sheet <- data.frame(id = ids, y = data$class)
  sorted <- order(sheet$y)
  renumbered <- function(table) `rownames<-`(table, NULL)
  expected <- quick(data$x, data$class)$scores

  expect_identical(quick(y ~ ., features, samples = sheet[sorted, ])$scores, expected)
  expect_identical(quick(features, "y", samples = renumbered(sheet[sorted, ]))$scores, expected)
  expect_identical(quick(features[c(2:7, 1)], "y", samples = sheet[sorted, 2:1], id = "id")$scores, expected)
  blocks <- list(a = features[1:3], b = renumbered(features[sorted, c(4:7, 1)]))
  expect_identical(quick(blocks, data$class)$scores, expected)

  numbered <- `rownames<-`(data$x, 1:60)
  by_patient <- renumbered(data.frame(y = data$class, patient = 1:60)[60:1, ])
  expect_message(run <- quick(numbered, "y", samples = by_patient), "`patient`")
  expect_identical(run$scores, expected)
  expect_refusal(quick(transform(features, id = 1:60), "y", samples = by_patient), "cannot be matched")
  # Two files that were each sorted by patient.
  files <- list(renumbered(data.frame(features[-1], patient = 1:60)[sorted, ]), by_patient)
  files <- lapply(files, function(file) file[order(file$patient), ])
  expect_identical(quick(y ~ ., files[[1]], samples = files[[2]], id = "patient")$scores, expected)
  expect_refusal(quick(files[[1]][1:6], "y", samples = files[[2]]), "id=")
  expect_refusal(quick(numbered, "y", samples = by_patient[sorted, ]), "id=")
  expect_identical(quick(numbered, "y", samples = by_patient[sorted, ], id = "patient")$scores, expected)
  expect_refusal(quick(data.frame(features[-1], patient = 1:60), "y", samples = by_patient), "id=")
  expect_refusal(quick(transform(features, id = 1:60), "y", samples = by_patient[60:1, ]), "`patient`")
  expect_refusal(quick(numbered, "y", samples = data.frame(y = data$class, run_order = 60:1)), "`run_order`")
  expect_refusal(quick(t(data$x), "y", samples = sheet), "samples_in")
})

test_that("an outcome's names must be those of the rows", {
  data <- simulated()
  named <- stats::setNames(data$class, rownames(data$x))
  expect_refusal(fw_cv(data.frame(id = names(named), data$x, row.names = NULL), rev(named)), "disagree")
  expect_refusal(fw_cv(data$x, data.frame(named)[60:1, , drop = FALSE]), "disagree")
  expect_refusal(fw_score(named, rev(plogis(data$x[, 1]))), "disagree")
})

test_that("a column that the outcome is made from is no feature", {
  expect_message(model <- fw_fit(mtcars, mtcars$mpg > 20, checks = FALSE), "`mpg`", class = "foldwise_note")
  expect_setequal(model$features, names(mtcars)[-1])
  expect_identical(suppressMessages(fw_fit(as.matrix(mtcars[1:2]), mtcars$mpg / 2))$features, "cyl")
  blocks <- list(data = mtcars[1:2], more = mtcars[c("wt", "mpg")])
  expect_identical(suppressMessages(fw_fit(blocks, "mpg"))$features, c("cyl", "more:wt"))
  expect_identical(suppressMessages(fw_fit(log(mpg) ~ ., blocks))$features, c("cyl", "more:wt"))
  expect_identical(suppressMessages(fw_fit(blocks, "more:mpg"))$features, c("cyl", "more:wt"))
  blocks <- list(a = blocks$data, b = as.matrix(blocks$more))
  expect_identical(suppressMessages(fw_fit(blocks, "a:mpg"))$features, c("a:cyl", "b:wt"))
  blocks$b[, "mpg"] <- mtcars$hp
  expect_identical(fw_fit(blocks, "a:mpg")$features, c("a:cyl", "b:wt", "b:mpg"))
  cars <- as.matrix(mtcars)
  expect_setequal(suppressMessages(fw_fit(cars, log(cars[, "mpg"]), checks = FALSE))$features, names(mtcars)[-1])
  expect_identical(fw_fit(I(mpg - wt) ~ wt, cars)$features, "wt")
})

test_that("a logical outcome has the same classes by every route", {
  cars <- transform(mtcars[c("wt", "am")], am = am == 1)
  for (model in list(fw_fit(cars, "am"), fw_fit(am ~ ., cars), fw_fit(cars, cars$am))) {
    expect_identical(model$classes, c("FALSE", "TRUE"))
  }
})

test_that("genes in rows need names", {
  data <- simulated()
  genes <- data.frame(entrez = 101:106, t(data$x), row.names = NULL)
  expect_refusal(fw_fit(genes, samples_in = "columns"), "feature_id=")
  expect_identical(fw_fit(genes, samples_in = "columns", feature_id = "entrez")$features, as.character(101:106))
})

test_that("an outcome may not take its unit from the rows", {
  stays <- data.frame(x = mtcars$wt, start = as.POSIXct("2020-01-01", tz = "UTC"))
  stays$end <- stays$start + 86400 * mtcars$mpg
  expect_refusal(fw_fit(as.numeric(difftime(end, start)) ~ x, stays), "units=")
  expect_refusal(fw_fit(as.numeric(end - start) ~ x, stays), "units=")
  expect_refusal(fw_fit(as.numeric(difftime(end, start, units = "auto")) ~ x, stays), "units=")
  for (days in c(as.numeric(difftime(end, start, units = "days")) ~ x, as.numeric(end - start, units = "days") ~ x)) {
    expect_equal(unname(predict(fw_fit(days, stays, model = "linear"), stays)), unname(fitted(lm(mpg ~ wt, mtcars))))
  }
})
