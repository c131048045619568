# The final model: fitting it, describing it and exporting it.

fw_fit <- function(x, y = NULL, ..., steps = NULL, model = NULL, groups = NULL) {
  options <- named_options(..., steps = steps, model = model, groups = groups)
  if (inherits(x, "fw_run")) {
    return(fit_run(x, c(options, named_options(y = y))))
  }
  study <- new_study(x, y, options)
  made <- run_study(study, "study_fit")
  new_model(made$value, made$notes, study$original)
}

fit_run <- function(run, options) {
  settings <- do.call(settings_alone, options[setdiff(names(options), c("data", "samples"))], quote = TRUE)
  data <- check_path(options[["data"]], "data", optional = TRUE)
  samples <- check_path(options[["samples"]], "samples", optional = TRUE)
  made <- follow(native("run_fit", run_pointer(run), data, samples, settings$threads), settings)
  new_model(made$value, union(run$notes, made$notes), attr(run, "original"))
}

new_model <- function(made, notes = character(), original = list()) {
  fields <- made[c("steps", "model", "rows", "features", "classes", "positive", "threshold", "horizons")]
  if (is.null(original$layer)) original$layer <- made$layer
  structure(c(fields, list(notes = notes)),
    class = "fw_model", original = original, details = made[c("inputs", "outputs", "has_probabilities")],
    handle = new_handle(made$pointer, pack_model)
  )
}

# A model is serialised as the text of its file, which every later release opens.
pack_model <- function(pointer) await(native("model_json", pointer))

model_pointer <- function(model) {
  check_class(model, "model", "fw_model", "fw_fit() or fw_load()")
  pointer_of(attr(model, "handle"), function(json) await(native("model_parse", json))$pointer)
}

print.fw_model <- function(x, ...) {
  classes <- paste0(encodeString(x$classes), ifelse(x$classes %in% x$positive, " (positive)", ""))
  needs <- sprintf("%s rows; it needs %s of %s features", x$rows, length(x$features), attr(x, "details")$inputs)
  lines <- c(
    Fitted = paste("on", needs), Classes = toString(classes[seq_along(x$classes)]), Horizons = toString(x$horizons),
    Steps = encodeString(x$steps), Model = encodeString(x$model),
    Threshold = if (!is.null(x$threshold) && x$threshold != 0.5) format(x$threshold, digits = 4)
  )
  lines <- lines[nzchar(lines)]
  writeLines(sprintf("%-10s%s", names(lines), lines))
  invisible(x)
}

fw_parameters <- function(x, original_units = FALSE) {
  original_units <- check_flag(original_units, "original_units")
  if (inherits(x, c("fw_run", "fw_fold")) && !original_units) {
    return(x$parameters)
  }
  as_parameters(await(native("model_parameters", model_pointer(x), original_units)))
}

summary.fw_model <- function(object, ...) {
  own <- of_model(fw_parameters(object, ...), object$model)
  rownames(own) <- NULL
  own
}

coef.fw_model <- function(object, original_units = FALSE, ...) {
  check_no_more(...)
  parameters <- fw_parameters(object, original_units)
  coefficients_of(parameters, object$model, if (!original_units) attr(object, "details")$outputs, object$classes)
}

fw_export <- function(model, path = NULL, to = "sql", dialect = "duckdb", table = "data", schema = NULL, keep = NULL,
                      force = FALSE) {
  pointer <- model_pointer(model)
  force <- check_flag(force, "force")
  if (missing(to) && is_string(path) && endsWith(path, ".onnx")) to <- "onnx"
  if (check_choice(to, "to", c("sql", "onnx")) == "onnx") {
    await(native("model_onnx", pointer, check_path(path, "path"), force))
    return(invisible(path))
  }
  query <- await(native(
    "model_sql", pointer, check_string(dialect, "dialect"), check_string(table, "table"),
    check_string(schema, "schema", optional = TRUE), as.character(option_value(keep, "keep"))
  ))
  if (is.null(path)) {
    return(query)
  }
  await(native("text_save", query, check_path(path, "path"), force))
  invisible(path)
}
