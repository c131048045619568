\name{fw_report}
\alias{fw_report}
\alias{print.fw_report}
\alias{print.fw_result}
\title{A Result as a Web Page}
\description{Makes a self-contained page, with the scores, plots, warnings and a methods paragraph.}
\usage{
fw_report(x)
}
\arguments{
  \item{x}{A run, or the result of \code{\link{fw_leaks}}, \code{\link{fw_inspect}}, \code{\link{fw_compare}},
    \code{\link{fw_score}} or \code{\link{fw_validate}}.}
}
\value{
  A page, of the class \code{fw_report}. Printing it opens it in RStudio's viewer or in a browser, and in a knitted HTML document it appears in a frame.
  \code{\link{fw_save}} writes it to a file.
}
\examples{
page <- fw_report(fw_cv(Species ~ ., iris, repeats = 1))
fw_save(page, tempfile(fileext = ".html"))
}
