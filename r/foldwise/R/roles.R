# Roles such as the outcome and the groups, given by a column's name or as one value a row.

role_names <- c("target", "event", "group", "fold_column", "time", "id", "weights")

check_per_row <- function(values, what, table) {
  if (is.null(table)) fail(paste(what, "is given as values, but the table as a file"), "name its column")
  if (is.data.frame(values) && length(values) == 1) values <- values[[1]]
  if (is.array(values) && length(values) == nrow(values)) values <- stats::setNames(c(values), rownames(values))
  if (!is_usable(values)) fail(paste(what, "is", described(values)), "give one value a row, or the name of a column")
  if (length(values) != table$rows) {
    is_turned <- length(values) == length(piece_names(table$pieces))
    cure <- if (is_turned) 'if the samples are in columns, give samples_in="columns"' else "give one value a row"
    fail(sprintf("%s has %d values for %d rows", what, length(values), table$rows), cure)
  }
  if (any(names(values) %in% table$ids) && !identical(names(values), table$ids)) {
    fail(paste("the names of", what, "disagree with those of the rows"), "order it by them, or use unname()")
  }
  unname(values)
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

# Gives a role to some values, which become a column of the sheet. A column that is passed again must not stay among
# the features, so it moves to the sheet, and takes the role itself if it is of the same type.
add_role <- function(request, option, values, name = sub("_column", "", option, fixed = TRUE)) {
  table <- request$table
  values <- check_per_row(values, quoted(argument_name(option)), table)
  moved <- utils::head(copies_of(values, table$pieces, option == "event"), 1)
  if (length(moved)) {
    # The next column is no more the ids than it was before.
    if (moved == 1 && is.null(table$ids)) table$ids <- first_column_ids(table)
    table$sheet <- c(table$sheet, table$pieces[moved])
    table$pieces <- table$pieces[-moved]
  }
  taken <- all_names(table)
  is_plain <- grepl("^[^=,]+$", names(table$sheet)) & !names(table$sheet) %in% taken[duplicated(taken)]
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

# Labels and factors from R are taken as they are, where those in a file may be slips or numbers.
with_exact_labels <- function(request) {
  is_label <- function(name) {
    column <- column_of(request$table, name)
    is.factor(column) || is.character(column) || (is.logical(column) && name %in% names(request$table$sheet))
  }
  looks_numeric <- function(column) !all(is.na(suppressWarnings(as.double(levels(column)))))
  labels <- Filter(is_label, unlist(request$options[c("target", "group", "fold_column")], use.names = FALSE))
  exact <- c(labels, names(Filter(looks_numeric, Filter(is.factor, request$table$pieces))))
  if (length(exact)) request$options[["categorical"]] <- c(request$options[["categorical"]], exact)
  request
}

# Leaves each role in the options as the name of a column.
with_roles <- function(request) {
  request <- with_survival(request)
  for (option in intersect(role_names, names(request$options))) {
    values <- request$options[[option]]
    if (!is_string(values)) request <- add_role(request, option, values)
  }
  with_exact_labels(with_holdout(with_batches(request)))
}

# As in glm(), the second of two levels is the positive class. In sorted order that is the engine's guess too, and it
# is left to the engine, which warns if the class looks like a control.
with_positive <- function(request) {
  classes <- if (is.factor(request$outcome)) levels(droplevels(request$outcome))
  is_open <- is.null(request$options[["positive"]]) && is.null(request$options[["event"]])
  if (is_open && length(classes) == 2 && !identical(classes, sort(classes, method = "radix"))) {
    request$options[["positive"]] <- classes[2]
    note(paste0("took ", quoted(classes[2]), ", the factor's second level, as the positive class (positive=)"))
  }
  request
}

with_orders <- function(request) {
  columns <- c(request$table$pieces, request$table$sheet)
  given <- as_pairs(request$options[["ordered"]], "ordered")
  ordered <- columns[vapply(columns, is.ordered, NA) & !names(columns) %in% sub("=.*", "", given)]
  if (length(ordered)) request$options[["ordered"]] <- c(given, as_pairs(lapply(ordered, levels), "ordered"))
  request
}
