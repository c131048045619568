\name{fw_leaks}
\alias{fw_leaks}
\title{Measure What Shortcuts Would Report}
\description{Cross-validates a pipeline honestly, and then with each common shortcut, such as selecting features on all rows.}
\usage{
fw_leaks(x, y = NULL, ..., steps = NULL, model = NULL, groups = NULL, folds = NULL)
}
\arguments{
  \item{x}{A table or a formula: see \link{foldwise-tables}.}
  \item{y}{The outcome, as one value a row or the name of a column. After a formula, it is the table.}
  \item{\dots}{Further options, by name: see \link{foldwise-options}.}
  \item{steps, model, groups, folds}{As for \code{\link{fw_cv}}.}
}
\value{A result, of the class \code{fw_result}. It is a list with the keys of the command's JSON, and prints as its screen. \code{honest} is the honest score, and \code{shortcuts} has a row for each shortcut.}
\examples{
# Simulated noise, in which there is nothing to find.
set.seed(1)
noise <- matrix(rnorm(40 * 2000), 40)
fw_leaks(noise, gl(2, 20), steps = "select(k=20)", model = "knn")
}
