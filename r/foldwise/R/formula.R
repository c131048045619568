# A formula names the outcome and the features. It computes no feature, since that would be done on all rows at once.

# A list of the names that are `added`, which may be ".", and those that are `removed`. stats::terms() is far too slow
# on many columns, and so long a sum would overflow a recursion.
formula_terms <- function(side) {
  terms <- list()
  signs <- character()
  while (is.call(side) && length(side) == 3 && deparse1(side[[1]]) %in% c("+", "-")) {
    terms[[length(terms) + 1]] <- side[[3]]
    signs[length(terms)] <- as.character(side[[1]])
    side <- side[[2]]
  }
  terms <- rev(c(terms, side))
  signs <- rev(c(signs, "+"))
  for (term in Filter(Negate(is.name), terms)) {
    if (is.numeric(term)) fail("the formula sets the intercept", 'leave that out, or give model="baseline"')
    fail(
      paste("the formula has the term", quoted(deparse1(term)), "where it takes only the names of columns"),
      "do that with steps=, so that each fold learns it from its own training rows"
    )
  }
  names <- vapply(terms, as.character, "")
  list(added = names[signs == "+"], removed = names[signs == "-"])
}

formula_outcome <- function(formula, table) {
  columns <- c(table$pieces, table$sheet)
  tryCatch(
    eval(formula[[2]], columns[intersect(all.vars(formula[[2]]), names(columns))], environment(formula)),
    error = function(error) {
      fail(paste("cannot work out", quoted(deparse1(formula[[2]]))), conditionMessage(error))
    }
  )
}

# Leaves a data frame's features as the pieces, and its other columns in the sheet, where they can still have roles.
keep_features <- function(table, terms, outcome) {
  columns <- names(table$pieces)
  is_feature <- ("." %in% terms$added | columns %in% terms$added) & !columns %in% c(terms$removed, outcome)
  # The engine looks for ids in the first feature. That is right only if `.` stands for the table's first column.
  if (is.null(table$ids) && !(is_feature[1] && !columns[1] %in% terms$added)) {
    is_named <- columns[1] %in% c(terms$added, outcome)
    table$ids <- if (is_named) as.character(seq_len(table$rows)) else first_column_ids(table)
  }
  table$sheet <- c(table$sheet, table$pieces[!is_feature])
  table$pieces <- table$pieces[is_feature]
  table
}

with_outcome <- function(request, formula) {
  if (!is.null(request$options[["target"]])) fail("`y` is given twice", "leave it out, since the formula names it")
  outcome <- formula[[2]]
  if (is.name(outcome) && (is.null(request$table) || as.character(outcome) %in% all_names(request$table))) {
    request$options[["target"]] <- as.character(outcome)
  } else if (is.null(request$table)) {
    fail("the outcome of a file must be a column", "name it alone, and for survival, give event= too")
  } else {
    request$options[["target"]] <- formula_outcome(formula, request$table)
  }
  request
}

with_formula <- function(request, formula) {
  terms <- formula_terms(formula[[length(formula)]])
  outcome <- if (length(formula) == 3) all.vars(formula[[2]])
  if (length(formula) == 3) request <- with_outcome(request, formula)
  table <- request$table
  if (request$is_frame && all(c(terms$added, terms$removed) %in% c(".", names(table$pieces)))) {
    request$table <- keep_features(table, terms, outcome)
    return(request)
  }
  if (!identical(terms$added, ".")) {
    request$options[["features"]] <- c(request$options[["features"]], replace(terms$added, terms$added == ".", "*"))
  }
  if (is_string(request$options[["target"]])) outcome <- NULL
  dropped <- c(terms$removed, intersect(outcome, piece_names(table$pieces)))
  if (length(dropped)) request$options[["drop"]] <- c(request$options[["drop"]], dropped)
  request
}
