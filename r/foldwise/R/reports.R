# The results of audits and comparisons, and their reports.

new_result <- function(made, class) {
  structure(made$content, class = c(class, "fw_result"), screen = made$screen, page = made$page)
}

print.fw_result <- function(x, ...) {
  cat(attr(x, "screen"))
  invisible(x)
}

score_table <- function(scores) {
  value <- function(score, key) if (is.null(score[[key]])) NA_real_ else score[[key]]
  column <- function(key) vapply(scores, value, 0, key)
  headline <- vapply(scores, function(score) value(score, c(score$headline, "mean")[1]), 0)
  data.frame(
    metric = names(scores), score = headline, low = column("low"), high = column("high"), baseline = column("baseline")
  )
}

summary.fw_scores <- function(object, ...) {
  check_no_more(...)
  score_table(object$scores)
}

fw_report <- function(x) {
  check_class(x, "x", c("fw_run", "fw_result"), "fw_cv(), fw_leaks() or the like")
  page <- attr(x, "page")
  if (inherits(x, "fw_run")) page <- await(native("run_page", run_pointer(x), call_settings()$threads))
  if (!length(page)) fail("this result has no report", "print it instead")
  structure(list(html = page), class = "fw_report")
}

print.fw_report <- function(x, ...) {
  viewer <- getOption("viewer", if (interactive()) utils::browseURL)
  if (is.null(viewer)) {
    cat("A report's page. Write it to a file with fw_save().\n")
  } else {
    # RStudio's viewer shows only files in the session's temporary folder.
    viewer(fw_save(x, tempfile("foldwise-", fileext = ".html")))
  }
  invisible(x)
}

# In a frame, the page's styles touch nothing else.
knit_print.fw_report <- function(x, ...) { # nolint: object_name_linter.
  if (!knitr::is_html_output() && !identical(knitr::opts_knit$get("out.format"), "html")) {
    return(knitr::asis_output("The report is a web page, and shows only in HTML output."))
  }
  escapes <- c("&" = "&amp;", '"' = "&quot;", "<" = "&lt;", ">" = "&gt;", "\n" = "&#10;")
  escaped <- x$html
  for (from in names(escapes)) escaped <- gsub(from, escapes[[from]], escaped, fixed = TRUE)
  style <- "width:100%;height:40rem;border:0;resize:vertical"
  frame <- '\n<div><iframe title="Report" sandbox="allow-downloads" style="%s" srcdoc="%s"></iframe></div>\n'
  knitr::asis_output(sprintf(frame, style, escaped))
}
