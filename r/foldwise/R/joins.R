# Several tables of the same samples: blocks of features, and a sample sheet.

# The position in `other` of each of a table's rows. Rows are matched by name, or by position if neither has names.
matching_rows <- function(table, other, what) {
  if (is.null(table$ids) || is.null(other$ids)) {
    # Where only one of them has names, nothing shows that their rows are in the same order.
    if (other$rows != table$rows || !is.null(c(table$ids, other$ids))) {
      fail(paste(what, "cannot be matched to the samples"), "name the rows of both by sample")
    }
    return(seq_len(table$rows))
  }
  if (identical(table$ids, other$ids)) {
    return(seq_len(table$rows))
  }
  cure <- "give it one row for every sample, under the same name"
  if (anyDuplicated(other$ids)) fail(paste(what, "repeats", quoted(other$ids[anyDuplicated(other$ids)])), cure)
  rows <- match(table$ids, other$ids)
  if (anyNA(rows)) fail(paste(what, "lacks the sample", quoted(table$ids[is.na(rows)][1])), cure)
  rows
}

take_rows <- function(pieces, rows, count) {
  if (identical(rows, seq_len(count))) {
    return(pieces)
  }
  lapply(pieces, function(piece) {
    if (!is_matrix_piece(piece)) {
      return(piece[rows])
    }
    piece$values <- if (piece$is_transposed) piece$values[, rows, drop = FALSE] else piece$values[rows, , drop = FALSE]
    piece
  })
}

# A data frame with no row names is named by a column that holds the table's ids, which is then no longer a column.
named_by_column <- function(other, ids) {
  if (is.null(ids) || any(ids %in% other$ids)) {
    return(other)
  }
  holds_ids <- function(column) (is.character(column) || is.factor(column)) && any(ids %in% column)
  key <- if (starts_with_ids(other$pieces) && any(ids %in% other$pieces[[1]])) 1 else Position(holds_ids, other$pieces)
  if (!is.na(key)) {
    other$ids <- as.character(other$pieces[[key]])
    other$pieces[[key]] <- NULL
  }
  other
}

with_sheet <- function(table, sheet) {
  if (inherits(sheet, "DataFrame")) sheet <- as.data.frame(sheet, optional = TRUE)
  if (!is.data.frame(sheet)) {
    fail(paste("the sample sheet is", described(sheet)), "for a table in memory, give a data frame")
  }
  other <- named_by_column(from_data_frame(sheet), table$ids)
  rows <- matching_rows(table, other, "the sample sheet")
  table$sheet <- c(table$sheet, take_rows(other$pieces, rows, other$rows))
  table
}

prefixed <- function(pieces, block) {
  prefix <- function(names) paste0(block, ":", names)
  for (at in which(vapply(pieces, is_matrix_piece, NA))) pieces[[at]]$names <- prefix(pieces[[at]]$names)
  stats::setNames(pieces, prefix(names(pieces)))
}

# The rows are the first table's. `data` is the main table, whose features keep their names, and `sheet` a sample sheet.
from_blocks <- function(x, options) {
  blocks <- setdiff(names(x), "sheet")
  if (!length(blocks) || !all(nzchar(names(x))) || anyDuplicated(names(x))) {
    fail("the table is a list, but not of named tables", "give each block a name of its own")
  }
  tables <- lapply(x[blocks], take_table, options)
  first <- tables[[1]]
  if (is.null(first$ids) && starts_with_ids(first$pieces)) {
    tables[[1]]$ids <- as.character(first$pieces[[1]])
    tables[[1]]$pieces[[1]] <- NULL
  }
  table <- new_table(list(), first$rows, tables[[1]]$ids)
  for (name in blocks) {
    block <- named_by_column(tables[[name]], table$ids)
    rows <- matching_rows(table, block, paste("the block", quoted(name)))
    pieces <- take_rows(block$pieces, rows, block$rows)
    table$pieces <- c(table$pieces, if (name == "data") pieces else prefixed(pieces, name))
    sheet <- Filter(is_usable, block$sheet[setdiff(names(block$sheet), names(table$sheet))])
    table$sheet <- c(table$sheet, take_rows(sheet, rows, block$rows))
  }
  table$blocks <- sprintf("%1$s=%1$s:*", setdiff(blocks, "data"))
  if (is.null(x[["sheet"]])) table else with_sheet(table, x[["sheet"]])
}
