//! The screens of `cv`, `fit`, `prepare` and `predict --target`.

use foldwise::internal::Spelling;
use foldwise::internal::words::{counted, rounded, thousands};
use foldwise::{
    DesignKind, DesignSummary, Fitted, Headline, LeftOut, Metric, Prepared, Score, Summary, Table, Task,
};

use super::choices;
use crate::text::{BOLD, chance, clipped, figure, line};

/// The table that a result is about.
#[derive(Debug, Clone, Copy)]
pub struct Input<'a> {
    /// The file's name.
    pub name: &'a str,
    /// Its features, in every row that was read.
    pub table: &'a Table,
    /// The target column.
    pub target: Option<&'a str>,
    /// How to write any option that the text names.
    pub spelling: Spelling,
    /// The rows of the file that the result does not cover.
    pub left_out: LeftOut,
}

fn shape(input: Input<'_>, rows: usize) -> String {
    let text = input.table.fields().filter(|field| field.is_text()).count();
    let text = if text > 0 { format!(" ({} of text)", thousands(text)) } else { String::new() };
    let features = counted(input.table.width(), "feature");
    format!(
        "{}: {}, {features}{text}{}",
        clipped(input.name, 40),
        counted(rows, "row"),
        left_out(input.left_out)
    )
}

fn left_out(rows: LeftOut) -> String {
    let reasons = [
        (rows.empty, "empty"),
        (rows.summary, "of totals or means"),
        (rows.filtered, "by a condition"),
        (rows.unmatched, "not in the sheet"),
        (rows.missing_target, "with no target"),
    ];
    let reasons = reasons
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, reason)| format!("{} {reason}", thousands(*count)));
    if rows.total() == 0 {
        String::new()
    } else {
        format!("; left out {}", reasons.collect::<Vec<_>>().join(", "))
    }
}

/// The line about the data, for a result that covers rows with no target too.
pub(crate) fn all_data(mut input: Input<'_>) -> String {
    input.left_out.missing_target = 0;
    data(input, input.table.rows())
}

pub(crate) fn data(input: Input<'_>, rows: usize) -> String {
    line("Data", &shape(input, rows))
}

pub(crate) fn study(summary: &Summary, input: Input<'_>) -> String {
    facts(summary, input).iter().map(|(label, text)| line(label, text)).collect()
}

/// What was read, the pipeline and the design, each with its label.
pub(crate) fn facts(summary: &Summary, input: Input<'_>) -> [(&'static str, String); 5] {
    let class = |class: &foldwise::ClassCount| {
        let mark = if summary.positive.as_ref() == Some(&class.name) { ", positive" } else { "" };
        format!("{} ({}{mark})", clipped(&class.name, 24), thousands(class.rows))
    };
    let target = match summary.task {
        Task::Classification => summary.classes.iter().map(class).collect::<Vec<_>>().join(", "),
        _ => summary
            .target_steps
            .as_ref()
            .map_or("numbers".to_owned(), |steps| format!("numbers, modelled after {steps}")),
    };
    let target =
        target + &summary.threshold.map_or(String::new(), |threshold| format!("; split at {threshold}"));
    let tuning = summary.design.as_ref().and_then(inner_folds);
    let tuning = tuning
        .zip(summary.tuning.as_ref())
        .map_or(String::new(), |(folds, tuning)| format!(", tuned by {} in {folds}", tuning.metric.name()));

    [
        ("Data", shape(input, summary.rows)),
        ("Target", format!("{}: {target}", clipped(input.target.unwrap_or_default(), 30))),
        ("Steps", summary.steps.clone()),
        ("Model", format!("{}{tuning}", summary.model)),
        ("Design", summary.design.as_ref().map_or("external test set".to_owned(), design)),
    ]
}

/// The folds that tuned the pipeline, if it was tuned.
pub(crate) fn inner_folds(design: &DesignSummary) -> Option<String> {
    let folds = design.inner_folds?;
    Some(match design.kind {
        _ if !design.inner_folds_are_outer => counted(folds, "inner fold"),
        DesignKind::Time => "the earlier folds".to_owned(),
        _ => format!("the other {}", counted(folds, "fold")),
    })
}

/// The study, and its chief scores beside the baseline.
pub fn scores(summary: &Summary, input: Input<'_>) -> String {
    let mut screen = study(summary, input);
    screen.extend(
        summary.tuning.iter().map(choices::tuning).chain(summary.stability.iter().map(choices::stability)),
    );
    screen += &format!("\n{:20}{:12}{:26}baseline\n", "", "score", "95% interval");
    for metric in shown(summary) {
        let row = score_row(metric, &summary.scores[&metric]);
        screen += &if metric == summary.metric { format!("{BOLD}{row}{BOLD:#}\n") } else { row + "\n" };
    }
    if let Some(test) = &summary.permutation {
        let (count, mean) = (counted(test.count, "permutation"), figure(test.mean, summary.metric));
        let count = count + if summary.design.as_ref().is_some_and(is_timed) { " near in time" } else { "" };
        screen += &format!(
            "{BOLD}p = {}{BOLD:#} against {count}, whose mean {} was {mean}\n",
            chance(test.p),
            summary.metric.name()
        );
    }
    screen
}

pub(crate) fn is_timed(design: &DesignSummary) -> bool {
    design.gap.is_some()
}

fn design(design: &DesignSummary) -> String {
    let groups =
        design.groups.map_or(String::new(), |groups| format!(", {} kept whole", counted(groups, "group")));
    let groups = groups
        + &design
            .gap
            .filter(|&gap| gap > 0)
            .map_or(String::new(), |gap| format!(", a gap of {}", counted(gap, "time")));
    match design.kind {
        DesignKind::Time => {
            format!("{} in time, each trained on its past{groups}", counted(design.folds, "fold"))
        }
        DesignKind::Stratified => {
            let (folds, repeats) =
                (counted(design.folds, "stratified fold"), counted(design.repeats, "repeat"));
            format!("{folds} × {repeats}{groups}, seed {}", design.seed)
        }
        DesignKind::Holdout => format!("one split, {} held out{groups}", counted(design.held_out, "row")),
        DesignKind::FoldColumn => format!("{} from a column{groups}", counted(design.folds, "fold")),
        DesignKind::LeaveOneOut => format!("leave-one-out, {}{groups}", counted(design.folds, "fold")),
        _ => format!(
            "{} × {}, as given{groups}",
            counted(design.folds, "fold"),
            counted(design.repeats, "repeat")
        ),
    }
}

/// The main score, then those that most readers want next. The JSON has the rest.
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
        .filter(|metric| summary.scores.contains_key(metric))
        .take(5)
        .collect()
}

fn score_row(metric: Metric, score: &Score) -> String {
    let [value, low, high, baseline] =
        [score.value(), score.low, score.high, score.baseline].map(|value| figure(value, metric));
    let interval = if score.low.is_some() { format!("{low} to {high}") } else { low };
    let pooled = if score.headline == Headline::Pooled { "pooled over folds" } else { "" };
    format!("{:20}{value:12}{interval:26}{baseline:12}{pooled}", metric.name()).trim_end().to_owned()
}

/// What `fit` fitted.
pub fn fitted(fitted: &Fitted, input: Input<'_>) -> String {
    let mut screen = data(input, fitted.training_rows()) + &line("Steps", &fitted.spec().steps());
    if fitted.spec().has_model() {
        let parameters = fitted.parameters();
        let chosen =
            |name: &str| parameters.iter().find(|value| value.column.is_none() && value.name == name);
        let tuned = chosen("place").and(chosen("penalty").or(chosen("c")));
        let tuned = tuned
            .map_or(String::new(), |tuned| format!(", tuned to {}={}", tuned.name, rounded(tuned.value)));
        let target = fitted
            .spec()
            .target_steps()
            .map_or(String::new(), |steps| format!(", on the target after {steps}"));
        screen += &line("Model", &format!("{}{tuned}{target}", fitted.spec().model()));
        if chosen("place").is_some_and(|place| place.value == 1.0) {
            screen +=
                &line("", "That is the simplest on its path: the inner folds found little in the features.");
        }
    }
    screen
}

/// What `prepare` fitted.
pub fn prepared(prepared: &Prepared, input: Input<'_>) -> String {
    let mut screen = data(input, prepared.table.rows()) + &line("Steps", &prepared.spec.steps());
    if prepared.spec.has_model() {
        screen += &line("Chosen by", &prepared.spec.model());
    }
    screen + &line("Design", &design(&prepared.design))
}

/// The last line of those screens, once the result has been saved.
pub fn saved(place: &str) -> String {
    line("Saved", place)
}
