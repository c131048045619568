# Writes spline.json, some expected values of test_tables.py: `Rscript spline.R`, in this folder.
# It needs the packages Hmisc and jsonlite.
basis <- function(rows, knots) {
  training <- exp(sin(seq_len(rows)))
  at <- Hmisc::rcspline.eval(training, nk = knots, knots.only = TRUE)
  Hmisc::rcspline.eval(c(-5, 0.5, 1, 1.7, 2.6, 40), knots = at)
}
cases <- expand.grid(rows = c(40, 300), knots = c(3, 4, 5, 7))
expected <- setNames(Map(basis, cases$rows, cases$knots), paste(cases$rows, cases$knots))
jsonlite::write_json(lapply(expected, function(terms) matrix(terms, nrow = 6)), "spline.json", digits = NA)
