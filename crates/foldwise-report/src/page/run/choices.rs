//! The options and penalties that the inner folds chose, and the features that the models used.

use foldwise::internal::words::{counted, thousands};
use foldwise::{Chosen, FoldChoice, Stability, Summary, Tuning};
use maud::Markup;

use super::stability::coefficients;
use crate::page::figure;
use crate::svg::{Axis, BLUE, Plot};

const MOST_BARS: usize = 15;
const MOST_SLOTS: usize = 6;
const MOST_FOLDS: usize = 500;

pub fn figures(summary: &Summary) -> Vec<Option<Markup>> {
    let mut figures = Vec::new();
    if let Some(tuning) = &summary.tuning {
        figures.extend(tuning.choices.iter().take(MOST_SLOTS).map(|winners| Some(options(winners, tuning))));
        figures.extend([path("penalty", tuning, |fold| fold.penalty), path("c", tuning, |fold| fold.c)]);
    }
    if let Some(stability) = &summary.stability {
        figures.extend([stability.selected.then(|| selected(stability)), coefficients(stability)]);
    }
    figures
}

fn bars<'a>(title: &str, folds: usize, counts: impl Iterator<Item = (&'a str, usize)>) -> Plot {
    let counts: Vec<_> = counts.take(MOST_BARS).collect();
    let mut plot =
        Plot::new(Axis::counts(title, folds as f64), Axis::named("", counts.iter().map(|bar| bar.0)));
    plot.boxes(
        counts.iter().zip((0..).map(f64::from)).map(|(bar, y)| [[0.0, y - 0.35], [bar.1 as f64, y + 0.35]]),
        BLUE,
    );
    plot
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

fn selected(stability: &Stability) -> Markup {
    let counts = stability.features.iter().map(|feature| (feature.name.as_str(), feature.folds));
    let caption = format!(
        "Some fold used {}, and every fold used {}. These were used most.",
        counted(stability.used, "feature"),
        thousands(stability.always)
    );
    figure("Feature stability", &bars("Folds that used it", stability.folds, counts).finish(), &caption)
}
