# Tables of any kind on their way to the engine.
#
# A table is a list. Its `pieces` are vectors and matrices, which side by side are the features. Its `sheet` has
# further columns, such as the outcome, which are features only if they are asked for. Nothing is copied here.

new_table <- function(pieces, rows, ids = NULL, sheet = list()) {
  list(pieces = pieces, rows = rows, ids = ids, sheet = sheet)
}

take_table <- function(x, options) {
  is_transposed <- check_choice(options[["samples_in"]], "samples_in", c("rows", "columns")) == "columns"
  if (inherits(x, "DataFrame")) x <- as.data.frame(x, optional = TRUE)
  if (inherits(x, "SummarizedExperiment")) {
    from_experiment(x, options[["layer"]])
  } else if (inherits(x, "rset") || inherits(x, "rsplit")) {
    fail("the table is a set of splits", "give the data frame itself, and these as folds=")
  } else if (is.data.frame(x)) {
    if (is_transposed) from_matrix(features_in_rows(x), TRUE) else from_data_frame(x)
  } else if (is.matrix(x) || inherits(x, "Matrix")) {
    from_matrix(x, is_transposed)
  } else if (is.list(x) && !is.object(x)) {
    from_blocks(x, options)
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

# A first column of text names the features.
features_in_rows <- function(x) {
  has_names <- length(x) && (is.character(x[[1]]) || is.factor(x[[1]]))
  values <- as.matrix(if (has_names) x[-1] else x)
  if (has_names) rownames(values) <- as.character(x[[1]])
  values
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
  new_table(pieces, nrow(x), row_ids(x))
}

# Whether the engine would take the first of these columns for ids, as it does in a file.
starts_with_ids <- function(columns) {
  first <- if (length(columns)) columns[[1]]
  identical(tolower(names(columns)[1]), "id") || ((is.character(first) || is.factor(first)) && !anyDuplicated(first))
}

first_column_ids <- function(table) {
  as.character(if (starts_with_ids(table$pieces)) table$pieces[[1]] else seq_len(table$rows))
}

# The numbers that are left after subsetting give way to a column of ids.
row_ids <- function(x) {
  is_numbered <- is.integer(attr(x, "row.names"))
  if (.row_names_info(x) < 0 || (is_numbered && starts_with_ids(x))) NULL else rownames(x)
}

from_experiment <- function(x, layer) {
  check_installed("SummarizedExperiment")
  assays <- SummarizedExperiment::assays(x, withDimnames = FALSE)
  if (!length(assays)) fail("the SummarizedExperiment has no assay", "give it one")
  values <- assays[[if (is.null(layer)) 1 else check_choice(layer, "layer", as.character(names(assays)))]]
  table <- from_matrix(values, TRUE, dimnames(x))
  table$sheet <- as.list(SummarizedExperiment::colData(x))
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

all_names <- function(table) c(piece_names(table$pieces), names(table$sheet))

# A column of the table or its sheet that is a vector of its own, or else NULL.
column_of <- function(table, name) {
  column <- if (name %in% names(table$pieces)) table$pieces[[name]] else table$sheet[[name]]
  if (is_matrix_piece(column)) NULL else column
}

piece_parts <- function(piece, name) {
  if (!is_matrix_piece(piece)) {
    return(coded(piece, name))
  }
  shape <- list(length(piece$names), piece$is_transposed)
  values <- piece$values
  if (isS4(values)) c(list(values@x), shape, list(values@i, values@p)) else c(list(values), shape)
}

# The engine's copy of a table.
table_pointer <- function(table, threads) {
  names <- utf8(piece_names(table$pieces), "a column's name")
  pieces <- table$pieces
  # A table may have very many plain columns, and this skips them quickly.
  others <- which(!vapply(pieces, is.double, NA) | vapply(pieces, is.object, NA))
  pieces[others] <- Map(piece_parts, pieces[others], names(pieces)[others])
  sheet <- Filter(is_usable, table$sheet)
  sheet <- Map(coded, sheet, names(sheet), TRUE)
  names(sheet) <- utf8(as.character(names(sheet)), "a column's name")
  ids <- if (!is.null(table$ids)) utf8(replace(table$ids, is.na(table$ids), ""), "a row's name")
  collect_before_allocating(8 * table$rows * length(names))
  settle(native("table_new", pieces, names, table$rows, ids, sheet, threads))
}
