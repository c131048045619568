# The engine's tables, outcomes and parameters, as R's.

as_data_frame <- function(written, factors = list()) {
  column <- function(at) {
    levels <- written$levels[[at]]
    cells <- written$cells[, at]
    if (is.null(levels)) cells else like_factor(levels[cells + 1], levels, factors[[written$names[at]]])
  }
  with_ids(list2DF(stats::setNames(lapply(seq_along(written$names), column), written$names), nrow(written$cells)),
    written$ids
  )
}

# Row names must be distinct.
with_ids <- function(frame, ids) {
  if (!anyDuplicated(ids) && !identical(ids, as.character(seq_along(ids)))) rownames(frame) <- typed(ids)
  frame
}

# A matrix, unless some column is still text.
as_features <- function(written, factors) {
  if (!all(vapply(written$levels, is.null, NA))) {
    return(as_data_frame(written, factors))
  }
  structure(written$cells, dimnames = list(written$ids, written$names))
}

as_outcome <- function(outcome, original) {
  if (!is.null(outcome$events)) {
    check_installed("survival")
    survival::Surv(outcome$values, outcome$events)
  } else if (!is.null(outcome$classes)) {
    like_factor(outcome$classes[outcome$values + 1], outcome$classes, original)
  } else {
    outcome$values
  }
}

as_parameters <- function(lines) {
  texts <- lapply(lines[c("step", "column", "parameter")], function(at) lines$names[at])
  list2DF(c(texts, lines["value"]))
}

# The parameters of the model itself, which is given with its settings.
of_model <- function(parameters, model) parameters[parameters$step == sub("[(].*", "", model), ]

# A model's intercept and coefficients, or for more than two classes, a matrix with a column for each. One that is not
# listed is 0.
coefficients_of <- function(parameters, model, features, classes) {
  own <- of_model(parameters, model)
  own <- own[sub(":.*", "", own$parameter) %in% c("intercept", "coefficient"), ]
  if (!nrow(own)) fail("this model has no coefficients", "see fw_parameters() for what it learned")
  terms <- ifelse(is.na(own$column), "(Intercept)", own$column)
  names <- union(intersect("(Intercept)", terms), c(features, terms))
  if (length(classes) <= 2) {
    return(replace(stats::setNames(numeric(length(names)), names), match(terms, names), own$value))
  }
  values <- matrix(0, length(names), length(classes), dimnames = list(names, classes))
  values[cbind(match(terms, names), match(sub("^[^:]*:", "", own$parameter), classes))] <- own$value
  values
}
