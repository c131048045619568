test_that("fw_leaks shows what selecting on all rows would claim of noise", {
  noise <- simulated(40, 2000)$x
  report <- fw_leaks(noise, gl(2, 20), steps = "select(k=20)", model = "knn", checks = FALSE)
  expect_lt(report$honest, 0.7)
  expect_gt(subset(report$shortcuts, name == "cohort:select")$score, 0.9)
  expect_match(fw_report(report)$html, "cohort:select")
})

test_that("fw_probe tells a leaky function from an honest one", {
  probe <- function(f) fw_probe(f, mpg ~ wt + hp, mtcars)
  fit <- function(rows) lm(mpg ~ wt + hp, rows)
  expect_true("held-out-features" %in% probe(function(table) scale(table[c("wt", "hp")]))$findings$code)
  expect_false(probe(function(table) predict(fit(table), table))$passed)
  expect_true(probe(function(table) predict(fit(table[table$split == "train", ]), table))$passed)
  expect_true(probe(function(table) {
    sides <- split(table, table$split)
    rev(predict(fit(sides$train), sides$test))
  })$passed)
  expect_true(probe(function(table) data.frame(id = table$id, size = ifelse(table$wt > 3, "L", "S"))[32:1, ])$passed)
  expect_true(probe(function(table) stats::setNames(table$wt, table$id)[order(table$split)])$passed)
  expect_error(probe(function(table) stop("my own error")), "my own error")
  expect_refusal(probe(function(table) 1:3), "3 rows")
  expect_refusal(probe(function(table) fit(table)), "`lm`")
})

test_that("fw_score agrees with a count of pairs", {
  data <- simulated()
  chance <- plogis(data$x[, 1])
  is_case <- data$class == "yes"
  auc <- mean(outer(chance[is_case], chance[!is_case], ">"))
  expect_equal(summary(fw_score(data$class, chance))["auc", "score"], auc)
  expect_equal(fw_score(data$class, cbind(yes = chance, no = 1 - chance))$scores$auc$mean, auc)
  expect_equal(fw_score("y", "p", data = data.frame(y = data$class, p = chance))$scores$auc$mean, auc)
  expect_refusal(fw_score(data$class, chance, permutations = 9), "does not apply")
})

test_that("fw_compare names its runs, and takes saved ones", {
  data <- simulated()
  guess <- quick(data$x, data$class, model = "baseline")
  ridge <- quick(data$x, data$class)
  report <- fw_compare(guess, ridge, saved = fw_save(ridge, tempfile()))
  expect_identical(report$reference, "guess")
  expect_identical(report$comparisons$run, c("ridge", "saved"))
  expect_identical(report$comparisons$verdict, c("better", "better"))
})

test_that("fw_verify fails a run that was edited", {
  folder <- fw_save(quick(mpg ~ wt, mtcars), tempfile())
  path <- file.path(folder, "predictions.csv")
  predictions <- read.csv(path, check.names = FALSE)
  predictions$prediction <- predictions$truth
  write.csv(predictions, path, row.names = FALSE)
  expect_false(fw_verify(folder)$passed)
})

test_that("fw_inspect and fw_explain give advice", {
  expect_identical(fw_inspect(cbind(dose = 2^(0:7)))$steps, "log, zscore")
  expect_output(fw_explain("select"), "ANOVA F")
})
