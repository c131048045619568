# Cross-validation, and its results.

fw_cv <- function(x, y = NULL, ..., steps = NULL, model = NULL, groups = NULL, folds = NULL) {
  study <- new_study(x, y, named_options(..., steps = steps, model = model, groups = groups, folds = folds))
  made <- run_study(study, "study_cv")
  new_run(made$value, made$notes, study$original)
}

new_run <- function(made, notes = character(), original = list()) {
  predictions <- with_typed_labels(made$predictions)
  for (name in if (length(made$summary$classes)) c("truth", "prediction")) {
    predictions[[name]] <- like_factor(predictions[[name]], made$summary$classes$name, original$outcome)
  }
  fields <- list(
    summary = made$summary, predictions = predictions, scores = with_typed_labels(made$scores),
    importance = made$importance, parameters = NULL, candidates = NULL, notes = notes
  )
  structure(fields, class = "fw_run", screen = made$screen, original = original,
    handle = new_handle(made$pointer, pack_run)
  )
}

with_typed_labels <- function(table) {
  table$fold <- typed(table$fold)
  table[["repeat"]] <- as.integer(table[["repeat"]])
  table
}

# A run is serialised as the files of its folder.
pack_run <- function(pointer) {
  folder <- tempfile("foldwise-")
  on.exit(unlink(folder, recursive = TRUE))
  await(native("run_save", pointer, utf8(folder, "the temporary folder"), FALSE, 1L))
  read <- function(path) readBin(path, "raw", file.size(path))
  stats::setNames(lapply(list.files(folder, full.names = TRUE), read), list.files(folder))
}

unpack_run <- function(files) {
  folder <- tempfile("foldwise-")
  dir.create(folder)
  for (name in names(files)) writeBin(files[[name]], file.path(folder, basename(name)))
  await(native("run_open", utf8(folder, "the temporary folder")))$pointer
}

run_pointer <- function(run) pointer_of(attr(run, "handle"), unpack_run)

run_parameters <- function(run) {
  listed <- await(native("run_parameters", run_pointer(run)))
  fits <- listed$lines$fit
  folds <- list(`repeat` = as.integer(listed$repeats)[fits], fold = typed(listed$names)[fits])
  list2DF(c(folds, as_parameters(listed$lines)))
}

run_candidates <- function(run) {
  candidates <- await(native("run_candidates", run_pointer(run)))
  if (!is.null(candidates)) with_typed_labels(candidates)
}

# The two largest tables are made only when they are asked for.
`[[.fw_run` <- function(x, i, ...) {
  name <- if (is.numeric(i)) names(x)[i] else i
  makers <- list(parameters = run_parameters, candidates = run_candidates)
  if (isTRUE(name %in% names(makers)) && is.null(.subset2(x, name))) makers[[name]](x) else NextMethod()
}

`$.fw_run` <- function(x, name) x[[name]]

print.fw_run <- function(x, ...) {
  cat(attr(x, "screen"))
  invisible(x)
}

summary.fw_run <- function(object, ...) {
  check_no_more(...)
  score_table(object$summary$scores)
}

as.data.frame.fw_run <- function(x, ...) x$predictions

coef.fw_run <- function(object, ...) {
  check_no_more(...)
  parameters <- object$parameters
  folds <- paste(parameters[["repeat"]], parameters$fold, sep = "/")
  classes <- object$summary$classes$name
  models <- if (is.null(object$summary$tuning)) object$summary$model else object$summary$tuning$folds$model
  each <- Map(coefficients_of, split(parameters, factor(folds, unique(folds))), models, list(NULL), list(classes))
  terms <- unique(unlist(lapply(each, function(values) rownames(as.matrix(values))), use.names = FALSE))
  padded <- function(values) {
    all <- as.matrix(values)[match(terms, rownames(as.matrix(values))), , drop = FALSE]
    replace(all, is.na(all), 0)
  }
  values <- unlist(lapply(each, padded), use.names = FALSE)
  if (length(classes) > 2) {
    array(values, c(length(terms), length(classes), length(each)), list(terms, classes, names(each)))
  } else {
    matrix(values, length(terms), dimnames = list(terms, names(each)))
  }
}

fw_verify <- function(run, ..., data = NULL, samples = NULL) {
  settings <- settings_alone(...)
  data <- check_path(data, "data", optional = TRUE)
  samples <- check_path(samples, "samples", optional = TRUE)
  if (inherits(run, "fw_run")) {
    folder <- file.path(tempfile("foldwise-"), "run")
    dir.create(dirname(folder))
    on.exit(unlink(dirname(folder), recursive = TRUE))
    run <- fw_save(run, folder)
  }
  made <- await(native("folder_verify", check_path(run, "run"), data, samples, settings$threads), settings)
  new_result(made, "fw_verification")
}

fw_compare <- function(..., metric = NULL) {
  runs <- list(...)
  names <- if (is.null(names(runs))) character(length(runs)) else names(runs)
  written <- as.list(substitute(list(...)))[-1]
  for (at in seq_along(runs)) {
    own <- if (is.name(written[[at]])) as.character(written[[at]]) else paste("run", at)
    if (!nzchar(names[at])) names[at] <- if (is_string(runs[[at]])) runs[[at]] else own
    if (is_string(runs[[at]])) runs[[at]] <- fw_load(runs[[at]])
    check_class(runs[[at]], names[at], "fw_run", "fw_cv(), or the path of a saved run")
  }
  pointers <- stats::setNames(lapply(runs, run_pointer), utf8(names, "a run's name"))
  made <- await(native("runs_compare", pointers, check_string(metric, "metric", optional = TRUE)))
  new_result(made, "fw_comparison")
}
