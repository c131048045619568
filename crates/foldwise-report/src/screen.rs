//! The screens of `cv`, `fit` and `predict --target`.

use foldwise::words::{counted, rounded, thousands};
use foldwise::{DesignSummary, Fitted, Headline, Metric, Score, Summary, Table, Task};

use crate::text::{BOLD, WIDTH, clipped};

/// The table that a result is about.
#[derive(Debug, Clone, Copy)]
pub struct Input<'a> {
    /// The file's name.
    pub name: &'a str,
    /// Its features, in every row that was read.
    pub table: &'a Table,
    /// The target column.
    pub target: Option<&'a str>,
}

const LABEL: usize = 10;

pub(crate) fn line(label: &str, text: &str) -> String {
    format!("{BOLD}{label:LABEL$}{BOLD:#}{}\n", clipped(text, WIDTH - LABEL))
}

pub(crate) fn data(input: Input<'_>, rows: usize) -> String {
    let text = input.table.fields().filter(|field| field.is_text()).count();
    let text = if text > 0 { format!(" ({} of text)", thousands(text)) } else { String::new() };
    let features = counted(input.table.width(), "feature");
    line("Data", &format!("{}: {}, {features}{text}", clipped(input.name, 40), counted(rows, "row")))
}

/// What was read, the pipeline, the design, and the chief scores beside the baseline.
pub fn scores(summary: &Summary, input: Input<'_>) -> String {
    let class = |class: &foldwise::ClassCount| {
        let mark = if summary.positive.as_ref() == Some(&class.name) { ", positive" } else { "" };
        format!("{} ({}{mark})", clipped(&class.name, 24), thousands(class.rows))
    };
    let target = match summary.task {
        Task::Classification => summary.classes.iter().map(class).collect::<Vec<_>>().join(", "),
        _ => "numbers".to_owned(),
    };
    let tuning = summary.design.as_ref().and_then(|design| design.inner_folds);
    let tuning = tuning
        .map_or(String::new(), |folds| format!(", tuned by {} in each fold", counted(folds, "inner fold")));

    let mut screen = data(input, summary.rows);
    screen += &line("Target", &format!("{}: {target}", clipped(input.target.unwrap_or_default(), 30)));
    screen += &line("Steps", &summary.steps);
    screen += &line("Model", &format!("{}{tuning}", summary.model));
    screen += &line("Design", &summary.design.as_ref().map_or("external test set".to_owned(), design));
    screen += &format!("\n{:20}{:12}{:26}baseline\n", "", "score", "95% interval");
    for metric in shown(summary) {
        let row = score_row(metric, &summary.scores[&metric]);
        screen += &if metric == summary.metric { format!("{BOLD}{row}{BOLD:#}\n") } else { row + "\n" };
    }
    screen
}

fn design(design: &DesignSummary) -> String {
    let groups =
        design.groups.map_or(String::new(), |groups| format!(", {} kept whole", counted(groups, "group")));
    match design.kind {
        "stratified" => {
            let (folds, repeats) =
                (counted(design.folds, "stratified fold"), counted(design.repeats, "repeat"));
            format!("{folds} × {repeats}{groups}, seed {}", design.seed)
        }
        "holdout" => format!("one split, {} held out{groups}", counted(design.held_out, "row")),
        "fold-column" => format!("{} from a column{groups}", counted(design.folds, "fold")),
        kind => format!("{kind}, {}{groups}", counted(design.folds, "fold")),
    }
}

/// The main score, then those that most readers want next. `--json` has the rest.
fn shown(summary: &Summary) -> Vec<Metric> {
    use Metric::*;
    let usual: &[Metric] = match summary.classes.len() {
        0 => &[Rmse, Mae, R2, Spearman],
        2 => &[Auc, BalancedAccuracy, Sensitivity, Specificity, LogLoss],
        _ => &[BalancedAccuracy, Accuracy, Auc, LogLoss],
    };
    [summary.metric]
        .into_iter()
        .chain(usual.iter().copied().filter(|&metric| metric != summary.metric))
        .take(5)
        .collect()
}

fn score_row(metric: Metric, score: &Score) -> String {
    let figure = |value| figure(value, matches!(metric, Metric::Rmse | Metric::Mae));
    let interval = score
        .low
        .zip(score.high)
        .map_or("–".to_owned(), |(low, high)| format!("{} to {}", figure(low), figure(high)));
    let [value, baseline] = [score.value(), score.baseline].map(|value| value.map_or("–".to_owned(), figure));
    let pooled = if score.headline == Headline::Pooled { "pooled over folds" } else { "" };
    format!("{:20}{value:12}{interval:26}{baseline:12}{pooled}", metric.name()).trim_end().to_owned()
}

/// Three decimals, or for a score in the target's units, about four digits at any size.
fn figure(value: f64, has_units: bool) -> String {
    match value.abs() {
        1e9.. => format!("{value:.3e}"),
        1e3.. if has_units => thousands(value.round() as usize),
        1e3.. => format!("{value:.0}"),
        size if has_units && !(0.1..10.0).contains(&size) => rounded(value),
        ..5e-4 => "0.000".to_owned(),
        _ => format!("{value:.3}"),
    }
}

/// What `fit` fitted, and where it is saved.
pub fn fitted(fitted: &Fitted, input: Input<'_>, path: &str) -> String {
    let mut screen = data(input, fitted.training_rows()) + &line("Steps", &fitted.spec().steps());
    if fitted.spec().has_model() {
        let parameters = fitted.parameters();
        let chosen =
            |name: &str| parameters.iter().find(|value| value.column.is_none() && value.name == name);
        let tuned = chosen("place").and(chosen("penalty"));
        let tuned = tuned
            .map_or(String::new(), |penalty| format!(", tuned to a penalty of {}", rounded(penalty.value)));
        screen += &line("Model", &format!("{}{tuned}", fitted.spec().model()));
    }
    screen + &line("Saved", path)
}
