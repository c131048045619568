\name{fw_cv}
\alias{fw_cv}
\title{Cross-Validate a Pipeline}
\description{Measures how well a pipeline predicts new samples, learning every step and the model afresh in each fold.}
\usage{
fw_cv(x, y = NULL, ..., steps = NULL, model = NULL, groups = NULL, folds = NULL)
}
\arguments{
  \item{x}{A table or a formula: see \link{foldwise-tables}.}
  \item{y}{The outcome, as one value a row or the name of a column. After a formula, it is the table.}
  \item{\dots}{Further options, by name: see \link{foldwise-options}.}
  \item{steps}{The steps, such as \code{"log, zscore, select(k=10|50)"}. A \code{|} lets inner folds choose. The default is
    \code{"impute, onehot, zscore"}, and \code{\link{fw_explain}} lists them all.}
  \item{model}{The model, such as \code{"lasso"} or \code{"ridge|forest"}. The default is \code{"ridge"}, with a tuned penalty.}
  \item{groups}{Rows with one value, such as one subject's, stay on one side of every split.}
  \item{folds}{A number, which is 5 by default; \code{"loo"}; each row's fold; or an \code{rset} or \code{rsplit} of
    \pkg{rsample}, made from the same rows. A grouped one also gives the \code{groups}. Bootstraps are refused.}
}
\value{
  A run, of the class \code{fw_run}. It is a list with these fields.
  \item{summary}{The scores, the design and the warnings, as in the run's \file{summary.json}.}
  \item{predictions}{A data frame with each held-out row's \code{repeat}, \code{fold}, \code{id}, truth and prediction.
    The id is text. \code{repeat} is a keyword of R's, so write it in backticks.}
  \item{scores}{A data frame of each fold's scores.}
  \item{importance}{A data frame of each feature's importance, if \code{importance} was given.}
  \item{parameters}{A data frame of everything that each fold learned.}
  \item{candidates}{A data frame of each fold's inner score for every candidate, if anything was tuned.}
  \item{notes}{Each guess that was made about the table.}
  \code{parameters} and \code{candidates} can be large, so each is made when \code{$} or \code{[[} asks for it. Keep it in
  a variable if it is needed twice.

  \code{saveRDS} keeps a run whole, with a copy of a table that was given in memory.
}
\seealso{\code{\link{summary.fw_run}}, \code{\link{fw_report}}, \code{\link{fw_save}}, \code{\link{fw_fit}}}
\examples{
run <- fw_cv(Species ~ ., iris, steps = "zscore, select(k=2|4)", model = "ridge")
run
head(run$predictions)
head(subset(run$parameters, step == "select"))

if (requireNamespace("survival", quietly = TRUE)) {
  fw_cv(survival::Surv(time, status) ~ karno + age + celltype, survival::veteran, horizon = 90)
}
}
