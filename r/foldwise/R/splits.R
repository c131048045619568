# Folds that were drawn elsewhere: a label for each row, or rsample's splits.

with_folds <- function(request) {
  folds <- request$options[["folds"]]
  if (is.null(folds) || (is.atomic(folds) && length(folds) == 1)) {
    return(request)
  }
  request$options[["folds"]] <- NULL
  if (inherits(folds, "rset") || inherits(folds, "rsplit")) {
    request$splits <- given_splits(if (inherits(folds, "rset")) folds[["splits"]] else list(folds), request)
    request <- with_design_of(request, folds)
  } else if (is.list(folds)) {
    fail("`folds` is a list, which may hold either side of each split", "give each row's fold, or an rsample rset")
  } else if (is.null(request$options[["fold_column"]])) {
    request$options[["fold_column"]] <- check_per_row(folds, "`folds`", request$table)
  } else {
    fail("`folds` and `fold_column` both give the folds", "leave one out")
  }
  request
}

# Each split's held-out rows, and those that it does not use.
given_splits <- function(splits, request) {
  check_installed("rsample")
  table <- request$table
  if (is.null(table) || any(c("where", "repeats", "fold_column", "holdout", "time") %in% names(request$options))) {
    fail(
      "an rset decides every split, of a table in memory",
      "leave out where, repeats, fold_column, holdout and time, and read a file with fw_read() first"
    )
  }
  if (!length(splits)) fail("the rset has no split", "give one that has some")
  check_same_rows(splits[[1]][["data"]], table)
  lapply(splits, function(split) {
    training <- as.integer(split, data = "analysis")
    held_out <- as.integer(split, data = "assessment")
    if (anyDuplicated(c(training, held_out))) {
      fail("a split has a row twice, as a bootstrap does", "use splits such as those of vfold_cv() or mc_cv()")
    }
    list(held_out, setdiff(seq_len(table$rows), c(training, held_out)))
  })
}

# Splits hold positions, which mean nothing in a table that has since been sorted.
check_same_rows <- function(data, table) {
  row_names <- if (is.null(table$ids) || !is.null(table$id_column)) table$numbers else table$ids
  is_renamed <- is_reordered(rownames(data), row_names)
  if (nrow(data) != table$rows || is_renamed || has_other_order(table, data)) {
    fail("the rset was made from other rows than the table's", "make it from the same rows, in the same order")
  }
}

# Inner folds are drawn afresh, so they must be told of the groups that the splits keep together.
with_design_of <- function(request, folds) {
  if (inherits(folds, c("rolling_origin", "sliding_window", "sliding_index", "sliding_period"))) {
    note("inner folds shuffle the training rows of these splits; to tune in time order too, give time= instead")
  }
  group <- attr(folds, "group")
  if (is_string(group) && is.null(request$options[["group"]])) {
    request$options[["group"]] <- folds[["splits"]][[1]][["data"]][[group]]
  }
  request
}
