# One column, as the engine takes it: numbers, or a factor.

is_usable <- function(column) {
  is_plain <- is.atomic(column) && !is.null(column) && !is.complex(column) && !is.raw(column)
  is.null(dim(column)) && (is_plain || inherits(column, "POSIXlt"))
}

as_factor <- function(values, label, name) {
  distinct <- unique(values[!is.na(values)])
  structure(match(values, distinct), levels = utf8(label(distinct), paste("column", quoted(name))), class = "factor")
}

# A role's logical values are labels, and a feature's are 0 and 1.
coded <- function(column, name, is_role = FALSE) {
  if (is.numeric(column) && !is.object(column) && is.null(dim(column))) {
    return(column)
  }
  if (!is_usable(column)) {
    fail(paste("column", quoted(name), "is", described(column)), "make it numbers, text, a factor or dates, or drop it")
  }
  if (is.factor(column)) {
    levels <- replace(levels(column), is.na(levels(column)), "")
    structure(as.integer(column), levels = utf8(levels, paste("column", quoted(name))), class = "factor")
  } else if (inherits(column, "POSIXt")) {
    as_factor(format(column, "%Y-%m-%d %H:%M:%S"), identity, name)
  } else if (inherits(column, "difftime")) {
    # Its own unit depends on its values, and so may differ in new rows.
    as.double(column, units = "days")
  } else if (is_text(column, is_role)) {
    as_factor(column, as.character, name)
  } else {
    as.double(column)
  }
}

is_text <- function(column, is_role) {
  is_label <- is_role && (is.logical(column) || inherits(column, "integer64"))
  is.character(column) || inherits(column, "Date") || is_label
}

# Text from the engine as a factor, with the levels of the user's own `original` if they cover it.
like_factor <- function(text, levels, original = NULL) {
  if (is.factor(original) && all(levels %in% levels(original))) {
    return(factor(text, levels(original), ordered = is.ordered(original)))
  }
  factor(text, levels)
}

# Folds' names or row names, as integers if that is what they all are.
typed <- function(text) if (all(grepl("^(0|-?[1-9][0-9]{0,8})$", text))) as.integer(text) else text
