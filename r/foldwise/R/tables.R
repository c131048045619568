# Tables of any kind on their way to the engine.
#
# A table is a list. Its `pieces` are vectors and matrices, which side by side are the features. Its `sheet` has
# further columns, such as the outcome, which are features only if they are asked for. Its `ids` name the samples,
# and `numbers` are the row numbers that subsetting or sorting has left in a data frame. Nothing is copied here.

new_table <- function(pieces, rows, ids = NULL) list(pieces = pieces, rows = rows, ids = ids, sheet = list())

is_transposed <- function(options) {
  check_choice(options[["samples_in"]], "samples_in", c("rows", "columns")) == "columns"
}

# `trained` is NULL for training rows. For new rows it says how the model's own table was taken.
take_table <- function(x, options, trained = NULL) {
  if (inherits(x, "DataFrame")) x <- as.data.frame(x, optional = TRUE)
  if (inherits(x, "SummarizedExperiment")) {
    from_experiment(x, options[["layer"]], trained)
  } else if (inherits(x, "rset") || inherits(x, "rsplit")) {
    fail("the table is a set of splits", "give the data frame itself, and these as folds=")
  } else if (is.data.frame(x)) {
    if (is_transposed(options)) from_genes_in_rows(x, options) else with_id_column(from_data_frame(x), options, trained)
  } else if (is.matrix(x) || inherits(x, "Matrix")) {
    from_matrix(x, is_transposed(options))
  } else if (is.list(x) && !is.object(x)) {
    from_blocks(x, options, trained)
  } else {
    fail(paste("the table is", described(x)), "give a matrix, a data frame, a SummarizedExperiment or a file's path")
  }
}

matrix_piece <- function(values, is_transposed, names) {
  if (inherits(values, "sparseMatrix")) {
    values <- Reduce(methods::as, c("CsparseMatrix", "generalMatrix", "dMatrix"), values)
  } else if (!is.matrix(values)) {
    values <- as.matrix(values)
  }
  if (is.logical(values)) storage.mode(values) <- "integer"
  if (!isS4(values) && !is.numeric(values)) {
    fail(paste("the matrix is of type", typeof(values)), "give numbers, or a data frame if some columns are text")
  }
  width <- dim(values)[if (is_transposed) 1 else 2]
  if (is.null(names)) names <- sprintf("x%d", seq_len(width))
  structure(list(values = values, is_transposed = is_transposed, names = names), class = "matrix_piece")
}

is_matrix_piece <- function(piece) inherits(piece, "matrix_piece")

from_matrix <- function(x, is_transposed, names = dimnames(x)) {
  samples <- if (is_transposed) 2 else 1
  piece <- matrix_piece(x, is_transposed, names[[3 - samples]])
  new_table(stats::setNames(list(piece), ""), dim(x)[samples], names[[samples]])
}

# The features are named by the column `feature_id`, by a first column of ids, or by the row names.
from_genes_in_rows <- function(x, options) {
  key <- if (length(x) && (starts_with_ids(x) || !is.numeric(x[[1]]))) names(x)[1]
  if (!is.null(options[["feature_id"]])) key <- check_choice(options[["feature_id"]], "feature_id", names(x))
  if (is.null(key) && is.integer(attr(x, "row.names"))) {
    fail("nothing names the features", "name their column with feature_id=, or give a matrix")
  }
  x <- as.data.frame(x)
  values <- as.matrix(x[!names(x) %in% key])
  from_matrix(values, TRUE, list(if (is.null(key)) rownames(x) else id_text(x[[key]]), colnames(values)))
}

from_data_frame <- function(x) {
  pieces <- unclass(x)
  attributes(pieces) <- list(names = names(x))
  for (at in which(vapply(pieces, function(column) is.matrix(column) && !inherits(column, "Surv"), NA))) {
    column <- pieces[[at]]
    inner <- if (is.null(colnames(column))) seq_len(ncol(column)) else colnames(column)
    names <- if (ncol(column) == 1) names(x)[at] else paste(names(x)[at], inner, sep = ".")
    pieces[[at]] <- matrix_piece(column, FALSE, names)
  }
  labels <- attr(x, "row.names")
  table <- new_table(pieces, nrow(x), if (is.character(labels)) labels)
  if (is.integer(labels) && !identical(labels, seq_along(labels))) table$numbers <- as.character(labels)
  table
}

id_text <- function(column) {
  if (is.double(column) && !is.object(column)) sprintf("%.15g", column) else as.character(column)
}

# As in a file, ids are a first column that is called `id`, or is text with no repeats.
starts_with_ids <- function(columns) {
  first <- if (length(columns)) columns[[1]]
  is_unique_text <- (is.character(first) || is.factor(first)) && !anyDuplicated(first)
  is_usable(first) && (identical(tolower(names(columns)[1]), "id") || is_unique_text)
}

# A few new rows may differ in any column, so theirs are guessed only by name.
guessed_id <- function(table, trained) {
  first <- names(table$pieces)[1]
  if (is.null(table$ids) && starts_with_ids(table$pieces) && (is.null(trained) || tolower(first) == "id")) first
}

# Takes the ids from a column, if one holds them.
with_id_column <- function(table, options, trained) {
  given <- options[["id"]]
  candidates <- if (is_string(given)) given else if (is.null(given)) c(trained$id, guessed_id(table, trained))
  key <- Find(function(name) is_usable(table$pieces[[name]]), candidates)
  if (is.null(key)) {
    return(table)
  }
  table$ids <- id_text(table$pieces[[key]])
  table$id_column <- key
  to_sheet(table, match(key, names(table$pieces)))
}

# These pieces are no longer features, but may still have roles.
to_sheet <- function(table, positions) {
  table$sheet <- c(table$sheet, table$pieces[positions])
  table$pieces[positions] <- NULL
  table
}

from_experiment <- function(x, layer, trained) {
  check_installed("SummarizedExperiment")
  assays <- SummarizedExperiment::assays(x, withDimnames = FALSE)
  if (!length(assays)) fail("the SummarizedExperiment has no assay", "give it one")
  if (is.null(layer)) layer <- trained$layer
  if (is.null(layer) && !is.null(trained) && length(assays) > 1) {
    fail("the model does not record which assay it needs", paste("give layer= one of", toString(quoted(names(assays)))))
  }
  if (is.null(layer) || identical(layer, 1)) layer <- 1 else check_choice(layer, "layer", as.character(names(assays)))
  table <- from_matrix(assays[[layer]], TRUE, dimnames(x))
  table$sheet <- as.list(SummarizedExperiment::colData(x))
  table$layer <- if (is.numeric(layer) && isTRUE(nzchar(names(assays)[1]))) names(assays)[1] else layer
  table
}

piece_names <- function(pieces) {
  names <- as.list(names(pieces))
  are_matrices <- vapply(pieces, is.list, NA)
  are_matrices[are_matrices] <- vapply(pieces[are_matrices], is_matrix_piece, NA)
  names[are_matrices] <- lapply(pieces[are_matrices], `[[`, "names")
  names <- as.character(unlist(names, use.names = FALSE))
  replace(names, is.na(names), "")
}

matrix_pieces <- function(table) Filter(is_matrix_piece, table$pieces[vapply(table$pieces, is.list, NA)])

all_names <- function(table) c(piece_names(table$pieces), names(table$sheet))

# A column of the table or its sheet that is a vector of its own, or else NULL.
column_of <- function(table, name) {
  column <- if (name %in% names(table$pieces)) table$pieces[[name]] else table$sheet[[name]]
  if (is_matrix_piece(column)) NULL else column
}

# The same, or else a column of a matrix.
values_of <- function(table, name) {
  for (piece in matrix_pieces(table)) {
    at <- match(name, piece$names)
    if (!is.na(at)) {
      return(unname(if (piece$is_transposed) piece$values[at, ] else piece$values[, at]))
    }
  }
  column_of(table, name)
}
