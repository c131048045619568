# From a call's arguments to the engine's table and study.
#
# A request is a list of the `options`, the call's `settings`, the `table` unless that is a file, and any `splits`.

new_request <- function(x, options, trained) {
  request <- list(options = options, settings = call_settings(options), is_frame = is.data.frame(x))
  request$is_new <- !is.null(trained)
  if (is_string(x)) {
    request$options[["data"]] <- check_path(x, "x")
    return(request)
  }
  if (!is.null(options[["block"]])) fail("`block` names files", "for tables in memory, give a named list of them")
  table <- take_table(x, options, trained)
  if (!is.null(options[["layer"]]) && is.null(table$layer)) fail("the table has no assays", "leave out layer=")
  if (!is.null(options[["samples"]])) table <- with_sheet(table, options[["samples"]], options)
  if (length(table$blocks)) {
    request$options[["block_columns"]] <- c(table$blocks, as_pairs(options[["block_columns"]], "block_columns"))
  }
  # A column that is dropped need not be of a type that the engine takes.
  dropped <- intersect(names(table$pieces), if (is.character(options[["drop"]])) options[["drop"]])
  table$pieces[Filter(function(name) !is_usable(table$pieces[[name]]), dropped)] <- list(numeric(table$rows))
  request$options[c("samples", "samples_in", "layer", "feature_id")] <- NULL
  if (identical(options[["id"]], table$id_column)) request$options[["id"]] <- NULL
  request$table <- table
  request
}

# The table and the outcome come as `x, y`, as `formula, data` or as `data, formula`.
study_request <- function(x, y, options, trained = NULL) {
  formula <- NULL
  if (inherits(x, "formula")) {
    formula <- x
    if (is.null(y) == is.null(options[["data"]])) fail("a formula needs one table", "give it as data=")
    x <- if (is.null(y)) options[["data"]] else y
    options[["data"]] <- NULL
  } else if (inherits(y, "formula")) {
    formula <- y
  } else if (!is.null(y)) {
    options <- do.call(named_options, c(options, list(y = y)), quote = TRUE)
  }
  if (!is.null(options[["data"]])) fail("the table is given twice", "give data= only with a formula")
  request <- new_request(x, options, trained)
  if (!is.null(formula)) request <- with_formula(request, formula)
  request <- with_roles(with_folds(request))
  check_named_features(request)
  if (!is.null(request$options[["target"]])) request$outcome <- column_of(request$table, request$options[["target"]])
  request
}

# An outcome such as `table$weight > 20` must not be predicted from its own column.
without_sources <- function(request, sources) {
  features <- setdiff(piece_names(request$table$pieces), c(unlist(request$options[role_names]), request$options$drop))
  sources <- if (is.null(request$options[["features"]])) intersect(sources, features)
  if (length(sources)) note(paste("left out", toString(quoted(sources)), "since `y` is made from it (features=)"))
  without(request, sources)
}

# The tables of one study often each carry its outcome.
without_block_copies <- function(request) {
  if (!length(request$table$blocks)) {
    return(request)
  }
  roles <- c(sub("=.*", "", unlist(request$options[c("target", "event", "weights")])), request$sources)
  prefixes <- sub("=.*", ":", request$table$blocks)
  bare <- roles
  for (prefix in prefixes) bare <- ifelse(startsWith(roles, prefix), substring(roles, nchar(prefix) + 1), bare)
  features <- setdiff(piece_names(request$table$pieces), c(roles, request$named, request$options[["features"]]))
  text <- function(name) as.character(values_of(request$table, name))
  # A gene and its protein share a name, but not their values.
  copies_of_role <- function(role, name) {
    Filter(function(other) identical(text(other), text(role)), intersect(features, paste0(c("", prefixes), name)))
  }
  copies <- unique(unlist(Map(copies_of_role, roles, bare), use.names = FALSE))
  if (length(copies)) note(paste("left out", toString(quoted(copies)), "as a block's copy of a column with a role"))
  without(request, copies)
}

# A list of the engine's study, the call's `settings`, and what it takes to give results in the user's own terms.
new_study <- function(x, y, options, caller = parent.frame()) {
  request <- study_request(x, y, options)
  sources <- columns_used(substitute(y, caller), substitute(x, caller))
  if (length(sources)) request <- without_sources(request, sources)
  request <- without_block_copies(request)
  request <- with_orders(with_positive(with_exact_labels(request)))
  config <- new_config(request$options)
  table <- if (!is.null(request$table)) table_pointer(request$table, request$settings$threads)
  list(
    pointer = native("study_new", config, table, as.list(request$splits)),
    settings = request$settings,
    original = list(
      outcome = if (is.factor(request$outcome)) request$outcome[0],
      factors = lapply(Filter(is.factor, request$table$pieces), `[`, 0),
      layer = request$table$layer, id = request$table$id_column
    )
  )
}

# Runs a routine on a study, and returns a list of its `value` and its `notes`.
run_study <- function(study, routine, ..., answer = NULL) {
  follow(native(routine, study$pointer, ..., study$settings$threads), study$settings, answer)
}
