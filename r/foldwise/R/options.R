# A call's options. Their defaults and their checks are the engine's.

# These say how a call runs, and are no part of its study.
setting_names <- c("threads", "progress", "strict")

# The named arguments that are not NULL, under the names that the engine has for them.
named_options <- function(...) {
  options <- list(...)
  if (length(options) && (is.null(names(options)) || !all(nzchar(names(options))))) {
    fail("an argument has no name", 'name each option, as in steps = "zscore"')
  }
  options <- options[!vapply(options, is.null, NA)]
  names(options)[names(options) == "groups"] <- "group"
  names(options)[names(options) == "y"] <- "target"
  if (anyDuplicated(names(options))) {
    name <- names(options)[anyDuplicated(names(options))]
    fail(paste(quoted(argument_name(name)), "is given twice"), "give it once")
  }
  options
}

argument_name <- function(option) switch(option, target = "y", group = "groups", option)

call_settings <- function(options = list()) {
  setting <- function(name, default) {
    if (is.null(options[[name]])) getOption(paste0("foldwise.", name), default) else options[[name]]
  }
  threads <- setting("threads", NULL)
  if (!is.null(threads) && !(is.numeric(threads) && length(threads) == 1 && threads %in% 1:1024)) {
    fail("invalid value for `threads`", "give a number from 1 to 1,024")
  }
  list(
    threads = if (is.null(threads)) 0L else as.integer(threads),
    progress = check_flag(setting("progress", interactive()), "progress"),
    strict = check_flag(setting("strict", FALSE), "strict")
  )
}

# For a function that takes no option of a study.
settings_alone <- function(...) {
  options <- named_options(...)
  for (name in setdiff(names(options), setting_names)) {
    fail(paste(quoted(argument_name(name)), "does not apply here"), "leave it out")
  }
  call_settings(options)
}

# An option as text or doubles.
option_value <- function(value, name) {
  what <- quoted(argument_name(name))
  if (is.list(value) && !is.object(value)) value <- unlist(value)
  if (!is.atomic(value) || is.complex(value) || is.raw(value)) {
    fail(paste(what, "is", described(value)), "give text or a number")
  }
  if (anyNA(value)) fail(paste(what, "holds NA"), "give a value, or leave it out")
  if (is.logical(value)) {
    return(tolower(value))
  }
  if (is.numeric(value)) as.double(value) else utf8(as.character(value), what)
}

# `c(a = "x")` and `list(a = c("x", "y"))` become the items `a=x` and `a=y`.
as_pairs <- function(value, name) {
  if (is.null(names(value)) || !is.vector(value)) {
    return(option_value(value, name))
  }
  pairs <- Map(function(key, items) paste0(key, "=", option_value(items, name)), names(value), value)
  unlist(pairs, use.names = FALSE)
}

absolute_blocks <- function(pairs) {
  files <- vapply(sub("^[^=]*=", "", pairs), check_path, "", "block")
  ifelse(grepl("=", pairs, fixed = TRUE), paste0(sub("=.*", "=", pairs), files), pairs)
}

new_config <- function(options) {
  options[setting_names] <- NULL
  if (!is.null(options[["checks"]])) {
    options[["no_checks"]] <- !check_flag(options[["checks"]], "checks")
    options[["checks"]] <- NULL
  }
  if (!is.null(options[["features"]]) && !length(options[["features"]])) {
    fail("`features` is empty", "name some, or leave it out to use them all")
  }
  for (name in intersect(names(options), c("samples", "features_in", "splits"))) {
    options[[name]] <- check_path(options[[name]], name)
  }
  for (name in intersect(names(options), c("block", "block_columns", "ordered"))) {
    options[[name]] <- as_pairs(options[[name]], name)
  }
  if (length(options[["block"]])) options[["block"]] <- absolute_blocks(as.character(options[["block"]]))
  settle(native("config_new", Map(option_value, options, names(options))))
}
