# Writes survival.json, the expected values of test_survival.py: `Rscript survival.R`, in this folder.
# It needs the packages survival, glmnet (5.0 or later) and jsonlite.
library(survival)

cohort <- read.csv("../../examples/simulated_survival.csv")
# Half years, so that many events are tied with each other and with censorings.
cohort$years <- ceiling(2 * cohort$years) / 2
cohort$fold <- (seq_len(nrow(cohort)) - 1) %% 4 + 1
cohort$w <- c(1, 2.5, 0.5, 4, 1)[(seq_len(nrow(cohort)) - 1) %% 5 + 1]
cohort$one <- 1
genes <- sprintf("gene%02d", 1:40)
training <- cohort[cohort$fold != 1, ]
held_out <- cohort[cohort$fold == 1, ]
exactly <- coxph.control(eps = 1e-13, toler.chol = 1e-14)

# The linter cannot see that formulas use the columns of their data.
# nolint start: object_usage_linter.
unpenalised <- function(ties, column) {
  rows <- training
  rows$weight <- rows[[column]]
  new <- held_out
  new$weight <- new[[column]]
  fit <- coxph(Surv(years, died) ~ age + gene01 + gene02 + gene03, rows,
    weights = weight, ties = ties, control = exactly, model = TRUE
  )
  new$risk <- predict(fit, new, type = "lp")
  survival <- summary(survfit(fit, new), times = c(5, 2.25))$surv
  concord <- function(...) {
    concordance(Surv(years, died) ~ risk, new, weights = weight, reverse = TRUE, ...)$concordance
  }
  slope <- coxph(Surv(years, died) ~ risk, new, weights = weight, robust = column == "w", control = exactly)
  observed <- summary(survfit(Surv(years, died) ~ 1, new, weights = weight), times = 5)
  cuts <- sort(predict(fit, type = "lp"))
  group <- pmin(floor(3 * findInterval(new$risk, cuts) / length(cuts)), 2)
    # nolint end
  list(
    coefficients = unname(coef(fit)), risk = unname(new$risk),
    survival_5 = unname(survival[1, ]), survival_2.25 = unname(survival[2, ]),
    c_index = concord(), uno_c = concord(timewt = "n/G2", ymax = 5),
    calibration_slope = unname(c(coef(slope), confint(slope))),
    observed_expected = (1 - observed$surv) / (1 - weighted.mean(survival[1, ], new$weight)),
    observed_relative_error = observed$std.err / (1 - observed$surv),
    log_rank = survdiff(Surv(new$years, new$died) ~ group)$chisq
  )
}

x <- as.matrix(training[genes]) - 8
y <- Surv(training$years, training$died)
penalised <- function(ties, alpha, ...) {
  fit <- glmnet::glmnet(x, y, "cox",
    alpha = alpha, lambda = c(0.2, 0.1, 0.05, 0.02), standardize = FALSE, cox.ties = ties,
    control = list(thresh = 1e-14), ...
  )
  unname(as.vector(fit$beta[, 4]))
}
path <- function(fit, rows, ties, ...) {
  fit(x[rows, ], y[rows, ],
    family = "cox", lambda = c(0.2, 0.1, 0.05, 0.02), standardize = FALSE, cox.ties = ties,
    control = list(thresh = 1e-14), ...
  )
}
# cv.glmnet scores by Breslow's rule whichever rule it fits by, so this repeats its sum with Efron's.
efron_deviance <- rowSums(sapply(2:4, function(fold) {
  rows <- training$fold != fold
  beta <- coef(path(glmnet::glmnet, rows, "efron"))
  of <- function(rows) glmnet::coxnet.deviance(x = x[rows, ], y = y[rows, ], beta = beta, cox.ties = "efron")
  of(TRUE) - of(rows)
})) / nrow(x)

jsonlite::write_json(list(
  versions = sapply(c("survival", "glmnet"), function(name) format(packageVersion(name))),
  efron = unpenalised("efron", "one"), breslow = unpenalised("breslow", "one"),
  weighted = unpenalised("efron", "w"),
  kaplan_meier = summary(survfit(y ~ 1), times = c(5, 2.25))$surv,
  score_tests = unname(apply(x, 2, function(gene) coxph(y ~ gene)$score)),
  lasso_efron = penalised("efron", 1), lasso_breslow = penalised("breslow", 1),
  elasticnet = penalised("efron", 0.5), lasso_weighted = penalised("breslow", 1, weights = training$w),
  lasso_free = penalised("efron", 1, penalty.factor = c(rep(1, 38), 0, 0)),
  deviance_efron = unname(efron_deviance),
  deviance_breslow = path(glmnet::cv.glmnet, TRUE, "breslow", foldid = training$fold - 1)$cvm
), "survival.json", digits = 12, auto_unbox = TRUE)
