\name{fw_prepare}
\alias{fw_prepare}
\alias{fw_rset}
\alias{print.fw_folds}
\alias{print.fw_fold}
\title{Prepare Folds for Another Package's Model}
\description{Fits the steps on each fold's training rows, and gives the tables on which to fit and test a model elsewhere.}
\usage{
fw_prepare(x, y = NULL, ..., steps = NULL, model = NULL, groups = NULL, folds = NULL)
fw_rset(folds)
}
\arguments{
  \item{x}{A table or a formula: see \link{foldwise-tables}.}
  \item{y}{The outcome, as one value a row or the name of a column. After a formula, it is the table.}
  \item{\dots}{Further options, by name: see \link{foldwise-options}.}
  \item{steps, groups}{As for \code{\link{fw_cv}}.}
  \item{model}{It serves only to choose between steps that are written with \code{|}.}
  \item{folds}{For \code{fw_prepare}, as for \code{\link{fw_cv}}. For \code{fw_rset}, the result of \code{fw_prepare}.}
}
\value{
  \code{fw_prepare} gives a list of folds. Each has these fields, which are made when \code{$} or \code{[[} asks for them.
  \item{repeat, fold}{Its repeat and its name.}
  \item{training, held_out}{The features after the steps, as matrices, or as data frames if some column is still a category.}
  \item{y_training, y_held_out}{The outcomes, as a factor, numbers or a \code{Surv} object.}
  \item{training_rows, held_out_rows}{The rows' positions in the table. After \code{smote}, a new row has that of its source.}
  \item{inner_folds}{For each training row, the inner fold that holds it out, which suits the \code{foldid} of
    \code{glmnet::cv.glmnet}. These keep groups together. Folds in time cannot be used in that way.}
  \item{groups, weights}{Those of the training rows, if there are any.}
  \item{parameters}{A data frame of what its steps learned.}
  The steps have seen all of a fold's training rows, so inner folds on its table can tune a model, but their scores are no
  honest estimate.

  \code{fw_rset} gives an \code{rset} of \pkg{rsample}, each of whose splits holds its own fold's features and outcome.
}
\examples{
folds <- fw_prepare(mpg ~ ., mtcars, steps = "zscore, select(k=4)", repeats = 1)
if (requireNamespace("glmnet", quietly = TRUE)) {
  sapply(folds, function(fold) {
    fit <- glmnet::cv.glmnet(fold$training, fold$y_training, foldid = fold$inner_folds)
    sqrt(mean((predict(fit, fold$held_out) - fold$y_held_out)^2))
  })
}
if (requireNamespace("rsample", quietly = TRUE)) head(rsample::analysis(fw_rset(folds)$splits[[1]]))
}
