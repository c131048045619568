\name{foldwise-options}
\alias{foldwise-options}
\title{Options of a Study}
\description{
  Every option of the \command{foldwise} command is an argument in R, with \code{_} for \code{-}. They are given by name,
  in the \code{...} of \code{\link{fw_cv}} and the other functions. One that is \code{NULL} takes its default.
}
\section{Rows and columns}{
  \describe{
    \item{\code{features}, \code{drop}}{The only columns to use, or those to leave out, as names or globs.}
    \item{\code{features_in}}{A file whose features are the only ones to use.}
    \item{\code{where}}{Conditions that rows must meet, such as \code{c("site=A,B", "age>=18")}.}
    \item{\code{id}, \code{weights}}{Each row's id, and its weight in the loss and the scores.}
    \item{\code{categorical}, \code{ordered}}{Columns of numbers that are categories, and the order of a column's levels,
      as in \code{list(size = c("S", "M", "L"))}.}
    \item{\code{na}}{More values that mean a missing cell.}
    \item{\code{samples}, \code{samples_in}, \code{layer}}{See \link{foldwise-tables}.}
    \item{\code{block}, \code{block_columns}}{Further files of the same samples, as in \code{c(mirna = "mirna.csv")}, or
      blocks among the table's own columns.}
  }
}
\section{The outcome}{
  \describe{
    \item{\code{task}}{\code{"classification"} or \code{"regression"}, if the guess is wrong.}
    \item{\code{positive}}{The positive one of two classes.}
    \item{\code{event}, \code{horizon}}{For survival, the events, and the times at which to predict survival.}
    \item{\code{target_steps}}{Steps for a numeric outcome, such as \code{"log"}.}
  }
}
\section{The design}{
  \describe{
    \item{\code{repeats}, \code{seed}}{How often to shuffle the folds, and the seed of every random choice. The defaults
      are 5 repeats below 2,000 rows and otherwise 1, and the seed 0.}
    \item{\code{group_pattern}}{A regular expression whose first capture in the id is the group.}
    \item{\code{fold_column}}{Each of its values is held out once.}
    \item{\code{holdout}}{One split, as \code{"column=value"} or as \code{TRUE} for each row to hold out.}
    \item{\code{splits}}{A CSV file of splits that were drawn elsewhere.}
    \item{\code{time}, \code{gap}}{Folds train on the past of this column, less a gap of so many distinct times.}
    \item{\code{batch}}{Columns that raise a warning if they predict the outcome.}
    \item{\code{reference_rows}}{The number of held-out rows of an unseen batch that serve to adapt to it.}
  }
}
\section{Tuning and scores}{
  \describe{
    \item{\code{inner_folds}}{A number, which is 5 by default, or \code{"outer"}.}
    \item{\code{metric}, \code{tune_metric}}{The main score, and the one that the inner folds choose by.}
    \item{\code{tune_rule}}{\code{"best"} or \code{"one-se"}.}
    \item{\code{threshold}}{A probability, or a rule to learn one by: \code{"youden"}, \code{"f1"},
      \code{"sensitivity=0.9"}, \code{"specificity=0.9"} or \code{"cost=5:1"}.}
    \item{\code{calibrate}}{\code{"sigmoid"} or \code{"isotonic"}.}
    \item{\code{importance}, \code{permutations}}{The number of shuffles of each feature, and of the outcome.}
  }
}
\section{Files}{
  The reader guesses a file's layout. These overrule it: \code{sheet}, \code{delimiter}, \code{decimal}, \code{encoding},
  \code{header_row}, \code{date_order}, \code{feature_id}, \code{id_pattern}, \code{samples_sheet},
  \code{samples_delimiter} and \code{samples_header_row}. \code{chunk_rows} and \code{max_memory} have a large file worked
  on in chunks.
}
\section{How a call runs}{
  \describe{
    \item{\code{checks}}{\code{FALSE} skips the checks of the design.}
    \item{\code{threads}}{The number of threads. By default there is one for each core.}
    \item{\code{progress}}{Whether to show a progress bar. By default it shows in an interactive session.}
    \item{\code{strict}}{\code{TRUE} makes the first warning an error.}
  }
  The last three take their defaults from \code{options()}, as in \code{options(foldwise.threads = 2)}.
}
\examples{
fw_cv(am ~ wt + hp, mtcars, folds = 4, repeats = 2, seed = 1, threshold = "youden", threads = 1)
}
