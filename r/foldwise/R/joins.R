# Several tables of the same samples: blocks of features, and a sample sheet.

# Whether two columns hold the same values in different orders.
is_reordered <- function(one, other) {
  if (!is_usable(one) || !is_usable(other) || identical(unname(one), unname(other))) {
    return(FALSE)
  }
  one <- id_text(one)
  other <- id_text(other)
  !identical(one, other) && identical(sort(one, method = "radix"), sort(other, method = "radix"))
}

# Whether a table shows, by a column that it shares with these `columns`, that its rows are in another order.
has_other_order <- function(table, columns) {
  shared <- intersect(names(columns), all_names(table))
  !is.na(Position(function(name) is_reordered(columns[[name]], values_of(table, name)), utils::head(shared, 100)))
}

# Rows with no ids are matched by position, if nothing suggests another order. Row numbers that differ do, unless a
# column with no repeats is the same in both.
rows_without_ids <- function(table, other, what) {
  is_key <- function(name) {
    column <- other$pieces[[name]]
    is_usable(column) && !anyDuplicated(column) && identical(column, values_of(table, name))
  }
  shared <- utils::head(intersect(names(other$pieces), all_names(table)), 100)
  is_in_order <- identical(table$numbers, other$numbers) || any(vapply(shared, is_key, NA))
  if (!all(is.null(other$ids), other$rows == table$rows, is_in_order) || has_other_order(table, other$pieces)) {
    is_turned <- any(other$ids %in% piece_names(table$pieces))
    cure <- if (is_turned) turned_cure else "name the rows of both by sample, or name the column of ids with id="
    fail(paste(what, "cannot be matched to the samples"), cure)
  }
  seq_len(table$rows)
}

turned_cure <- 'if the samples are in columns, give samples_in="columns"'

holds_ids <- function(column, ids) {
  is_measured <- is.double(column) && isTRUE(unclass(column)[1] %% 1 != 0)
  !is_measured && is_usable(column) && !anyDuplicated(column) && all(ids %in% id_text(column))
}

# Numbers may hold the ids by chance, as a rank or a run order does, so their name must suggest that they are ids.
may_be_keys <- function(columns, table) {
  is_named_alike <- if (is.null(table$id_column)) {
    grepl("id$|patient|sample|subject", names(columns), ignore.case = TRUE) | !setequal(table$ids, seq_len(table$rows))
  } else {
    names(columns) == table$id_column
  }
  is_named_alike | !vapply(columns, is.numeric, NA)
}

# A data frame whose own ids are not the table's is named by a column that holds those, or else by its row numbers.
keyed <- function(other, table, what) {
  if (any(table$ids %in% other$ids)) {
    return(other)
  }
  holders <- which(vapply(other$pieces, holds_ids, NA, ids = table$ids))
  key <- utils::head(holders[may_be_keys(other$pieces[holders], table)], 1)
  cure <- "name its column of ids with id="
  if (all(table$ids %in% other$numbers)) {
    other$ids <- other$numbers
    for (rival in if (length(key)) key else holders) {
      name <- quoted(names(other$pieces)[rival])
      is_same <- identical(id_text(other$pieces[[rival]]), other$numbers)
      if (!is_same) fail(paste("the ids could be the row numbers of", what, "or its column", name), cure)
    }
  } else if (length(holders) && !length(key)) {
    name <- quoted(names(other$pieces)[holders[1]])
    fail(paste0(what, " cannot be matched to the samples, unless its column ", name, " holds the ids"), cure)
  }
  if (length(key)) {
    if (is.numeric(other$pieces[[key]])) note(paste("matched", what, "by", quoted(names(other$pieces)[key]), "(id=)"))
    other$ids <- id_text(other$pieces[[key]])
    other$pieces[[key]] <- NULL
  }
  other
}

# Another table's `pieces` and `sheet`, with their rows in the order of this one's.
aligned <- function(table, other, what) {
  if (is.null(table$ids)) {
    rows <- rows_without_ids(table, other, what)
  } else {
    other <- keyed(other, table, what)
    rows <- rows_by_id(table, other, what)
  }
  sheet <- Filter(is_usable, other$sheet[setdiff(names(other$sheet), all_names(table))])
  list(pieces = take_rows(other$pieces, rows, other$rows), sheet = take_rows(sheet, rows, other$rows))
}

rows_by_id <- function(table, other, what) {
  if (identical(table$ids, other$ids)) {
    return(seq_len(table$rows))
  }
  cure <- "give it one row for every sample, under the same name"
  if (is.null(other$ids)) fail(paste(what, "cannot be matched to the samples"), cure)
  if (anyDuplicated(other$ids)) fail(paste(what, "repeats", quoted(other$ids[anyDuplicated(other$ids)])), cure)
  rows <- match(table$ids, other$ids)
  if (any(other$ids %in% piece_names(table$pieces))) cure <- turned_cure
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

with_sheet <- function(table, sheet, options) {
  if (inherits(sheet, "DataFrame")) sheet <- as.data.frame(sheet, optional = TRUE)
  if (!is.data.frame(sheet)) {
    fail(paste("the sample sheet is", described(sheet)), "for a table in memory, give a data frame")
  }
  other <- aligned(table, with_id_column(from_data_frame(sheet), options, NULL), "the sample sheet")
  table$sheet <- c(table$sheet, other$sheet, other$pieces)
  table
}

prefixed <- function(pieces, block) {
  prefix <- function(names) paste0(block, ":", names)
  for (at in which(vapply(pieces, is_matrix_piece, NA))) pieces[[at]]$names <- prefix(pieces[[at]]$names)
  stats::setNames(pieces, prefix(names(pieces)))
}

# The rows are the first table's. `data` is the main table, whose features keep their names, and `sheet` a sample sheet.
from_blocks <- function(x, options, trained) {
  blocks <- setdiff(names(x), "sheet")
  if (!length(blocks) || !all(nzchar(names(x))) || anyDuplicated(names(x))) {
    fail("the table is a list, but not of named tables", "give each block a name of its own")
  }
  tables <- lapply(x[blocks], take_table, options, trained)
  first <- tables[[1]]
  table <- replace(first, c("pieces", "sheet"), list(list(), list()))
  for (name in blocks) {
    block <- if (name == blocks[1]) first else aligned(first, tables[[name]], paste("the block", quoted(name)))
    table$pieces <- c(table$pieces, if (name == "data") block$pieces else prefixed(block$pieces, name))
    table$sheet <- c(table$sheet, block$sheet[setdiff(names(block$sheet), names(table$sheet))])
  }
  # Several experiments' first assays may have different names.
  layers <- unique(unlist(lapply(tables, `[[`, "layer")))
  table$layer <- if (length(layers) > 1) 1 else layers
  table$blocks <- sprintf("%1$s=%1$s:*", setdiff(blocks, "data"))
  if (is.null(x[["sheet"]])) table else with_sheet(table, x[["sheet"]], options)
}
