//! The screens of `cv`, `fit`, `prepare`, `predict --target` and `score`.

use foldwise::internal::Spelling;
use foldwise::internal::words::{counted, exact, thousands};
use foldwise::{
    Calibration, DesignKind, DesignSummary, Headline, LeftOut, Metric, Prepared, Score, Summary, Table, Task,
    ThresholdRule, TuneRule,
};

use super::choices;
use crate::left_out::reasons;
use crate::text::{BOLD, chance, clipped, figure, line, span};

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
    /// The columns that have other roles.
    pub roles: RoleNames<'a>,
}

/// Each is the option of the same name.
#[derive(Debug, Clone, Copy)]
#[allow(missing_docs)]
pub struct RoleNames<'a> {
    pub event: Option<&'a str>,
    pub group: Option<&'a str>,
    pub fold_column: Option<&'a str>,
    pub holdout: Option<&'a str>,
    pub time: Option<&'a str>,
    pub weights: Option<&'a str>,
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
    let reasons = reasons(rows).map(|reason| format!("{} {}", thousands(reason.rows), reason.brief));
    if rows.total() == 0 {
        String::new()
    } else {
        format!("; left out {}", reasons.collect::<Vec<_>>().join(", "))
    }
}

/// The line about the data, for a result that covers rows with no target too.
pub(crate) fn all_data(mut input: Input<'_>) -> String {
    input.left_out.missing_target = 0;
    input.left_out.zero_weight = 0;
    data(input, input.table.rows())
}

pub(crate) fn data(input: Input<'_>, rows: usize) -> String {
    line("Data", &shape(input, rows))
}

pub(crate) fn study(summary: &Summary, input: Input<'_>) -> String {
    facts(summary, input).iter().map(|(label, text)| line(label, text)).collect()
}

/// What was read, the pipeline and the design, each with its label.
pub(crate) fn facts(summary: &Summary, input: Input<'_>) -> Vec<(&'static str, String)> {
    let class = |class: &foldwise::ClassCount| {
        let mark = if summary.positive.as_ref() == Some(&class.name) { ", positive" } else { "" };
        format!("{} ({}{mark})", clipped(&class.name, 24), thousands(class.rows))
    };
    let target = match summary.task {
        Task::Classification => summary.classes.iter().map(class).collect::<Vec<_>>().join(", "),
        Task::Survival => {
            let events = summary.events.unwrap_or(0);
            let column = clipped(input.roles.event.unwrap_or_default(), 24);
            let scored = summary
                .horizons
                .first()
                .map_or(String::new(), |&horizon| format!("; horizon {}", exact(horizon)));
            format!(
                "{} ({column}), {} censored{scored}",
                counted(events, "event"),
                thousands(summary.rows - events)
            )
        }
        _ => summary
            .target_steps
            .as_ref()
            .map_or("numbers".to_owned(), |steps| format!("numbers, modelled after {steps}")),
    };
    let fixed = summary.threshold.filter(|_| summary.threshold_rule.is_none());
    let target = target + &fixed.map_or(String::new(), |threshold| format!("; split at {threshold}"));
    let target = ("Target", format!("{}: {target}", clipped(input.target.unwrap_or_default(), 30)));
    let weights = summary.effective_rows.map(|rows| {
        let worth = counted(rows.round() as usize, "equal row");
        ("Weights", format!("{}, worth {worth}", clipped(input.roles.weights.unwrap_or_default(), 30)))
    });
    if !summary.prediction_columns.is_empty() {
        let data = format!(
            "{}: {}{}",
            clipped(input.name, 40),
            counted(summary.rows, "row"),
            left_out(input.left_out)
        );
        let given = [("Data", data), target, ("Predicted", summary.prediction_columns.join(", "))];
        return given.into_iter().chain(weights).collect();
    }
    let tuning = summary.design.as_ref().and_then(inner_folds).zip(summary.tuning.as_ref());
    let tuning = tuning.map_or(String::new(), |(folds, tuning)| {
        let rule = if tuning.rule == TuneRule::OneSe { ", to within one standard error" } else { "" };
        format!(", tuned by {} in {folds}{rule}", tuning.metric.name())
    });
    let thresholds: Vec<f64> = summary.thresholds.iter().copied().chain(summary.threshold).collect();
    let mut facts = vec![("Data", shape(input, summary.rows)), target];
    facts.extend(weights);
    facts.extend([("Steps", summary.steps.clone()), ("Model", format!("{}{tuning}", summary.model))]);
    if !summary.outside.is_empty() {
        facts.push(("Unchecked", format!("what {} did with the training rows", summary.outside.join(", "))));
    }
    facts.extend(
        summary.custom_score.iter().map(|name| ("Score", format!("custom is {name}; higher is better"))),
    );
    let has_probabilities = summary.scores.contains_key(&Metric::Brier);
    let decision = decision(summary.calibration, summary.threshold_rule, &thresholds, has_probabilities);
    facts.extend(decision.map(|text| ("Decision", text)));
    facts.push(("Design", summary.design.as_ref().map_or("external test set".to_owned(), design)));
    facts
}

/// What was learned after the model, if anything was.
pub(super) fn decision(
    calibration: Option<Calibration>,
    rule: Option<ThresholdRule>,
    thresholds: &[f64],
    has_probabilities: bool,
) -> Option<String> {
    let scale = if has_probabilities { "" } else { " on the decision value" };
    let calibration = calibration.map(|method| format!("{method} calibration"));
    let threshold = rule.map(|rule| match span(thresholds.iter().copied()) {
        Some(span) => format!("threshold {span}{scale}, learned by {rule}"),
        None => format!("threshold learned by {rule}"),
    });
    Some(calibration.into_iter().chain(threshold).collect::<Vec<_>>().join(", then "))
        .filter(|text| !text.is_empty())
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
    screen
        .extend(summary.importance.iter().map(|importance| choices::importance(importance, summary.metric)));
    let shown = shown(summary);
    let width = shown.iter().map(|metric| metric.name().len() + 2).fold(20, usize::max);
    screen += &format!("\n{:width$}{:12}{:26}baseline\n", "", "score", "95% interval");
    for metric in shown {
        let row = score_row(metric, &summary.scores[&metric], width);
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
    if let Some((statistic, p)) =
        summary.risk_groups.as_ref().and_then(|groups| groups.log_rank.zip(groups.p))
    {
        screen += &format!(
            "p = {} for the log-rank statistic of {statistic:.1} between three risk groups\n",
            chance(Some(p))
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
    let reference = design
        .reference_rows
        .map(|rows| format!(", adapted to {} of each new batch", counted(rows, "unscored row")));
    let groups = groups + &reference.unwrap_or_default();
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
        0 if summary.task == Task::Survival => &[CIndex, UnoC, Auc, Brier, CalibrationSlope],
        0 => &[Rmse, Mae, R2, Spearman],
        2 => &[Auc, BalancedAccuracy, Sensitivity, Specificity, LogLoss],
        _ => &[BalancedAccuracy, Accuracy, Auc, LogLoss],
    };
    let others = usual.iter().copied().filter(|&metric| metric != summary.metric);
    let is_given = |metric: &Metric| summary.scores.contains_key(metric);
    let mut shown: Vec<Metric> =
        [summary.metric].into_iter().chain(others).filter(is_given).take(5).collect();
    let more: &[Metric] = match (&summary.design, summary.calibration, summary.threshold) {
        (None, _, Some(_)) => &[Brier, CalibrationSlope, CalibrationIntercept, ObservedExpected, NetBenefit],
        (None, _, None) => &[Brier, CalibrationSlope, CalibrationIntercept, ObservedExpected],
        (Some(_), Some(_), _) => &[CalibrationSlope, ObservedExpected],
        (Some(_), None, _) => &[],
    };
    shown.extend(
        more.iter().copied().filter(|metric| !shown.contains(metric) && is_given(metric)).collect::<Vec<_>>(),
    );
    shown
}

fn score_row(metric: Metric, score: &Score, width: usize) -> String {
    let [value, low, high, baseline] =
        [score.value(), score.low, score.high, score.baseline].map(|value| figure(value, metric));
    let interval = if score.low.is_some() { format!("{low} to {high}") } else { low };
    let pooled = if score.headline == Headline::Pooled { "pooled over folds" } else { "" };
    format!("{:width$}{value:12}{interval:26}{baseline:12}{pooled}", metric.name()).trim_end().to_owned()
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
