\name{fw_probe}
\alias{fw_probe}
\title{Test an R Function for Leaks}
\description{Runs a function several times, changing the held-out rows each time, and reports what moves that should not.}
\usage{
fw_probe(f, x, y = NULL, ..., groups = NULL, folds = NULL)
}
\arguments{
  \item{f}{A function of one data frame, which has the columns \code{id}, \code{split} (\code{"train"} or \code{"test"}),
    the outcome and the features. It returns features or predictions for every row or for the held-out rows, as a vector, a
    matrix or a data frame. They are matched by a column \code{id}, by the row names that it was given, or else by order.
    A function that draws random numbers must call \code{set.seed}.}
  \item{x}{A table or a formula: see \link{foldwise-tables}.}
  \item{y}{The outcome, as one value a row or the name of a column. After a formula, it is the table.}
  \item{\dots}{Further options, by name: see \link{foldwise-options}.}
  \item{groups, folds}{As for \code{\link{fw_cv}}. The last fold is the one that is held out.}
}
\value{A result, of the class \code{fw_result}. It is a list with the keys of the command's JSON, and prints as its screen. \code{passed} is the verdict, and \code{findings} has a row for each leak.}
\examples{
leaky <- function(table) scale(table$wt)
fw_probe(leaky, mpg ~ wt, mtcars)

honest <- function(table) predict(lm(mpg ~ wt, table[table$split == "train", ]), table)
fw_probe(honest, mpg ~ wt, mtcars)$passed
}
