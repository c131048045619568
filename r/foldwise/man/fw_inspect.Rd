\name{fw_inspect}
\alias{fw_inspect}
\title{Inspect a Table}
\description{Describes each feature's shape and what each transform would do to it, and advises the steps to use.}
\usage{
fw_inspect(x, y = NULL, ..., model = "ridge", groups = NULL)
}
\arguments{
  \item{x}{A table or a formula: see \link{foldwise-tables}.}
  \item{y}{The outcome, as one value a row or the name of a column. After a formula, it is the table.}
  \item{\dots}{Further options, by name: see \link{foldwise-options}.}
  \item{model}{The model that the steps are to serve.}
  \item{groups}{As for \code{\link{fw_cv}}.}
}
\value{A result, of the class \code{fw_result}. It is a list with the keys of the command's JSON, and prints as its screen. \code{steps} is the advice, and \code{columns} has a row for each feature.}
\examples{
report <- fw_inspect(state.x77)
report
report$steps
}
