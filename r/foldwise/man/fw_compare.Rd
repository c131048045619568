\name{fw_compare}
\alias{fw_compare}
\title{Compare Runs}
\description{Says whether each later run really beats the first. They must have the same rows and folds.}
\usage{
fw_compare(..., metric = NULL)
}
\arguments{
  \item{\dots}{Runs, or the paths of saved ones, with the reference first. Their names label them.}
  \item{metric}{The score to compare. The default is the reference's main score.}
}
\value{A result, of the class \code{fw_result}. It is a list with the keys of the command's JSON, and prints as its screen. Its field \code{comparisons} has a row for each later run.}
\examples{
fw_compare(weight = fw_cv(mpg ~ wt, mtcars), all = fw_cv(mpg ~ ., mtcars))
}
