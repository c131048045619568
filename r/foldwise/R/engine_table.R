# Handing a table to the engine, which copies its cells.

piece_parts <- function(piece, name) {
  if (!is_matrix_piece(piece)) {
    return(coded(piece, name))
  }
  shape <- list(length(piece$names), piece$is_transposed)
  values <- piece$values
  if (isS4(values)) c(list(values@x), shape, list(values@i, values@p)) else c(list(values), shape)
}

# With no ids the engine numbers the rows, unless it takes a first column for them. That has been settled here.
engine_ids <- function(table, names) {
  ids <- if (is.null(table$ids)) table$numbers else table$ids
  first <- if (length(table$pieces)) table$pieces[[1]]
  is_plain <- (is.numeric(first) || is_matrix_piece(first)) && !tolower(names[1]) %in% c("", "id")
  if (is.null(ids) && !is_plain) ids <- as.character(seq_len(table$rows))
  if (!is.null(ids)) utf8(replace(ids, is.na(ids), ""), "a row's name")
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
  collect_before_allocating(8 * table$rows * length(names))
  settle(native("table_new", pieces, names, table$rows, engine_ids(table, names), sheet, threads))
}
