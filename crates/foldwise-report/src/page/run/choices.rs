//! The options, penalties and thresholds that the inner folds chose, and the scores that they went by.

use foldwise::internal::audit::{Diagnostics, InnerScore};
use foldwise::{Chosen, FoldChoice, Metric, Summary, Tuning};
use maud::Markup;

use super::features::bars;
use crate::page::figure;
use crate::svg::{Axis, BLUE, PALE, Pen, Plot};
use crate::text::metric_name;

const MOST_SLOTS: usize = 6;
const MOST_FOLDS: usize = 500;

pub fn figures(summary: &Summary, drawn: &Diagnostics) -> Vec<Option<Markup>> {
    let mut figures = Vec::new();
    if let Some(tuning) = &summary.tuning {
        figures.extend(tuning.choices.iter().take(MOST_SLOTS).map(|winners| Some(options(winners, tuning))));
        figures.extend([
            panel_size(&drawn.by_panel_size, tuning.metric),
            along_path(&drawn.by_place, tuning.metric),
        ]);
        figures.extend([path("penalty", tuning, |fold| fold.penalty), path("c", tuning, |fold| fold.c)]);
    }
    figures.push(thresholds(summary));
    figures
}

/// Each score at its position on `x`, with its range over the folds.
fn inner_scores(x: Axis, scores: &[(f64, InnerScore)], metric: Metric) -> Plot {
    let y = Axis::over(
        &format!("Inner {}", metric_name(metric)),
        scores.iter().flat_map(|(_, score)| score.range),
    );
    let mut plot = Plot::of_height(x, y, 180.0);
    for (x, score) in scores {
        plot.line(score.range.map(|y| [*x, y]), Pen::solid(PALE, 2.5));
    }
    let means = || scores.iter().map(|(x, score)| [*x, score.mean]);
    plot.line(means(), Pen::solid(BLUE, 1.5)).dots(means().filter(|_| scores.len() <= 20), 3.5, BLUE);
    plot
}

const INNER_CAPTION: &str = "The mean and the range over the folds, each at the best of its other settings. Inner scores \
    choose a pipeline, and do not estimate how well it predicts.";

fn panel_size(scores: &[InnerScore], metric: Metric) -> Option<Markup> {
    let x = Axis::named("Features kept", scores.iter().map(|score| score.at.to_string()));
    let placed: Vec<_> = (0..).map(f64::from).zip(scores.iter().copied()).collect();
    (!scores.is_empty()).then(|| {
        figure("Inner score against panel size", &inner_scores(x, &placed, metric).finish(), INNER_CAPTION)
    })
}

fn along_path(scores: &[InnerScore], metric: Metric) -> Option<Markup> {
    let x = Axis::counts("Place on the path, from the simplest", scores.last()?.at as f64);
    let placed: Vec<_> = scores.iter().map(|&score| (score.at as f64, score)).collect();
    Some(figure("Inner score along the path", &inner_scores(x, &placed, metric).finish(), INNER_CAPTION))
}

fn thresholds(summary: &Summary) -> Option<Markup> {
    let rule = summary.threshold_rule?;
    let points: Vec<[f64; 2]> =
        summary.thresholds.iter().take(MOST_FOLDS).zip(1..).map(|(&y, at)| [f64::from(at), y]).collect();
    let y = Axis::over("Threshold", points.iter().map(|point| point[1]).chain([0.0]));
    let mut plot = Plot::of_height(Axis::counts("Fold, repeat by repeat", points.last()?[0]), y, 160.0);
    plot.dots(points, 3.5, BLUE);
    Some(figure(
        "Learned threshold",
        &plot.finish(),
        &format!("Each fold chose by `{rule}` from its own inner folds' predictions."),
    ))
}

fn options(winners: &[Chosen], tuning: &Tuning) -> Markup {
    // Long options that differ only in their settings would look the same once cut.
    let stem = winners[0].option.split_inclusive('(').next().unwrap_or_default();
    let is_shared = stem.ends_with('(') && winners.iter().all(|winner| winner.option.starts_with(stem));
    let label = |winner: &'_ Chosen| {
        if is_shared { stem.len()..winner.option.len() - 1 } else { 0..winner.option.len() }
    };
    let counts = winners.iter().map(|winner| (&winner.option[label(winner)], winner.folds));
    let title = if is_shared {
        format!("Choice of {}", stem.trim_end_matches('('))
    } else {
        "Choice between options".to_owned()
    };
    let caption = format!("Each fold chose by {} in its own inner folds.", tuning.metric.name());
    figure(&title, &bars("Folds that chose it", tuning.folds.len(), counts).finish(), &caption)
}

/// A setting that was tuned along a path, in each fold.
fn path(name: &str, tuning: &Tuning, value: fn(&FoldChoice) -> Option<f64>) -> Option<Markup> {
    let tuned = tuning.folds.iter().take(MOST_FOLDS).zip(1..).filter(|(fold, _)| fold.place.is_some());
    let points = tuned
        .filter_map(|(fold, at)| Some([f64::from(at), value(fold).filter(|&value| value > 0.0)?.log10()]));
    let points: Vec<[f64; 2]> = points.collect();
    let x = Axis::counts("Fold, repeat by repeat", points.last()?[0]);
    let mut plot = Plot::of_height(x, Axis::powers(name, points.iter().map(|point| point[1])), 160.0);
    plot.dots(points, 3.5, BLUE);
    let caption = format!(
        "Each fold chose by {} in its own inner folds, along a path of its own.",
        tuning.metric.name()
    );
    Some(figure(&format!("Tuned {name}"), &plot.finish(), &caption))
}
