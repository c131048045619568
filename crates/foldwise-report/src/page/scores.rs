//! The main score and its interval, every other score, the folds' scores and the permutations'.

use foldwise::internal::words::counted;
use foldwise::{Headline, Run, Summary};
use maud::{Markup, PreEscaped, html};

use crate::page::{self, figure};
use crate::svg::{Axis, BLUE, ORANGE, Pen, Plot};
use crate::text::{self, chance, metric_name};

const MOST_REPEATS: usize = 10;
const MOST_FOLDS: usize = 200;
/// Given folds are worth naming, up to this many.
const MOST_NAMED: usize = 20;

pub fn headline(summary: &Summary) -> Markup {
    let (metric, score) = (summary.metric, summary.scores[&summary.metric]);
    let [value, low, high, baseline] =
        [score.value(), score.low, score.high, score.baseline].map(|x| text::figure(x, metric));
    let reaches = score
        .low
        .zip(score.high)
        .zip(score.baseline)
        .map(|((low, high), baseline)| (low..=high).contains(&baseline));

    let x = Axis::over(
        metric_name(metric),
        [score.value(), score.low, score.high, score.baseline].into_iter().flatten(),
    );
    let mut plot = Plot::of_height(x, Axis::bare("", [-1.0, 1.0]), 36.0);
    plot.line([score.low, score.high].into_iter().flatten().map(|x| [x, 0.0]), Pen::solid(BLUE, 3.0));
    plot.dots(score.value().map(|x| [x, 0.0]), 6.0, BLUE).key("95% interval", Pen::solid(BLUE, 3.0));
    if let Some(baseline) = score.baseline {
        plot.vertical(baseline, Pen::CHANCE).key("baseline", Pen::CHANCE);
    }
    html! {
        div.grid {
            div {
                p.score { strong { (value) } " " (metric_name(metric)) }
                p {
                    @if score.low.is_some() { "95% interval " (low) " to " (high) ". " }
                    "Baseline " (baseline) ", with no features. "
                    @if let Some(test) = &summary.permutation { "Permutation p = " (chance(test.p)) ". " }
                    @if reaches == Some(true) { strong { "The interval includes the baseline." } }
                }
            }
            figure { (PreEscaped(plot.finish().inline("The score, its interval and the baseline"))) }
        }
    }
}

pub fn table(summary: &Summary) -> Markup {
    let row = |(&metric, score): (&_, &foldwise::Score)| {
        let [value, low, high, baseline] =
            [score.value(), score.low, score.high, score.baseline].map(|x| text::figure(x, metric));
        let mark = if score.headline == Headline::Pooled { " (pooled)" } else { "" };
        [
            format!("{}{mark}", metric_name(metric)),
            value,
            if score.low.is_some() { format!("{low}\u{a0}to\u{a0}{high}") } else { low },
            baseline,
        ]
    };
    html! { div { h3 { "Every score" } (page::table(["", "Score", "95% interval", "Baseline"], summary.scores.iter().map(row))) } }
}

pub fn by_fold(run: &Run) -> Option<Markup> {
    let (metric, score) = (run.summary.metric, run.summary.scores[&run.summary.metric]);
    let repeats = run.summary.design.as_ref()?.repeats;
    let is_named = repeats == 1 && run.folds.len() <= MOST_NAMED;
    let folds =
        run.folds.iter().filter(|fold| fold.repeat <= MOST_REPEATS).take(MOST_FOLDS * MOST_REPEATS).zip(0..);
    // Equal scores are spread a little, so that each can be seen.
    let place = |repeat: usize, at: u32| {
        if is_named { f64::from(at) } else { repeat as f64 - 1.2 + 0.1 * f64::from(at % 5) }
    };
    let points: Vec<[f64; 2]> = folds
        .filter_map(|(fold, at)| Some([(*fold.scores.get(&metric)?)?, place(fold.repeat, at)]))
        .collect();
    let y = match is_named {
        true => Axis::named("", run.folds.iter().map(|fold| format!("fold {}", fold.name))),
        false => Axis::named("", (1..=repeats.min(MOST_REPEATS)).map(|repeat| format!("repeat {repeat}"))),
    };
    let (x, height) = (
        Axis::over(metric_name(metric), points.iter().map(|point| point[0]).chain(score.baseline)),
        22.0 * y.marks.len() as f64,
    );
    let mut plot = Plot::of_height(x, y, height.max(if is_named { 44.0 } else { 200.0 }));
    if let Some(mean) = score.mean {
        plot.vertical(mean, Pen::solid(ORANGE, 2.0)).key("mean", Pen::solid(ORANGE, 2.0));
    }
    if let Some(baseline) = score.baseline {
        plot.vertical(baseline, Pen::CHANCE).key("baseline", Pen::CHANCE);
    }
    plot.dots(points.iter().copied(), 4.0, BLUE);
    (points.len() > 1)
        .then(|| figure("Scores by fold", &plot.finish(), "A dot is the score on one fold's held-out rows."))
}

pub fn permutations(summary: &Summary) -> Option<Markup> {
    let (test, real) = (summary.permutation.as_ref()?, summary.scores[&summary.metric].value()?);
    let scores: Vec<f64> = test.scores.iter().flatten().copied().collect();
    let x = Axis::over(metric_name(summary.metric), scores.iter().copied().chain([real]));
    let bins = if scores.len() > 100 { 30 } else { 16 };
    let mut counts = vec![0.0; bins];
    scores.iter().for_each(|&score| counts[((x.share(score) * bins as f64) as usize).min(bins - 1)] += 1.0);
    let ([low, high], most) = (x.ends(), counts.iter().copied().fold(0.0, f64::max));
    let edge = |at: f64| low + (high - low) * at / bins as f64;
    let mut plot = Plot::of_height(x, Axis::counts("Permutations", most), 180.0);
    plot.boxes(
        counts
            .iter()
            .zip((0..).map(f64::from))
            .map(|(&count, at)| [[edge(at + 0.05), 0.0], [edge(at + 0.95), count]]),
        BLUE,
    );
    plot.vertical(real, Pen::solid(ORANGE, 2.5))
        .key("shuffled outcomes", Pen::solid(BLUE, 10.0))
        .key("real outcomes", Pen::solid(ORANGE, 2.5));
    let caption = format!(
        "The whole pipeline on {} of the outcomes: p = {}.",
        counted(test.count, "permutation"),
        chance(test.p)
    );
    Some(figure("Permutation test", &plot.finish(), &caption))
}
