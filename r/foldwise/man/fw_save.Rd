\name{fw_save}
\alias{fw_save}
\alias{fw_load}
\title{Save and Open Runs and Models}
\description{These files are the same as those of the command and the Python package, and every later release opens them.}
\usage{
fw_save(x, path, force = FALSE)
fw_load(path)
}
\arguments{
  \item{x}{A run, which is saved as a folder; a model, which is saved as JSON; or a result or report, which is saved as a page. A run
    is saved as its page if \code{path} ends in \file{.html}.}
  \item{path}{The folder or file.}
  \item{force}{Whether to replace an earlier result. A folder that is not a run is never replaced.}
}
\details{A run's folder holds a copy of a table that was given in memory, so that \code{\link{fw_verify}} can check it.}
\value{\code{fw_save} gives \code{path}, invisibly. \code{fw_load} gives a run or a model.}
\examples{
path <- fw_save(fw_fit(Species ~ ., iris), tempfile(fileext = ".json"))
predict(fw_load(path), head(iris), type = "prob")

folder <- fw_save(fw_cv(Species ~ ., iris, repeats = 1), tempfile())
list.files(folder)
summary(fw_load(folder))
}
