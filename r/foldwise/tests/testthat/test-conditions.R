test_that("warnings and errors carry their codes", {
  unscaled <- function(...) fw_cv(mpg ~ wt + disp, mtcars, steps = "none", model = "knn", repeats = 1, ...)
  warning <- tryCatch(unscaled(), foldwise_unscaled_input = identity)
  expect_s3_class(warning, c("foldwise_warning", "warning"))
  expect_identical(warning$code, "unscaled-input")
  expect_error(unscaled(strict = TRUE), class = "foldwise_unscaled_input")

  error <- tryCatch(fw_cv(mpg ~ ., mtcars, steps = "impute, zscroe"), foldwise_invalid = identity)
  expect_match(error$help, "zscore")
  expect_match(conditionMessage(error), "\nimpute, zscroe\n        ^^^^^^", fixed = TRUE)
  expect_error(fw_load(tempfile()), class = "foldwise_io")
})

test_that("messages name options as R's arguments", {
  expect_refusal(fw_cv(mpg ~ ., mtcars, iner_folds = 3), "did you mean `inner_folds`?")
  expect_refusal(fw_cv(mpg ~ ., mtcars, inner_folds = 2.5), "`inner_folds`")
  expect_refusal(fw_cv(mpg ~ ., mtcars, groups = "cly"), "groups=")
  expect_refusal(fw_cv(mtcars), "y=")
})

bad_values <- list(
  NA, NA_character_, NaN, -1, Inf, 1e300, "", "no such thing", character(), list(), list(1, "a"), list(a = NULL),
  sum, globalenv(), quote(a + b), y ~ x, 1i, as.raw(1), matrix("a", 20, 2), matrix(0, 0, 3), matrix(0, 20, 0),
  array(0, c(20, 2, 2)), data.frame(), data.frame(a = I(as.list(1:20))), factor(rep(NA, 20)), rep(Inf, 20),
  Sys.Date(), `Encoding<-`("\xff", "UTF-8"), NULL
)

# What went wrong with a call, unless it gave a result or one of the package's own errors.
stray_error <- function(f, arguments) {
  tryCatch(
    {
      capture.output(suppressMessages(suppressWarnings(do.call(f, arguments, quote = TRUE))))
      NULL
    },
    foldwise_defect = conditionMessage, foldwise_error = function(error) NULL, error = conditionMessage
  )
}

test_that("any bad argument gives a result or one of the package's own errors", {
  data <- simulated(20, 3)
  run <- quick(data$x, data$number, model = "linear")
  model <- fw_fit(run)
  study <- list(x = data$x, y = data$number, model = "linear", repeats = 1)
  options <- c(
    "steps", "groups", "folds", "weights", "batch", "holdout", "time", "event", "horizon", "ordered", "block",
    "samples", "block_columns", "samples_in", "layer", "drop", "features", "na", "where", "seed", "threads", "checks",
    "categorical"
  )
  calls <- list(
    list(fw_cv, study, options),
    list(fw_score, list(y = data$number, predictions = data$x[, 1]), "data"),
    list(predict, list(object = model, newdata = data$x), c("type", "threshold", "horizon")),
    list(fw_validate, list(model = model, newdata = data$x, y = data$number), NULL),
    list(function(x) fw_probe(function(table) table$id, x), list(), "x"),
    list(function(output) fw_probe(function(table) output, data$x), list(), "output"),
    list(fw_export, list(model = model), c("to", "dialect", "table", "schema", "keep", "force")),
    list(fw_verify, list(run = run), c("data", "threads")),
    list(fw_compare, list(a = run, b = run), "metric"),
    list(fw_save, list(x = run, path = ""), "force"),
    list(fw_load, list(), "path"), list(fw_read, list(), "path"), list(fw_explain, list(), "name"),
    list(fw_report, list(), "x"), list(fw_rset, list(), "folds"), list(fw_parameters, list(), "x")
  )
  old <- setwd(tempdir())
  on.exit(setwd(old))
  for (call in calls) {
    for (name in setdiff(c(names(call[[2]]), call[[3]]), "object")) {
      errors <- lapply(bad_values, function(value) stray_error(call[[1]], replace(call[[2]], name, list(value))))
      expect_null(unlist(errors), info = name)
    }
  }
})

test_that("a panic in Rust is an error in R", {
  skip_if_not_installed("Matrix")
  data <- simulated()
  damaged <- Matrix::Matrix(round(data$x), sparse = TRUE)
  damaged@i[1] <- 1000000L
  expect_error(fw_cv(damaged, data$class), class = "foldwise_defect")
  expect_s3_class(quick(data$x, data$class), "fw_run")
})
