\name{predict.fw_model}
\alias{predict.fw_model}
\alias{fw_transform}
\title{Apply a Model to New Rows}
\description{\code{predict} applies a whole pipeline, and \code{fw_transform} its steps alone. Nothing is learned from the new rows.}
\usage{
\method{predict}{fw_model}(object, newdata, type = NULL, ...)
fw_transform(model, newdata, ...)
}
\arguments{
  \item{object, model}{A model from \code{\link{fw_fit}} or \code{\link{fw_load}}.}
  \item{newdata}{Any table in \link{foldwise-tables}, or one row as a named vector. Columns are matched by name, and only
    those that the model needs must be there. A model from \code{fw_load} needs \code{layer} for a
    \code{SummarizedExperiment} that has several assays.}
  \item{type}{For classes, \code{"class"} or \code{"prob"}; a model that has no probabilities gives \code{"decision"}. For
    two classes, \code{"response"} is the positive one's probability, as in \code{glm}. For numbers, \code{"response"}. For survival, \code{"risk"} or \code{"survival"}. The first is the default.}
  \item{\dots}{Another \code{threshold} or \code{horizon}, or options for reading: see \link{foldwise-options}.}
}
\value{
  \code{predict} gives a factor or a numeric vector, named by id. For \code{"prob"}, \code{"decision"} and
  \code{"survival"} it gives a data frame, with a column for each class or horizon. The positive one of two classes is
  the second column, and more classes are in sorted order.

  \code{fw_transform} gives a matrix with samples in rows, or a data frame if some column is still a category.
}
\examples{
model <- fw_fit(Species ~ ., iris[-c(1, 51, 101), ])
predict(model, iris[c(1, 51, 101), ])
predict(model, iris[c(1, 51, 101), ], type = "prob")
fw_transform(model, iris[c(1, 51, 101), ])
}
