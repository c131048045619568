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
  is_last <- !duplicated(names, fromLast = TRUE)
  list(added = names[is_last & signs == "+"], removed = names[is_last & signs == "-"])
}

# Functions whose value for a row depends on that row alone.
row_wise <- c(
  "(", "$", "[[", "::", "c", "I", "Surv", "factor", "ordered", "relevel", "ifelse", "is.na", "pmin", "pmax",
  "as.character", "as.double", "as.factor", "as.integer", "as.logical", "as.numeric",
  "abs", "asinh", "exp", "log", "log10", "log1p", "log2", "sqrt", "round", "floor", "ceiling", "sign", "qlogis",
  "droplevels", "grepl", "as.Date", "difftime", "%%", "%/%",
  "+", "-", "*", "/", "^", "==", "!=", "<", "<=", ">", ">=", "!", "&", "|", "%in%"
)

# R chooses the unit of a difference of times from the smallest difference in the table, unless it is told one.
chooses_a_unit <- function(expression, evaluate) {
  if (!is.call(expression)) {
    return(FALSE)
  }
  arguments <- as.list(expression)[-1]
  is_fixed <- function(units) !is.null(units) && !identical(evaluate(units), "auto")
  if (any(c("as.numeric", "as.double") %in% all.names(expression[[1]])) && is_fixed(arguments[["units"]])) {
    return(FALSE)
  }
  is_automatic <- if ("difftime" %in% all.names(expression[[1]])) {
    !is_fixed(match.call(difftime, expression)$units)
  } else {
    identical(expression[[1]], quote(`-`)) && length(arguments) == 2 && inherits(evaluate(arguments[[2]]), "POSIXt")
  }
  is_automatic || any(vapply(arguments, chooses_a_unit, NA, evaluate))
}

formula_outcome <- function(formula, table) {
  outcome <- formula[[2]]
  for (name in setdiff(all.names(outcome), c(all.vars(outcome), row_wise, "base", "stats", "survival"))) {
    fail(
      paste0("the formula's outcome calls ", quoted(name), ", which may learn from all the rows"),
      "use target_steps=, or if it works row by row, add its result as a column"
    )
  }
  columns <- sapply(intersect(all.vars(outcome), all_names(table)), values_of, table = table, simplify = FALSE)
  evaluate <- function(expression) {
    tryCatch(
      eval(expression, columns, environment(formula)),
      error = function(error) fail(paste("cannot work out", quoted(deparse1(outcome))), conditionMessage(error))
    )
  }
  values <- evaluate(outcome)
  if (chooses_a_unit(outcome, evaluate)) {
    fail("the formula's outcome is a difference of times in no fixed unit", 'use difftime(end, start, units="days")')
  }
  values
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
  if (!is.null(request$options[["features"]])) fail("the formula names the features", "leave out features=")
  terms <- formula_terms(formula[[length(formula)]])
  if (length(formula) == 3) request <- with_outcome(request, formula)
  request$named <- setdiff(terms$added, ".")
  # `.` leaves out the columns that the outcome is made from.
  sources <- if (length(formula) == 3) setdiff(all.vars(formula[[2]]), terms$added)
  request$sources <- sources
  columns <- names(request$table$pieces)
  if (request$is_frame && all(terms$added %in% c(".", columns))) {
    for (name in setdiff(terms$removed, all_names(request$table))) {
      fail(paste("the formula removes", quoted(name), "which is not a column"), "correct its name")
    }
    is_feature <- ("." %in% terms$added | columns %in% terms$added) & !columns %in% c(terms$removed, sources)
    request$table <- to_sheet(request$table, which(!is_feature))
    return(request)
  }
  if (!identical(terms$added, ".")) request$options[["features"]] <- replace(terms$added, terms$added == ".", "*")
  if (is_string(request$options[["target"]])) sources <- NULL
  without(request, c(terms$removed, intersect(sources, piece_names(request$table$pieces))))
}

without <- function(request, names) {
  if (length(names)) request$options[["drop"]] <- c(request$options[["drop"]], names)
  request
}

# A column with one of these roles is no feature, whatever the formula says.
check_named_features <- function(request) {
  for (option in c("target", "event", "group", "fold_column", "weights", "batch", "id")) {
    for (name in intersect(request$options[[option]], request$named)) {
      role <- paste0(argument_name(option), "=")
      fail(paste(quoted(name), "is a feature in the formula, and is also given as", role), "leave it out of one")
    }
  }
}

# The columns that an expression such as `table$weight > 20` takes from the table that is written as `x`.
columns_used <- function(expression, x) {
  if (!is.call(expression)) {
    return(character())
  }
  parts <- as.list(expression)
  is_table <- function(part) identical(part, x) || (is.name(part) && as.character(part) %in% all.vars(x))
  if (length(parts) > 2 && is_table(parts[[2]]) && deparse1(parts[[1]]) %in% c("$", "[[", "[")) {
    is_name <- function(part) is_string(part) || identical(parts[[1]], quote(`$`))
    return(vapply(Filter(is_name, parts[-(1:2)]), as.character, ""))
  }
  unlist(lapply(Filter(is.call, parts), columns_used, x))
}
