\name{fw_adapt}
\alias{fw_adapt}
\title{Adapt a Model to a New Batch}
\description{
  Learns a new batch's parameters from reference rows, whose outcomes it never reads. The other batches, the other steps and
  the coefficients stay as they are. This assumes that the reference has the training set's mix of classes.
}
\usage{
fw_adapt(model, reference, ...)
}
\arguments{
  \item{model}{A model with a step that corrects for batches, such as \code{combat(by=lab)} or \code{zscore(by=lab)}.}
  \item{reference}{Rows of the new batch: see \link{foldwise-tables}.}
  \item{\dots}{Options for reading: see \link{foldwise-options}.}
}
\value{A new model.}
\examples{
# Two simulated labs, and a third that reads 5 units higher.
set.seed(1)
lab <- function(name, shift) {
  level <- rnorm(40)
  data.frame(marker = level + shift, lab = name, outcome = level + rnorm(40, sd = 0.3))
}
model <- fw_fit(outcome ~ ., rbind(lab("A", 0), lab("B", 1)), steps = "zscore(by=lab)")
adapted <- fw_adapt(model, lab("C", 5))
predict(adapted, data.frame(marker = 5, lab = "C"))
}
