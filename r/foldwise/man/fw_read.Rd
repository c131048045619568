\name{fw_read}
\alias{fw_read}
\title{Read a Table}
\description{Reads any file that the \command{foldwise} command does, with samples in rows.}
\usage{
fw_read(path, ..., keep = NULL)
}
\arguments{
  \item{path}{The file.}
  \item{\dots}{Options for reading, such as \code{samples}: see \link{foldwise-options}. With no sample sheet to
    show it, a file that has its samples in columns may need \code{samples_in = "columns"}.}
  \item{keep}{Columns of the sample sheet to include. The others are left out, since they would pass for features.}
}
\value{A data frame of numbers and factors. Its row names are the ids, unless those repeat, and are then its column \code{id}.}
\examples{
path <- tempfile(fileext = ".csv")
write.csv2(head(mtcars), path)
fw_read(path)
}
