# What a factor says beyond its values, as options for the engine.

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

# As in glm(), the second of two levels is the positive class. In sorted order that is the engine's guess too, and it
# is left to the engine, which warns if the class looks like a control.
with_positive <- function(request) {
  classes <- if (is.factor(request$outcome)) levels(droplevels(request$outcome))
  is_open <- is.null(request$options[["positive"]]) && is.null(request$options[["event"]])
  if (!is_open || length(classes) != 2) {
    return(request)
  }
  numbers <- suppressWarnings(as.double(classes))
  is_sorted <- if (anyNA(numbers)) identical(classes, sort(classes, method = "radix")) else numbers[1] < numbers[2]
  if (!is_sorted || !all(is.na(numbers))) request$options[["positive"]] <- classes[2]
  if (!is_sorted) note(paste0("took ", quoted(classes[2]), ", the second level, as the positive class (positive=)"))
  request
}

with_orders <- function(request) {
  columns <- c(request$table$pieces, request$table$sheet)
  given <- as_pairs(request$options[["ordered"]], "ordered")
  ordered <- columns[vapply(columns, is.ordered, NA) & !names(columns) %in% sub("=.*", "", given)]
  if (length(ordered)) request$options[["ordered"]] <- c(given, as_pairs(lapply(ordered, levels), "ordered"))
  request
}
