\name{fw_fit}
\alias{fw_fit}
\title{Fit the Final Model}
\description{Tunes and fits a pipeline on all rows. Its honest score is that of \code{\link{fw_cv}} on the same pipeline.}
\usage{
fw_fit(x, y = NULL, ..., steps = NULL, model = NULL, groups = NULL)
}
\arguments{
  \item{x}{A table or a formula: see \link{foldwise-tables}.}
  \item{y}{The outcome, as one value a row or the name of a column. After a formula, it is the table.}
  \item{\dots}{Further options, by name: see \link{foldwise-options}.}
  \item{steps}{The steps, such as \code{"log, zscore, select(k=10|50)"}. A \code{|} lets inner folds choose. The default is
    \code{"impute, onehot, zscore"}, and \code{\link{fw_explain}} lists them all.}
  \item{model}{The model, such as \code{"lasso"} or \code{"ridge|forest"}. The default is \code{"ridge"}, with a tuned penalty.}
  \item{groups}{Rows with one value, such as one subject's, stay on one side of every split.}
}
\details{
  \code{x} may also be a run, whose table and pipeline are then used. For a run that was loaded, \code{data} and
  \code{samples} say where its files have moved.
}
\value{
  A model, of the class \code{fw_model}. It is a list of the chosen \code{steps} and \code{model}, the number of training
  \code{rows}, the \code{features} that it needs, its \code{classes}, \code{positive} class and \code{threshold} or its
  \code{horizons}, and the \code{notes} on the table. \code{saveRDS} keeps it whole.
}
\seealso{\code{\link{predict.fw_model}}, \code{\link{coef.fw_model}}, \code{\link{fw_save}}, \code{\link{fw_export}}}
\examples{
fw_fit(mpg ~ ., mtcars, steps = "zscore", model = "lasso")
fw_fit(fw_cv(Species ~ ., iris, repeats = 1))
}
