# Quick plots in base graphics. The report has many more.

# Calls a plotting function with some defaults, which the user's own arguments override.
draw <- function(plotter, defaults, ...) do.call(plotter, utils::modifyList(defaults, list(...)))

plot.fw_run <- function(x, type = "scores", ...) {
  switch(check_choice(type, "type", c("scores", "predictions", "importance")),
    scores = plot_scores(x, ...),
    predictions = plot_predictions(x$predictions, x$summary, ...),
    importance = plot_importance(x$importance, ...)
  )
  invisible(x)
}

plot_scores <- function(run, ...) {
  metric <- run$summary$metric
  score <- summary(run)[metric, -1]
  folds <- run$scores[[metric]]
  defaults <- list(
    x = seq_along(folds), y = folds, ylim = range(folds, score, finite = TRUE), xlab = "Fold", ylab = metric, pch = 19,
    panel.first = quote(graphics::rect(-1, score$low, length(folds) + 2, score$high, col = "grey90", border = NA))
  )
  do.call(graphics::plot, utils::modifyList(defaults, list(...)))
  graphics::abline(h = c(score$score, score$baseline), lty = 1:2)
  graphics::mtext("Line and band: the score and its 95% interval. Dashed: the baseline.", line = 0.3, cex = 0.8)
}

plot_predictions <- function(predictions, summary, ...) {
  first <- predictions[predictions[["repeat"]] == 1, ]
  if (summary$task == "survival") {
    points <- list(x = first$time, y = first$risk, pch = ifelse(first$event, 19, 1))
    draw(graphics::plot, c(points, xlab = "Time (filled if the event was seen)", ylab = "Held-out risk"), ...)
  } else if (summary$task == "regression") {
    draw(graphics::plot, list(x = first$truth, y = first$prediction, xlab = "Truth", ylab = "Held-out prediction"), ...)
    graphics::abline(0, 1, lty = 2)
  } else if (is.null(summary$positive)) {
    counts <- table(Truth = first$truth, `Held-out prediction` = first$prediction)
    draw(graphics::mosaicplot, list(x = counts, main = "", color = TRUE), ...)
  } else {
    column <- intersect(c(paste0("p_", summary$positive), "decision"), names(first))
    values <- split(first[[column]], first$truth, drop = TRUE)
    draw(graphics::boxplot, list(x = values, xlab = "Truth", ylab = paste("Held-out", column)), ...)
  }
}

# The 20 values that lie furthest from 0, with the largest at the top. Returns their positions.
plot_largest <- function(values, defaults, ...) {
  shown <- rev(utils::head(order(-abs(values)), 20))
  draw(graphics::dotchart, c(list(x = values[shown], pch = 19), defaults), ...)
  graphics::abline(v = 0, lty = 2)
  shown
}

plot_importance <- function(importance, ...) {
  if (is.null(importance)) fail("this run measured no importance", "give fw_cv() importance=")
  defaults <- list(xlab = "Loss in the main score when shuffled", xlim = range(0, importance[-1], finite = TRUE))
  shown <- plot_largest(stats::setNames(importance$mean, importance$feature), defaults, ...)
  graphics::segments(importance$low[shown], seq_along(shown), importance$high[shown])
}

plot.fw_model <- function(x, ...) {
  own <- summary(x)
  own <- own[sub(":.*", "", own$parameter) %in% c("coefficient", "importance"), ]
  if (!nrow(own)) fail("this model has no coefficients or importances", "see fw_parameters() for what it learned")
  values <- stats::setNames(own$value, paste0(own$column, sub("^[^:]*", "", own$parameter)))
  plot_largest(values, list(xlab = sub(":.*", "", own$parameter[1]), xlim = range(0, values)), ...)
  invisible(x)
}
