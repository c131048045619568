//! The page of `compare`.

use maud::{Markup, html};

use super::{figure, name, page, prose, section, table};
use crate::svg::{Axis, BLUE, Pen, Plot};
use crate::terminal::compare::{Compared, Comparison};
use crate::text::{self, chance, metric_name, signed};

const MOST_RUNS: usize = 12;
const MOST_FOLDS: usize = 500;

/// The paired differences, with their intervals and fold by fold.
pub fn compared(comparison: &Comparison) -> String {
    let Comparison { metric, reference, pipeline, comparisons, .. } = comparison;
    let line = |Compared { run, difference, .. }: &Compared| {
        let [low, high] = [difference.low, difference.high].map(|end| signed(end, *metric));
        let interval = if difference.low.is_some() { format!("{low} to {high}") } else { low };
        let [score, reference] =
            [difference.score, difference.reference].map(|score| text::figure(score, *metric));
        [
            run.clone(),
            score,
            reference,
            signed(difference.difference, *metric),
            interval,
            chance(difference.p),
        ]
    };
    let shown = &comparisons[..comparisons.len().min(MOST_RUNS)];
    let figures = [Some(differences(comparison, shown))]
        .into_iter()
        .chain(shown.iter().map(|other| paired(comparison, other)));
    let body = html! {
        @for sentence in comparison.conclusions() { p.score { (prose(&sentence)) } }
        dl {
            dt { "Reference" } dd { (name(reference)) ": " (text::clipped(pipeline, super::LONGEST)) }
            @for other in comparisons { dt { "Run" } dd { (name(&other.run)) ": " (text::clipped(&other.pipeline, super::LONGEST)) } }
        }
        h2 { "Differences in " (metric_name(*metric)) }
        (table(["Run", "Score", "Reference", "Difference", "95% interval", "p"], comparisons.iter().map(line)))
        (section("Fold by fold", figures))
        h2 { "Methods" }
        p.methods { (methods(comparison)) }
    };
    page(&format!("Comparison with {}", name(reference)), body)
}

fn differences(comparison: &Comparison, shown: &[Compared]) -> Markup {
    let ends = |other: &Compared| {
        [other.difference.low, other.difference.difference, other.difference.high]
            .map(|x| x.unwrap_or(f64::NAN))
    };
    let title = format!("{} less the reference's", metric_name(comparison.metric));
    let x = Axis::over(&title, shown.iter().flat_map(ends).chain([0.0]));
    let mut plot = Plot::of_height(
        x,
        Axis::of_features(shown.iter().map(|other| &other.run)),
        44.0 * shown.len() as f64,
    );
    plot.vertical(0.0, Pen::CHANCE).intervals(shown.iter().map(ends), BLUE);
    figure(
        "Paired differences",
        &plot.finish(),
        "The mean and its 95% interval. If it crosses 0, these folds cannot tell the runs apart.",
    )
}

fn paired(comparison: &Comparison, other: &Compared) -> Option<Markup> {
    let pairs =
        comparison.by_fold.iter().zip(&other.by_fold).filter_map(|(&theirs, &ours)| Some([theirs?, ours?]));
    let pairs: Vec<[f64; 2]> = pairs.take(MOST_FOLDS).collect();
    let axis = |run: &str| {
        Axis::over(&format!("{} of {run}", metric_name(comparison.metric)), pairs.iter().flatten().copied())
    };
    let mut plot = Plot::of_height(axis(&comparison.reference), axis(&other.run), 270.0);
    plot.diagonal().dots(pairs.iter().copied(), 3.5, BLUE);
    let caption = "A dot is one fold, on whose held-out rows both runs were scored.";
    (pairs.len() > 1).then(|| figure(&name(&other.run), &plot.finish(), caption))
}

fn methods(comparison: &Comparison) -> String {
    let resampled = comparison.comparisons.iter().filter(|other| other.difference.is_bootstrap).count();
    let by_t = "Nadeau and Bengio's corrected t on the folds' differences";
    let by_bootstrap = "a paired bootstrap of the held-out samples or their groups";
    let method = match resampled {
        0 => by_t.to_owned(),
        all if all == comparison.comparisons.len() => by_bootstrap.to_owned(),
        _ => format!("{by_t} or, where the folds were too small to score, {by_bootstrap}"),
    };
    format!(
        "The pipelines were trained and scored on the same samples and folds with foldwise {}, and compared by their {}. \
         Intervals and two-sided p values come from {method}, with no adjustment for multiple comparisons.",
        foldwise::VERSION,
        metric_name(comparison.metric)
    )
}
