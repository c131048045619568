//! A paragraph for a paper, which says what was fitted where.

use foldwise::internal::audit::{Description, MissingValues};
use foldwise::internal::words::{counted, exact, in_a_series, percent, rounded, thousands};
use foldwise::internal::{IntervalMethod, interval_method};
use foldwise::{
    Calibration, ClassCount, DesignKind, DesignSummary, Headline, Metric, Run, Summary, Task, ThresholdRule,
    TuneRule,
};

use super::{LONGEST, name};
use crate::Input;
use crate::left_out::reasons;
use crate::terminal::screen::{inner_folds, is_timed};
use crate::text::{chance, clipped, figure, metric_name, span};

/// Folds and classes are named up to this many.
const MOST_NAMED: usize = 8;

/// A saved model that is being validated.
#[derive(Debug)]
pub struct Frozen {
    /// Its pipeline.
    pub description: Description,
    /// The number of rows that it was fitted on.
    pub training_rows: usize,
    /// Each batch that it was adapted to, with the number of reference rows.
    pub adapted: Vec<(String, usize)>,
    /// What the new rows lack of the features that it needs.
    pub missing: Option<MissingValues>,
}

fn paragraph(sentences: impl IntoIterator<Item = Option<String>>) -> String {
    sentences.into_iter().flatten().map(|sentence| clipped(&sentence, LONGEST)).collect::<Vec<_>>().join(" ")
}

fn and(items: impl IntoIterator<Item = String>) -> String {
    in_a_series(items.into_iter().collect(), "and")
}

pub fn of_run(run: &Run, missing: Option<&MissingValues>, input: Input<'_>) -> String {
    let summary = &run.summary;
    let Some(design) = &summary.design else { return String::new() };
    let described = Description::new(&run.spec, summary.task, summary.classes.len());
    let opening = format!(
        "We predicted {} from {} in {} with foldwise {}.",
        name(input.target.unwrap_or("the outcome")),
        counted(summary.features, "feature"),
        samples(summary),
        foldwise::VERSION
    );
    let rows = [
        Some(opening),
        left_out(summary),
        missing.and_then(lacking),
        weights(summary, input, "the model's loss and in every score"),
    ];
    let fitting = [
        Some(pipeline(&described, summary)),
        Some(learning(&described, design)),
        tuning(summary, design),
        decision(summary, Some(design)),
    ];
    let results = [
        Some(main_score(summary, design.groups.is_some())),
        unscored_folds(run),
        horizon(summary),
        calibration(summary),
        permutations(summary, design),
        features(summary),
    ];
    paragraph(rows.into_iter().chain(splitting(run, design, input)).chain(fitting).chain(results))
}

pub fn of_test_set(summary: &Summary, frozen: Option<&Frozen>, is_grouped: bool, input: Input<'_>) -> String {
    let (target, version) = (name(input.target.unwrap_or("the outcome")), foldwise::VERSION);
    let opening = match frozen {
        Some(frozen) => format!(
            "A model of {target} that had been fitted on {} was applied {}to {} with foldwise {version}.",
            counted(frozen.training_rows, "sample"),
            if frozen.adapted.is_empty() { "unchanged " } else { "" },
            samples(summary)
        ),
        None => format!(
            "Existing predictions of {target} for {} were evaluated with foldwise {version}.",
            samples(summary)
        ),
    };
    paragraph([
        Some(opening),
        frozen.and_then(adaptation),
        left_out(summary),
        frozen.and_then(|frozen| lacking(frozen.missing.as_ref()?)),
        weights(summary, input, "every score"),
        frozen.map(|frozen| pipeline(&frozen.description, summary)),
        decision(summary, None),
        Some(main_score(summary, is_grouped)),
        horizon(summary),
        calibration(summary),
    ])
}

fn adaptation(frozen: &Frozen) -> Option<String> {
    let batch = |(batch, rows): &(String, usize)| {
        format!("{} from {}", name(batch), counted(*rows, "reference sample"))
    };
    let batches = and(frozen.adapted.iter().map(batch));
    (!batches.is_empty()).then(|| {
        format!("Beforehand, its batch correction was learned for {batches}, without their outcomes.")
    })
}

fn samples(summary: &Summary) -> String {
    let is_word = |class: &ClassCount| class.name.starts_with(char::is_alphabetic);
    let lead = if summary.classes.iter().all(is_word) { "" } else { "of class " };
    let classes =
        summary.classes.iter().map(|class| format!("{} {lead}{}", thousands(class.rows), name(&class.name)));
    let positive =
        summary.positive.as_ref().map(|class| format!(", with {} as the positive class", name(class)));
    let classes = match summary.classes.len() {
        0 => summary.events.map_or(String::new(), |events| {
            format!(" ({}; the others were censored)", counted(events, "event"))
        }),
        1..=MOST_NAMED => format!(" ({}{})", and(classes), positive.unwrap_or_default()),
        many => format!(" ({})", counted(many, "class")),
    };
    counted(summary.rows, "sample") + &classes
}

fn left_out(summary: &Summary) -> Option<String> {
    let reasons = reasons(summary.left_out).map(|reason| {
        let why = if reason.rows == 1 { reason.singular } else { reason.plural };
        format!("{} because {why}", thousands(reason.rows))
    });
    let total = summary.rows + summary.left_out.total();
    (total > summary.rows)
        .then(|| format!("Of the {} in the input, we left out {}.", counted(total, "row"), and(reasons)))
}

fn lacking(missing: &MissingValues) -> Option<String> {
    let (features, rows) = (counted(missing.features, "feature"), counted(missing.rows, "sample"));
    (missing.features > 0).then(|| format!("Values were missing in {features}, which affected {rows}."))
}

fn weights(summary: &Summary, input: Input<'_>, place: &str) -> Option<String> {
    let size = thousands(summary.effective_rows?.round() as usize);
    let column = name(input.roles.weights.unwrap_or("a given weight"));
    Some(format!("Samples were weighted by {column} in {place}, for an effective sample size of {size}."))
}

fn splitting(run: &Run, design: &DesignSummary, input: Input<'_>) -> [Option<String>; 4] {
    let roles = input.roles;
    let of = |column: Option<&str>| column.map_or(String::new(), |column| format!(" by {}", name(column)));
    let scheme = match design.kind {
        DesignKind::Stratified => format!(
            "{}-fold cross-validation, stratified by {}{} (seed {})",
            design.folds,
            match run.summary.task {
                Task::Classification => "class",
                Task::Survival => "event",
                _ => "quantile of the outcome",
            },
            if design.repeats > 1 {
                format!(" and repeated {} times", design.repeats)
            } else {
                String::new()
            },
            design.seed
        ),
        DesignKind::Time => {
            format!(
                "{} in time{}, each trained only on earlier samples",
                counted(design.folds, "fold"),
                of(roles.time)
            )
        }
        DesignKind::Holdout => {
            let marked = roles.holdout.and_then(|holdout| holdout.split_once('='));
            let marked = marked
                .map(|(column, value)| format!(" whose {} was {}", name(column.trim()), name(value.trim())));
            format!(
                "one split, which held out the {}{}",
                counted(design.held_out, "sample"),
                marked.unwrap_or_default()
            )
        }
        DesignKind::FoldColumn => {
            let values = (design.folds <= MOST_NAMED)
                .then(|| format!(" ({})", and(run.folds.iter().map(|fold| name(&fold.name)))));
            let column = name(roles.fold_column.unwrap_or("the fold column"));
            format!(
                "holding out each of the {} of {column}{} in turn",
                counted(design.folds, "value"),
                values.unwrap_or_default()
            )
        }
        DesignKind::LeaveOneOut if design.groups.is_some() => {
            "leave-one-group-out cross-validation".to_owned()
        }
        DesignKind::LeaveOneOut => "leave-one-out cross-validation".to_owned(),
        _ => format!("{} that had been drawn elsewhere", counted(design.folds * design.repeats, "split")),
    };
    let gap = design.gap.filter(|&gap| gap > 0).map(|gap| {
        format!(
            "Before each held-out span, a gap of {} was left out of training.",
            counted(gap, "distinct time")
        )
    });
    let groups = design.groups.map(|groups| {
        format!(
            "The samples formed {}{}, and no split divided a group.",
            counted(groups, "group"),
            of(roles.group)
        )
    });
    let reference = design.reference_rows.map(|rows| {
        format!(
            "Of each held-out batch that was new to its fold, {} served without their outcomes to estimate that batch's \
             parameters, and were not scored.",
            counted(rows, "sample")
        )
    });
    [Some(format!("Performance was estimated by {scheme}.")), gap, groups, reference]
}

/// Phrases that may hold commas of their own, one after another.
fn in_order(steps: &[(String, bool)]) -> String {
    let phrases: Vec<&str> = steps.iter().map(|step| step.0.as_str()).collect();
    match phrases[..] {
        [ref first @ .., _, last] if !first.is_empty() => {
            format!("{}; and {last}", phrases[..phrases.len() - 1].join("; "))
        }
        _ => phrases.join(" and then "),
    }
}

fn pipeline(described: &Description, summary: &Summary) -> String {
    let Description { steps, target_steps, model } = described;
    let features = match steps.len() {
        // Another library's model may hold steps of its own.
        0 if !summary.outside.is_empty() => String::new(),
        0 => "The features were not preprocessed. ".to_owned(),
        1 | 2 => format!("Preprocessing consisted of {}. ", in_order(steps)),
        _ => format!("Preprocessing consisted of these steps, in order: {}. ", in_order(steps)),
    };
    let target = (!target_steps.is_empty()).then(|| {
        format!(
            " The outcome was modelled after {}, and predictions were mapped back before scoring.",
            in_order(target_steps)
        )
    });
    format!("{features}The model was {model}.{}", target.unwrap_or_default())
}

fn learning(described: &Description, design: &DesignSummary) -> String {
    let learns = described.steps.iter().chain(&described.target_steps).any(|step| step.1);
    format!(
        "In each fold, every {}parameter of {}the model was learned from that fold's training samples alone, and applied \
         unchanged to its held-out samples.",
        if design.reference_rows.is_some() { "other " } else { "" },
        if learns { "the preprocessing and " } else { "" }
    )
}

fn inner(design: &DesignSummary) -> Option<String> {
    inner_folds(design)
        .map(|folds| if design.inner_folds_are_outer { folds } else { format!("up to {folds}") })
}

fn tuning(summary: &Summary, design: &DesignSummary) -> Option<String> {
    let (tuning, folds) = (summary.tuning.as_ref()?, inner(design)?);
    let has_path = tuning.folds.iter().any(|fold| fold.place.is_some());
    let chosen = match (tuning.candidates, has_path) {
        (1, _) => "the strength of the penalty was".to_owned(),
        (many, true) => {
            format!("one of the {} and the strength of the penalty were", counted(many, "candidate pipeline"))
        }
        (many, false) => format!("one of the {} was", counted(many, "candidate pipeline")),
    };
    let rule = if tuning.rule == TuneRule::OneSe {
        ", as the simplest within one standard error of the best"
    } else {
        ""
    };
    let metric = metric_name(tuning.metric);
    Some(format!(
        "Within each training set, {chosen} chosen by the mean {metric} of {folds}{rule}; every step was refitted in each."
    ))
}

/// The calibration and the threshold. A test set has no `design`.
fn decision(summary: &Summary, design: Option<&DesignSummary>) -> Option<String> {
    let source = match design.and_then(inner) {
        Some(folds) => format!("each training set's out-of-fold predictions from {folds}"),
        None => "out-of-fold predictions in the training set".to_owned(),
    };
    let calibration = summary.calibration.map(|method| {
        let method = match method {
            Calibration::Sigmoid if summary.classes.len() > 2 => "temperature scaling",
            Calibration::Sigmoid => "Platt's sigmoid",
            _ => "isotonic regression",
        };
        format!("Probabilities were recalibrated by {method}, fitted to {source}.")
    });
    let values = span(summary.thresholds.iter().copied().chain(summary.threshold));
    let has_probabilities = summary.scores.contains_key(&Metric::Brier);
    let scale = if has_probabilities { "" } else { ", on the scale of the model's own output" };
    let threshold = match summary.threshold_rule {
        Some(rule) => Some(format!(
            "The classification threshold{} was chosen on {} {}.",
            values.map_or(String::new(), |values| format!(" ({values}{scale})")),
            if calibration.is_some() { "those recalibrated predictions" } else { &source },
            aim(rule)
        )),
        None => {
            summary.threshold.map(|threshold| format!("Classes were split at a probability of {threshold}."))
        }
    };
    Some(paragraph([calibration, threshold])).filter(|sentences| !sentences.is_empty())
}

fn aim(rule: ThresholdRule) -> String {
    let share = |share: f64| if (100.0 * share).fract() == 0.0 { percent(share) } else { rounded(share) };
    match rule {
        ThresholdRule::Youden => "to maximise Youden's index".to_owned(),
        ThresholdRule::F1 => "to maximise F1".to_owned(),
        ThresholdRule::Sensitivity(wanted) => {
            format!("as the highest with a sensitivity of at least {}", share(wanted))
        }
        ThresholdRule::Specificity(wanted) => {
            format!("as the lowest with a specificity of at least {}", share(wanted))
        }
        ThresholdRule::Cost { false_negative: miss, false_positive: alarm } => format!(
            "to minimise a cost of {miss} for each false negative and {alarm} for each false positive"
        ),
        other => format!("by the rule {other}"),
    }
}

fn main_score(summary: &Summary, is_grouped: bool) -> String {
    let (metric, score) = (summary.metric, summary.scores[&summary.metric]);
    let [value, low, high, baseline] =
        [score.value(), score.low, score.high, score.baseline].map(|x| figure(x, metric));
    let IntervalMethod { is_bootstrap, is_widened } = interval_method(&score);
    let how = match (&summary.design, score.headline) {
        (None, _) => "",
        (Some(design), _) if design.folds * design.repeats == 1 => " on the held-out samples",
        (_, Headline::Pooled) => " of the pooled held-out predictions",
        _ => ", averaged over the held-out folds,",
    };
    let method = match (is_bootstrap, is_grouped) {
        (true, true) => "a percentile bootstrap of the groups",
        (true, false) => "a percentile bootstrap",
        (false, _) => "Nadeau and Bengio's corrected t",
    };
    let widened = match (is_widened, metric) {
        (false, _) => "",
        (true, Metric::Auc) => ", widened to contain Newcombe's interval",
        (true, _) => ", widened to contain Wilson's interval",
    };
    let interval =
        score.low.map_or(String::new(), |_| format!(" (95% interval {low} to {high}, by {method}{widened})"));
    format!(
        "The {}{how} was {value}{interval}, against {baseline} for a model with no features.",
        metric_name(metric)
    )
}

/// The folds that a mean over folds does not cover.
fn unscored_folds(run: &Run) -> Option<String> {
    let (metric, design) = (run.summary.metric, run.summary.design.as_ref()?);
    let unscored: Vec<_> = run.folds.iter().filter(|fold| fold.scores.get(&metric) == Some(&None)).collect();
    let is_partial = !unscored.is_empty() && unscored.len() < run.folds.len();
    (is_partial && run.summary.scores[&metric].headline == Headline::Mean).then(|| {
        let is_named =
            design.repeats == 1 && design.kind == DesignKind::FoldColumn && unscored.len() <= MOST_NAMED;
        let names = is_named.then(|| format!(" ({})", and(unscored.iter().map(|fold| name(&fold.name)))));
        let is_one_sided = |rows: &[usize]| {
            rows.iter().all(|&row| run.outcome.values()[row] == run.outcome.values()[rows[0]])
        };
        let why = match unscored.iter().all(|fold| is_one_sided(fold.held_out())) {
            true if run.summary.task == Task::Classification => {
                ", where the held-out samples had a single class"
            }
            _ => "",
        };
        format!(
            "It could not be computed in {} of the {} folds{}{why}, so that average covers the other {}.",
            thousands(unscored.len()),
            thousands(run.folds.len()),
            names.unwrap_or_default(),
            thousands(run.folds.len() - unscored.len())
        )
    })
}

fn horizon(summary: &Summary) -> Option<String> {
    let source = if summary.design.is_some() { "each fold's training samples" } else { "these samples" };
    Some(format!(
        "Time-dependent scores were taken at time {}, with inverse probability of censoring weights from the \
         Kaplan-Meier estimate on {source}.",
        exact(*summary.horizons.first()?)
    ))
}

fn calibration(summary: &Summary) -> Option<String> {
    let phrase = |(metric, words): (Metric, &str)| {
        let score = summary.scores.get(&metric)?;
        let [value, low, high] = [score.value()?, score.low?, score.high?].map(|x| figure(Some(x), metric));
        Some(format!("{words} was {value} ({low} to {high})"))
    };
    let scores = [
        (Metric::CalibrationSlope, "the calibration slope"),
        (Metric::CalibrationIntercept, "the calibration intercept"),
        (Metric::ObservedExpected, "the ratio of observed to expected events"),
    ];
    let phrases: Vec<String> = scores.into_iter().filter_map(phrase).collect();
    let of = if summary.design.is_some() { " on the pooled held-out predictions" } else { "" };
    (!phrases.is_empty()).then(|| format!("With Wald's 95% intervals{of}, {}.", and(phrases)))
}

fn permutations(summary: &Summary, design: &DesignSummary) -> Option<String> {
    let test = summary.permutation.as_ref()?;
    let among = if is_timed(design) { " among neighbours in time" } else { "" };
    let count = counted(test.count, "permutation");
    Some(format!(
        "Rerunning the whole procedure on {count} of the outcomes{among} gave p = {}.",
        chance(test.p)
    ))
}

fn features(summary: &Summary) -> Option<String> {
    let stability = summary.stability.as_ref().and_then(|stability| {
        let permuted =
            stability.permuted_index.map(|level| format!(", against {level:.2} on permuted outcomes"));
        Some(format!(
            "Nogueira's stability index of the selected features was {:.2}{}.",
            stability.index?,
            permuted.unwrap_or_default()
        ))
    });
    let importance = summary.importance.as_ref().map(|importance| {
        format!(
            "A feature's importance is the loss in {} when it is shuffled among a fold's held-out samples, averaged over {} and the folds.",
            metric_name(summary.metric),
            counted(importance.shuffles, "shuffle")
        )
    });
    Some(paragraph([stability, importance])).filter(|sentences| !sentences.is_empty())
}
