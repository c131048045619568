# Applying a model to new rows.

# A named vector is one row, which is what `x[1, ]` gives of a matrix.
as_rows <- function(newdata, model) {
  if (is.numeric(newdata) && is.null(dim(newdata))) newdata <- t(newdata)
  is_unnamed <- (is.matrix(newdata) || inherits(newdata, "Matrix")) && is.null(unlist(dimnames(newdata)))
  inputs <- attr(model, "details")$inputs
  if (is_unnamed && !inputs %in% dim(newdata)) {
    problem <- sprintf("the new rows have %d unnamed columns, where training had %d", ncol(newdata), inputs)
    fail(problem, "give the same columns, or name them")
  }
  newdata
}

# Runs a routine on new rows, and returns a list of its `value` and its `notes`.
run_on_rows <- function(model, routine, newdata, y, options) {
  pointer <- model_pointer(model)
  if (inherits(newdata, "SummarizedExperiment") && is.null(options[["layer"]])) {
    options[["layer"]] <- attr(model, "original")$layer
  }
  request <- study_request(as_rows(newdata, model), y, options)
  table <- request$table
  if (!is.null(table)) {
    # The engine names any of these that the model needs.
    table$pieces <- Filter(function(piece) is_usable(piece) || is_matrix_piece(piece), table$pieces)
    table <- table_pointer(table, request$settings$threads)
  }
  follow(native(routine, pointer, new_config(request$options), table, request$settings$threads), request$settings)
}

prediction_types <- function(model) {
  if (!is.null(model$horizons)) {
    c("risk", "survival")
  } else if (is.null(model$classes)) {
    "response"
  } else {
    c("class", if (attr(model, "details")$has_probabilities) "prob" else "decision")
  }
}

predict.fw_model <- function(object, newdata, type = NULL, ...) {
  if (missing(newdata)) fail("there are no rows to predict", "give newdata; for held-out predictions, use fw_cv()")
  type <- check_choice(type, "type", prediction_types(object))
  made <- run_on_rows(object, "model_predict", newdata, NULL, named_options(...))$value
  columns <- function(values, names) with_ids(stats::setNames(as.data.frame(values), names), made$ids)
  classes <- like_factor(object$classes, object$classes, attr(object, "original")$outcome)
  switch(type,
    class = stats::setNames(classes[match(made$classes, object$classes)], made$ids),
    prob = ,
    decision = columns(made$values, object$classes)[order(classes)],
    survival = {
      if (!length(made$horizons)) fail("there is no time to predict survival at", "give horizon=")
      columns(made$values[, -1, drop = FALSE], paste0("survival_", vapply(made$horizons, format, "", scientific = 99)))
    },
    stats::setNames(made$values[, 1], made$ids)
  )
}

fw_transform <- function(model, newdata, ...) {
  made <- run_on_rows(model, "model_transform", newdata, NULL, named_options(...))
  as_features(made$value, attr(model, "original")$factors)
}

fw_validate <- function(model, newdata, y, ..., groups = NULL) {
  new_report(run_on_rows(model, "model_validate", newdata, y, named_options(..., groups = groups))$value)
}

fw_adapt <- function(model, reference, ...) {
  made <- run_on_rows(model, "model_adapt", reference, NULL, named_options(...))
  new_model(made$value, made$notes, attr(model, "original"))
}
