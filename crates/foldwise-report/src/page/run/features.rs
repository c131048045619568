//! Which features the folds selected, their coefficients, and their importance.

use foldwise::internal::words::{counted, in_a_series, thousands};
use foldwise::{FeatureImportance, FeatureUse, Importance, Metric, Stability, Summary, Task};
use maud::Markup;

use crate::page::figure;
use crate::svg::{Axis, BLUE, Pen, Plot};
use crate::text::{clipped, metric_name};

const MOST_SHOWN: usize = 15;

pub fn figures(summary: &Summary) -> [Option<Markup>; 3] {
    let stability = summary.stability.as_ref();
    [
        summary.importance.as_ref().map(|all| importance(all, summary.metric)),
        stability.filter(|stability| stability.selected).map(selected),
        stability.and_then(|stability| coefficients(stability, summary.task)),
    ]
}

/// The number of folds for each of the first few names.
pub fn bars<'a>(title: &str, folds: usize, counts: impl Iterator<Item = (&'a str, usize)>) -> Plot {
    let counts: Vec<_> = counts.take(MOST_SHOWN).collect();
    let mut plot =
        Plot::new(Axis::counts(title, folds as f64), Axis::of_features(counts.iter().map(|bar| bar.0)));
    plot.bars(counts.iter().map(|bar| bar.1 as f64), BLUE);
    plot
}

/// A `[low, value, high]` for each of the first few names, beside 0.
fn intervals(title: &str, lines: impl Iterator<Item = (String, [f64; 3])>) -> Plot {
    on_axis(|values| Axis::over(title, values), lines)
}

fn on_axis(axis: impl Fn(Vec<f64>) -> Axis, lines: impl Iterator<Item = (String, [f64; 3])>) -> Plot {
    let lines: Vec<_> = lines.take(MOST_SHOWN).collect();
    let x = axis(lines.iter().flat_map(|line| line.1).chain([0.0]).collect());
    let mut plot = Plot::new(x, Axis::of_features(lines.iter().map(|line| &line.0)));
    plot.vertical(0.0, Pen::CHANCE).intervals(lines.iter().map(|line| line.1), BLUE);
    plot
}

fn importance(importance: &Importance, metric: Metric) -> Markup {
    let line = |FeatureImportance { name, mean, low, high, .. }: &FeatureImportance| {
        (name.clone(), [low, mean, high].map(|value| value.unwrap_or(f64::NAN)))
    };
    let plot = intervals(&format!("Loss in {}", metric_name(metric)), importance.features.iter().map(line));
    let caption = format!(
        "How much worse the held-out score is with one feature shuffled: the mean of {} in each fold, and a 95% \
         interval over the folds. Correlated features stand in for each other, so each looks less important.",
        counted(importance.shuffles, "shuffle")
    );
    figure("Permutation importance", &plot.finish(), &caption)
}

fn selected(stability: &Stability) -> Markup {
    let (forced, chosen): (Vec<&FeatureUse>, Vec<&FeatureUse>) =
        stability.features.iter().partition(|feature| feature.forced);
    let always = stability.always - forced.iter().filter(|feature| feature.folds == stability.folds).count();
    let mut caption = format!(
        "{} selected at least once, and {} in every fold.",
        match stability.used - forced.len() {
            1 => "1 feature was".to_owned(),
            many => format!("{} were", counted(many, "feature")),
        },
        thousands(always)
    );
    if let Some(index) = stability.index {
        let permuted =
            stability.permuted_index.map(|level| format!(", against {level:.2} with shuffled outcomes"));
        caption += &format!(" Nogueira's stability index is {index:.2}{}.", permuted.unwrap_or_default());
    }
    if !forced.is_empty() {
        let mut names: Vec<String> =
            forced.iter().take(4).map(|feature| format!("`{}`", clipped(&feature.name, 40))).collect();
        names.extend((forced.len() > names.len()).then(|| format!("{} more", thousands(forced.len() - 4))));
        caption += &format!(" Forced into the model, and not counted: {}.", in_a_series(names, "and"));
    }
    let counts = chosen.iter().map(|feature| (feature.name.as_str(), feature.folds));
    figure("Feature stability", &bars("Folds that used it", stability.folds, counts).finish(), &caption)
}

fn coefficients(stability: &Stability, task: Task) -> Option<Markup> {
    let largest = |feature: &FeatureUse| {
        let coefficient = feature.coefficients.iter().max_by(|a, b| a.mean.abs().total_cmp(&b.mean.abs()))?;
        let class = coefficient.class.as_ref().map(|class| format!(" · {}", clipped(class, 20)));
        Some((
            format!("{}{}", feature.name, class.unwrap_or_default()),
            [coefficient.min, coefficient.mean, coefficient.max],
        ))
    };
    // Forced columns are in every fold, and would otherwise take every line.
    let mut forced = 0;
    let has_room = |feature: &&FeatureUse| {
        forced += usize::from(feature.forced);
        !feature.forced || forced <= MOST_SHOWN / 3
    };
    let mut lines = stability.features.iter().filter(has_room).filter_map(largest).peekable();
    lines.peek()?;
    if task == Task::Survival {
        let caption = "The geometric mean and the range over the folds, for the features used most and then the largest. \
            Each is for one unit of what the steps give, which after `zscore` is a standard deviation. The range is no \
            confidence interval, and a penalty draws every ratio toward 1.";
        let plot = on_axis(|logarithms| Axis::ratios("Hazard ratio", logarithms), lines);
        return Some(figure("Hazard ratios", &plot.finish(), caption));
    }
    let caption = "The mean and the range over the folds, for the features used most and then the largest. They are in the units that the steps give.";
    Some(figure("Coefficients", &intervals("Coefficient", lines).finish(), caption))
}
