\name{summary.fw_run}
\alias{summary.fw_run}
\alias{print.fw_run}
\alias{plot.fw_run}
\alias{coef.fw_run}
\alias{as.data.frame.fw_run}
\title{Look at a Run}
\description{A run's scores, plots, coefficients and predictions.}
\usage{
\method{summary}{fw_run}(object, ...)
\method{print}{fw_run}(x, ...)
\method{plot}{fw_run}(x, type = "scores", ...)
\method{coef}{fw_run}(object, ...)
\method{as.data.frame}{fw_run}(x, ...)
}
\arguments{
  \item{object, x}{A run from \code{\link{fw_cv}} or \code{\link{fw_load}}.}
  \item{type}{\code{"scores"} draws each fold's main score, \code{"predictions"} the first repeat's held-out predictions,
    and \code{"importance"} the 20 most important features.}
  \item{\dots}{For \code{plot}, graphical parameters.}
}
\value{
  \code{summary} gives a data frame with a row for each score: its name, its value, its 95\% interval and the baseline.
  \code{coef} gives a matrix with a column for each fold, or for more than two classes, an array of terms by classes by
  folds. A feature that a fold did not select has 0 there. \code{as.data.frame} gives the held-out predictions.
}
\examples{
run <- fw_cv(mpg ~ wt + hp + qsec, mtcars, repeats = 1, importance = 5)
summary(run)
coef(run)
plot(run)
plot(run, "importance")
}
