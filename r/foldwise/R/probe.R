# Testing an R function for leaks.

fw_probe <- function(f, x, y = NULL, ..., groups = NULL, folds = NULL) {
  name <- if (is.name(substitute(f))) deparse1(substitute(f)) else "the function"
  if (!is.function(f)) fail(paste("`f` is", described(f)), "give a function of one data frame")
  study <- new_study(x, y, named_options(..., groups = groups, folds = folds))
  answer <- function(trial) probe_output(f(probe_input(trial, study$original)), trial)
  made <- run_study(study, "study_probe", utf8(name, "the function's name"), answer = answer)$value
  new_result(made, "fw_probe")
}

probe_input <- function(trial, original) {
  roles <- list(id = trial$table$ids, split = ifelse(trial$held_out, "test", "train"))
  outcome <- trial$outcome
  if (!is.null(outcome$events)) {
    roles[trial$target] <- list(outcome$values, as.double(outcome$events))
  } else if (!is.null(outcome)) {
    roles[[trial$target]] <- as_outcome(outcome, original$outcome)
  }
  for (name in intersect(names(roles), trial$table$names)) {
    fail(paste("the column", quoted(name), "has the name of one that fw_probe() adds"), "rename it")
  }
  list2DF(c(roles, as_data_frame(trial$table, original$factors)))
}

# Each line's id, and the other columns.
probe_output <- function(output, trial) {
  if (inherits(output, "Matrix")) output <- as.matrix(output)
  if (!is.data.frame(output) && (!is.atomic(output) || is.null(output))) {
    fail(paste("the function returned", described(output)), "return a vector, a matrix or a data frame")
  }
  labels <- if (is.null(dim(output))) names(output) else rownames(output)
  table <- if (length(dim(output)) < 2) list(output = c(output)) else as.list(as.data.frame(output))
  ids <- table[["id"]]
  table[["id"]] <- NULL
  if (is.null(ids)) ids <- output_ids(NROW(output), labels, trial)
  columns <- Map(coded, lapply(table, drop), names(table))
  names(columns) <- utf8(as.character(names(columns)), "a column's name")
  list(ids = utf8(as.character(ids), "an id"), columns = columns)
}

# Subsetting leaves each row's position in its name.
output_ids <- function(count, labels, trial) {
  ids <- trial$table$ids
  if (identical(labels, as.character(seq_len(count)))) labels <- NULL
  are_among <- function(set) length(labels) && all(labels %in% set)
  has_positions <- are_among(seq_along(ids))
  has_ids <- are_among(ids)
  if (has_ids && has_positions && !identical(labels, ids[as.integer(labels)])) {
    fail("the output's row names could be ids or positions", "return the column `id` too")
  }
  if (has_ids) {
    labels
  } else if (has_positions) {
    ids[as.integer(labels)]
  } else if (count == length(ids)) {
    ids
  } else if (count == sum(trial$held_out)) {
    ids[trial$held_out]
  } else {
    cure <- sprintf("return all %d rows or the %d held-out rows", length(ids), sum(trial$held_out))
    fail(sprintf("the function's output has %d rows and no ids", count), cure)
  }
}
