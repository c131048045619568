# Errors, warnings and notes. Each has a class for its code, so that a handler can pick out one kind.

code_class <- function(code) paste0("foldwise_", gsub("-", "_", code, fixed = TRUE))

fail <- function(problem, help = NULL, code = "invalid", mistake = NULL) {
  text <- paste(c(paste(c(problem, help), collapse = "; "), mistake), collapse = "\n")
  stop(errorCondition(text, code = code, help = help, class = c(code_class(code), "foldwise_error")))
}

warn <- function(code, text, strict = FALSE) {
  text <- paste0(code, ": ", text)
  if (strict) fail(text, code = code)
  warning(warningCondition(text, code = code, class = c(code_class(code), "foldwise_warning")))
}

note <- function(text) {
  condition <- simpleMessage(paste0("note: ", text, "\n"))
  class(condition) <- c("foldwise_note", class(condition))
  message(condition)
}

quoted <- function(text) paste0("`", encodeString(text), "`")

described <- function(value) paste("an object of class", quoted(class(value)[1]))
