\name{fw_explain}
\alias{fw_explain}
\title{Explain a Step, Model, Warning or Finding}
\description{Prints what one of them is, with its settings, or lists them all.}
\usage{
fw_explain(name = NULL)
}
\arguments{
  \item{name}{The name of a step or a model, or the code of a warning or a finding.}
}
\value{The text, invisibly.}
\examples{
fw_explain()
fw_explain("select")
}
