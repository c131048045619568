# Each fold's tables, for a model that lives elsewhere.

fw_prepare <- function(x, y = NULL, ..., steps = NULL, model = NULL, groups = NULL, folds = NULL) {
  study <- new_study(x, y, named_options(..., steps = steps, model = model, groups = groups, folds = folds))
  made <- run_study(study, "study_prepare")$value
  names <- typed(vapply(made$folds, `[[`, "", "name"))
  each <- lapply(seq_along(names), function(number) {
    # The fields beyond the first two are made when they are asked for, so that all the tables need not fit in memory.
    fields <- c(list(`repeat` = as.integer(made$folds[[number]]$repetition), fold = names[number]), fold_fields)
    source <- c(made[c("rows", "outcome", "groups")], made$folds[[number]], study["original"], number = number)
    structure(fields, class = "fw_fold", source = source, handle = new_handle(made$pointer, fold_packer(source)))
  })
  structure(each, class = "fw_folds", screen = made$screen, target = made$target)
}

fold_fields <- list(
  training = NULL, held_out = NULL, y_training = NULL, y_held_out = NULL, training_rows = NULL, held_out_rows = NULL,
  inner_folds = NULL, groups = NULL, weights = NULL, parameters = NULL
)

fold_tables <- function(pointer, source) {
  tables <- await(native("prepared_tables", pointer, source$number, call_settings()$threads))
  outcome <- as_outcome(source$outcome, source$original$outcome)
  inner <- rep(seq_along(source$inner), lengths(source$inner))
  list(
    training = as_features(tables$training, source$original$factors),
    held_out = as_features(tables$held_out, source$original$factors),
    y_training = outcome[tables$rows], y_held_out = outcome[source$held_out],
    training_rows = source$rows[tables$rows], held_out_rows = source$rows[source$held_out],
    inner_folds = inner[match(tables$rows, unlist(source$inner))],
    groups = source$groups[tables$rows], weights = source$outcome$weights[tables$rows]
  )
}

fold_parameters <- function(pointer, source) as_parameters(await(native("prepared_parameters", pointer, source$number)))

# A fold is serialised as all its fields.
fold_packer <- function(source) {
  force(source)
  function(pointer) c(fold_tables(pointer, source), list(parameters = fold_parameters(pointer, source)))
}

# A loop asks for several fields of one fold in turn, so the latest fold's are kept.
latest_fold <- new.env(parent = emptyenv())

fold_field <- function(fold, name) {
  handle <- attr(fold, "handle")
  if (!is_live(handle)) {
    return(packed(handle)[[name]])
  }
  if (name == "parameters") {
    return(fold_parameters(handle$live, attr(fold, "source")))
  }
  if (!identical(latest_fold$handle, handle)) {
    latest_fold$tables <- fold_tables(handle$live, attr(fold, "source"))
    latest_fold$handle <- handle
  }
  latest_fold$tables[[name]]
}

`[[.fw_fold` <- function(x, i, ...) {
  name <- if (is.numeric(i)) names(x)[i] else i
  if (isTRUE(name %in% names(fold_fields)) && is.null(.subset2(x, name))) fold_field(x, name) else NextMethod()
}

`$.fw_fold` <- function(x, name) x[[name]]

as.list.fw_fold <- function(x, ...) sapply(names(x), function(name) x[[name]], simplify = FALSE)

`[.fw_fold` <- function(x, i) as.list(x)[i]

with.fw_fold <- function(data, expr, ...) eval(substitute(expr), as.list(data), parent.frame())

print.fw_folds <- function(x, ...) {
  cat(attr(x, "screen"))
  invisible(x)
}

print.fw_fold <- function(x, ...) {
  sizes <- vapply(list(x$training, x$held_out), function(table) paste(dim(table), collapse = " by "), "")
  cat(sprintf("Fold %s of repeat %d: training %s, held out %s\n", x$fold, x[["repeat"]], sizes[1], sizes[2]))
  invisible(x)
}

fw_rset <- function(folds) {
  check_class(folds, "folds", "fw_folds", "fw_prepare()")
  check_installed("rsample")
  target <- attr(folds, "target")
  side <- function(features, outcome) {
    table <- as.data.frame(features)
    rownames(table) <- NULL
    if (inherits(outcome, "Surv")) outcome <- as.data.frame(unclass(outcome)) else outcome <- list(outcome)
    if (length(target)) table[target] <- outcome
    table
  }
  split <- function(fold) {
    rsample::make_splits(side(fold$training, fold$y_training), side(fold$held_out, fold$y_held_out))
  }
  ids <- vapply(folds, function(fold) paste0("Repeat", fold[["repeat"]], ".Fold", fold$fold), "")
  rsample::manual_rset(lapply(folds, split), ids)
}
