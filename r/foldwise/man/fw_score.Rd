\name{fw_score}
\alias{fw_score}
\alias{fw_validate}
\alias{summary.fw_scores}
\title{Score Predictions, or a Model on New Samples}
\description{
  \code{fw_score} scores predictions that were made elsewhere. \code{fw_validate} scores a model on an external test set.
  Both give intervals, and a page through \code{\link{fw_report}}.
}
\usage{
fw_score(y, predictions, ..., data = NULL, groups = NULL)
fw_validate(model, newdata, y, ..., groups = NULL)
}
\arguments{
  \item{y}{The true outcomes, as one value a row or the name of a column.}
  \item{predictions}{Predicted numbers, the probability of the positive class, or a column of probabilities for each class,
    named for it. For survival they are risks, of which a higher one means an earlier event. With \code{data}, they are the
    names of its columns.}
  \item{\dots}{Options such as \code{positive}, \code{threshold}, \code{horizon}, \code{weights} and \code{metric}.}
  \item{data}{A table whose columns \code{y} and \code{predictions} name.}
  \item{groups}{Rows with one value count as one subject in the intervals.}
  \item{model}{A model from \code{\link{fw_fit}} or \code{\link{fw_load}}.}
  \item{newdata}{The test set: see \link{foldwise-tables}.}
}
\value{A result, of the class \code{fw_result}. It is a list with the keys of the command's JSON, and prints as its screen.
  \code{summary} gives its scores as a data frame, as for a run.}
\examples{
odd <- iris[c(TRUE, FALSE), ]
even <- iris[c(FALSE, TRUE), ]
fw_score(even$Sepal.Length, predict(lm(Sepal.Length ~ ., odd), even))
fw_validate(fw_fit(Species ~ ., odd), even, "Species")
}
