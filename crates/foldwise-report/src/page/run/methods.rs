//! A paragraph for a paper, which says what was fitted where.

use foldwise::internal::audit::Diagnostics;
use foldwise::internal::words::{counted, thousands};
use foldwise::internal::{IntervalMethod, interval_method};
use foldwise::{DesignKind, DesignSummary, Headline, Metric, Summary, Task};

use crate::Input;
use crate::page::{LONGEST, name};
use crate::terminal::screen::{inner_folds, is_timed};
use crate::text::{chance, clipped, figure, metric_name};

pub fn paragraph(summary: &Summary, drawn: &Diagnostics, input: Input<'_>) -> String {
    let Some(design) = &summary.design else { return String::new() };
    let sentences = [
        opening(summary, design, input),
        fitting(summary, drawn),
        tuning(summary, design),
        scoring(summary, design),
    ];
    sentences.map(|sentence| clipped(&sentence, LONGEST)).concat().trim_end().to_owned()
}

/// `a`, `a and b`, `a, b and c`.
fn and(mut items: Vec<String>) -> String {
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

fn opening(summary: &Summary, design: &DesignSummary, input: Input<'_>) -> String {
    let classes =
        summary.classes.iter().map(|class| format!("{} {}", thousands(class.rows), name(&class.name)));
    let classes = match summary.classes.len() {
        0 => String::new(),
        1..=6 => format!(" ({})", and(classes.collect())),
        many => format!(" ({})", counted(many, "class")),
    };
    let unit = if design.groups.is_some() { "group" } else { "sample" };
    let scheme = match design.kind {
        DesignKind::Stratified => format!(
            "{}-fold cross-validation, stratified by {}{} (seed {})",
            design.folds,
            if summary.task == Task::Classification { "class" } else { "quantile of the outcome" },
            if design.repeats > 1 {
                format!(" and repeated {} times", design.repeats)
            } else {
                String::new()
            },
            design.seed
        ),
        DesignKind::Time => {
            format!("{} in time, each trained only on earlier samples", counted(design.folds, "fold"))
        }
        DesignKind::Holdout => format!("one split, with {} held out", counted(design.held_out, "sample")),

        DesignKind::FoldColumn => format!("{}, each held out once", counted(design.folds, "predefined fold")),
        DesignKind::LeaveOneOut => format!("leave-one-{unit}-out cross-validation"),
        _ => counted(design.folds * design.repeats, "predefined split"),
    };
    let gap = design.gap.filter(|&gap| gap > 0).map(|gap| {
        format!("The {} before each held-out span were left out. ", counted(gap, "distinct time"))
    });
    let groups = design.groups.map(|groups| {
        format!("The samples form {}, and no group was divided by any split. ", counted(groups, "group"))
    });
    format!(
        "We predicted {} from {} in {}{classes} with foldwise {}, and estimated performance by {scheme}. {}{}",
        name(input.target.unwrap_or("the outcome")),
        counted(summary.features, "feature"),
        counted(summary.rows, "sample"),
        foldwise::VERSION,
        gap.unwrap_or_default(),
        groups.unwrap_or_default(),
    )
}

fn fitting(summary: &Summary, drawn: &Diagnostics) -> String {
    let steps = |learns: bool| -> Vec<String> {
        drawn.steps.iter().filter(|step| step.1 == learns).map(|step| step.0.clone()).collect()
    };
    let order = match drawn.steps.len() {
        0 => format!("The features went unchanged to the model {}. ", summary.model),
        _ => format!("The pipeline was {}, and then the model {}. ", summary.steps, summary.model),
    };
    let local = match steps(false) {
        local if local.is_empty() => String::new(),
        local => format!("Nothing is learned from other samples by {}. ", and(local)),
    };
    let on_target = drawn.target_learns.then(|| "the outcome's transform".to_owned());
    let learned = and(steps(true).into_iter().chain(on_target).chain(["the model".to_owned()]).collect());
    let back = summary.target_steps.as_ref().map_or(String::new(), |steps| {
        format!("The outcome was modelled after {steps}, and predictions were mapped back before scoring. ")
    });
    format!(
        "{order}{local}In each fold, the parameters of {learned} were learned from that fold's training samples alone, \
         and applied unchanged to its held-out samples. {back}"
    )
}

fn tuning(summary: &Summary, design: &DesignSummary) -> String {
    let (Some(tuning), Some(folds)) = (&summary.tuning, inner_folds(design)) else { return String::new() };
    let folds = if design.inner_folds_are_outer { folds } else { format!("up to {folds}") };
    let among = (tuning.candidates > 1).then(|| {
        format!("one of {} (alternatives are written with |)", counted(tuning.candidates, "pipeline"))
    });
    let strength = tuning
        .folds
        .iter()
        .any(|fold| fold.place.is_some())
        .then(|| "the strength of the penalty".to_owned());
    format!(
        "Within each training set, {} chosen by the mean {} of {folds}, which refitted every step. ",
        match among.into_iter().chain(strength).collect::<Vec<_>>() {
            both if both.len() > 1 => and(both) + " were",
            one if one.len() == 1 => and(one) + " was",
            _ => "the model's setting was".to_owned(),
        },
        metric_name(tuning.metric),
    )
}

fn scoring(summary: &Summary, design: &DesignSummary) -> String {
    let (metric, score) = (summary.metric, summary.scores[&summary.metric]);
    let [value, low, high, baseline] =
        [score.value(), score.low, score.high, score.baseline].map(|x| figure(x, metric));
    let IntervalMethod { is_bootstrap: is_resampled, is_widened } = interval_method(&score);
    let how = match score.headline {
        _ if design.folds * design.repeats == 1 => "on the held-out samples",
        Headline::Pooled => "of the pooled held-out predictions",
        _ => "averaged over the held-out folds",
    };
    let method = if is_resampled { "a bootstrap" } else { "Nadeau and Bengio's corrected t" };
    let widened = match (is_widened, metric) {
        (false, _) => "",
        (true, Metric::Auc) => ", widened to contain Newcombe's interval",
        (true, _) => ", widened to contain Wilson's interval",
    };
    let interval =
        score.low.map_or(String::new(), |_| format!(" (95% interval {low} to {high}, by {method}{widened})"));
    let threshold =
        summary.threshold.map(|threshold| format!("Classes were split at a probability of {threshold}. "));
    let test = summary.permutation.as_ref().map(|test| {
        format!(
            "Rerunning the whole procedure on {} of the outcomes{} gave p = {}.",
            counted(test.count, "permutation"),
            if is_timed(design) { " among neighbours in time" } else { "" },
            chance(test.p)
        )
    });
    format!(
        "{}The {} {how} was {value}{interval}, against {baseline} for a model with no features. {}",
        threshold.unwrap_or_default(),
        metric_name(metric),
        test.unwrap_or_default()
    )
}
