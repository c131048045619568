# Applying a model to new rows.

# A named vector is one row, which is what `x[1, ]` gives of a matrix.
as_rows <- function(newdata, model, options) {
  if (is.numeric(newdata) && is.null(dim(newdata))) newdata <- t(newdata)
  axis <- if (is_transposed(options)) 1 else 2
  inputs <- attr(model, "details")$inputs
  is_unnamed <- (is.matrix(newdata) || inherits(newdata, "Matrix")) && is.null(dimnames(newdata)[[axis]])
  if (is_unnamed && dim(newdata)[axis] != inputs) {
    problem <- sprintf("the new rows have %d unnamed features, where training had %d", dim(newdata)[axis], inputs)
    fail(problem, "give the same features, or name them")
  }
  newdata
}

# Runs a routine on new rows, and returns a list of its `value` and its `notes`.
run_on_rows <- function(model, routine, newdata, y, options) {
  pointer <- model_pointer(model)
  request <- study_request(as_rows(newdata, model, options), y, options, as.list(attr(model, "original")))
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
  } else if (attr(model, "details")$has_probabilities) {
    c("class", "prob", if (!is.null(model$positive)) "response")
  } else {
    c("class", "decision")
  }
}

predict.fw_model <- function(object, newdata, type = NULL, ...) {
  if (missing(newdata)) fail("there are no rows to predict", "give newdata; for held-out predictions, use fw_cv()")
  type <- check_choice(type, "type", prediction_types(object))
  made <- run_on_rows(object, "model_predict", newdata, NULL, named_options(...))$value
  columns <- function(values, names) with_ids(stats::setNames(as.data.frame(values), names), made$ids)
  # The positive class comes last, so that `[, 2]` means the same before and after saving.
  classes <- object$classes[order(object$classes %in% object$positive)]
  switch(type,
    class = stats::setNames(like_factor(made$classes, classes, attr(object, "original")$outcome), made$ids),
    prob = ,
    decision = columns(made$values, object$classes)[classes],
    survival = {
      if (!length(made$horizons)) fail("there is no time to predict survival at", "give horizon=")
      columns(made$values[, -1, drop = FALSE], paste0("survival_", id_text(made$horizons)))
    },
    stats::setNames(made$values[, max(match(object$positive, object$classes), 1)], made$ids)
  )
}

fw_transform <- function(model, newdata, ...) {
  made <- run_on_rows(model, "model_transform", newdata, NULL, named_options(...))
  as_features(made$value, attr(model, "original")$factors)
}

fw_validate <- function(model, newdata, y, ..., groups = NULL) {
  if (missing(y)) fail("the true outcomes are not given", "give y=, as one value a row or the name of a column")
  made <- run_on_rows(model, "model_validate", newdata, y, named_options(..., groups = groups))$value
  new_result(made, "fw_scores")
}

fw_adapt <- function(model, reference, ...) {
  made <- run_on_rows(model, "model_adapt", reference, NULL, named_options(...))
  new_model(made$value, made$notes, attr(model, "original"))
}
