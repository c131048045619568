# Reading and inspecting a table, measuring shortcuts, and scoring predictions that were made elsewhere.

fw_read <- function(path, ..., keep = NULL) {
  options <- named_options(..., checks = FALSE)
  if (!is.null(keep)) options[["features"]] <- c(if (is.null(options[["features"]])) "*", options[["features"]], keep)
  written <- run_study(new_study(check_string(path, "path"), NULL, options), "study_read")$value
  table <- as_data_frame(written)
  if (anyDuplicated(written$ids)) cbind(id = written$ids, table) else table
}

fw_inspect <- function(x, y = NULL, ..., model = "ridge", groups = NULL) {
  model <- check_string(model, "model")
  made <- run_study(new_study(x, y, named_options(..., groups = groups)), "study_inspect", model)$value
  new_result(made, "fw_inspection")
}

fw_leaks <- function(x, y = NULL, ..., steps = NULL, model = NULL, groups = NULL, folds = NULL) {
  study <- new_study(x, y, named_options(..., steps = steps, model = model, groups = groups, folds = folds))
  made <- run_study(study, "study_leaks")$value
  new_result(made, "fw_leaks")
}

fw_score <- function(y, predictions, ..., data = NULL, groups = NULL) {
  options <- named_options(..., groups = groups)
  for (name in intersect(names(options), c("steps", "model", "folds", "repeats", "calibrate", "permutations"))) {
    fail(paste(quoted(name), "does not apply, since nothing is fitted"), "leave it out")
  }
  if (is.null(data)) {
    data <- prediction_table(predictions, y)
    predictions <- names(data)
  }
  options[c("prediction", "features")] <- list(predictions)
  made <- run_study(new_study(data, y, options), "study_score")$value
  new_result(made, "fw_scores")
}

# Columns that are named for classes, as predict() gives them, get the names that the engine knows.
prediction_table <- function(predictions, y) {
  if (is_string(y) || is.character(predictions) || is.factor(predictions)) {
    fail("the outcome or the predictions are text", "give numbers or probabilities; to name columns, give data= too")
  }
  labels <- if (is.null(dim(predictions))) names(predictions) else rownames(predictions)
  check_same_names(labels, names(y), "`predictions`")
  if (NCOL(predictions) == 1) {
    return(list2DF(list(prediction = check_per_row(predictions, "`predictions`", list(rows = NROW(predictions))))))
  }
  if (is.null(colnames(predictions))) fail("the columns of `predictions` have no names", "name each for its class")
  table <- as.data.frame(predictions)
  is_class <- names(table) %in% c(levels(y), as.character(y))
  names(table)[is_class] <- paste0("p_", names(table)[is_class])
  table
}

fw_explain <- function(name = NULL) {
  text <- settle(native("explain", check_string(name, "name", optional = TRUE)))
  cat(text)
  invisible(text)
}
