\name{fw_verify}
\alias{fw_verify}
\title{Verify a Run}
\description{
  Works a run out again from its input. It then changes each fold's held-out rows, and tests that nothing which the fold
  learned moves.
}
\usage{
fw_verify(run, ..., data = NULL, samples = NULL)
}
\arguments{
  \item{run}{A run, or the path of a saved one.}
  \item{\dots}{\code{threads} or \code{progress}.}
  \item{data, samples}{Where the run's table and sample sheet are now, if they are files that have moved.}
}
\value{A result, of the class \code{fw_result}. It is a list with the keys of the command's JSON, and prints as its screen. Its field \code{passed} is the verdict.}
\examples{
report <- fw_verify(fw_cv(Species ~ ., iris, repeats = 1))
report
stopifnot(report$passed)
}
