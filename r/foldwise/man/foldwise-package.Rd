\name{foldwise-package}
\alias{foldwise-package}
\alias{foldwise}
\docType{package}
\title{Preprocessing and Cross-Validation that Cannot Leak}
\description{
  Whatever a pipeline learns, such as a mean, a gene ranking, a penalty or a threshold, is learned again from each fold's
  training rows alone. It is applied unchanged to the held-out rows, recorded, and saved with the final model.

  Start with \code{\link{fw_cv}} to measure a pipeline, and \code{\link{fw_fit}} to fit it on all rows.
  \code{\link{fw_explain}} lists the steps and models, \link{foldwise-tables} describes the input, and
  \link{foldwise-options} lists the options. \code{vignette("foldwise")} goes through a whole study.
}
\section{Warnings, errors and notes}{
  A warning has the class \code{foldwise_warning}, and another for its code: \code{outlier-crush} has the class
  \code{foldwise_outlier_crush}. The code is also its field \code{code}, and \code{fw_explain(code)} says what it means.

  An error has the class \code{foldwise_error}. Its \code{code} is \code{invalid}, \code{io}, \code{out-of-memory} or
  \code{defect}, with a class to match, and its \code{help} says what to do.

  A doubtful guess about the table is a message of the class \code{foldwise_note}. A run or a model lists every guess in
  its field \code{notes}.
}
\section{Threads, interrupts and forks}{
  A call uses every core unless it is given \code{threads}, and its result does not depend on their number. Ctrl-C stops
  it. No thread outlives a call, so \code{parallel::mclapply} is safe at any time.

  Random choices follow the option \code{seed}. They neither use nor change R's own generator.
}
\examples{
run <- withCallingHandlers(
  fw_cv(mpg ~ ., mtcars, steps = "none", model = "knn"),
  foldwise_warning = function(warning) {
    cat("foldwise raised", warning$code, "\n")
    invokeRestart("muffleWarning")
  }
)
tryCatch(fw_cv(mpg ~ ., mtcars, steps = "zscroe"), foldwise_error = function(error) error$help)
}
\keyword{package}
