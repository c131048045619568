\name{coef.fw_model}
\alias{coef.fw_model}
\alias{summary.fw_model}
\alias{print.fw_model}
\alias{plot.fw_model}
\alias{fw_parameters}
\title{Look at a Model}
\description{A model's coefficients, and everything else that it learned.}
\usage{
\method{coef}{fw_model}(object, original_units = FALSE, ...)
\method{summary}{fw_model}(object, ...)
\method{print}{fw_model}(x, ...)
\method{plot}{fw_model}(x, ...)
fw_parameters(x, original_units = FALSE)
}
\arguments{
  \item{object, x}{A model from \code{\link{fw_fit}} or \code{\link{fw_load}}. \code{fw_parameters} also takes a run.}
  \item{original_units}{Whether to fold the scalers into the coefficients, and add odds or hazard ratios. Otherwise the
    coefficients are those of the steps' output.}
  \item{\dots}{For \code{summary}, \code{original_units}. For \code{plot}, graphical parameters.}
}
\value{
  \code{coef} gives a named vector, which counts toward the positive class if there are two. For more classes it gives a
  matrix with a column for each.

  \code{fw_parameters} gives a data frame of \code{step}, \code{column}, \code{parameter} and \code{value}, and
  \code{summary} those of its rows that belong to the model. \code{plot} draws the 20 largest coefficients or importances.
}
\examples{
model <- fw_fit(mpg ~ wt + hp, mtcars, steps = "zscore", model = "linear")
coef(model, original_units = TRUE)
coef(lm(mpg ~ wt + hp, mtcars))
fw_parameters(model)
plot(model)
}
