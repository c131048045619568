# Writes spline.json and spline_tied.json, some expected values of test_tables.py: `Rscript spline.R`, in this folder.
# It needs the packages Hmisc and jsonlite.
basis <- function(rows, knots) {
  training <- exp(sin(seq_len(rows)))
  at <- Hmisc::rcspline.eval(training, nk = knots, knots.only = TRUE)
  Hmisc::rcspline.eval(c(-5, 0.5, 1, 1.7, 2.6, 40), knots = at)
}
cases <- expand.grid(rows = c(40, 300), knots = c(3, 4, 5, 7))
expected <- setNames(Map(basis, cases$rows, cases$knots), paste(cases$rows, cases$knots))
jsonlite::write_json(lapply(expected, function(terms) matrix(terms, nrow = 6)), "spline.json", digits = NA)

# Each column is given by how often it has each of its values, from the lowest.
counts <- list(
  zeros = c(140, rep(1, 60)),
  many_zeros = c(100, rep(1, 150)),
  just_tied = c(5, rep(1, 95)),
  not_tied = c(4, rep(1, 96)),
  ceiling = c(rep(1, 70), 30),
  both_ends = c(40, rep(2, 30), 25),
  inner_tie = c(60, rep(1, 20), 30, rep(1, 20)),
  five_values = rep(10, 5),
  four_values = rep(10, 4),
  spike = c(rep(1, 30), 140, rep(1, 12)),
  small_spike = c(rep(1, 3), 60, rep(1, 17)),
  tall_spike = c(rep(1, 5), 300, rep(1, 5)),
  tie_after_zeros = c(900, rep(1, 8), 45, 1),
  tie_between_ends = c(500, rep(1, 4), 45, rep(1, 4), 500)
)
tied <- function(counts) {
  values <- seq_along(counts)^2 / 8
  # Hmisc stops if it finds under three knots.
  knots <- function(count) {
    found <- function() Hmisc::rcspline.eval(rep(values, counts), nk = count, knots.only = TRUE)
    tryCatch(unname(suppressWarnings(found())), error = function(error) numeric())
  }
  list(values = values, counts = counts, knots = lapply(c(`3` = 3, `4` = 4, `5` = 5, `7` = 7), knots))
}
jsonlite::write_json(lapply(counts, tied), "spline_tied.json", digits = NA)
