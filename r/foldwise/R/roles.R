# Roles such as the outcome and the groups, given by a column's name or as one value a row.

role_names <- c("target", "event", "group", "fold_column", "time", "id", "weights")

check_per_row <- function(values, what, table) {
  if (is.null(table)) fail(paste(what, "is given as values, but the table as a file"), "name its column")
  if (is.data.frame(values) && length(values) == 1 && is_usable(values[[1]])) {
    values <- stats::setNames(values[[1]], from_data_frame(values)$ids)
  }
  if (is.array(values) && length(values) == nrow(values)) values <- stats::setNames(c(values), rownames(values))
  if (!is_usable(values)) fail(paste(what, "is", described(values)), "give one value a row, or the name of a column")
  if (length(values) != table$rows) {
    is_turned <- length(values) == length(piece_names(table$pieces))
    cure <- if (is_turned) turned_cure else "give one value a row"
    fail(sprintf("%s has %d values for %d rows", what, length(values), table$rows), cure)
  }
  check_same_names(names(values), if (is.null(table$ids)) table$numbers else table$ids, what)
  unname(values)
}

# Row numbers may match ids by chance, so only a whole set of those counts.
check_same_names <- function(names, ids, what) {
  are_numbers <- all(grepl("^[0-9]+$", names))
  is_same_set <- if (are_numbers) length(names) && setequal(names, ids) else any(names %in% ids)
  if (is_same_set && !identical(names, ids)) {
    fail(paste("the names of", what, "disagree with those of the rows"), "order it by them, or use unname()")
  }
}

# The positions of the columns that hold these values, in whatever type. Surv() takes events of 1 and 2 for 0 and 1.
copies_of <- function(values, columns, are_events) {
  text <- as.character(values)
  numbers <- if (is.numeric(values) || is.logical(values)) as.double(values) else suppressWarnings(as.double(text))
  is_copy <- function(column) {
    if (is.numeric(column) || is.logical(column)) {
      column <- as.double(unclass(column))
      identical(column, numbers) || (are_events && identical(column - 1, numbers))
    } else {
      is_usable(column) && identical(as.character(column), text)
    }
  }
  if (all(is.na(numbers))) numbers <- NULL
  which(vapply(columns, is_copy, NA))
}

# The names of the columns of dense matrices that hold these numbers.
copies_in_matrices <- function(values, table) {
  if (!is.numeric(values) || !table$rows) {
    return(character())
  }
  copies <- function(piece) {
    kept <- seq_along(piece$names)
    for (row in seq_len(table$rows)) {
      cells <- if (piece$is_transposed) piece$values[kept, row] else piece$values[row, kept]
      kept <- kept[cells %in% values[row]]
      if (!length(kept)) break
    }
    piece$names[kept]
  }
  unlist(lapply(Filter(function(piece) !isS4(piece$values), matrix_pieces(table)), copies), use.names = FALSE)
}

# Gives a role to some values, which become a column of the sheet. A column that is passed again must not stay among
# the features, so it moves to the sheet, and takes the role itself if it is of the same type.
add_role <- function(request, option, values, name = sub("_column", "", option, fixed = TRUE)) {
  table <- request$table
  values <- check_per_row(values, quoted(argument_name(option)), table)
  table <- to_sheet(table, utils::head(copies_of(values, table$pieces, option == "event"), 1))
  if (option == "target") request <- without(request, copies_in_matrices(values, table))
  taken <- all_names(table)
  is_plain <- grepl("^[^=,]+$", names(table$sheet)) & !names(table$sheet) %in% taken[duplicated(taken)]
  if (option == "event" && request$is_new) {
    # A column with the name of the training events would be read by their coding.
    name <- "given event"
    is_plain[] <- FALSE
  }
  own <- Position(function(column) identical(unname(column), values), table$sheet[is_plain])
  if (is.na(own)) {
    while (name %in% taken) name <- paste0(name, "_")
    table$sheet[[name]] <- values
  }
  request$table <- table
  request$options[[option]] <- if (is.na(own)) name else names(table$sheet)[is_plain][own]
  request
}

# A Surv object becomes the times and the events.
with_survival <- function(request) {
  target <- request$options[["target"]]
  outcome <- if (is_string(target)) column_of(request$table, target) else target
  if (!inherits(outcome, "Surv")) {
    return(request)
  }
  if (!identical(attr(outcome, "type"), "right")) {
    fail("the Surv outcome is not right-censored times to one kind of event", "give Surv(time, event)")
  }
  if (!is.null(request$options[["event"]])) fail("`y` holds the events already", "leave out event=")
  if (!is.null(request$table)) {
    request$table$pieces <- Filter(function(column) !identical(column, outcome), request$table$pieces)
  }
  request <- add_role(request, "target", unclass(outcome)[, 1], "time")
  add_role(request, "event", unclass(outcome)[, 2])
}

with_batches <- function(request) {
  batch <- request$options[["batch"]]
  are_names <- is.character(batch) && (is.null(request$table) || length(batch) != request$table$rows)
  if (is.null(batch) || are_names) {
    return(request)
  }
  columns <- if (is.list(batch) && !is.null(names(batch))) batch else list(batch = batch)
  added <- character()
  for (name in names(columns)) {
    request <- add_role(request, "batch", columns[[name]], name)
    added <- c(added, request$options[["batch"]])
  }
  request$options[["batch"]] <- added
  request
}

with_holdout <- function(request) {
  holdout <- request$options[["holdout"]]
  if (is.null(holdout) || is_string(holdout)) {
    return(request)
  }
  if (!is.logical(holdout)) fail("`holdout` is not a mask", 'give TRUE for each row to hold out, or "column=value"')
  request <- add_role(request, "holdout", holdout)
  request$options[["holdout"]] <- paste0(request$options[["holdout"]], "=TRUE")
  request
}

# Leaves each role in the options as the name of a column.
with_roles <- function(request) {
  request <- with_survival(request)
  for (option in intersect(role_names, names(request$options))) {
    values <- request$options[[option]]
    if (!is_string(values)) {
      request <- add_role(request, option, values)
    } else if (is.logical(request$table$pieces[[values]])) {
      # In the sheet they are labels, and not 0 and 1.
      request$table <- to_sheet(request$table, match(values, names(request$table$pieces)))
    }
  }
  with_holdout(with_batches(request))
}
