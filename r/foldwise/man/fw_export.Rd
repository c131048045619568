\name{fw_export}
\alias{fw_export}
\title{Export a Model as SQL or ONNX}
\description{Writes a whole pipeline, with its steps, so that it runs without foldwise.}
\usage{
fw_export(model, path = NULL, to = "sql", dialect = "duckdb", table = "data",
          schema = NULL, keep = NULL, force = FALSE)
}
\arguments{
  \item{model}{A model from \code{\link{fw_fit}} or \code{\link{fw_load}}.}
  \item{path}{The file to write. ONNX needs one.}
  \item{to}{\code{"sql"} or \code{"onnx"}. A path that ends in \file{.onnx} chooses the latter.}
  \item{dialect}{\code{"duckdb"}, \code{"postgres"} or \code{"sqlite"}.}
  \item{table, schema}{Where the query finds the features.}
  \item{keep}{Columns of that table to give beside the results, such as its key.}
  \item{force}{Whether to replace an existing file.}
}
\value{The query if there is no \code{path}, and otherwise the path, invisibly.}
\examples{
cat(fw_export(fw_fit(mpg ~ wt, mtcars, steps = "zscore"), dialect = "sqlite", table = "cars"))
}
