\name{foldwise-tables}
\alias{foldwise-tables}
\title{Tables and Outcomes}
\description{The kinds of table and outcome that the functions of this package take.}
\section{Tables}{
  \describe{
    \item{A matrix}{It may be dense or sparse, and has samples in rows unless \code{samples_in = "columns"} is given.
      Columns with no names are called \code{x1}, \code{x2} and so on. A sparse matrix is made dense.}
    \item{A data frame or tibble}{Row names are the ids. Without them, a first column is taken for the ids if it is
      called \code{id}, or is text with no repeats.}
    \item{A \code{SummarizedExperiment}}{The features are the rows of its first assay, or of the one that \code{layer}
      names. \code{colData} is the sample sheet.}
    \item{A named list of those}{Each is a block of the same samples, matched by name. The features of the block
      \code{rna} are called \code{rna:FEATURE}, and \code{on=[@rna]} selects them in a step. The block \code{data} keeps
      its own names.}
    \item{A path}{It may be any file that the \command{foldwise} command reads, such as CSV, Excel, Parquet, GCT or h5ad.}
  }
  \code{samples} adds a sample sheet: a data frame for a table in memory, and a path for a file. A sheet's columns may
  have roles, but are features only if \code{features} names them, as in \code{features = c("*", "age")}. In a step or
  a model, \code{@sheet} selects those, as in \code{"lasso(free=[@sheet])"}.

  Sheets and blocks are matched to the table by id. They are matched by position only if neither has ids, and no column
  that they share shows another order.

  The engine makes one copy of a table in memory, so a later change to it does not affect a run.
}
\section{Columns}{
  Text and factors are categories, even if they look like numbers. An ordered factor gives its order to the step
  \code{ordinal}. Logical features are 0 and 1, and a \code{difftime} is in days. A \code{Date} is a date, and a
  \code{POSIXct} is the time on the clock of its own zone. \code{NA}, \code{NaN} and \code{""} are missing.
}
\section{Outcomes and other roles}{
  \code{y}, \code{groups}, \code{weights}, \code{time}, \code{event}, \code{id}, \code{batch} and \code{fold_column} each
  take a column's name as a string, or one value a row. A column that has a role is not a feature. Nor is one
  that \code{y} is visibly made from, as in \code{fw_cv(table, table$weight > 20)}. If the outcome was made earlier from a
  column, \code{drop} that column.

  A factor, text, or two distinct values are classes. Other numbers are predicted as numbers, unless
  \code{task = "classification"} is given. As in \code{glm}, the second of a factor's two levels is the positive class,
  unless \code{positive} names the other. For survival, give a right-censored \code{survival::Surv} object, or the times as
  \code{y} and the events as \code{event}.
}
\section{Formulas}{
  A formula and a table may stand in place of \code{x} and \code{y}, in either order. Its right side may hold only names,
  \code{.}, \code{+} and \code{-}. A term such as \code{scale(age)} is refused, because it would be worked out from all
  rows. Use \code{steps} for that. Likewise, the left side may only call functions that work row by row, such as
  \code{Surv}, \code{factor} and \code{log}.
}
\examples{
quick <- function(...) summary(fw_cv(..., repeats = 1))[1, ]
quick(Species ~ ., iris)
quick(iris, "Species")
quick(as.matrix(iris[1:4]), iris$Species)
quick(list(sepal = iris[1:2], petal = iris[3:4]), iris$Species)
}
