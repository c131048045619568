# Checks of single arguments, so that the engine is given only the types that it expects.

utf8 <- function(text, what) {
  text <- enc2utf8(text)
  if (!all(validUTF8(text))) {
    fail(paste(what, "holds text in an unknown encoding"), "convert it to UTF-8 with iconv()")
  }
  text
}

is_string <- function(value) is.character(value) && length(value) == 1 && is.null(dim(value)) && !is.na(value)

check_string <- function(value, name, optional = FALSE) {
  if (optional && is.null(value)) {
    return(NULL)
  }
  if (!is_string(value)) fail(paste(quoted(name), "is not one string"), "give a single piece of text")
  utf8(as.character(value), quoted(name))
}

check_flag <- function(value, name) {
  if (!isTRUE(value) && !isFALSE(value)) fail(paste(quoted(name), "is not a switch"), "give TRUE or FALSE")
  isTRUE(value)
}

# The first choice is the default.
check_choice <- function(value, name, choices) {
  if (is.null(value)) value <- choices[1]
  if (!is_string(value) || !value %in% choices) {
    fail(paste("invalid value for", quoted(name)), paste("choose from", toString(quoted(choices))))
  }
  value
}

# The working directory may have changed by the time that a run is saved. A link is kept, since its own name
# tells the file's format.
check_path <- function(value, name, optional = FALSE) {
  path <- check_string(value, name, optional)
  if (is.null(path)) {
    return(NULL)
  }
  if (!nzchar(path)) fail(paste(quoted(name), "is empty"), "give the path of a file")
  path <- path.expand(path)
  utf8(if (startsWith(path, "/")) path else file.path(getwd(), path), quoted(name))
}

check_class <- function(value, name, class, makers) {
  if (!inherits(value, class)) {
    fail(paste(quoted(name), "is", described(value)), paste("give the result of", makers))
  }
}

check_installed <- function(package) {
  if (!requireNamespace(package, quietly = TRUE)) fail(paste("this needs the package", package), "install it")
}

# A method must take `...`, which would otherwise swallow a slip.
check_no_more <- function(...) {
  if (...length()) fail(paste(quoted(c(...names(), "an argument")[1]), "does not apply here"), "leave it out")
}
